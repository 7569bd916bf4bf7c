package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protowire"
)

// etcd writes objects past the API server, which is many times faster and keeps their status.
//
// It speaks the one gRPC call that it needs by hand: etcd's client would bring gRPC into the
// module, and the JSON gateway is too slow for a gigabyte.
type etcd struct {
	url    string
	client *http.Client
}

func newEtcd(url string) etcd {
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return etcd{url, &http.Client{Transport: &http.Transport{Protocols: &protocols}, Timeout: patience}}
}

// edit puts an object under its key or, without one, deletes the key.
type edit struct {
	key    string
	object object
}

// write makes the edits, so many in each transaction, and returns the revision of the last.
func (e etcd) write(edits []edit, perTransaction int) (revision uint64, err error) {
	var (
		group errgroup.Group
		mu    sync.Mutex
	)
	group.SetLimit(8)
	for batch := range slices.Chunk(edits, perTransaction) {
		group.Go(func() error {
			at, err := e.transact(batch)
			mu.Lock()
			defer mu.Unlock()
			revision = max(revision, at)
			return err
		})
	}
	err = group.Wait()
	return revision, err
}

// Field numbers of etcd's API.
const (
	txnSuccess, txnHeader protowire.Number = 2, 1
	opPut, opDelete       protowire.Number = 2, 3
	opKey, opValue        protowire.Number = 1, 2
	headerRevision        protowire.Number = 3
)

// framePrefix is the length of the flag and the size that precede a gRPC message.
const framePrefix = 5

func (e etcd) transact(edits []edit) (revision uint64, err error) {
	frame := make([]byte, framePrefix)
	for _, edit := range edits {
		kind := opDelete
		op := appendField(nil, opKey, []byte(edit.key))
		if edit.object != nil {
			kind = opPut
			op = appendField(op, opValue, edit.object.value())
		}
		frame = appendField(frame, txnSuccess, appendField(nil, kind, op))
	}
	binary.BigEndian.PutUint32(frame[1:], uint32(len(frame)-framePrefix))

	response, err := e.client.Post(e.url+"/etcdserverpb.KV/Txn", "application/grpc", bytes.NewReader(frame))
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err
	}
	if response.Trailer.Get("Grpc-Status") != "0" || len(answer) < framePrefix {
		reason := cmp.Or(response.Trailer.Get("Grpc-Message"), response.Header.Get("Grpc-Message"), response.Status)
		return 0, fmt.Errorf("etcd refused a write: %s", reason)
	}
	header, _ := protowire.ConsumeBytes(findField(answer[framePrefix:], txnHeader))
	revision, _ = protowire.ConsumeVarint(findField(header, headerRevision))
	if revision == 0 {
		return 0, errors.New("etcd's answer has no revision")
	}
	return revision, nil
}

func appendField(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

// findField returns a field's value, without the tag, or nil.
func findField(message []byte, want protowire.Number) []byte {
	for {
		number, _, length := protowire.ConsumeField(message)
		if length < 0 {
			return nil
		}
		if number == want {
			return message[protowire.SizeTag(number):length]
		}
		message = message[length:]
	}
}
