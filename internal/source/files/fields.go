package files

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
	"github.com/taint-exporter/taint-exporter/internal/source/wire"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// A fieldSet lists the fields of a kind that are read, by their parent's path without the indexes of lists.
type fieldSet map[string][]string

// defaultSources are read though no record holds them: allocatable comes from capacity, and requests from limits.
var defaultSources = []string{"Capacity", "Limits"}

// fieldsOf lists the fields of a type that the mask keeps, or all if that is nil.
func fieldsOf(t reflect.Type, mask *wire.Mask) fieldSet {
	set := fieldSet{}
	set.add("", t, mask)
	return set
}

func (s fieldSet) add(path string, t reflect.Type, mask *wire.Mask) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || decodesItself(t) {
		return
	}
	for field := range t.Fields() {
		inner, isKept := mask.Field(field.Name)
		if !isKept && !slices.Contains(defaultSources, field.Name) {
			continue
		}
		switch name := jsonName(field); {
		case name == "" && field.Anonymous:
			s.add(path, field.Type, inner)
		case name != "" && name != "-":
			s[path] = append(s[path], name)
			s.add(manifest.JoinPath(path, name), field.Type, inner)
		}
	}
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

func (s fieldSet) under(parent string) []string { return s[listIndex.ReplaceAllString(parent, "")] }

func decodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// checkOddField decides whether an unknown or repeated field makes the object unreadable, or only earns it a warning.
// An unknown field that looks like no mistake is taken to come from a newer Kubernetes.
func (l *loader) checkOddField(o *object, odd oddField) error {
	if odd.isRepeated {
		return errRepeated(odd.path)
	}
	if o.sink.Custom {
		return nil // our type has only some of its fields
	}
	mistake := o.sink.fields().mistakeAt(odd.path, l.isManifests)
	hasPassedTheServer := !l.isManifests && o.value.GetUID() != ""
	switch {
	case mistake != "" && !hasPassedTheServer:
		return manifest.Invalid(odd.path, "%s", mistake)
	case mistake != "":
		o.warnings = append(o.warnings, manifest.Invalid(odd.path, "%s", mistake))
	case l.isManifests:
		o.warnings = append(o.warnings,
			manifest.Invalid(odd.path, "unknown field, which kubectl refuses unless the cluster is newer than this program"))
	}
	return nil
}

func errRepeated(path string) error { return manifest.Invalid(path, "appears twice") }

// oftenMisplaced are the fields that wrong indentation moves to a distant parent.
var oftenMisplaced = []string{
	"taints", "unschedulable", "allocatable", "capacity", "labels", "namespace", "tolerations", "nodeName",
	"nodeSelector", "affinity", "nodeAffinity", "nodeSelectorTerms", "matchExpressions", "requests", "limits",
}

// mistakeAt says why an unknown field is likely a slip for one that is read, or returns "".
// isStrict also counts any field that belongs a step or two away.
func (s fieldSet) mistakeAt(path string, isStrict bool) string {
	parent, name := splitLast(listIndex.ReplaceAllString(path, ""))
	siblings, isRead := s[parent]
	if meant, ok := suggest.Misspelling(name, siblings); ok {
		return fmt.Sprintf("unknown field; did you mean %q?", meant)
	}
	isOftenMisplaced := slices.Contains(oftenMisplaced, name)
	// Newer versions do mirror parts of the spec in the status.
	if !isRead || parent == "status" || !isStrict && !isOftenMisplaced {
		return ""
	}
	rightParent, found := s.nearestParentWith(name, parent)
	switch {
	case !found || stepsBetween(parent, rightParent) > 2 && !isOftenMisplaced:
		return ""
	case rightParent == "":
		return "unknown field here; it belongs at the top"
	}
	return "unknown field here; it belongs under " + rightParent
}

// splitLast splits a path into its parent, which may be empty, and its last name.
func splitLast(path string) (parent, name string) {
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 {
		return "", path
	}
	return path[:dot], path[dot+1:]
}

// nearestParentWith returns the parent that has a field of the name, and is the fewest steps up and down from another.
func (s fieldSet) nearestParentWith(name, from string) (nearest string, found bool) {
	for _, parent := range slices.Sorted(maps.Keys(s)) {
		isNearer := !found || stepsBetween(from, parent) < stepsBetween(from, nearest)
		if isNearer && slices.Contains(s[parent], name) {
			nearest = parent
			found = true
		}
	}
	return nearest, found
}

func stepsBetween(a, b string) int {
	isDot := func(r rune) bool { return r == '.' }
	up := strings.FieldsFunc(a, isDot)
	down := strings.FieldsFunc(b, isDot)
	shared := 0
	for shared < min(len(up), len(down)) && up[shared] == down[shared] {
		shared++
	}
	return len(up) + len(down) - 2*shared
}
