package collector

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// folding caps a family whose size is a product, such as namespaces times taints.
// The items beyond the cap lose a label and are added up, so the family's total stays right.
type folding[T any, K comparable] struct {
	// importance puts first the items that keep a series of their own.
	importance func(a, b T) int
	// blank returns a copy without the labels that make the items many, and a key for the labels that are left.
	blank func(T) (T, K)
	merge func(into *T, item T)
}

// apply returns the items as they are if they are few enough.
func (f folding[T, K]) apply(s *series, items []T) []T {
	if len(items) <= report.MaxSeries {
		return items
	}
	items = slices.SortedStableFunc(slices.Values(items), f.importance)
	kept := slices.Clip(items[:report.MaxSeries])
	places := map[K]int{}
	for _, item := range items[report.MaxSeries:] {
		blanked, key := f.blank(item)
		if place, known := places[key]; known {
			f.merge(&kept[place], blanked)
			continue
		}
		places[key] = len(kept)
		kept = append(kept, blanked)
	}
	s.dropped += len(items) - report.MaxSeries
	return kept
}

// counted is a number under some labels.
type counted[L comparable] struct {
	labels L
	count  int
}

// tally adds up by labels, and keeps the order in which they first came.
type tally[L comparable] struct {
	entries []counted[L]
	places  map[L]int
}

// newTally has room for as many entries as are expected. The zero tally works too.
func newTally[L comparable](expected int) tally[L] {
	return tally[L]{entries: make([]counted[L], 0, expected), places: make(map[L]int, expected)}
}

func (t *tally[L]) add(labels L, n int) {
	if place, known := t.places[labels]; known {
		t.entries[place].count += n
		return
	}
	if t.places == nil {
		t.places = map[L]int{}
	}
	t.places[labels] = len(t.entries)
	t.entries = append(t.entries, counted[L]{labels, n})
}

func (t *tally[L]) folded(s *series, importance func(a, b counted[L]) int, blank func(L) L) []counted[L] {
	return folding[counted[L], L]{
		importance: importance,
		blank: func(c counted[L]) (counted[L], L) {
			c.labels = blank(c.labels)
			return c, c.labels
		},
		merge: func(into *counted[L], c counted[L]) { into.count += c.count },
	}.apply(s, t.entries)
}

// inNamespace is a namespace, and up to two more labels.
type inNamespace struct {
	namespace string
	others    [2]string
}

// foldNamespaces leaves out the namespaces of the smallest counts, if there are too many.
func foldNamespaces(s *series, t *tally[inNamespace]) []counted[inNamespace] {
	largestFirst := func(a, b counted[inNamespace]) int { return b.count - a.count }
	return t.folded(s, largestFirst, func(l inNamespace) inNamespace { return inNamespace{others: l.others} })
}
