package collector

import (
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// output takes the series of one family, each with its label values in the catalogue's order.
type output interface {
	add(value float64, labels []string)
}

// series fills one metric family, up to a limit.
type series struct {
	name                  string
	now                   time.Time
	out                   output
	limit, added, dropped int
	labels                []string // passing a copy keeps the callers' own off the heap
}

func (m Metric) kind() dto.MetricType {
	if strings.HasSuffix(m.Name, "_total") {
		return dto.MetricType_COUNTER
	}
	return dto.MetricType_GAUGE
}

func (s *series) add(value float64, labels ...string) {
	if s.added >= s.limit {
		s.dropped++
		return
	}
	s.added++
	s.labels = append(s.labels[:0], labels...)
	s.out.add(value, s.labels)
}

func (s *series) count(n int, labels ...string) { s.add(float64(n), labels...) }

// timestamp adds a time to the millisecond.
func (s *series) timestamp(t time.Time, labels ...string) {
	s.add(float64(t.UnixMilli())/1000, labels...)
}

// firstOf spares a per-pod family the items beyond its cap, each of which would be one series.
func firstOf[T any](s *series, items []T) []T {
	s.dropped += max(len(items)-s.limit, 0)
	return items[:min(len(items), s.limit)]
}

// fold returns the items as they are if they are few enough. Otherwise it keeps those that matter most, and merges
// the others that have the same blank form: a copy without the labels that make them many. So no total changes.
func fold[T any, K comparable](s *series, items []T, importance func(a, b T) int, blank func(T) (T, K), merge func(into *T, item T)) []T {
	if len(items) <= report.MaxSeries {
		return items
	}
	items = slices.SortedStableFunc(slices.Values(items), importance)
	kept, places := slices.Clip(items[:report.MaxSeries]), map[K]int{}
	for _, item := range items[report.MaxSeries:] {
		item, key := blank(item)
		if at, known := places[key]; known {
			merge(&kept[at], item)
		} else {
			places[key], kept = len(kept), append(kept, item)
		}
	}
	s.dropped += len(items) - report.MaxSeries
	return kept
}

// tally counts by label values, and remembers the order in which they first came.
type tally[K comparable] struct {
	keys   []K
	counts map[K]int
}

func (t *tally[K]) add(key K) {
	if t.counts == nil {
		t.counts = map[K]int{}
	}
	if t.counts[key]++; t.counts[key] == 1 {
		t.keys = append(t.keys, key)
	}
}

// countByNamespace writes a tally whose label at the given place is a namespace, folding the smallest counts.
func countByNamespace[K comparable](s *series, t tally[K], namespace int, values func(*K) []string) {
	type entry struct {
		labels K
		count  int
	}
	entries := slice.Map(t.keys, func(labels K) entry { return entry{labels, t.counts[labels]} })
	blank := func(e entry) (entry, K) {
		values(&e.labels)[namespace] = ""
		return e, e.labels
	}
	for _, e := range fold(s, entries, func(a, b entry) int { return b.count - a.count }, blank, func(into *entry, e entry) { into.count += e.count }) {
		s.count(e.count, values(&e.labels)...)
	}
}
