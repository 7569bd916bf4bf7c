package report

import (
	"cmp"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// inferLoss works out a loss from before the exporter looked, by when a replacement was made:
// the taint that evicts a workload may well evict the exporter too. Without one its Pod is nil.
func (b *builder) inferLoss(waiting []PendingPod) state.Loss {
	for _, p := range waiting {
		for _, t := range p.Taints {
			n := b.Node(t.ExampleNode)
			if n == nil || !p.Since().Before(b.ListedAt) {
				continue
			}
			for _, grace := range b.gracesOn(n, p.Pod) {
				if followsEviction(p.Pod, n, grace) {
					return state.Loss{Pod: p.Pod, Node: n.Name, Key: grace.Taint.Key, At: p.Since()}
				}
			}
		}
	}
	return state.Loss{}
}

// gracesOn returns how long a pending pod's like could have stayed on a node, under its taints and under each of its devices'.
func (b *builder) gracesOn(n *state.Node, p *record.Pod) []eviction.Grace {
	graces := []eviction.Grace{eviction.GraceOf(p.Tolerations, n.Taints)}
	if at, known := b.scheduler.Index(n.Name); known && p.DeviceClaims {
		for _, barred := range b.scheduler.BarredDevices(p, at) {
			if period, _, evicts := eviction.DeviceGrace(barred.Request.Tolerations, barred.Taint); evicts && barred.Taint.Evicts() {
				graces = append(graces, eviction.Grace{Taint: &barred.Taint.Applied, Period: period})
			}
		}
	}
	return graces
}

// graceOf returns the taint that evicted a pod which is still terminating, and after how long.
func (b *builder) graceOf(p *record.Pod, n *state.Node) eviction.Grace {
	if !p.Is(record.DeviceEvicted) {
		return eviction.GraceOf(p.Tolerations, n.Taints)
	}
	if t := eviction.DeviceTimer(device.HeldBy(p, b.Objects), b.Snapshot.Devices.TaintsOf); t != nil {
		return eviction.Grace{Taint: &t.Device.Taint.Applied, Period: t.Period}
	}
	return eviction.Grace{}
}

// completeLoss adds what lingering pods tell of evictions that the exporter may not have seen.
func (b *builder) completeLoss(loss *state.Loss, evicted []*record.Pod) {
	together := 0
	for _, p := range evicted {
		n := b.Node(p.Node())
		grace := b.graceOf(p, n)
		if grace.Taint == nil {
			continue
		}
		if p.SameUID(loss.Pod) {
			loss.Key = cmp.Or(loss.Key, grace.Taint.Key)
		}
		if max(loss.At.Sub(p.Deleted()), 0) < grace.Period {
			together++
			loss.Unplanned = loss.Unplanned || !p.Deleted().Before(n.EvictionPlannedUntil(grace.Taint))
		}
	}
	loss.Together = max(loss.Together, together)
}

// followsEviction reports a pod that was made just when a running node's taint would have evicted its like.
func followsEviction(p *record.Pod, n *state.Node, grace eviction.Grace) bool {
	t := grace.Taint
	if t == nil || t.Source == taint.FromFirstSight || t.Since.Sub(n.Record.Created) < state.Joining {
		return false
	}
	within := 10 * time.Second
	if p.Workload.Type == "statefulset" {
		within += state.Replacing // it waits out the old pod's termination
	}
	// Times in objects are whole seconds.
	delay := p.Since().Sub(t.Since.Add(grace.Period))
	return delay > -2*time.Second && delay < within
}
