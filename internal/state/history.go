package state

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Taint changes and evictions are kept apart, so that a storm of the one cannot push out the other.
const (
	maxTaintChanges = 1000
	maxEvictions    = 10_000
)

// ChangeKind says what happened.
type ChangeKind string

// The kinds of changes.
const (
	Added   ChangeKind = "added"
	Removed ChangeKind = "removed"
	Evicted ChangeKind = "evicted"
)

// Change is a taint that came or went, or a pod that a taint evicted.
type Change struct {
	// At is when it was noticed.
	At time.Time
	// Happened is when it took place, by the object's own time if it was noticed after a gap.
	Happened time.Time
	// Late says that Happened is only a time by which it had taken place.
	Late bool
	Kind ChangeKind
	Node string
	// An eviction's taint may be known only by its key, or not at all.
	Taint taint.Taint
	// Manager is the field manager that made the change, or added an eviction's taint, where that is known.
	Manager string

	Workload record.Workload
	Pod      string
	PodUID   record.UID
	Planned  bool
	// Superseded says that a later pod with the evicted one's name has been deleted too, and not by a taint.
	Superseded bool
}

// ChangeCause is what taint changes are counted by.
type ChangeCause struct {
	Key    string
	Effect corev1.TaintEffect
	Kind   ChangeKind
}

// EvictionCause is what evictions are counted by.
type EvictionCause struct {
	Namespace, Key string
	Planned        bool
}

// Counter is how often something has happened, and its latest time.
type Counter[Cause comparable] struct {
	Cause Cause
	Count int
	Last  *Change
	marks []mark
}

type counters[Cause comparable] map[Cause]Counter[Cause]

func (cs counters[Cause]) increment(cause Cause, c *Change) {
	counter := cs[cause]
	// An eviction that waited for its cause is recorded after later ones.
	if counter.Last == nil || !counter.Last.At.After(c.At) {
		counter.Last = c
	}
	counter.Cause = cause
	counter.marks = counter.marked(counter.Last.At)
	counter.Count++
	cs[cause] = counter
}

func (cs counters[Cause]) sorted(compare func(a, b Cause) int) []Counter[Cause] {
	return slices.SortedFunc(maps.Values(cs), func(a, b Counter[Cause]) int { return compare(a.Cause, b.Cause) })
}

func (a ChangeCause) compare(b ChangeCause) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect), cmp.Compare(a.Kind, b.Kind))
}

func (a EvictionCause) compare(b EvictionCause) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Key, b.Key), order.Bools(a.Planned, b.Planned))
}

// History is what has happened since the first list.
type History struct {
	// TaintChanges and Evictions are the latest, in the order they were recorded.
	TaintChanges, Evictions []*Change
	// Recorded counts them with those that newer ones have pushed out.
	Recorded       int
	Gaps           []Gap
	ChangeCounts   []Counter[ChangeCause]
	EvictionCounts []Counter[EvictionCause]
}

type history struct {
	taintChanges, evictions []*Change // only appended to, so snapshots share them
	gaps                    []Gap
	recorded                struct{ taintChanges, evictions int }
	changeCounts            counters[ChangeCause]
	evictionCounts          counters[EvictionCause]
	unattributed            []deletion
	// lastEvicted has, by the pod's name, each of the evictions that nothing has superseded.
	lastEvicted map[record.Key]*Change

	lastAttribution, lastExpiry time.Time
}

func newHistory() history {
	return history{
		changeCounts:   counters[ChangeCause]{},
		evictionCounts: counters[EvictionCause]{},
		lastEvicted:    map[record.Key]*Change{},
	}
}

func (h *history) snapshot() History {
	return History{
		TaintChanges:   h.taintChanges,
		Evictions:      h.evictions,
		Recorded:       h.recorded.taintChanges + h.recorded.evictions,
		Gaps:           h.gaps,
		ChangeCounts:   h.changeCounts.sorted(ChangeCause.compare),
		EvictionCounts: h.evictionCounts.sorted(EvictionCause.compare),
	}
}

func (h *history) recordTaint(c Change) {
	h.changeCounts.increment(ChangeCause{c.Taint.Key, c.Taint.Effect, c.Kind}, &c)
	h.taintChanges = appendBounded(h.taintChanges, &c, maxTaintChanges)
	h.recorded.taintChanges++
}

func (h *history) recordEviction(c Change) {
	c.Happened = order.Earlier(c.Happened, c.At)
	h.recorded.evictions++
	h.evictionCounts.increment(EvictionCause{c.Workload.Namespace, c.Taint.Key, c.Planned}, &c)
	if len(h.evictions) == maxEvictions {
		if oldest := h.evictions[0]; h.lastEvicted[oldest.podKey()] == oldest {
			delete(h.lastEvicted, oldest.podKey())
		}
	}
	h.evictions = appendBounded(h.evictions, &c, maxEvictions)
	h.lastEvicted[c.podKey()] = &c
}

func (c *Change) podKey() record.Key { return record.Key{Namespace: c.Workload.Namespace, Name: c.Pod} }

// supersede takes a pod that is gone. The eviction of an earlier pod with its name does not say why.
func (h *history) supersede(gone *record.Pod) {
	key := gone.ID()
	earlier := h.lastEvicted[key]
	if earlier == nil || earlier.PodUID == gone.UID() {
		return
	}
	delete(h.lastEvicted, key)
	superseded := *earlier
	superseded.Superseded = true
	h.evictions = slices.Clone(h.evictions) // snapshots share the list
	h.evictions[slices.Index(h.evictions, earlier)] = &superseded
}

func appendBounded(list []*Change, c *Change, most int) []*Change {
	return append(list[max(len(list)-most+1, 0):], c)
}

// expireCounters drops those that have long stood still and whose subject is
// gone. The catalogue's exact keys are few and keep coming back, so they stay.
func (s *State) expireCounters(now time.Time) {
	h := &s.history
	retention := s.options.Retention
	if now.Sub(h.lastExpiry) < retention/10 {
		return
	}
	h.lastExpiry = now
	inUse := map[string]bool{}
	for _, rule := range s.catalogue.Rules() {
		inUse[rule.Key] = rule.Key != ""
	}
	for _, n := range s.nodes {
		for _, t := range n.Taints {
			inUse[t.Key] = true
		}
	}
	before := len(h.changeCounts) + len(h.evictionCounts)
	maps.DeleteFunc(h.changeCounts, func(cause ChangeCause, c Counter[ChangeCause]) bool {
		return now.Sub(c.Last.At) > retention && !inUse[cause.Key]
	})
	maps.DeleteFunc(h.evictionCounts, func(cause EvictionCause, c Counter[EvictionCause]) bool {
		return now.Sub(c.Last.At) > retention && (!inUse[cause.Key] || s.pods[cause.Namespace] == nil)
	})
	if len(h.changeCounts)+len(h.evictionCounts) < before {
		s.changed()
	}
}
