package state

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

const (
	// plannedFor is how long a cordon, a disruption taint or being a spot node makes what happens on a node count as planned.
	plannedFor = time.Hour
	// sameActionWithin is how far apart the times of one action can lie.
	sameActionWithin = 5 * time.Second
)

var forever = time.Unix(1<<40, 0)

// PlannedUntil returns until when evictions by a NoExecute key, or with "" the node's being down, count
// as somebody's intent. It is zero if they do not. On a deleted node they do: there is nothing left to save.
func (n *Node) PlannedUntil(key string) time.Time { return n.plannedUntil(n.withDeviceTaints(), key) }

// PlannedUntilUnder is PlannedUntil for a taint that may be a device's, and whose pod has no timer left to tell of it.
func (n *Node) PlannedUntilUnder(t *taint.Applied) time.Time {
	return n.plannedUntil(append(slices.Clip(n.Taints), *t), t.Key)
}

func (n *Node) plannedUntil(taints []taint.Applied, key string) (until time.Time) {
	if n.Record == nil {
		return forever
	}
	var evictingSince time.Time
	if i := slices.IndexFunc(taints, func(t taint.Applied) bool { return t.Key == key && t.Evicts() }); i >= 0 {
		evictingSince = taints[i].Since
	}
	for i := range taints {
		t := &taints[i]
		showsIntent := t.MarksDrain() && t.Source != taint.Undated
		if showsIntent && !n.isResponse(t, evictingSince) {
			until = order.Later(until, t.Since.Add(plannedFor))
		}
	}
	if !n.DownSince().IsZero() && n.Record.Spot() {
		until = order.Later(until, n.Down.Add(plannedFor))
	}
	return until
}

// isResponse reports a taint that is known to have come after the trouble: the node's going down, or a NoExecute taint.
// A cordon may follow a planned NoExecute taint by moments. It gets no such allowance after the node's going down.
func (n *Node) isResponse(t *taint.Applied, evictingSince time.Time) bool {
	if !evictingSince.IsZero() && t.Source.Exact() && t.Since.Sub(evictingSince) > sameActionWithin {
		return true
	}
	switch {
	case !n.IsDown():
		return false
	case n.beforeDown != nil:
		return !n.beforeDown[t.Actual]
	}
	return t.Source.Exact() && t.Since.After(n.Down)
}

// CameAfterDown reports a taint that is not known to have been there before the node went down.
func (n *Node) CameAfterDown(t *taint.Applied) bool {
	return n.IsDown() && n.Down.Sub(t.Since) <= sameActionWithin
}
