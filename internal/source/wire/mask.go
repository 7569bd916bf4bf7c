package wire

import (
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Mask names the fields of a protobuf message that are worth decoding.
//
// Pruning the bytes and leaving the rest to the generated decoder is nearly as
// quick as a decoder of our own, and cannot read a field differently.
type Mask struct {
	of       reflect.Type
	field    reflect.StructField // in the enclosing message
	fields   []*Mask             // by number; nil keeps the whole message
	mentions [][]byte
}

// MaskOf keeps the given fields of T, each named by its path of Go field names.
func MaskOf[T any](paths ...string) *Mask {
	m := &Mask{of: reflect.TypeFor[T]()}
	for _, path := range paths {
		m.at(path)
	}
	return m
}

// Mentioning keeps, of a list or map, only the entries that hold one of the strings.
func (m *Mask) Mentioning(path string, oneOf ...string) *Mask {
	field := m.at(path)
	for _, s := range oneOf {
		field.mentions = append(field.mentions, []byte(s))
	}
	return m
}

// Paths lists the fields that the mask keeps of one of its messages, for a type that has that message at another path.
func (m *Mask) Paths(from, to string) (paths []string) {
	message := m.at(from)
	if message.fields == nil {
		return []string{to}
	}
	for _, kept := range message.fields {
		if kept != nil {
			paths = append(paths, message.Paths(kept.field.Name, to+"."+kept.field.Name)...)
		}
	}
	return paths
}

// Field reports whether the mask keeps a field, by its Go name, and returns that field's own mask. A nil mask keeps all.
func (m *Mask) Field(name string) (inner *Mask, isKept bool) {
	if m == nil || m.fields == nil {
		return nil, true
	}
	for _, kept := range m.fields {
		if kept != nil && kept.field.Name == name {
			return kept, true
		}
	}
	return nil, false
}

// Mentions returns the strings that Mentioning was given for the path. A nil mask has none.
func (m *Mask) Mentions(path string) (oneOf []string) {
	for name := range strings.SplitSeq(path, ".") {
		m, _ = m.Field(name)
	}
	if m == nil {
		return nil
	}
	for _, s := range m.mentions {
		oneOf = append(oneOf, string(s))
	}
	return oneOf
}

// at returns the mask of the field at the path, and adds it if it is not kept yet.
func (m *Mask) at(path string) *Mask {
	for name := range strings.SplitSeq(path, ".") {
		field, _ := m.of.FieldByName(name)
		_, tag, _ := strings.Cut(field.Tag.Get("protobuf"), ",")
		tag, _, _ = strings.Cut(tag, ",")
		number, err := strconv.Atoi(tag)
		if err != nil || len(field.Index) != 1 {
			panic(fmt.Sprintf("%v has no protobuf field %s", m.of, name))
		}
		if number >= len(m.fields) {
			m.fields = append(m.fields, make([]*Mask, number+1-len(m.fields))...)
		}
		if m.fields[number] == nil {
			of := field.Type
			for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
				of = of.Elem()
			}
			m.fields[number] = &Mask{of: of, field: field}
		}
		m = m.fields[number]
	}
	return m
}

// Prune appends to out the message without the fields that the mask leaves out.
func (m *Mask) Prune(out, message []byte) ([]byte, error) {
	for len(message) > 0 {
		f, rest, err := nextField(message)
		if err != nil {
			return nil, err
		}
		whole := message[:len(message)-len(rest)]
		message = rest
		if int(f.number) >= len(m.fields) || m.fields[f.number] == nil {
			continue
		}
		kept := m.fields[f.number]
		if !kept.wantsEntry(f.payload) {
			continue
		}
		if kept.fields == nil || f.kind != protowire.BytesType {
			out = append(out, whole...)
			continue
		}
		out, err = kept.pruneNested(out, f)
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

// wantsEntry is false for an entry of a list or map that holds none of the strings given to Mentioning.
func (m *Mask) wantsEntry(entry []byte) bool {
	for _, s := range m.mentions {
		if bytes.Contains(entry, s) {
			return true
		}
	}
	return m.mentions == nil
}

// pruneNested writes nothing for a message of which nothing is left, unless it is optional: then its presence may matter.
func (m *Mask) pruneNested(out []byte, f field) ([]byte, error) {
	before := len(out)
	// The length is not known yet. Four bytes of varint, padded, hold any up to maxObject.
	out = append(protowire.AppendTag(out, f.number, f.kind), 0, 0, 0, 0)
	start := len(out)
	out, err := m.Prune(out, f.payload)
	if err != nil {
		return nil, err
	}
	length := len(out) - start
	if length == 0 && m.field.Type.Kind() != reflect.Pointer {
		return out[:before], nil
	}
	copy(out[start-4:], []byte{byte(length) | 0x80, byte(length>>7) | 0x80, byte(length>>14) | 0x80, byte(length>>21) & 0x7f})
	return out, nil
}

type field struct {
	number  protowire.Number
	kind    protowire.Type
	payload []byte // of a string or a message
}

func nextField(message []byte) (f field, rest []byte, err error) {
	var n int
	f.number, f.kind, n = protowire.ConsumeTag(message)
	if n < 0 {
		return f, nil, protowire.ParseError(n)
	}
	message = message[n:]
	if f.kind == protowire.BytesType {
		f.payload, n = protowire.ConsumeBytes(message)
	} else {
		n = protowire.ConsumeFieldValue(f.number, f.kind, message)
	}
	if n < 0 {
		return f, nil, protowire.ParseError(n)
	}
	return f, message[n:], nil
}
