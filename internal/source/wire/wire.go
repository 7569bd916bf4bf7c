// Package wire reads the API server's lists and watches one object at a time.
//
// client-go decodes a list whole, which for a large cluster takes gigabytes
// before any transform can trim it.
package wire

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"mime"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// Accept asks for protobuf. Some proxies in front of an API server answer only in JSON.
const Accept = runtime.ContentTypeProtobuf + ", " + runtime.ContentTypeJSON

// maxObject is far above what etcd stores, and bounds what a garbled length can allocate.
const maxObject = 32 << 20

// Message is an API object.
type Message interface {
	Unmarshal([]byte) error
}

// Reader reads one response. The raw objects that it yields hold until it yields the next.
type Reader interface {
	// List yields each item, and fails unless the list was whole.
	List(item func(raw []byte) error) (metav1.ListMeta, error)
	// Event returns the next event of a watch, or io.EOF after the last.
	Event() (kind watch.EventType, raw []byte, err error)
	// Object returns a response that is one object.
	Object() (raw []byte, err error)
	// Decode fills an empty message with at least the fields of the mask, or with all if that is nil.
	Decode(raw []byte, mask *Mask, into Message) error
}

// NewReader returns a reader for a response body.
func NewReader(contentType string, body io.Reader) (Reader, error) {
	switch mediaType, _, _ := mime.ParseMediaType(contentType); mediaType {
	case runtime.ContentTypeProtobuf:
		return &protobufReader{in: bufio.NewReaderSize(body, 32<<10)}, nil
	case runtime.ContentTypeJSON:
		return &jsonReader{json.NewDecoder(body)}, nil
	}
	return nil, fmt.Errorf("the answer is %q, not Kubernetes protobuf or JSON", contentType)
}

// cutOff turns the end of the input, where more must follow, into an error.
func cutOff(err error) error {
	if err == io.EOF { //nolint:errorlint // readers return it bare
		return io.ErrUnexpectedEOF
	}
	return err
}
