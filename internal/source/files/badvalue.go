package files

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
	"k8s.io/apimachinery/pkg/util/intstr"
	kjson "sigs.k8s.io/json"
)

// A mender finds the value that does not decode into its type, which the JSON decoder cannot
// name for list items, quantities or times. It is slow, and meant for text that is already suspect.
type mender struct {
	// reads, if set, are the fields that matter. A bad value in any other is dropped.
	reads fieldPaths
	// takesYes lets YAML 1.1's other words for true and false stand where one of those is wanted.
	takesYes bool
}

func findBadValue[T any](text []byte) error {
	_, err := mender{}.mend(text, reflect.TypeFor[T](), "")
	return err
}

// mend returns text that decodes, or else an error that starts with the field.
func (m mender) mend(text []byte, t reflect.Type, path string) ([]byte, error) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isLeaf := reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
	isComposite := !isLeaf && (t.Kind() == reflect.Struct || t.Kind() == reflect.Map || t.Kind() == reflect.Slice)
	isHuge := (isComposite || t == reflect.TypeFor[resource.Quantity]()) && hasHugeExponent(text)
	var (
		fields map[string]json.RawMessage
		items  []json.RawMessage
		err    error
	)
	switch truth, isYes := yaml11Bools[strings.Trim(string(text[:min(len(text), 8)]), `"`)]; {
	case !isHuge && kjson.UnmarshalCaseSensitivePreserveInts(text, reflect.New(t).Interface()) == nil:
		return text, nil
	case isComposite && t.Kind() != reflect.Slice && json.Unmarshal(text, &fields) == nil:
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if inner := fieldType(t, name); inner != nil && err == nil {
				fields[name], err = m.mend(fields[name], inner, strings.TrimPrefix(path+"."+name, "."))
			}
		}
		return marshalUnless(err, fields)
	case isComposite && t.Kind() == reflect.Slice && json.Unmarshal(text, &items) == nil:
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = m.mend(items[i], t.Elem(), fmt.Sprintf("%s[%d]", path, i))
		}
		return marshalUnless(err, items)
	case m.takesYes && isYes && t.Kind() == reflect.Bool:
		return []byte(truth), nil
	case (t.Kind() == reflect.Int32 || t.Kind() == reflect.Int64) && bytes.HasSuffix(text, []byte(".0")):
		return m.mend(text[:len(text)-2], t, path) // as Python writes a whole float, which kubectl takes
	case m.reads != nil && !m.reads.touch(path):
		return []byte("null"), nil
	case isHuge && !isComposite:
		return nil, fmt.Errorf("%s: %s is out of range for a quantity", printable(path), describeValue(text))
	}
	hint := ""
	if t.Kind() == reflect.String && !bytes.ContainsAny(text, "[{") {
		hint = "; put it in quotes"
		if !m.takesYes && (string(text) == "true" || string(text) == "false") {
			hint += " (kubectl takes a bare yes, no, on, off, y or n for true or false too)"
		}
	}
	return nil, fmt.Errorf("%s: must be %s, not %s%s", printable(cmp.Or(path, "an item")), describeType(t), describeValue(text), hint)
}

func marshalUnless[T map[string]json.RawMessage | []json.RawMessage](err error, parts T) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(parts)
}

// fieldPaths name fields, without the indexes of lists.
type fieldPaths []string

// touch reports whether a path lies in one of the fields, or holds one.
func (f fieldPaths) touch(path string) bool {
	path = listIndex.ReplaceAllString(path, "") + "."
	return slices.ContainsFunc(f, func(field string) bool {
		return path == "." || strings.HasPrefix(path, field+".") || strings.HasPrefix(field, path)
	})
}

// paths expands "parent: a b" into parent.a and parent.b.
func paths(groups ...string) (all fieldPaths) {
	for _, group := range groups {
		parent, names, _ := strings.Cut(group, ":")
		for name := range strings.FieldsSeq(names) {
			all = append(all, parent+"."+name)
		}
	}
	return all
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
