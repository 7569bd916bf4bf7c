package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Countdown is a pod that a taint controller will delete.
type Countdown struct {
	*record.Pod
	*eviction.Timer
	Planned bool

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

// LastReplica is a workload whose replicas, two or more, are all counting down.
type LastReplica struct {
	Workload record.Workload
	// Replicas has the last one last.
	Replicas []Countdown
	Planned  bool // for every one
	Deadline time.Time
}

func (b *builder) addCountdowns() {
	nodes, timers := slices.Concat(b.Snapshot.Nodes, b.Missing), 0
	for _, n := range nodes {
		timers += len(n.Timers)
	}
	b.Countdowns = make([]Countdown, 0, timers)
	for _, n := range nodes {
		b.addCountdownsOn(n)
	}
	slices.SortFunc(b.Countdowns, func(x, y Countdown) int {
		if x.deadline != y.deadline {
			return cmp.Compare(x.deadline, y.deadline)
		}
		return x.key.Compare(y.key)
	})
	b.addLastReplicas()

	for _, e := range slices.Backward(b.Evictions) {
		if !b.clock.passed(e.At.Add(b.Thresholds.Evicted)) {
			b.Evicted = append(b.Evicted, e)
		}
	}
	slices.SortStableFunc(b.Evicted, func(x, y *state.Change) int { return y.At.Compare(x.At) })
}

func (b *builder) addCountdownsOn(n *state.Node) {
	if len(n.Timers) == 0 {
		return
	}
	deadlines := [2]NodeDeadline{{Node: n}, {Node: n, Planned: true}}
	key, planned := "\x00", false
	for _, p := range n.Pods {
		t := n.Timers[p]
		if t == nil || !b.Reports(p.Namespace()) {
			continue
		}
		if t.Key != key {
			key, planned = t.Key, !b.clock.passed(n.PlannedUntil(t.Key))
		}
		b.Countdowns = append(b.Countdowns, Countdown{p, t, planned, t.Deadline().UnixMilli(), record.Key{Namespace: p.Namespace(), Name: p.Name}})
		d := &deadlines[order.Bools(planned, false)]
		if d.Pods++; d.Pods == 1 || cmp.Or(t.Due().Compare(d.Deadline), cmp.Compare(t.Key, d.Key)) < 0 {
			d.Deadline, d.Key = t.Due(), t.Key
		}
	}
	for _, d := range deadlines {
		if d.Pods > 0 {
			b.Deadlines = append(b.Deadlines, d)
		}
	}
}

func (b *builder) addLastReplicas() {
	if len(b.Countdowns) == 0 {
		return
	}
	counting := map[*record.Template]int{}
	for _, c := range b.Countdowns {
		counting[c.Template]++
	}
	// A template with more live pods than countdowns spares its workload, and most show that in their first few.
	spares := func(r replicas) bool {
		live, most := 0, counting[r.Template]
		return slices.ContainsFunc(r.pods, func(p *record.Pod) bool {
			if p.Live() && p.Bound() {
				live++
			}
			return live > most
		})
	}
	losing := map[record.Workload]bool{}
	for t := range counting {
		if t.Workload.Replicated() && !spares(replicas{t, b.Replicas[t]}) {
			losing[t.Workload] = true
		}
	}
	if len(losing) == 0 {
		return
	}
	for _, r := range b.census {
		if losing[r.Workload] && spares(r) {
			delete(losing, r.Workload)
		}
	}
	maps.DeleteFunc(counting, func(t *record.Template, _ int) bool { return !losing[t.Workload] })
	places := map[record.Workload]int{}
	for _, c := range b.Countdowns {
		if counting[c.Template] == 0 {
			continue
		}
		at, known := places[c.Workload]
		if !known {
			at, b.LastReplicas = len(b.LastReplicas), append(b.LastReplicas, LastReplica{Workload: c.Workload, Planned: true})
			places[c.Workload] = at
		}
		w := &b.LastReplicas[at]
		w.Replicas, w.Planned, w.Deadline = append(w.Replicas, c), w.Planned && b.lossPlanned(c), order.Later(w.Deadline, c.Due())
	}
	b.LastReplicas = slices.DeleteFunc(b.LastReplicas, func(w LastReplica) bool { return len(w.Replicas) < 2 })
	slices.SortFunc(b.LastReplicas, func(x, y LastReplica) int { return x.Workload.Compare(y.Workload) })
}
