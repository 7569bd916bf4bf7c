package analysis

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// maxChanges is the length of the timeline.
const maxChanges = 1000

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
	At   time.Time
	Kind ChangeKind
	Node string
	// Of an eviction's taint only the key is known, and that may be empty.
	Taint Taint

	Namespace, Pod string
	Planned        bool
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

// Counter is how often something has happened, and when last.
type Counter[Cause comparable] struct {
	Cause Cause
	Count int
	Last  time.Time
}

type counters[Cause comparable] map[Cause]Counter[Cause]

func (cs counters[Cause]) increment(cause Cause, at time.Time) {
	cs[cause] = Counter[Cause]{cause, cs[cause].Count + 1, later(cs[cause].Last, at)}
}

func (cs counters[Cause]) sorted(compare func(a, b Cause) int) []Counter[Cause] {
	return slices.SortedFunc(maps.Values(cs), func(a, b Counter[Cause]) int { return compare(a.Cause, b.Cause) })
}

func (a ChangeCause) compare(b ChangeCause) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect), cmp.Compare(a.Kind, b.Kind))
}

func (a EvictionCause) compare(b EvictionCause) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Key, b.Key), compareBools(a.Planned, b.Planned))
}

// compareBools puts false first.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// history is what has happened since the first list.
type history struct {
	changes      counters[ChangeCause]
	evictions    counters[EvictionCause]
	timeline     []Change // oldest first
	unattributed []eviction

	lastAttribution, lastExpiry time.Time
}

func newHistory() history {
	return history{changes: counters[ChangeCause]{}, evictions: counters[EvictionCause]{}}
}

func (h *history) recordTaint(kind ChangeKind, node string, t Taint, at time.Time) {
	h.changes.increment(ChangeCause{t.Key, t.Effect, kind}, at)
	h.record(Change{At: at, Kind: kind, Node: node, Taint: t})
}

func (h *history) recordEviction(e eviction, key string, planned bool) {
	namespace := e.pod.namespace()
	h.evictions.increment(EvictionCause{namespace, key, planned}, e.at)
	h.record(Change{At: e.at, Kind: Evicted, Node: e.host.name, Taint: Taint{Key: key}, Namespace: namespace, Pod: e.pod.name, Planned: planned})
}

func (h *history) record(c Change) {
	h.timeline = append(h.timeline[max(len(h.timeline)-maxChanges+1, 0):], c)
}

// expireCounters drops those that have long stood still and whose subject is
// gone. The catalogue's exact keys are few and keep coming back, so they stay.
func (s *State) expireCounters(now time.Time) {
	h, retention := &s.history, s.options.Retention
	if now.Sub(h.lastExpiry) < retention/10 {
		return
	}
	h.lastExpiry = now
	inUse := map[string]bool{}
	for _, rule := range s.options.Catalogue.rules {
		inUse[rule.Key] = rule.Key != ""
	}
	for _, host := range s.hosts {
		for _, t := range host.taints {
			inUse[t.Key] = true
		}
	}
	maps.DeleteFunc(h.changes, func(cause ChangeCause, c Counter[ChangeCause]) bool {
		return now.Sub(c.Last) > retention && !inUse[cause.Key]
	})
	maps.DeleteFunc(h.evictions, func(cause EvictionCause, c Counter[EvictionCause]) bool {
		return now.Sub(c.Last) > retention && (!inUse[cause.Key] || s.pods[cause.Namespace] == nil)
	})
}

// Changes returns the latest taint changes and evictions, newest first.
func (v View) Changes() []Change {
	if v.State == nil {
		return nil
	}
	defer v.State.lock(v.Now)()
	changes := slices.Clone(v.State.history.timeline)
	slices.Reverse(changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return b.At.Compare(a.At) })
	return changes
}
