package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// NodeReport is a node and its taints.
type NodeReport struct {
	*state.Node
	Taints []NodeTaintReport
}

// NodeTaintReport is a taint, and the unfinished pods on its node that do and do not tolerate it.
type NodeTaintReport struct {
	*taint.Applied
	Tolerating, NotTolerating int
}

// NodeTaint is a taint on a node.
type NodeTaint struct {
	Node *state.Node
	*taint.Applied
	// Accepted says that it is a finding which the configuration accepts.
	Accepted bool
}

func (b *builder) addNodes() {
	b.Report.Nodes = slice.Map(b.Snapshot.Nodes, b.nodeReport)
	b.Capacity = capacity(b.Snapshot.Nodes)
	b.addClosed()
	b.addStuck()
}

func (b *builder) nodeReport(n *state.Node) NodeReport {
	r := NodeReport{n, make([]NodeTaintReport, len(n.Taints))}
	if len(n.Taints) == 0 {
		return r
	}
	index := b.scheduler.Taints
	ids := make([]int, len(n.Taints))
	for i := range n.Taints {
		r.Taints[i].Applied = &n.Taints[i]
		ids[i] = index.ID(&n.Taints[i])
	}
	for _, some := range n.Tolerators {
		tolerated := index.Match(some.Tolerations).Any
		for i, id := range ids {
			if tolerated.Has(id) {
				r.Taints[i].Tolerating += some.Pods
			} else {
				r.Taints[i].NotTolerating += some.Pods
			}
		}
	}
	return r
}

// Capacity is the allocatable amount of a resource on the nodes of one class.
type Capacity struct {
	Resource corev1.ResourceName
	Class    taint.Class
	Amount   float64 // in cores, bytes or pieces
}

// ClosedBy returns the first class of a node's blocking taints, or Open.
func ClosedBy(n *state.Node) taint.Class {
	for _, class := range taint.Classes {
		if slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.Class == class && t.Blocks() }) {
			return class
		}
	}
	return taint.Open
}

func capacity(nodes []*state.Node) []Capacity {
	sums := map[Capacity]float64{}
	for _, n := range nodes {
		class := ClosedBy(n)
		for _, a := range n.Record.Allocatable {
			sums[Capacity{Resource: a.Name, Class: class}] += float64(a.Value)
		}
	}
	for _, c := range slices.Collect(maps.Keys(sums)) {
		sums[Capacity{Resource: c.Resource, Class: taint.Open}] += 0 // nothing open is worth saying
	}
	all := make([]Capacity, 0, len(sums))
	for c, sum := range sums {
		c.Amount = sum
		if c.Resource == corev1.ResourceCPU {
			c.Amount /= 1000
		}
		all = append(all, c)
	}
	slices.SortFunc(all, func(a, b Capacity) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Class, b.Class))
	})
	return all
}

// closedAfter lets a node boot, or recover, before it counts as closed.
const closedAfter = 10 * time.Minute

func (b *builder) addClosed() {
	general := 0
	for _, n := range b.Snapshot.Nodes {
		if isReserved(n) || n.Parked() {
			continue
		}
		general++
		if t := b.longClosedBy(n); t != nil {
			b.Closed = append(b.Closed, NodeTaint{Node: n, Applied: t})
		}
	}
	b.ClosedRatio = float64(len(b.Closed)) / float64(max(general, 1))
}

// isReserved reports a node that is not for general use.
func isReserved(n *state.Node) bool {
	return slices.ContainsFunc(n.Taints, func(t taint.Applied) bool {
		// An unknown key on a dead node is more likely some remedy's than a reservation.
		reserves := t.Class == taint.Dedicated || t.Class == taint.Custom && !n.CameAfterDown(&t)
		return reserves && t.Blocks()
	})
}

// longClosedBy returns a condition or startup taint that has kept pods off the node for over closedAfter, or nil.
func (b *builder) longClosedBy(n *state.Node) *taint.Applied {
	for i := range n.Taints {
		t := &n.Taints[i]
		if !t.Blocks() || t.Class != taint.Condition && t.Class != taint.Startup {
			continue
		}
		since := t.Since
		if t.MarksDown() {
			since = n.Down
		}
		if b.clock.passed(since.Add(closedAfter + time.Nanosecond)) {
			return t
		}
	}
	return nil
}

// canStick reports a taint that keeps pods out and is meant to go away, on a node that is in use.
func canStick(n *state.Node, t *taint.Applied) bool {
	_, shouldGo := stuckKinds[t.Class]
	return shouldGo && t.Blocks() && !n.Parked()
}

func (b *builder) addStuck() {
	limits := b.Thresholds.Stuck
	for _, n := range b.Snapshot.Nodes {
		for i := range n.Taints {
			t := &n.Taints[i]
			if canStick(n, t) && b.isDue(stuckKinds[t.Class], t.Since) {
				b.Stuck = append(b.Stuck, NodeTaint{Node: n, Applied: t})
			}
		}
	}
	slices.SortStableFunc(b.Stuck, func(x, y NodeTaint) int {
		return cmp.Or(cmp.Compare(limits[x.Class], limits[y.Class]), x.Since.Compare(y.Since))
	})
}
