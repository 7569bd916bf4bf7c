package live

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/source/wire"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// kind says how the objects of one resource become records, and reach the state.
type kind[R any] struct {
	Resource
	// schemas has an entry for each Go type that the objects come in, the preferred one first.
	schemas []anySchema[R]
	table   state.Table[R]
}

// anyKind is a kind, whatever its record.
type anyKind interface {
	resource() Resource
	follow(context.Context, *Watcher, *link)
	load(context.Context, *Client, Progress) (batch, error)
	save(context.Context, *Client) (savedList, error)
	collect(Progress) ([]*files.Sink, batch)
	pick([]runtime.Object) batch
}

// batch puts a whole list into a state.
type batch func(*state.State, state.Seen)

// kept describes a kind whose records the state simply keeps. The resource has its name from them.
func kept[R record.Object](name record.Kind[R], r Resource, schemas []anySchema[R]) kind[R] {
	r.Plural, _, _ = strings.Cut(string(name), ".")
	return kind[R]{r, schemas, state.TableOf(name)}
}

// object is a Kubernetes API type.
type object interface {
	wire.Message
	metav1.Object
}

type pointerTo[T any] interface {
	*T
	object
}

// schema describes the API versions that decode into one Go type.
type schema[T, R any] struct {
	versions []string
	// mask must hold every field that trim reads: a test compares it with decoding all. A dump
	// has only these fields. There is none for a type that is ours, and so has only what is read.
	mask *wire.Mask
	// annotations has the prefixes of those that are read of a type that has no mask.
	annotations []string
	trim        func(*T) R
	form        files.Form[T]
	// reset, if set, empties an object and keeps some of its space for the next.
	reset func(*T)
}

// anySchema is a schema, whatever its Go type.
type anySchema[R any] struct {
	versions []string
	// newDecoder returns a decoder for one goroutine.
	newDecoder func() decoder[R]
	newSink    func(Resource, func(R)) *files.Sink
}

// decoder turns one object after another into records, in the same space.
type decoder[R any] struct {
	object      object
	mask        *wire.Mask
	annotations []string
	reset       func()
	trim        func() R
}

func (d decoder[R]) decode(from wire.Reader, raw []byte) error {
	d.reset()
	err := from.Decode(raw, d.mask, d.object)
	// The rest of such an object has been decoded, and the rest of its list is sound.
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if pool, ok := d.object.(interface{ SetBadField(path string) }); ok {
			pool.SetBadField(mismatch.Field)
			return nil
		}
	}
	return err
}

// schemas lists schemas of one Go type. Those of several types can be concatenated.
func schemas[T, R any, P pointerTo[T]](s schema[T, R]) []anySchema[R] {
	if s.reset == nil {
		s.reset = func(o *T) { *o = *new(T) }
	}
	return []anySchema[R]{{
		versions: s.versions,
		newDecoder: func() decoder[R] {
			o := new(T)
			return decoder[R]{
				object: P(o), mask: s.mask, annotations: s.annotations,
				reset: func() { s.reset(o) },
				trim:  func() R { return s.trim(o) },
			}
		},
		newSink: func(r Resource, take func(R)) *files.Sink {
			kind := files.Kind{Group: r.Group, Name: r.Kind, Namespaced: r.Namespaced, Custom: r.Custom, Only: r.Only}
			if r.Discovered {
				kind.Versions = s.versions
			}
			return files.NewSink(kind, s.form, func(o P) { take(s.trim(o)) })
		},
	}}
}

var v1 = []string{"v1"}

// maskOf adds what the informer itself reads.
func maskOf[T any](paths ...string) *wire.Mask {
	return wire.MaskOf[T](append(paths, "ObjectMeta.Name", "ObjectMeta.Namespace", "ObjectMeta.UID", "ObjectMeta.ResourceVersion")...).
		Mentioning("ObjectMeta.Annotations", metav1.InitialEventsAnnotationKey)
}

// endpoint is a kind in the version that one server serves.
type endpoint[R any] struct {
	Resource
	version    string
	newDecoder func() decoder[R]
}
