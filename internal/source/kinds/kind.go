package kinds

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/wire"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Kind says how the objects of one resource become records, and reach the state.
type Kind struct {
	Resource
	// Versions are those that can be read, the preferred one first. They all decode into one Go type.
	Versions []string
	// NewDecoder returns a decoder for one goroutine.
	NewDecoder func() Decoder
	// NewBatch returns an empty batch. The Admission kinds have none.
	NewBatch func() Batch
}

// Object is a Kubernetes API type.
type Object interface {
	wire.Message
	metav1.Object
}

type pointerTo[T any] interface {
	*T
	Object
}

// schema describes a kind's Go type T, and its record R.
type schema[T, R any] struct {
	versions []string
	// mask must hold every field that trim reads: a test compares it with decoding all. A dump
	// has only these fields. There is none for a type that is ours, and so has only what is read.
	mask *wire.Mask
	// annotations has the prefixes of those that are read of a type that has no mask.
	annotations []string
	trim        func(*T) R
	// reset, if set, empties an object and keeps some of its space for the next.
	reset func(*T)
}

// newKind describes a kind whose records reach the state through the table.
func newKind[T, R any, P pointerTo[T]](table state.Table[R], r Resource, s schema[T, R]) Kind {
	trim := func(o Object) R {
		typed, _ := o.(P) // a batch takes only objects of its kind's type
		return s.trim(typed)
	}
	return Kind{
		Resource:   r,
		Versions:   s.versions,
		NewDecoder: newDecoderOf[T, R, P](s),
		NewBatch:   func() Batch { return &batch[R]{table: table, trim: trim} },
	}
}

// kept describes a kind whose records the state simply keeps.
func kept[T any, R record.Object, P pointerTo[T]](name record.Kind[R], r Resource, s schema[T, R]) Kind {
	return newKind[T, R, P](state.TableOf(name), named(name, r), s)
}

// named gives a resource the name of its records.
func named[R record.Object](name record.Kind[R], r Resource) Resource {
	r.Plural, _, _ = strings.Cut(string(name), ".")
	return r
}

var v1 = []string{"v1"}

// maskOf adds what the informer itself reads.
func maskOf[T any](paths ...string) *wire.Mask {
	paths = append(paths, "ObjectMeta.Name", "ObjectMeta.Namespace", "ObjectMeta.UID", "ObjectMeta.ResourceVersion")
	return wire.MaskOf[T](paths...).Mentioning("ObjectMeta.Annotations", metav1.InitialEventsAnnotationKey)
}
