package analysis

import (
	"runtime"
	"sync"
	"unique"
	"weak"
)

// interner shares one value among all records that describe it alike, so that
// pointers can stand for contents. It is unique.Make for values that are not
// comparable: an entry lasts only while some record uses it.
type interner[T any] struct {
	mu     sync.Mutex
	values map[string]weak.Pointer[T]
}

// get returns the value for key, building it if there is none.
func (in *interner[T]) get(key []byte, build func(key string) *T) *T {
	in.mu.Lock()
	defer in.mu.Unlock()
	if value := in.values[string(key)].Value(); value != nil {
		return value
	}
	if in.values == nil {
		in.values = map[string]weak.Pointer[T]{}
	}
	owned := string(key)
	value := build(owned)
	in.values[owned] = weak.Make(value)
	runtime.AddCleanup(value, in.forget, owned)
	return value
}

func (in *interner[T]) forget(key string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.values[key].Value() == nil { // the key may have come back since
		delete(in.values, key)
	}
}

// appendField adds one self-delimiting part to an interner's key.
func appendField[S ~string](key []byte, s S) []byte {
	n := len(s)
	return append(append(key, byte(n), byte(n>>8), byte(n>>16)), s...)
}

// shared returns a copy of s that recent callers with an equal string also hold.
func shared[S ~string](s S) S { return unique.Make(s).Value() }
