package wire

import (
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

type jsonReader struct{ in *json.Decoder }

var errNotList = errors.New("the answer is not a Kubernetes list")

func (r *jsonReader) List(item func([]byte) error) (meta metav1.ListMeta, err error) {
	start, err := r.in.Token()
	if err != nil {
		return meta, cutOff(err)
	}
	if start != json.Delim('{') {
		return meta, errNotList
	}
	hasItems := false
	for r.in.More() {
		key, err := r.in.Token()
		if err != nil {
			return meta, cutOff(err)
		}
		switch key {
		case "metadata":
			err = r.in.Decode(&meta)
		case "items":
			hasItems = true
			err = r.items(item)
		default:
			_, err = r.Object()
		}
		if err != nil {
			return meta, cutOff(err)
		}
	}
	if _, err := r.in.Token(); err != nil {
		return meta, cutOff(err)
	}
	if !hasItems {
		return meta, errNotList
	}
	return meta, nil
}

// items reads an array, or the null that stands for an empty one.
func (r *jsonReader) items(item func([]byte) error) error {
	start, err := r.in.Token()
	if err != nil || start == nil {
		return err
	}
	if start != json.Delim('[') {
		return errNotList
	}
	for r.in.More() {
		raw, err := r.Object()
		if err != nil {
			return err
		}
		if err := item(raw); err != nil {
			return err
		}
	}
	_, err = r.in.Token()
	return err
}

func (r *jsonReader) Object() ([]byte, error) {
	var raw json.RawMessage
	err := r.in.Decode(&raw)
	return raw, cutOff(err)
}

func (r *jsonReader) Event() (watch.EventType, []byte, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object json.RawMessage `json:"object"`
	}
	err := r.in.Decode(&event)
	return event.Type, event.Object, err
}

func (r *jsonReader) Decode(raw []byte, _ *Mask, into Message) error {
	return json.Unmarshal(raw, into)
}
