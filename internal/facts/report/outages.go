package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Outage is a workload that has lost a replica to a taint, and has none that is safe.
type Outage struct {
	state.Loss
	// Replicas counts those that went together and those still counting down.
	Replicas int
	// Deadline is when the last replica went or will go. It is zero unless two or more counted down together,
	// not all as planned. It takes over from a LastReplica, which ends at the first eviction although nothing is mended.
	Deadline time.Time
	// Down is since when it has had no replica and a taint has blocked a replacement, or zero.
	Down        time.Time
	Replacement *record.Pod
	BlockedBy   string // that taint's key; empty if it went with its node
}

// remnant is what is left of a workload that has lost a replica.
type remnant struct {
	live     int
	counting []Countdown
	waiting  []PendingPod
	// evicted are still terminating.
	evicted []*record.Pod
}

func (b *builder) addOutages() {
	remnants := b.remnants()
	for _, w := range slices.SortedFunc(maps.Keys(remnants), record.Workload.Compare) {
		left := remnants[w]
		loss, known := b.Losses[w]
		if !known {
			loss = b.inferLoss(left.waiting)
		} else if slices.ContainsFunc(left.evicted, loss.Pod.SameUID) {
			b.completeLoss(&loss, left.evicted)
		}
		if loss.Pod == nil || len(left.counting) < left.live {
			continue
		}
		o := Outage{Loss: loss, Replicas: max(loss.Together, 1) + left.live, Deadline: b.lastDeadline(loss, left)}
		if left.live == 0 {
			b.findBlock(&o, left.waiting)
		}
		if !o.Deadline.IsZero() || !o.Down.IsZero() {
			b.Outages = append(b.Outages, o)
		}
	}
}

// remnants covers the workloads with a known loss, and those that show signs of one.
func (b *builder) remnants() map[record.Workload]*remnant {
	all := map[record.Workload]*remnant{}
	of := func(w record.Workload) *remnant {
		if all[w] == nil {
			all[w] = &remnant{}
		}
		return all[w]
	}
	for w := range b.Losses {
		of(w)
	}
	for _, p := range b.Pending {
		if all[p.Workload] != nil || p.Workload.Replicated() && slices.ContainsFunc(p.Taints, func(t schedule.Blamed) bool { return t.Evicts() }) {
			left := of(p.Workload)
			left.waiting = append(left.waiting, p)
		}
	}
	if len(all) == 0 {
		return nil
	}
	for t, pods := range b.Replicas {
		if left := all[t.Workload]; left != nil {
			for _, p := range pods {
				if p.Live() {
					left.live++
				} else if p.Is(record.TaintEvicted) {
					left.evicted = append(left.evicted, p)
				}
			}
		}
	}
	for _, c := range b.Countdowns {
		if left := all[c.Workload]; left != nil {
			left.counting = append(left.counting, c)
		}
	}
	return all
}

func (b *builder) lastDeadline(loss state.Loss, left *remnant) time.Time {
	deadline, unplanned := loss.At, loss.Unplanned
	for _, c := range left.counting {
		if !c.Start.Before(loss.At) {
			return time.Time{}
		}
		deadline, unplanned = order.Later(deadline, c.Due()), unplanned || !b.lossPlanned(c)
	}
	// A StatefulSet waits for the old pod to go. Another workload without a replacement is no longer wanted.
	wanted := left.live+len(left.waiting) > 0 || len(left.evicted) > 0 && loss.Pod.Workload.Type == "statefulset"
	if !unplanned || loss.Together == 0 || loss.Together+left.live < 2 || !wanted && b.clock.passed(loss.Emptied.Add(state.Replacing)) {
		return time.Time{}
	}
	return deadline
}

func (b *builder) lossPlanned(c Countdown) bool {
	return c.Planned && !b.clock.passed(b.Node(c.Node()).LossPlannedUntil(c.Timer, b.Thresholds))
}

// findBlock looks for the taint that has kept a replacement out for longest.
func (b *builder) findBlock(o *Outage, waiting []PendingPod) {
	from := b.Node(o.Node)
	for _, p := range waiting {
		start := order.Later(o.At, order.Earlier(o.Replaced, p.Since()))
		for i := range p.Taints {
			t, since := &p.Taints[i], start
			if !p.Urgent(t) && t.Key != o.Key || b.starting(t) {
				continue
			}
			// A taint that relieves the evicting one on its node, such as a cordon, does not start the wait anew.
			if from == nil || !slices.ContainsFunc(from.Taints, func(u taint.Applied) bool { return u.Key == t.Key }) {
				since = order.Later(since, t.Since)
			}
			if o.Down.IsZero() || since.Before(o.Down) || since.Equal(o.Down) && t.Key == o.Key && o.BlockedBy != o.Key {
				o.Down, o.Replacement, o.BlockedBy = since, p.Pod, t.Key
			}
		}
		// Deleting the node takes away the taint to blame, and would end the page with nothing mended.
		if o.NodeDeleted.After(start.Add(b.Thresholds.Down)) && (o.Down.IsZero() || start.Before(o.Down)) {
			o.Down, o.Replacement = start, p.Pod
		}
	}
}

// starting reports a startup taint under its threshold, or a condition that a new node has had from the first.
func (b *builder) starting(t *schedule.Blamed) bool {
	limit := b.Thresholds.Stuck[taint.Startup]
	if t.Class == taint.Startup {
		return !b.clock.passed(t.Since.Add(limit))
	}
	n := b.Node(t.ExampleNode)
	return n != nil && t.Class == taint.Condition && t.Key != corev1.TaintNodeUnreachable && !t.OnRunningNode &&
		!b.clock.passed(n.Record.Created.Add(limit))
}

func (b *builder) findOutages(fs *findings) {
	for _, o := range b.Outages {
		down := !o.Down.IsZero() && b.clock.passed(o.Down.Add(b.Thresholds.Down))
		if !o.Down.IsZero() {
			subject := Subject{o.Pod.Workload, o.Replacement.Name, o.Node, cmp.Or(o.BlockedBy, o.Key)}
			fs.add(Finding{Kind: WorkloadDown, Subject: subject, At: o.Down}, down)
		}
		_, announced := slices.BinarySearchFunc(b.LastReplicas, o.Pod.Workload, func(l LastReplica, w record.Workload) int { return l.Workload.Compare(w) })
		if !o.Deadline.IsZero() && !down && !announced {
			fs.add(Finding{Kind: LosingAllReplicas, Subject: Subject{o.Pod.Workload, o.Pod.Name, o.Node, o.Key}, At: o.Deadline}, b.clock.passed(o.Deadline.Add(-b.Thresholds.LosingAll)))
		}
	}
}
