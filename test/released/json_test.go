package released

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func TestJSONFields(t *testing.T) {
	var f facts
	for _, a := range answers {
		f.addSchema(a.name, a.root)
	}
	// Only commands give these.
	f.addSchema("check", reflect.TypeFor[api.Check]())
	f.addSchema("workload", reflect.TypeFor[api.WorkloadExplanation]())
	f.check(t, "json.txt")
}

// addSchema adds the JSON type of all that encoding/json can write of a Go type, and which fields it always writes.
func (f *facts) addSchema(path string, t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	kind := jsonType(t)
	f.add("%s: %s", path, kind)
	switch {
	case kind == "array":
		f.addSchema(path+"[]", t.Elem())
	case kind == "object" && t.Kind() == reflect.Map:
		f.addSchema(path+".*", t.Elem())
	case kind == "object":
		f.addFields(path, t, false)
	}
}

func (f *facts) addFields(path string, t reflect.Type, optional bool) {
	for field := range t.Fields() {
		tag := strings.Split(field.Tag.Get("json"), ",")
		pointer := field.Type.Kind() == reflect.Pointer
		switch name := path + "." + cmp.Or(tag[0], field.Name); {
		case field.Anonymous && tag[0] == "" && pointer:
			f.addFields(path, field.Type.Elem(), true)
		case field.Anonymous && tag[0] == "":
			f.addFields(path, field.Type, optional)
		case tag[0] == "-" || !field.IsExported():
		case slices.Contains(tag[1:], "string"):
			f.add("%s: string", name)
		default:
			f.addSchema(name, field.Type)
			if !optional && !pointer && !slices.Contains(tag[1:], "omitempty") && !slices.Contains(tag[1:], "omitzero") {
				f.add("%s: always there", name)
			}
		}
	}
}

func jsonType(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return "time"
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
		return "as " + t.Name() + " writes itself"
	case t.Kind() == reflect.String || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return "string"
	case zero.CanInt() || zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return "array"
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return "object"
	}
	return t.Kind().String()
}

func TestChangedJSONIsNoticed(t *testing.T) {
	type pod struct {
		Name string `json:"name"`
	}
	type before struct {
		Moved    string `json:"name"`
		Removed  string `json:"removed,omitempty"`
		Renamed  bool   `json:"renamed,omitempty"`
		Retyped  int    `json:"retyped"`
		Optional int    `json:"optional"`
		Pods     []pod  `json:"pods"`
	}
	type after struct {
		pod
		Added    string     `json:"added"`
		Renamed  bool       `json:"otherName,omitempty"`
		Retyped  float64    `json:"retyped"`
		Optional int        `json:"optional,omitempty"`
		Pods     []struct{} `json:"pods"`
	}
	var released, next facts
	released.addSchema("a", reflect.TypeFor[before]())
	next.addSchema("a", reflect.TypeFor[after]())
	expectLost(t, released, next, "a.removed: string", "a.renamed: bool", "a.retyped: integer", "a.optional: always there",
		"a.pods[].name: string", "a.pods[].name: always there")
}
