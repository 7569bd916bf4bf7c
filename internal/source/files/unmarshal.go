package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	kjson "sigs.k8s.io/json"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// unmarshal decodes as the API server does, and returns the fields that are unknown or repeated.
// A value that does not decode is an error in the fields that are read, or in any if read is nil. Elsewhere it is left out.
func unmarshal[T any](text []byte, into T, read fieldSet) (oddFields []oddField, err error) {
	if bytes.Count(text, []byte(",")) > maxDecodedValues {
		return nil, errDecodedValues
	}
	if !hasHugeExponent(text) {
		oddFields, err = unmarshalStrict(text, into)
		if err == nil {
			return oddFields, nil
		}
	}
	target := reflect.ValueOf(into).Elem()
	text, err = lenientDecoder{read}.value(text, target.Type(), "", true)
	if err != nil {
		return nil, err
	}
	target.SetZero()
	return unmarshalStrict(text, into)
}

// An oddField is one that the type lacks, or that the text has twice.
type oddField struct {
	path       string
	isRepeated bool
}

func unmarshalStrict[T any](text []byte, into T) ([]oddField, error) {
	strictErrors, err := kjson.UnmarshalStrict(text, into)
	return slice.Map(strictErrors, func(strict error) oddField {
		// The library promises this type, and tells the two cases apart by their text alone.
		field, _ := errors.AsType[kjson.FieldError](strict)
		return oddField{path: field.FieldPath(), isRepeated: strings.HasPrefix(strict.Error(), "duplicate")}
	}), err
}

// A lenientDecoder finds the value that does not decode, which the JSON decoder cannot name for list items, quantities or times.
// Its methods return text that does decode. It is slow, and meant for text that is already suspect.
type lenientDecoder struct{ read fieldSet }

func (d lenientDecoder) value(text []byte, t reflect.Type, path string, isRead bool) ([]byte, error) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isQuantity := t == reflect.TypeFor[resource.Quantity]()
	isMapping := !decodesItself(t) && (t.Kind() == reflect.Struct || t.Kind() == reflect.Map)
	isList := !decodesItself(t) && t.Kind() == reflect.Slice
	isInteger := t.Kind() == reflect.Int32 || t.Kind() == reflect.Int64
	isSlow := (isQuantity || isMapping || isList) && hasHugeExponent(text)
	switch {
	case !isSlow && kjson.UnmarshalCaseSensitivePreserveInts(text, reflect.New(t).Interface()) == nil:
		return text, nil
	case !isRead:
		return []byte("null"), nil
	case isMapping && text[0] == '{':
		return d.mapping(text, t, path)
	case isList && text[0] == '[':
		return d.list(text, t, path)
	case isInteger && bytes.HasSuffix(text, []byte(".0")):
		// As Python writes a whole float, which kubectl takes.
		return d.value(bytes.TrimSuffix(text, []byte(".0")), t, path, isRead)
	case isQuantity && isSlow:
		return nil, manifest.Invalid(path, "%s is out of range for a quantity", describeValue(text))
	}
	return nil, manifest.Invalid(path, "must be %s, not %s%s", describeType(t), describeValue(text), quotingHint(t, text))
}

func (d lenientDecoder) mapping(text []byte, t reflect.Type, path string) ([]byte, error) {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(text, &fields)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		inner := fieldType(t, name)
		if inner == nil {
			continue
		}
		// The set lists nothing below a map, which is read whole or not at all.
		siblings := d.read.under(path)
		isRead := siblings == nil || slices.Contains(siblings, name)
		fields[name], err = d.value(fields[name], inner, manifest.JoinPath(path, name), isRead)
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(fields)
}

func (d lenientDecoder) list(text []byte, t reflect.Type, path string) ([]byte, error) {
	var items []json.RawMessage
	err := json.Unmarshal(text, &items)
	if err != nil {
		return nil, err
	}
	for i := range items {
		items[i], err = d.value(items[i], t.Elem(), fmt.Sprintf("%s[%d]", path, i), true)
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(items)
}

// fieldType returns nil for a field that the type lacks.
func fieldType(t reflect.Type, name string) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	for _, field := range reflect.VisibleFields(t) {
		// An embedded struct with a name of its own, such as metadata, is not inlined.
		isOwn := len(field.Index) == 1 || jsonName(t.Field(field.Index[0])) == ""
		if isOwn && name != "" && jsonName(field) == name {
			return field.Type
		}
	}
	return nil
}

func describeType(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[resource.Quantity]():
		return "a quantity such as 500m or 2Gi"
	case reflect.TypeFor[intstr.IntOrString]():
		return "a whole number or a string"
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
	return quote.ASCII(string(text))
}

func quotingHint(t reflect.Type, text []byte) string {
	switch {
	case t.Kind() != reflect.String || text[0] == '{' || text[0] == '[':
		return ""
	case string(text) == "true" || string(text) == "false":
		return "; put it in quotes (kubectl takes a bare yes, no, on, off, y or n for true or false too)"
	}
	return "; put it in quotes"
}

var hugeExponent = regexp.MustCompile(`^[":\s]?[-+.\d]*[eE][-+]?\d{4,}([",}\s]|$)`)

// hasHugeExponent looks for a whole value like 1e-999999999. As a quantity it would take the parser hours.
// It runs over every object, so the expression is tried only where an e stands before a digit or a sign.
func hasHugeExponent(text []byte) bool {
	isNumeric := func(c byte) bool { return '0' <= c && c <= '9' || c == '-' || c == '+' || c == '.' }
	for i := 1; i+1 < len(text); i++ {
		isExponent := (text[i] == 'e' || text[i] == 'E') && isNumeric(text[i+1])
		if !isExponent {
			continue
		}
		start := i - 1
		for start > 0 && isNumeric(text[start]) {
			start--
		}
		if hugeExponent.Match(text[start:]) {
			return true
		}
	}
	return false
}
