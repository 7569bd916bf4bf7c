package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// StrandReason says why a pod will not leave a dead node.
type StrandReason string

// The reasons for which pods are stranded.
const (
	ToleratesForever StrandReason = "tolerates_forever"
	// NoEvictionTaint: when most nodes die at once, the node controller holds the NoExecute taint back.
	NoEvictionTaint StrandReason = "no_eviction_taint"
	// StuckTerminating: no kubelet is there to confirm the deletion.
	StuckTerminating StrandReason = "stuck_terminating"
)

// Stranding is a dead node and the pods that will not leave it.
type Stranding struct {
	Node    *state.Node
	Key     string // unreachable or not-ready
	Planned bool
	Since   time.Time
	Pods    []StrandedPod // by namespace, reason and name
}

// StrandedPod is one of those pods.
type StrandedPod struct {
	*record.Pod
	Reason StrandReason
}

// Stranded returns why and since when a pod will not leave its node, or "".
func Stranded(p *record.Pod, n *state.Node) (StrandReason, time.Time) {
	switch {
	case !n.IsDown() || n.Timers[p] != nil || p.Is(record.Finished) || p.PerNode():
		return "", time.Time{}
	case p.Is(record.Terminating):
		return StuckTerminating, order.Later(n.Down, p.Deleted())
	case n.EvictsAsDown():
		return ToleratesForever, order.Later(n.Down, p.Since())
	}
	return NoEvictionTaint, order.Later(n.Down, p.Since())
}

func (b *builder) addStrandings() {
	for _, n := range b.Snapshot.Nodes {
		if !n.IsDown() {
			continue
		}
		found := Stranding{Node: n, Key: n.DownTaint().Key}
		for _, p := range state.Reported(b.Snapshot, n.Pods) {
			if reason, since := Stranded(p, n); reason != "" {
				found.Pods = append(found.Pods, StrandedPod{p, reason})
				found.Since = order.Earlier(found.Since, since)
			}
		}
		if len(found.Pods) == 0 {
			continue
		}
		slices.SortFunc(found.Pods, func(x, y StrandedPod) int {
			return cmp.Or(cmp.Compare(x.Namespace(), y.Namespace()), cmp.Compare(x.Reason, y.Reason), cmp.Compare(x.Name, y.Name))
		})
		found.Planned = !b.clock.passed(n.PlannedUntil(""))
		b.Strandings = append(b.Strandings, found)
	}
}
