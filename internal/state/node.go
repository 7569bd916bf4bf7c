package state

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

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
	// Unready counts the unfinished pods that are not ready.
	Unready int
	// Down is since when it has been unreachable or not ready, or zero.
	Down time.Time
	// beforeDown has the taints that it has had since before then. It is nil unless it was seen to go down.
	beforeDown       map[corev1.Taint]bool
	deletedWhileDown bool

	removed    []removal // its latest NoExecute taints to have gone
	generation int
	// timers is nil unless a device sets a deadline here. Then it has what Timers is the earliest of.
	timers *timers
}

// IsDown reports a node that is unreachable or not ready.
func (n *Node) IsDown() bool { return !n.Down.IsZero() }

// EvictsAsDown reports whether the node controller has given the node its NoExecute taint for being down.
func (n *Node) EvictsAsDown() bool {
	return slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.MarksDown() && t.Evicts() })
}

// DownTaint returns a taint that marks the node as unreachable or not ready, or nil.
func (n *Node) DownTaint() *taint.Applied {
	if i := slices.IndexFunc(n.Taints, func(t taint.Applied) bool { return t.MarksDown() }); i >= 0 {
		return &n.Taints[i]
	}
	return nil
}

// DownSince is Down, but zero in files that do not date the node's going down.
func (n *Node) DownSince() time.Time {
	isDated := func(t taint.Applied) bool { return t.MarksDown() && t.Source != taint.Undated }
	if !slices.ContainsFunc(n.Taints, isDated) {
		return time.Time{}
	}
	return n.Down
}

// WithTaints returns a copy of the node with other taints, as they would be at a given time, and with the timers that follow.
func (n *Node) WithTaints(taints []taint.Applied, at time.Time) *Node {
	copied := &Node{Node: n.Node, Down: n.Down, beforeDown: n.beforeDown}
	copied.setTaints(taints, true)
	// Equal timers are shared, since a what-if may start one for every pod of the cluster.
	var last *eviction.Timer
	for _, p := range n.Pods {
		running := n.NodeTimer(p)
		copied.retime(p, running, eviction.Event{At: at})
		timer := copied.Timers[p]
		switch {
		case timer == nil || timer == running:
		case last != nil && *last == *timer:
			copied.Timers[p] = last
		default:
			last = timer
		}
	}
	if n.timers != nil {
		return copied.withDeviceTimers(n.timers.ofDevices)
	}
	return copied
}

// setTaints keeps the time of going down while not-ready and unreachable take turns.
// oneWrite says that nothing has happened between the present taints and these.
func (n *Node) setTaints(taints []taint.Applied, oneWrite bool) {
	var down time.Time
	for _, t := range taints {
		if t.MarksDown() {
			down = order.Earlier(down, order.Earlier(n.Down, t.Since))
		}
	}
	switch {
	case down.IsZero():
		n.beforeDown = nil
	case n.beforeDown != nil:
		n.beforeDown = taintSet(taints, func(t *taint.Applied) bool { return n.beforeDown[t.Actual] })
	case !n.IsDown() && oneWrite && n.Record != nil:
		n.beforeDown = taintSet(taints, func(t *taint.Applied) bool { return t.Since.Sub(down) <= sameActionWithin })
	}
	n.Taints = taints
	n.Down = down
}

func taintSet(taints []taint.Applied, keep func(*taint.Applied) bool) map[corev1.Taint]bool {
	set := map[corev1.Taint]bool{}
	for i := range taints {
		if keep(&taints[i]) {
			set[taints[i].Actual] = true
		}
	}
	return set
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
