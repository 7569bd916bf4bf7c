package state

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Node is a node name, with the pods bound to it. Its Record is nil before the node is seen and after it is deleted.
type Node struct {
	schedule.Node
	Timers     map[*record.Pod]*eviction.Timer
	Tolerators []Tolerators
	// Down is since when it has been unreachable or not ready, or zero.
	Down time.Time
	// abandoned is when it was deleted, unless that was planned.
	abandoned time.Time

	removed    []removal // its latest NoExecute taints to have gone
	generation int
	// timers is nil unless a device sets a deadline here. Then it has what Timers is the earliest of.
	timers *timers
}

const (
	// plannedFor is how long a cordon, a disruption taint or being a spot node excuses what happens on a node.
	plannedFor = time.Hour
	// together is how far apart the times of one action can lie.
	together = 5 * time.Second
)

// PlannedUntil returns until when evictions by a NoExecute key, or with "" the node's being down, count
// as somebody's intent. It is zero if they do not. On a deleted node they do: there is nothing left to save.
func (n *Node) PlannedUntil(key string) time.Time { return n.plannedUntil(n.withDeviceTaints(), key) }

func (n *Node) plannedUntil(taints []taint.Applied, key string) (until time.Time) {
	if n.Record == nil {
		return time.Unix(1<<40, 0)
	}
	trouble := n.Down
	if i := slices.IndexFunc(taints, func(t taint.Applied) bool { return t.Key == key && t.Evicts() }); i >= 0 {
		trouble = order.Earlier(trouble, taints[i].Since)
	}
	for _, t := range taints {
		// One that came after the trouble is someone responding to it.
		responds := !trouble.IsZero() && t.Source.Exact() && t.Since.Sub(trouble) > together
		if t.Blocks() && (t.Class == taint.Disruption || t.Class == taint.Cordon) && !responds {
			until = order.Later(until, t.Since.Add(plannedFor))
		}
	}
	if !n.Down.IsZero() && n.Record.Spot() {
		until = order.Later(until, n.Down.Add(plannedFor))
	}
	return until
}

// CameAfterDown reports a taint that is not known to have been there before the node went down.
func (n *Node) CameAfterDown(t *taint.Applied) bool {
	return !n.Down.IsZero() && n.Down.Sub(t.Since) <= together
}

// WithTaints returns a copy of the node with other taints, as they would be at a given time, and with the timers that follow.
func (n *Node) WithTaints(taints []taint.Applied, at time.Time) *Node {
	copied := &Node{Node: n.Node, Down: n.Down}
	copied.setTaints(taints)
	for _, p := range n.Pods {
		copied.retime(p, n.NodeTimer(p), eviction.Event{At: at})
	}
	if n.timers != nil {
		return copied.withDeviceTimers(n.timers.ofDevices)
	}
	return copied
}

// setTaints keeps the time of going down while not-ready and unreachable take turns.
func (n *Node) setTaints(taints []taint.Applied) {
	var down time.Time
	for _, t := range taints {
		if t.MarksDown() {
			down = order.Earlier(order.Earlier(down, n.Down), t.Since)
		}
	}
	n.Taints, n.Down = taints, down
}

// retime does for one pod what the controller does on any change to it or its node. On a deleted node timers run on.
func (n *Node) retime(p *record.Pod, timer *eviction.Timer, e eviction.Event) {
	if n.Record != nil {
		e.NotBefore = order.Later(e.NotBefore, p.Since())
		timer = eviction.Next(timer, p.Tolerations, n.Taints, e)
	}
	if timer == nil || !p.Live() {
		delete(n.Timers, p)
		return
	}
	if n.Timers == nil {
		n.Timers = map[*record.Pod]*eviction.Timer{}
	}
	n.Timers[p] = timer
}

// PodOf returns a DaemonSet's live pod on the node, or nil.
func (n *Node) PodOf(ds *record.DaemonSet) *record.Pod {
	if i := slices.IndexFunc(n.Pods, func(p *record.Pod) bool { return p.Workload == ds.Pod.Workload && p.Live() }); i >= 0 {
		return n.Pods[i]
	}
	return nil
}
