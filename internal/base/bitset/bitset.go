// Package bitset has sets of small numbers, such as the nodes that pass a filter.
//
// A set is a bare slice, changed in place, so that a caller who makes a dozen
// for each of 20,000 pods can cut them all from one buffer.
package bitset

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

// Set holds 64 numbers in each word. Sets that meet in an operation must be of one size.
type Set []uint64

// New returns an empty set with room for the numbers below n.
func New(n int) Set { return make(Set, (n+63)/64) }

// Add puts i in the set.
func (s Set) Add(i int) { s[i/64] |= 1 << (uint(i) % 64) }

// Remove takes i out of the set.
func (s Set) Remove(i int) { s[i/64] &^= 1 << (uint(i) % 64) }

// Put adds i if in is true, and else removes it.
func (s Set) Put(i int, in bool) {
	if in {
		s.Add(i)
	} else {
		s.Remove(i)
	}
}

// Has reports whether i is in the set.
func (s Set) Has(i int) bool { return s[i/64]&(1<<(uint(i)%64)) != 0 }

// And keeps what is also in t, and returns s.
func (s Set) And(t Set) Set {
	for i, word := range t[:len(s)] {
		s[i] &= word
	}
	return s
}

// AndNot removes what is in t, and returns s.
func (s Set) AndNot(t Set) Set {
	for i, word := range t[:len(s)] {
		s[i] &^= word
	}
	return s
}

// Or adds what is in t, and returns s.
func (s Set) Or(t Set) Set {
	for i, word := range t[:len(s)] {
		s[i] |= word
	}
	return s
}

// Any reports whether the set has a member.
func (s Set) Any() bool {
	return slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

// Intersects reports whether the sets share a member.
func (s Set) Intersects(t Set) bool {
	for i, word := range t[:len(s)] {
		if s[i]&word != 0 {
			return true
		}
	}
	return false
}

// Len counts the members.
func (s Set) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// All yields the members in order. The one just yielded may be removed.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for word != 0 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
				word &= word - 1 // clears the lowest bit
			}
		}
	}
}

// AppendTo encodes the set, for use in a key.
func (s Set) AppendTo(b []byte) []byte {
	for _, word := range s {
		b = binary.LittleEndian.AppendUint64(b, word)
	}
	return b
}
