package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// An object travels as the magic, then a runtime.Unknown that holds its bytes.
var (
	magic       = []byte("k8s\x00")
	errNotMagic = errors.New("the answer does not start as Kubernetes protobuf does")
)

// The field numbers of the envelopes.
const (
	unknownRaw   = 2 // runtime.Unknown
	listMetadata = 1 // every list
	listItem     = 2
	eventType    = 1 // metav1.WatchEvent
	eventObject  = 2
	extensionRaw = 1 // runtime.RawExtension
)

type protobufReader struct {
	in             *bufio.Reader
	offset         uint64
	buffer, pruned []byte
}

func (r *protobufReader) List(item func([]byte) error) (meta metav1.ListMeta, err error) {
	end, err := r.enterEnvelope()
	if err != nil {
		return meta, err
	}
	for r.offset < end {
		number, length, err := r.header()
		if err != nil {
			return meta, err
		}
		payload, err := r.take(length)
		if err != nil {
			return meta, err
		}
		switch number {
		case listMetadata:
			err = meta.Unmarshal(payload)
		case listItem:
			err = item(payload)
		}
		if err != nil {
			return meta, err
		}
	}
	return meta, nil
}

func (r *protobufReader) Object() ([]byte, error) {
	end, err := r.enterEnvelope()
	if err != nil {
		return nil, err
	}
	return r.take(end - r.offset)
}

// enterEnvelope reads up to the object's own bytes, and returns the offset of their end.
func (r *protobufReader) enterEnvelope() (uint64, error) {
	start, err := r.take(uint64(len(magic)))
	if err != nil {
		return 0, err
	}
	if !bytes.Equal(start, magic) {
		return 0, errNotMagic
	}
	for {
		number, length, err := r.header()
		if err != nil || number == unknownRaw {
			return r.offset + length, err
		}
		if _, err := r.take(length); err != nil {
			return 0, err
		}
	}
}

// header reads the tag and the length of a field. Envelopes have no other kind.
func (r *protobufReader) header() (protowire.Number, uint64, error) {
	tag, err := binary.ReadUvarint(r)
	if err != nil {
		return 0, 0, cutOff(err)
	}
	number, kind := protowire.DecodeTag(tag)
	if kind != protowire.BytesType {
		return 0, 0, fmt.Errorf("field %d of the envelope has wire type %d", number, kind)
	}
	length, err := binary.ReadUvarint(r)
	return number, length, cutOff(err)
}

// ReadByte implements io.ByteReader.
func (r *protobufReader) ReadByte() (byte, error) {
	r.offset++
	return r.in.ReadByte()
}

// take reads bytes into a buffer that the next call reuses.
func (r *protobufReader) take(length uint64) ([]byte, error) {
	if length > maxObject {
		return nil, fmt.Errorf("an object of %d bytes is over the limit of %d MiB", length, maxObject>>20)
	}
	r.offset += length
	r.buffer = slices.Grow(r.buffer[:0], int(length))[:length]
	_, err := io.ReadFull(r.in, r.buffer)
	return r.buffer, cutOff(err)
}

func (r *protobufReader) Event() (watch.EventType, []byte, error) {
	if _, err := r.in.Peek(1); err != nil {
		return "", nil, err
	}
	prefix, err := r.take(4)
	if err != nil {
		return "", nil, err
	}
	event, err := r.take(uint64(binary.BigEndian.Uint32(prefix)))
	if err != nil {
		return "", nil, err
	}
	object := payload(payload(event, eventObject), extensionRaw)
	envelope, wrapped := bytes.CutPrefix(object, magic)
	if !wrapped {
		return "", nil, errNotMagic
	}
	return watch.EventType(payload(event, eventType)), payload(envelope, unknownRaw), nil
}

// payload returns the bytes of a field without copying them, or nil.
func payload(message []byte, number protowire.Number) []byte {
	for len(message) > 0 {
		f, rest, err := nextField(message)
		if err != nil || f.number == number {
			return f.payload
		}
		message = rest
	}
	return nil
}

func (r *protobufReader) Decode(raw []byte, mask *Mask, into Message) (err error) {
	if mask != nil {
		r.pruned, err = mask.Prune(r.pruned[:0], raw)
		if err != nil {
			return err
		}
		raw = r.pruned
	}
	return into.Unmarshal(raw)
}
