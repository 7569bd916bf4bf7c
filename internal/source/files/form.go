package files

import (
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kjson "sigs.k8s.io/json"
)

// A Kind says which objects of a file are meant.
type Kind struct {
	Group, Name string
	// Versions are those that are read. With none, any is.
	Versions   []string
	Namespaced bool
	// Custom marks a custom resource, whose Go type has no protobuf encoding.
	Custom bool
	// Only, if set, is the one object that is wanted.
	Only types.NamespacedName
}

// A Form is what is known of a type beyond how to decode it. The zero value takes any object that decodes.
type Form[T any] struct {
	// Check refuses what the API server would. Its error starts with the path of the field.
	Check func(*T) error
	// Default fills in what the API server would.
	Default func(*T)

	fields fieldSet
	reads  fieldPaths // nil for all
	// isPartial marks a type that lacks some of its kind's fields.
	isPartial bool
	dates     func(*T, *clock)
	// essential is what a dump's errors call the kinds of which it must hold at least one.
	essential string
}

// A Sink receives each object of one kind once, from one goroutine at a time.
type Sink struct {
	Kind
	essential string
	decode    func(text []byte, isManifest bool) (value metav1.Object, doubts []string, err error)
	take      func(metav1.Object, *clock)
	seen      map[identity]sighting
	listed    bool
}

// NewSink hands the objects of a kind to take.
func NewSink[T any, P interface {
	*T
	metav1.Object
}](kind Kind, form Form[T], take func(P)) *Sink {
	return &Sink{
		Kind: kind, essential: form.essential, seen: map[identity]sighting{},
		decode: func(text []byte, isManifest bool) (metav1.Object, []string, error) {
			value, doubts, err := form.decode(text, isManifest)
			return P(value), doubts, err
		},
		take: func(o metav1.Object, c *clock) {
			value, _ := o.(P) // it came from decode
			if form.dates != nil {
				form.dates(value, c)
			}
			take(value)
		},
	}
}

// Found reports whether the files speak of the kind: with an object, or with a list of that kind, be it empty.
// kubectl's own "List" does not say which kinds were asked for.
func (s *Sink) Found() bool { return s.listed || len(s.seen) > 0 }

// decode holds a manifest to all that kubectl does, and a saved object only to what is read of it.
func (f Form[T]) decode(text []byte, isManifest bool) (value *T, doubts []string, err error) {
	m := mender{reads: f.reads, takesYes: true}
	if isManifest {
		m = mender{}
	}
	value = new(T)
	oddFields, err := unmarshal(text, value, m)
	if err != nil {
		return nil, nil, err
	}
	for _, odd := range oddFields {
		if err := f.fields.judge(odd); err != nil {
			return nil, nil, err
		}
		if field, ok := errors.AsType[kjson.FieldError](odd); ok && isManifest && !f.isPartial {
			if err := judgeByType(field.FieldPath(), reflect.TypeFor[T]()); err != nil {
				return nil, nil, err
			}
			doubts = append(doubts, printable(field.FieldPath())+": unknown field, which kubectl refuses unless the cluster is newer than this program")
		}
	}
	if f.Check != nil {
		if err := f.Check(value); err != nil {
			return nil, nil, err
		}
	}
	if f.Default != nil {
		f.Default(value)
	}
	return value, doubts, nil
}

// unmarshal also returns the fields that are unknown or repeated.
func unmarshal(text []byte, into any, m mender) (oddFields []error, err error) {
	if hasTooManyJSONValues(text) {
		return nil, errDecodedValues
	}
	if !hasHugeExponent(text) {
		if oddFields, err = kjson.UnmarshalStrict(text, into); err == nil {
			return oddFields, nil
		}
	}
	if !json.Valid(text) {
		return nil, errors.New("invalid JSON")
	}
	if text, err = m.mend(text, reflect.TypeOf(into), ""); err != nil {
		return nil, err
	}
	reflect.ValueOf(into).Elem().SetZero()
	return kjson.UnmarshalStrict(text, into)
}

// checkVersion refuses a manifest for an API that is gone, such as extensions/v1beta1.
func (k Kind) checkVersion(apiVersion string) error {
	if apiVersion == "" || k.Versions == nil {
		return nil
	}
	var served []string
	for _, version := range k.Versions {
		served = append(served, path.Join(k.Group, version))
	}
	return oneOf("apiVersion", apiVersion, served)
}

// matches tells a kind from others of the same name, such as Longhorn's Node. The oldest groups have no
// dot, and their kinds have moved between them; a custom resource's group always has one.
func (k Kind) matches(meta metav1.TypeMeta) bool {
	group, version, _ := strings.Cut(meta.APIVersion, "/")
	switch {
	case meta.Kind != k.Name:
		return false
	case meta.APIVersion == "":
		return true
	case !strings.Contains(k.Group, "."):
		return !strings.Contains(meta.APIVersion, ".")
	}
	return group == k.Group && (k.Versions == nil || slices.Contains(k.Versions, version))
}

func (k Kind) encode(value metav1.Object) ([]byte, error) {
	// A custom resource's type inherits the method from its metadata.
	if message, ok := value.(interface{ Marshal() ([]byte, error) }); ok && !k.Custom {
		return message.Marshal()
	}
	return json.Marshal(value)
}

// sinks are those of one Read.
type sinks []*Sink

// of returns nil for a kind that nobody wants.
func (all sinks) of(meta metav1.TypeMeta) *Sink {
	if i := slices.IndexFunc(all, func(s *Sink) bool { return s.matches(meta) }); i >= 0 {
		return all[i]
	}
	return nil
}

func (all sinks) essential() sinks {
	return slices.DeleteFunc(slices.Clone(all), func(s *Sink) bool { return s.essential == "" })
}
