// Package slice has the few operations that the standard slices package lacks.
package slice

import (
	"cmp"
	"slices"
)

// Map returns f of each item. The result is never nil, so JSON shows it as [].
func Map[A, B any](from []A, f func(A) B) []B {
	to := make([]B, len(from))
	for i, a := range from {
		to[i] = f(a)
	}
	return to
}

// Filter returns a new slice of the items to keep.
func Filter[T any](from []T, keep func(T) bool) (kept []T) {
	for _, item := range from {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Count returns how many of the items pass a test.
func Count[T any](items []T, test func(T) bool) (n int) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

// Every reports whether all items pass a test.
func Every[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// First returns the first n items, or all if there are fewer.
func First[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// AppendNew appends an item, unless the list has it already.
func AppendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// SortedSet returns a new slice that has each item once, in order.
func SortedSet[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// Strings converts the values of an enumeration.
func Strings[S ~string](values []S) []string {
	return Map(values, func(value S) string { return string(value) })
}
