package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	promconfig "github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
)

// scalars describes the types that decode themselves from one YAML scalar.
var scalars = map[reflect.Type]string{
	reflect.TypeFor[bool]():                  "true or false",
	reflect.TypeFor[model.Duration]():        "a duration, such as 90s, 20m or 1h30m",
	reflect.TypeFor[promconfig.URL]():        "a URL",
	reflect.TypeFor[promconfig.TLSVersion](): "TLS10, TLS11, TLS12 or TLS13",
}

// checkShape compares a node with the type it will be decoded into. The YAML
// library's own strict mode would name Go types, suggest nothing, and quote
// values, which may be passwords; this never quotes one.
func (d *document) checkShape(n *yaml.Node, t reflect.Type, path string) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	want, scalar := scalars[t]
	switch {
	case isNull(n) || t.Kind() == reflect.Interface:
	case scalar:
		if n.Kind != yaml.ScalarNode || n.Decode(reflect.New(t).Interface()) != nil {
			d.fail(path, "want %s", want)
		}
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		d.checkMapping(n, t, path)
	case t.Kind() == reflect.Slice:
		d.checkList(n, t.Elem(), path)
	case n.Kind != yaml.ScalarNode:
		d.fail(path, "want a single value")
	}
}

func (d *document) checkList(n *yaml.Node, element reflect.Type, path string) {
	if n.Kind != yaml.SequenceNode {
		d.fail(path, `want a list, with "- " before each item`)
		return
	}
	for i, item := range n.Content {
		itemPath := index(path, i)
		d.lines[itemPath] = item.Line
		if isNull(item) {
			// Decoding would drop it, and every later item would be reported at the wrong line.
			d.fail(itemPath, "the item is empty")
		}
		d.checkShape(item, element, itemPath)
	}
}

func (d *document) checkMapping(n *yaml.Node, t reflect.Type, path string) {
	fields, others := fieldsOf(t)
	names := slices.Sorted(maps.Keys(fields))
	if n.Kind != yaml.MappingNode {
		if len(names) > 0 {
			d.fail(path, `want "key: value" pairs; the keys are %s`, strings.Join(names, ", "))
		} else {
			d.fail(path, `want "key: value" pairs`)
		}
		return
	}

	before := len(d.mistakes)
	seen := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		value := pair[1]
		if key.ShortTag() == "!!merge" {
			continue // decoded below, with its keys checked by checkMerged
		}
		keyPath := join(path, key.Value)
		field, known := fields[key.Value]
		if !known {
			field = others
		}
		switch {
		case seen[key.Value] > 0:
			d.failAt(key.Line, keyPath, "already set on line %d", seen[key.Value])
		case field == nil:
			d.failAt(key.Line, path, "%s", unknown("key", key.Value, names))
		default:
			seen[key.Value] = key.Line
			d.lines[keyPath] = key.Line
			d.checkShape(value, field, keyPath)
		}
	}
	if len(d.mistakes) == before {
		// Prometheus's types check themselves as they decode, but do not know their line.
		d.check(path, n.Decode(reflect.New(t).Interface()))
	}
	if len(d.mistakes) == before {
		d.checkMerged(n, t, path)
	}
}

// checkMerged checks the mappings that "<<" brings in. Decoding has ruled out a cycle.
func (d *document) checkMerged(n *yaml.Node, t reflect.Type, path string) {
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].ShortTag() != "!!merge" {
			continue
		}
		sources := pair[1:]
		if pair[1].Kind == yaml.SequenceNode {
			sources = pair[1].Content
		}
		for _, source := range sources {
			d.checkShape(source, t, path)
		}
	}
}

// fieldsOf returns the types of a mapping's fixed keys, and that of any other key, or nil if there may be none.
func fieldsOf(t reflect.Type) (fields map[string]reflect.Type, others reflect.Type) {
	if t.Kind() == reflect.Map {
		return nil, t.Elem()
	}
	fields = map[string]reflect.Type{}
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case options == "inline":
			inlined, rest := fieldsOf(field.Type)
			maps.Copy(fields, inlined)
			if rest != nil {
				others = rest
			}
		case name != "" && name != "-":
			fields[name] = field.Type
		}
	}
	return fields, others
}

// unknown says that word is not among the valid ones, and names the nearest or else all of them.
func unknown(kind, word string, valid []string) string {
	// "password:secret", without its space, is one key to YAML.
	if key, _, found := strings.Cut(word, ":"); found {
		return fmt.Sprintf("unknown %s %q: put a space after the colon", kind, key+":…")
	}
	if nearest, ok := suggest.Nearest(word, valid); ok {
		return fmt.Sprintf("unknown %s %q; did you mean %q?", kind, word, nearest)
	}
	return fmt.Sprintf("unknown %s %q; want one of %s", kind, word, strings.Join(valid, ", "))
}

func join(path, key string) string {
	if quoted := strconv.Quote(key); quoted != `"`+key+`"` {
		key = quoted
	}
	return strings.TrimPrefix(path+"."+key, ".")
}

func index(path string, i int) string { return fmt.Sprintf("%s[%d]", path, i) }
