package files

import (
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/wire"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// A sink receives each object of one kind once, from one goroutine.
type sink struct {
	kinds.Resource
	// versions are those that are read. With none, any is.
	versions []string
	// essential marks the kinds of which the files must hold at least one object.
	essential  bool
	objectType reflect.Type
	// fields returns those that are read.
	fields func() fieldSet
	take   func(metav1.Object)

	// seen is by the name that identify gives.
	seen   map[string]seenObject
	listed bool
}

// newSink reads the fields of the mask, or all if that is nil.
func newSink(r kinds.Resource, objectType reflect.Type, mask *wire.Mask, take func(metav1.Object)) *sink {
	return &sink{
		Resource:   r,
		objectType: objectType,
		fields:     sync.OnceValue(func() fieldSet { return fieldsOf(objectType, mask) }),
		take:       take,
		seen:       map[string]seenObject{},
	}
}

// sinkFor reads whole objects of the Go type that take has.
func sinkFor[P metav1.Object](r kinds.Resource, take func(P)) *sink {
	return newSink(r, reflect.TypeFor[P]().Elem(), nil, func(o metav1.Object) {
		typed, _ := o.(P) // newObject made it
		take(typed)
	})
}

// in narrows the sink to some versions.
func (s *sink) in(versions ...string) *sink {
	s.versions = versions
	return s
}

func (s *sink) asEssential() *sink {
	s.essential = true
	return s
}

func (s *sink) newObject() metav1.Object {
	o, _ := reflect.TypeAssert[metav1.Object](reflect.New(s.objectType))
	return o
}

// found reports whether the files speak of the kind: with an object, or with a list of that kind, be it empty.
// kubectl's own "List" does not say which kinds were asked for.
func (s *sink) found() bool { return s.listed || len(s.seen) > 0 }

// noun is what messages call the kind.
func (s *sink) noun() string {
	if s.Kind == "Node" || s.Kind == "Pod" {
		return strings.ToLower(s.Kind)
	}
	return s.Kind
}

// identify names an object as messages do: "pod shop/web-1".
func (s *sink) identify(namespace, name string) string {
	switch {
	case name == "":
		return s.noun()
	case s.Namespaced:
		name = namespace + "/" + name
	}
	return s.noun() + " " + quote.ASCII(name)
}

// checkVersion refuses a manifest for an API that is gone, such as extensions/v1beta1.
func (s *sink) checkVersion(apiVersion string) error {
	if apiVersion == "" || s.versions == nil {
		return nil
	}
	var served []string
	for _, version := range s.versions {
		served = append(served, path.Join(s.Group, version))
	}
	return manifest.OneOf("apiVersion", apiVersion, served)
}

// matches tells a kind from others of the same name, such as Longhorn's Node.
func (s *sink) matches(meta metav1.TypeMeta) bool {
	switch {
	case meta.Kind != s.Kind:
		return false
	case meta.APIVersion == "":
		return true
	case !isCustomGroup(s.Group):
		return !isCustomGroup(meta.APIVersion)
	}
	group, version, _ := strings.Cut(meta.APIVersion, "/")
	return group == s.Group && (s.versions == nil || slices.Contains(s.versions, version))
}

// isCustomGroup is false for the oldest groups, which have no dot, and between which kinds have moved.
// A custom resource's group always has one.
func isCustomGroup(group string) bool { return strings.Contains(group, ".") }

type sinks []*sink

// of returns nil for a kind that is not read.
func (all sinks) of(meta metav1.TypeMeta) *sink {
	for _, s := range all {
		if s.matches(meta) {
			return s
		}
	}
	return nil
}

// meant returns the essential kind that a word is a slip for.
func (all sinks) meant(word string) (string, bool) {
	var essential []string
	for _, s := range all {
		if s.essential {
			essential = append(essential, s.Kind)
		}
	}
	return suggest.Misspelling(word, essential)
}

var kindField = regexp.MustCompile(`kind["']?\s*:\s*["']?(\w+)`)

// areMentionedIn reports whether text that cannot be parsed is about a kind that is read.
func (all sinks) areMentionedIn(text []byte) bool {
	for i, match := range kindField.FindAllSubmatch(text, -1) {
		kind, isList := strings.CutSuffix(string(match[1]), "List")
		if all.of(metav1.TypeMeta{Kind: kind}) != nil {
			return true
		}
		if i == 0 && isList && kind != "" {
			return false // a list of events names pods, and holds none
		}
	}
	return false
}
