package dump

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// findBadValue names the field of text that does not decode into its type,
// which the JSON decoder cannot do for list items, quantities or times. It is
// slow, and meant for text that is already suspect.
func findBadValue(text []byte, t reflect.Type, path string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isLeaf := reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
	var (
		fields map[string]json.RawMessage
		items  []json.RawMessage
	)
	switch kind := t.Kind(); {
	case !isLeaf && (kind == reflect.Struct || kind == reflect.Map) && json.Unmarshal(text, &fields) == nil:
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if inner := fieldType(t, name); inner != nil {
				if err := findBadValue(fields[name], inner, strings.TrimPrefix(path+"."+name, ".")); err != nil {
					return err
				}
			}
		}
		return nil
	case !isLeaf && kind == reflect.Slice && json.Unmarshal(text, &items) == nil:
		for i, item := range items {
			if err := findBadValue(item, t.Elem(), fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
		return nil
	case t == reflect.TypeFor[resource.Quantity]() && hasHugeExponent(text):
		return fmt.Errorf("%s: %s is out of range for a quantity", printable(path), describeValue(text))
	case json.Unmarshal(text, reflect.New(t).Interface()) == nil:
		return nil
	}
	hint := ""
	if t.Kind() == reflect.String && !bytes.ContainsAny(text, "[{") {
		hint = "; put it in quotes"
	}
	return fmt.Errorf("%s: must be %s, not %s%s", printable(cmp.Or(path, "an item")), describeType(t), describeValue(text), hint)
}

func fieldType(t reflect.Type, name string) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	for _, field := range reflect.VisibleFields(t) {
		// An embedded struct with a name of its own, such as metadata, is not inlined.
		outer := t.Field(field.Index[0])
		if jsonName(field) == name && (len(field.Index) == 1 || jsonName(outer) == "") {
			return field.Type
		}
	}
	return nil
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func describeType(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[resource.Quantity]():
		return "a quantity such as 500m or 2Gi"
	case reflect.TypeFor[metav1.Time]():
		return "a time such as 2026-01-31T12:00:00Z"
	case reflect.TypeFor[metav1.MicroTime]():
		return "a time such as 2026-01-31T12:00:00.000000Z"
	}
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int32, reflect.Int64:
		return "a whole number"
	case reflect.Slice:
		return "a list"
	default:
		return "a mapping"
	}
}

func describeValue(text []byte) string {
	switch text[0] {
	case '{':
		return "a mapping"
	case '[':
		return "a list"
	}
	return printable(string(text))
}

// hasHugeExponent looks for a whole value like 1e-999999999. As a quantity it
// would take the parser hours; as a label it is only a hash.
func hasHugeExponent(text []byte) bool {
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9' }
	isWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '-' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z')
	}
	for i, c := range text {
		if c|0x20 != 'e' {
			continue
		}
		digits := i + 1
		if digits < len(text) && (text[digits] == '-' || text[digits] == '+') {
			digits++
		}
		end := digits
		for isDigit(end) {
			end++
		}
		if end-digits < 4 || isWord(end) {
			continue
		}
		start := i - 1
		for isDigit(start) || start >= 0 && (text[start] == '.' || text[start] == '-' || text[start] == '+') {
			start--
		}
		if !isWord(start) {
			return true
		}
	}
	return false
}
