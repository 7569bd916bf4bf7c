package wire

import (
	"encoding/json"
	"reflect"
	"strings"
)

// jsonObject is an object whose fields are encoded already.
type jsonObject map[string]json.RawMessage

// JSON encodes the fields of the message that the mask keeps, and that are set. Marshalling
// the whole of a pruned message would invent values, such as a restartCount of 0.
func (m *Mask) JSON(message Message) ([]byte, error) {
	return m.encode(reflect.ValueOf(message))
}

func (m *Mask) encode(value reflect.Value) (json.RawMessage, error) {
	if m == nil || m.fields == nil {
		return json.Marshal(value.Interface())
	}
	value = reflect.Indirect(value)
	if value.Kind() == reflect.Slice {
		items := make([]json.RawMessage, value.Len())
		for i := range items {
			item, err := m.encode(value.Index(i))
			if err != nil {
				return nil, err
			}
			items[i] = item
		}
		return json.Marshal(items)
	}
	object := jsonObject{}
	if err := m.encodeFields(value, object); err != nil {
		return nil, err
	}
	return json.Marshal(object)
}

func (m *Mask) encodeFields(message reflect.Value, into jsonObject) error {
	for _, kept := range m.fields {
		if kept == nil {
			continue
		}
		value := message.FieldByIndex(kept.field.Index)
		name, _, _ := strings.Cut(kept.field.Tag.Get("json"), ",")
		var err error
		switch {
		case isUnset(value):
		case name == "": // inline
			err = kept.encodeFields(value, into)
		default:
			into[name], err = kept.encode(value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isUnset(value reflect.Value) bool {
	if kind := value.Kind(); kind == reflect.Slice || kind == reflect.Map {
		return value.Len() == 0
	}
	return value.IsZero()
}
