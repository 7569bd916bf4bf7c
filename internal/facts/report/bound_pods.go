package report

import (
	"cmp"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

type boundPod struct {
	*record.Pod
	node *state.Node
	// evictedBy has no taint unless one has evicted the pod and is still there.
	evictedBy eviction.Grace
}

func (p boundPod) serves() bool { return state.Serves(p.Pod, p.node) }

// isSafe reports a pod that serves and is not counting down.
func (p boundPod) isSafe() bool { return p.serves() && p.node.Timers[p.Pod] == nil }

// hasRun reports a pod that has been of use. One whose node died, or that is being deleted, may no longer show when it was ready.
func (p boundPod) hasRun() bool {
	cutShort := p.node.IsDown() || p.Is(record.Terminating)
	return p.HasBeenReady() || cutShort && p.Is(record.Started)
}

// loss returns when and why a pod that has run stopped serving.
func (p boundPod) loss() state.Loss {
	loss := state.Loss{Node: p.node.Name, At: order.Earlier(p.node.DownSince(), p.Deleted())}
	if p.Is(record.Unready) {
		loss.At = order.Earlier(loss.At, p.ReadyChanged())
	}
	plannedUntil := p.node.PlannedUntil("")
	if t := cmp.Or(p.node.DownTaint(), p.evictedBy.Taint); t != nil {
		loss.Key = t.Key
		plannedUntil = p.node.PlannedUntilUnder(t)
	}
	loss.Planned = loss.At.Before(plannedUntil)
	return loss
}

func evictedBy(s *state.Snapshot, p *record.Pod, n *state.Node) eviction.Grace {
	if p.Live() || !p.Is(record.TaintEvicted) {
		return eviction.Grace{}
	}
	if !p.Is(record.DeviceEvicted) {
		return eviction.GraceOf(p.Tolerations, n.Taints)
	}
	if t := eviction.DeviceTimer(device.HeldBy(p, s.Objects), s.Devices.TaintsOf); t != nil {
		return eviction.Grace{Taint: &t.Device.Taint.Applied, Period: t.Period}
	}
	return eviction.Grace{}
}

func (p boundPod) unavailableSince() time.Time {
	if p.hasRun() {
		return p.loss().At
	}
	return p.Created()
}
