package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Countdown is a pod that a taint controller will delete.
type Countdown struct {
	*record.Pod
	*eviction.Timer
	Planned bool
	// Severity and Accepted are those of its finding.
	Severity Severity
	Accepted bool

	// The sort key is at hand, since when a zone is lost there are tens of thousands to order.
	deadline int64
	key      record.Key
}

// NodeDeadline is the earliest deadline among a node's planned, or its unplanned, countdowns.
type NodeDeadline struct {
	Node     *state.Node
	Planned  bool
	Deadline time.Time
	// Key set that deadline, and Pods counts them all.
	Key  string
	Pods int
}

func (d *NodeDeadline) add(t *eviction.Timer) {
	d.Pods++
	isEarlier := cmp.Or(t.Due().Compare(d.Deadline), cmp.Compare(t.Key, d.Key)) < 0
	if d.Pods == 1 || isEarlier {
		d.Deadline = t.Due()
		d.Key = t.Key
	}
}

func (b *builder) addCountdowns() {
	timers := 0
	for n := range b.AllNodes() {
		timers += len(n.Timers)
	}
	b.Countdowns = make([]Countdown, 0, timers)
	for n := range b.AllNodes() {
		if len(n.Timers) > 0 {
			b.addCountdownsOn(n)
		}
	}
	slices.SortFunc(b.Countdowns, func(x, y Countdown) int {
		if x.deadline != y.deadline {
			return cmp.Compare(x.deadline, y.deadline)
		}
		return x.key.Compare(y.key)
	})
}

func (b *builder) addCountdownsOn(n *state.Node) {
	unplanned := NodeDeadline{Node: n}
	planned := NodeDeadline{Node: n, Planned: true}
	keyIsPlanned := map[string]bool{}
	for _, p := range state.Reported(b.Snapshot, n.Pods) {
		t := n.Timers[p]
		if t == nil {
			continue
		}
		isPlanned, known := keyIsPlanned[t.Key]
		if !known {
			isPlanned = !b.clock.passed(n.PlannedUntil(t.Key))
			keyIsPlanned[t.Key] = isPlanned
		}
		countdown := Countdown{Pod: p, Timer: t, Planned: isPlanned, deadline: t.Deadline().UnixMilli(), key: p.ID()}
		b.Countdowns = append(b.Countdowns, countdown)
		if isPlanned {
			planned.add(t)
		} else {
			unplanned.add(t)
		}
	}
	for _, d := range []NodeDeadline{unplanned, planned} {
		if d.Pods > 0 {
			b.Deadlines = append(b.Deadlines, d)
		}
	}
}

func (b *builder) addEvicted() {
	for _, e := range slices.Backward(b.Evictions) {
		if b.isDue(PodsEvicted, e.At) {
			b.Evicted = append(b.Evicted, e)
		}
	}
	slices.SortStableFunc(b.Evicted, func(x, y *state.Change) int { return y.At.Compare(x.At) })
}
