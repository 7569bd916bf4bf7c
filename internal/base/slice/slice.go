// Package slice has the two operations that the standard slices package lacks.
package slice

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
