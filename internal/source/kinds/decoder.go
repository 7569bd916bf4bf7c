package kinds

import (
	"encoding/json"
	"errors"

	"github.com/taint-exporter/taint-exporter/internal/source/wire"
)

// Decoder decodes one object after another into the same space.
type Decoder struct {
	// Object is the one that was decoded last.
	Object Object
	// Mask has the fields that are read. It is nil if all are.
	Mask *wire.Mask

	annotations []string
	reset       func()
}

func newDecoderOf[T, R any, P pointerTo[T]](s schema[T, R]) func() Decoder {
	reset := s.reset
	if reset == nil {
		reset = func(o *T) { *o = *new(T) }
	}
	return func() Decoder {
		o := new(T)
		return Decoder{Object: P(o), Mask: s.mask, annotations: s.annotations, reset: func() { reset(o) }}
	}
}

// Decode fills Object with at least the fields that are read.
func (d Decoder) Decode(from wire.Reader, raw []byte) error {
	d.reset()
	err := from.Decode(raw, d.Mask, d.Object)
	// The rest of such an object has been decoded, and the rest of its list is sound.
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if pool, ok := d.Object.(interface{ SetBadField(path string) }); ok {
			pool.SetBadField(mismatch.Field)
			return nil
		}
	}
	return err
}
