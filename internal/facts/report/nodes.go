package report

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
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

// TaintsOn returns those of a node that exists.
func (r *Report) TaintsOn(node string) []NodeTaintReport {
	i, _ := slices.BinarySearchFunc(r.Nodes, node, func(n NodeReport, name string) int { return cmp.Compare(n.Name, name) })
	return r.Nodes[i].Taints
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
	index := b.analyzer.Taints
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

// closedAfter lets a node boot, or recover, before it counts as closed.
const closedAfter = 10 * time.Minute

// isLongClosed reports whether a time is more than closedAfter ago.
func (b *builder) isLongClosed(since time.Time) bool {
	return b.clock.passed(since.Add(closedAfter + time.Nanosecond))
}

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
		// An unknown key on a dead node is more likely from a repair tool than a reservation.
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
		if b.isLongClosed(since) {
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

// isDead reports a node that is unreachable or not ready, and is not just booting.
func (b *builder) isDead(n *state.Node) bool {
	if !n.IsDown() {
		return false
	}
	for i := range n.Taints {
		if t := &n.Taints[i]; t.MarksDown() && !b.cameWithBoot(t, n) {
			return true
		}
	}
	return slices.ContainsFunc(n.Pods, func(p *record.Pod) bool {
		return !p.PerNode() && p.Is(record.Started) && p.Since().Before(n.Down)
	})
}

// cameWithBoot reports a taint that a node has had from the first, while the node is younger than a stuck startup taint.
func (b *builder) cameWithBoot(t *taint.Applied, n *state.Node) bool {
	if n == nil || n.Record == nil || t.OnRunningNode || t.Key == corev1.TaintNodeUnreachable {
		return false
	}
	return !b.clock.passed(n.Record.Created.Add(b.Thresholds.Stuck[taint.Startup]))
}
