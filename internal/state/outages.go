package state

import (
	"maps"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Replacing is how long a controller may take to replace a pod, while its workload has none.
const Replacing = 30 * time.Second

// Loss is the latest replica that a taint took from a workload. It is forgotten
// when another is bound, or one goes for another reason.
type Loss struct {
	Pod  *record.Pod
	Node string
	Key  string // of the taint; it may be empty
	At   time.Time
	// Together counts the replicas, up to this one, whose countdowns ran at the same time. Unplanned says that one of those was.
	Together  int
	Unplanned bool
	// Replaced is when the first replacement appeared, or zero.
	Replaced time.Time
	// Emptied is when the workload last had a pod removed, live or not.
	Emptied time.Time
	// NodeDeleted is when its node was deleted with that taint still on it, or zero.
	NodeDeleted time.Time
}

// LossPlannedUntil is PlannedUntil for a workload's last replicas. Deleting their node does not excuse a
// countdown that was urgent by then: the page would end with nothing mended.
func (n *Node) LossPlannedUntil(t *eviction.Timer, limits *Thresholds) time.Time {
	if n.Record == nil && n.abandoned.After(t.Deadline().Add(-limits.LosingAll)) {
		return time.Time{}
	}
	return n.PlannedUntil(t.Key)
}

// EvictionPlannedUntil is PlannedUntil for a pod that has no timer left to say which of the devices' taints counts.
func (n *Node) EvictionPlannedUntil(by *taint.Applied) time.Time {
	return n.plannedUntil(append(slices.Clip(n.Taints), *by), by.Key)
}

// noteNodeDeletion takes a node that still has its taints.
func (s *State) noteNodeDeletion(n *Node, at time.Time) {
	if n.abandoned = at; at.Before(n.PlannedUntil("")) {
		n.abandoned = time.Time{}
	}
	for _, t := range n.Taints {
		if !t.Evicts() || t.Class == taint.Startup && at.Sub(t.Since) < s.options.Thresholds.Stuck[taint.Startup] {
			continue
		}
		for w, loss := range s.losses {
			if loss.Node == n.Name && loss.Key == t.Key {
				loss.NodeDeleted = at
				s.losses[w] = loss
			}
		}
	}
}

// noteDeparture takes a pod that is removed or ceases to be live, before it is detached.
// One that is deleted in mid-countdown is lost to the taint too: that is someone not waiting for it.
func (s *State) noteDeparture(p *record.Pod, evicted bool, at time.Time) {
	if !p.Workload.Replicated() || !s.options.Reports(p.Namespace()) {
		return
	}
	before, known := s.losses[p.Workload]
	if !p.Live() || !p.Bound() {
		if known {
			before.Emptied = at
			s.losses[p.Workload] = before
		}
		return
	}
	n := s.nodes[p.Node()]
	if p.DeviceClaims {
		if t := eviction.DeviceTimer(device.HeldBy(p, s.objects), s.inventory(s.objects).TaintsOf); t != nil {
			n = n.withDeviceTimers(map[*record.Pod]*eviction.Timer{p: t})
		}
	}
	timer := n.Timers[p]
	if timer == nil && !evicted {
		delete(s.losses, p.Workload)
		return
	}
	loss := Loss{Pod: p, Node: n.Name, At: at, Emptied: at}
	if timer != nil {
		loss.Key = timer.Key
		if timer.Period > 0 {
			loss.Together, loss.Unplanned = 1, !at.Before(n.LossPlannedUntil(timer, s.options.Thresholds))
			if timer.Start.Before(before.At) {
				loss.Together, loss.Unplanned = before.Together+1, loss.Unplanned || before.Unplanned
			}
		}
	}
	s.losses[p.Workload] = loss
}

// noteArrival takes a live pod that is new, or newly bound.
func (s *State) noteArrival(p *record.Pod, at time.Time) {
	switch loss, known := s.losses[p.Workload]; {
	case !known:
	case p.Bound():
		delete(s.losses, p.Workload)
	default:
		loss.Replaced = order.Earlier(loss.Replaced, at)
		s.losses[p.Workload] = loss
	}
}

// inheritLosses reads the first list's losses off evicted pods, which linger on a dead node.
func (s *State) inheritLosses(all []*record.Pod) {
	for _, p := range all {
		if p.Is(record.TaintEvicted) && p.Is(record.Terminating) && p.Workload.Replicated() && s.options.Reports(p.Namespace()) &&
			p.Deleted().After(s.losses[p.Workload].At) {
			s.losses[p.Workload] = Loss{Pod: p, Node: p.Node(), At: p.Deleted(), Emptied: p.Deleted()}
		}
	}
	if len(s.losses) == 0 {
		return
	}
	for _, p := range all {
		if loss, known := s.losses[p.Workload]; known && p.Live() && p.Bound() && !p.Since().Before(loss.At) {
			delete(s.losses, p.Workload)
		}
	}
}

// blameLoss names the taint behind an eviction, once that is known.
func (s *State) blameLoss(p *record.Pod, key string) {
	if loss := s.losses[p.Workload]; loss.Pod == p {
		loss.Key = key
		s.losses[p.Workload] = loss
	}
}

// expireLosses forgets the workloads that have been deleted.
func (s *State) expireLosses(now time.Time) {
	if len(s.losses) == 0 || now.Sub(s.lossesExpired) < 2*Replacing {
		return
	}
	s.lossesExpired = now
	searched, exists := map[string]bool{}, map[record.Workload]bool{}
	for w := range s.losses {
		if !searched[w.Namespace] {
			searched[w.Namespace] = true
			for _, p := range s.pods[w.Namespace] {
				exists[p.Workload] = true
			}
		}
	}
	// A report already passes over these, so the snapshot stands.
	maps.DeleteFunc(s.losses, func(w record.Workload, loss Loss) bool { return !exists[w] && now.Sub(loss.Emptied) > Replacing })
}
