package explain

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// The verdicts on a pod that is not pending.
const (
	// Stays: it is on a node, and no taint will evict it.
	Stays blame.Verdict = "stays"
	// CannotStart: it is on a node, and something that a taint has caused keeps it from starting there.
	CannotStart blame.Verdict = "cannot_start"
	// CountingDown: the taint controller will delete it.
	CountingDown blame.Verdict = "counting_down"
	// MayBeEvicted: it has a device with a NoExecute taint as an extended resource. Only some releases evict such a pod.
	MayBeEvicted blame.Verdict = "may_be_evicted"
	// Stranded: it will not leave a node that is unreachable or not ready.
	Stranded    blame.Verdict = "stranded"
	Terminating blame.Verdict = "terminating"
	Finished    blame.Verdict = "finished"
	// Rejected: the kubelet refused it over a taint.
	Rejected blame.Verdict = "rejected"
	// Gated: a scheduling gate keeps it from the scheduler.
	Gated blame.Verdict = "gated"
)

// Status is the verdict on a pod.
type Status struct {
	Pod     *record.Pod
	Verdict blame.Verdict
	// Timer is set if it is counting down, and StrandReason if it is stranded.
	Timer        *eviction.Timer
	StrandReason report.StrandReason
	// Planned marks a countdown or a stranding that somebody meant.
	Planned bool
}

// Pod says why a pod waits, or what the taints of its node and devices do to it.
type Pod struct {
	Status
	Cause Cause
	// Taints are those blamed for a pending pod, or those on a bound pod's node and devices.
	Taints     []PodTaint
	NearMisses []NearMiss
	// Fixes are alternatives, the one that a careful operator would choose first.
	Fixes []Fix
	Notes []Note
	// Pending is nil unless the pod waits for the scheduler.
	Pending *Pending
}

// PodTaint is a taint that bears on a pod.
type PodTaint struct {
	taint.Applied
	Nodes int
	Pools []string
	// Device is the one of a bound pod that has the taint, if not its node.
	Device string
	// Toleration is the one that counts for the taint, or nil.
	Toleration *corev1.Toleration
}

// Pod explains a pod of the snapshot.
func (x *Explainer) Pod(p *record.Pod) *Pod {
	if p.Pending() {
		return x.Pending(p)
	}
	return x.notPending(p)
}

// nodeOf returns a pod's node, or an empty one if it has none.
func (x *Explainer) nodeOf(p *record.Pod) *state.Node {
	if p.Bound() {
		return x.snapshot.Node(p.Node())
	}
	return &state.Node{}
}

// status is the verdict on a pod that is not pending.
func (x *Explainer) status(p *record.Pod, n *state.Node) Status {
	s := Status{Pod: p}
	s.StrandReason, _ = report.Stranded(p, n)
	switch {
	case s.StrandReason != "":
		s.Verdict = Stranded
		s.Planned = x.now.Before(n.PlannedUntil(""))
	case p.Is(record.Rejected):
		s.Verdict = Rejected
	case p.Is(record.Finished):
		s.Verdict = Finished
	case p.Is(record.Terminating):
		s.Verdict = Terminating
	case n.Timers[p] != nil:
		s.Verdict = CountingDown
		s.Timer = n.Timers[p]
		s.Planned = x.now.Before(n.PlannedUntil(s.Timer.Key))
	case x.holdsEvictingDevice(p):
		s.Verdict = MayBeEvicted
	case x.obstacleToStart(p, n) != nil:
		s.Verdict = CannotStart
	case p.Bound():
		s.Verdict = Stays
	default:
		s.Verdict = Gated
	}
	return s
}

func (e *Pod) note(notes ...Note) { e.Notes = append(e.Notes, notes...) }
