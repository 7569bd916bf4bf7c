package report

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// LastReplica is a workload whose replicas, two or more, are all counting down.
type LastReplica struct {
	Workload record.Workload
	// Replicas has the last one last.
	Replicas []Countdown
	Planned  bool // for every one
	Deadline time.Time
}

// LosingAll is the notice that a workload loses every replica. Unlike a LastReplica it outlasts the evictions:
// it ends when a pod is safe, so that an outage takes over from it without a gap.
type LosingAll struct {
	Workload record.Workload
	// Pod is the last to go, from Node and to the taint with Key.
	Pod       *record.Pod
	Node, Key string
	Replicas  int
	Planned   bool
	Deadline  time.Time
}

// addLosingAll returns the notice if it has become urgent, which is when it is worth remembering.
func (b *builder) addLosingAll(w *workload) *LosingAll {
	notice := b.newNotice(w)
	// Cordoning or deleting the nodes mends nothing, and does not make an urgent loss planned.
	if urgent := w.before.notice; urgent != nil && !w.outlives(urgent.Deadline) {
		if notice == nil || notice.Replicas < urgent.Replicas {
			notice = new(*urgent)
			notice.Pod = w.example()
		}
		notice.Planned = false
	}
	if notice == nil {
		return nil
	}
	b.LosingAll = append(b.LosingAll, *notice)
	if len(w.counting) >= 2 && w.allCounting() {
		last := LastReplica{Workload: w.Workload, Replicas: w.counting, Planned: notice.Planned}
		for _, c := range w.counting {
			last.Deadline = order.Later(last.Deadline, c.Due())
		}
		b.LastReplicas = append(b.LastReplicas, last)
	}
	if notice.Planned || !b.isDue(LosingAllReplicas, notice.Deadline) {
		return nil
	}
	return notice
}

// allCounting reports whether every live pod that is bound has a timer.
func (w *workload) allCounting() bool {
	return !slices.ContainsFunc(w.bound, func(p boundPod) bool { return p.Live() && p.node.Timers[p.Pod] == nil })
}

// outlives reports whether a pod serves, and will go on serving after a deadline.
func (w *workload) outlives(deadline time.Time) bool {
	return slices.ContainsFunc(w.bound, func(p boundPod) bool {
		return p.isSafe() || p.serves() && p.node.Timers[p.Pod].Deadline().After(deadline)
	})
}

// newNotice judges by the present objects: the pods that count down, and those that linger after counting down with them.
func (b *builder) newNotice(w *workload) *LosingAll {
	notice := LosingAll{Workload: w.Workload, Planned: true}
	add := func(p *record.Pod, key string, deadline time.Time, planned bool) {
		notice.Replicas++
		notice.Planned = notice.Planned && planned
		if !deadline.Before(notice.Deadline) {
			notice.Pod = p
			notice.Node = p.Node()
			notice.Key = key
			notice.Deadline = deadline
		}
	}
	evicted := w.evictedTogether()
	for _, p := range evicted {
		t := p.evictedBy.Taint
		add(p.Pod, t.Key, p.Deleted(), p.Deleted().Before(p.node.PlannedUntilUnder(t)))
	}
	lastEviction := notice.Deadline
	for _, c := range w.counting {
		add(c.Pod, c.Key, c.Due(), c.Planned)
	}
	if notice.Replicas < 2 || len(w.counting) == 0 && !w.hasPods() {
		return nil
	}
	for _, p := range w.bound {
		if !p.Live() || p.node.Timers[p.Pod] != nil {
			continue
		}
		isStartingReplacement := !p.hasRun() && p.Created().Before(lastEviction.Add(record.Replacing))
		if !isStartingReplacement {
			return nil
		}
	}
	// A pod that was made long after the evictions has taken the place of one that served in between.
	madeLater := func(p *record.Pod) bool { return p.Created().After(lastEviction.Add(record.Replacing)) }
	if len(w.counting) == 0 && slices.ContainsFunc(w.unbound, madeLater) {
		return nil
	}
	return &notice
}

// evictedTogether returns the evicted pods that linger, and that were still counting down when the last replica began to.
func (w *workload) evictedTogether() (together []boundPod) {
	var lastStart time.Time
	for _, c := range w.counting {
		lastStart = order.Later(lastStart, c.Start)
	}
	var evicted []boundPod
	for _, p := range w.bound {
		if p.evictedBy.Period > 0 {
			evicted = append(evicted, p)
			lastStart = order.Later(lastStart, p.Deleted().Add(-p.evictedBy.Period))
		}
	}
	for _, p := range evicted {
		// A replacement that lands on a tainted node begins its countdown in the second of the eviction.
		if p.Deleted().After(lastStart) {
			together = append(together, p)
		}
	}
	return together
}
