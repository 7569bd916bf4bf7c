// Package intern shares one value among all who describe it alike, so that
// pointers can stand for contents. It is unique.Make for values that are not
// comparable or are costly to build: an entry lasts only while it is in use.
package intern

import (
	"encoding/binary"
	"hash/maphash"
	"runtime"
	"sync"
	"unique"
	"weak"
)

// Digest stands for a description. It is 128 bits under seeds that nobody
// outside the process knows, so that a table need not keep the description.
type Digest [2]uint64

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// Bytes digests an encoded description.
func Bytes(b []byte) Digest {
	return Digest{maphash.Bytes(seeds[0], b), maphash.Bytes(seeds[1], b)}
}

// Of digests a comparable description. Pointers count by identity, so the value must keep them alive.
func Of[T comparable](v T) Digest {
	return Digest{maphash.Comparable(seeds[0], v), maphash.Comparable(seeds[1], v)}
}

// Chain digests a description that has one more part than an earlier one.
func Chain[T comparable](before Digest, part T) Digest {
	type link struct {
		before Digest
		part   T
	}
	return Of(link{before, part})
}

// Append adds one part to an encoded description. Its length comes first, so that "ab", "c" differs from "a", "bc".
func Append[S ~string](b []byte, s S) []byte {
	b = binary.AppendUvarint(b, uint64(len(s)))
	return append(b, s...)
}

// Table holds the shared values of one type. Its zero value is ready, and safe for concurrent use.
type Table[T any] struct {
	mu     sync.Mutex
	values map[Digest]weak.Pointer[T]
}

// Get returns the value for a digest, building it if there is none.
func (t *Table[T]) Get(d Digest, build func() *T) *T {
	t.mu.Lock()
	defer t.mu.Unlock()
	if value := t.values[d].Value(); value != nil {
		return value
	}
	if t.values == nil {
		t.values = map[Digest]weak.Pointer[T]{}
	}
	value := build()
	t.values[d] = weak.Make(value)
	runtime.AddCleanup(value, t.forget, d)
	return value
}

func (t *Table[T]) forget(d Digest) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.values[d].Value() == nil { // the description may have come back since
		delete(t.values, d)
	}
}

// String returns a copy of s that recent callers with an equal string also hold.
func String[S ~string](s S) S { return unique.Make(s).Value() }
