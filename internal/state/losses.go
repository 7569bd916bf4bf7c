package state

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Serves reports a pod that is ready, is not being deleted, and whose node is neither unreachable nor not ready.
// The node is nil for an unbound pod. A hand-written pod that says nothing of its readiness counts as ready.
func Serves(p *record.Pod, n *Node) bool {
	return n != nil && p.Live() && !p.Is(record.Unready) && !n.IsDown() && !n.deletedWhileDown
}

// AllPodsServe reports whether Serves holds for each of the node's unfinished pods, without a visit to them.
func (n *Node) AllPodsServe() bool {
	return n.Terminating == 0 && n.Unready == 0 && !n.IsDown() && !n.deletedWhileDown
}

// Loss is the last time that a pod of a workload was seen to stop serving. Objects no longer tell that once the pod is gone.
// It says nothing of a workload that serves now.
type Loss struct {
	At time.Time
	// Late says that At is only a time by which it had happened.
	Late bool
	Node string
	// Key is that of the taint which took the pod, if any did.
	Key     string
	Planned bool

	// podless marks a workload that had no pod at the last sweep.
	podless bool
}

// noteLoss takes a pod that has just stopped serving. Its node has the pod's timer still.
func (s *State) noteLoss(p *record.Pod, n *Node, seen Seen) {
	if !p.RunsForGood() || !s.options.reports(p.Namespace()) {
		return
	}
	siblingServes := slices.ContainsFunc(s.tallies.Replicas.Of(p.Template), func(sibling *record.Pod) bool {
		return sibling != p && Serves(sibling, s.nodes[sibling.Node()])
	})
	if siblingServes {
		return
	}
	loss := Loss{At: seen.At.Truncate(time.Second), Late: seen.Late, Node: n.Name}
	if t := n.DownTaint(); t != nil {
		loss.At = n.Down
		loss.Key = t.Key
	} else if timer := n.Timers[p]; timer != nil {
		loss.Key = timer.Key
	}
	loss.Planned = loss.At.Before(n.PlannedUntil(loss.Key))
	s.losses[p.Workload] = loss
}

// noteLosses takes a node that has just gone down.
func (s *State) noteLosses(n *Node, seen Seen) {
	for _, p := range n.Pods {
		if p.Live() && !p.Is(record.Unready) {
			s.noteLoss(p, n, seen)
			continue
		}
		// The node controller marks the pods as not ready a moment before it taints their node.
		if loss := s.losses[p.Workload]; loss.Node == n.Name && seen.At.Sub(loss.At) < record.Replacing {
			loss.Key = n.DownTaint().Key
			loss.Planned = n.Down.Before(n.PlannedUntil(""))
			s.losses[p.Workload] = loss
		}
	}
}

// blameLoss names the taint behind a loss, once the eviction that it was has been put down to one.
func (s *State) blameLoss(evicted *Change) {
	loss := s.losses[evicted.Workload]
	if loss.Node == evicted.Node && loss.Key == "" && evicted.At.Sub(loss.At).Abs() < record.Replacing {
		loss.Key = evicted.Taint.Key
		loss.Planned = evicted.Planned
		s.losses[evicted.Workload] = loss
	}
}

// sweepLosses forgets the workloads that serve again, or have had no pod for a whole interval.
func (s *State) sweepLosses(now time.Time) {
	if len(s.losses) == 0 || now.Sub(s.lossesSwept) < time.Minute {
		return
	}
	s.lossesSwept = now
	searched := map[string]bool{}
	serves := map[record.Workload]bool{} // has an entry for each workload with a loss and a pod
	for w := range s.losses {
		if searched[w.Namespace] {
			continue
		}
		searched[w.Namespace] = true
		for _, p := range s.pods[w.Namespace] {
			if _, lost := s.losses[p.Workload]; lost && !serves[p.Workload] {
				serves[p.Workload] = Serves(p, s.nodes[p.Node()])
			}
		}
	}
	// No report reads these, so the snapshot stands.
	for w, loss := range s.losses {
		serving, hasPods := serves[w]
		if serving || !hasPods && loss.podless {
			delete(s.losses, w)
			continue
		}
		loss.podless = !hasPods
		s.losses[w] = loss
	}
}
