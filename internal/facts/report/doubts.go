package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Doubt marks conditions that may be due although the report does not show it, because something cannot be read or
// happened before the exporter looked. It raises no alert, and keeps one that is firing from resolving.
// With no namespace and no node, it covers the whole kind.
type Doubt struct {
	Kind                      Kind
	Namespace, Workload, Node string
}

// DoubtAbout returns the narrowest doubt that covers a condition.
func DoubtAbout(kind Kind, about About) Doubt {
	return Doubt{Kind: kind, Namespace: about.Workload.Namespace, Workload: about.Workload.Name, Node: about.Node}
}

func (d Doubt) compare(e Doubt) int {
	return cmp.Or(
		cmp.Compare(d.Kind, e.Kind),
		cmp.Compare(d.Namespace, e.Namespace),
		cmp.Compare(d.Workload, e.Workload),
		cmp.Compare(d.Node, e.Node),
	)
}

// HasDoubt searches a report's doubts.
func HasDoubt(doubts []Doubt, wanted Doubt) bool {
	_, found := slices.BinarySearchFunc(doubts, wanted, Doubt.compare)
	return found
}

// IsDoubted reports whether any of a report's doubts covers a condition.
func IsDoubted(doubts []Doubt, kind Kind, about About) bool {
	return HasDoubt(doubts, DoubtAbout(kind, about)) || HasDoubt(doubts, Doubt{Kind: kind})
}

func (b *builder) addDoubts() {
	b.doubtOutages()
	b.doubtUnreadable()
	b.doubtDeviceCountdowns()
	b.doubtAfterRestart()
	slices.SortFunc(b.Doubts, Doubt.compare)
	b.Doubts = slices.Compact(b.Doubts)
}

func (b *builder) doubt(kind Kind, about About) {
	b.Doubts = append(b.Doubts, DoubtAbout(kind, about))
}

// doubtOutages keeps a workload's pages open until it serves. That includes the notice beforehand,
// whose resolution would read as an all-clear.
func (b *builder) doubtOutages() {
	for _, u := range b.Undecided {
		b.doubt(u.Kind, About{Workload: u.Workload})
	}
	for i := range b.Conditions {
		if c := &b.Conditions[i]; c.Kind == WorkloadDown {
			b.doubt(LosingAllReplicas, c.About)
		}
	}
}

func (b *builder) doubtUnreadable() {
	if _, known := record.DaemonSets.In(b.Objects); !known {
		b.doubt(DaemonSetExcluded, About{})
	}
	for _, d := range b.Drains {
		if d.BudgetsUnknown && d.Free > 0 {
			b.doubt(DrainStuck, About{Node: d.Node.Name})
		}
	}
	doubted := map[string]bool{}
	for _, p := range b.Pending {
		if len(p.Unreadable) > 0 && !doubted[p.Namespace()] {
			doubted[p.Namespace()] = true
			b.doubt(PodsBlocked, About{Workload: record.Workload{Namespace: p.Namespace()}})
		}
	}
}

// deviceCountdowns are the conditions that a device's timer last gave.
type deviceCountdowns struct {
	doubts []Doubt
	// readable counts the kinds that they were worked out from.
	readable int
}

// doubtDeviceCountdowns covers the timers that vanish when a kind of device object can no longer be read.
func (b *builder) doubtDeviceCountdowns() {
	var current deviceCountdowns
	for _, kind := range []string{string(record.ResourceSlices), string(record.ResourceClaims), string(record.DeviceTaintRules)} {
		if _, known := b.Objects[kind]; known {
			current.readable++
		}
	}
	if last := state.Recall[deviceCountdowns](b.Snapshot); current.readable < last.readable {
		b.Doubts = append(b.Doubts, last.doubts...)
		return
	}
	for i := range b.Conditions {
		c := &b.Conditions[i]
		if c.OnDevice && (c.Kind.Timing() == DueWithin || c.Kind == EvictionOverdue) {
			current.doubts = append(current.doubts, DoubtAbout(c.Kind, c.About))
		}
	}
	state.Remember(b.Snapshot, current)
}

// listingTakes is how long after the first list of nodes the other kinds may arrive.
const listingTakes = 2 * time.Minute

// doubtAfterRestart covers a restart: what was there at the first list may be older than it looks.
func (b *builder) doubtAfterRestart() {
	if !b.clock.passed(b.ListedAt.Add(b.Thresholds.Evicted)) {
		b.doubt(PodsEvicted, About{})
	}
	for i := range b.Conditions {
		c := &b.Conditions[i]
		// A doubt about blocked pods covers a whole namespace, so they get a closer look below.
		couldBeOlder := c.Kind.Timing() == OlderThan && c.Kind != PodsBlocked && c.At.Before(b.ListedAt.Add(listingTakes))
		if couldBeOlder && !c.Due {
			b.doubt(c.Kind, c.About)
		}
	}
	for i := range b.Blockages {
		blockage := &b.Blockages[i]
		since := blockage.OldestUrgent
		datedByItsTaint := since.After(blockage.Example.Since())
		if datedByItsTaint && !since.After(b.ListedAt) && !b.clock.passed(since.Add(b.Thresholds.Blocked)) {
			b.doubt(PodsBlocked, About{Workload: record.Workload{Namespace: blockage.Namespace}})
		}
	}
	if slices.ContainsFunc(b.Snapshot.Nodes, b.mayLongBeClosed) {
		b.doubt(ClusterMostlyClosed, About{})
	}
}

// mayLongBeClosed reports a node with a startup taint of unknown age that does not count as closed yet.
func (b *builder) mayLongBeClosed(n *state.Node) bool {
	for i := range n.Taints {
		t := &n.Taints[i]
		if t.Class == taint.Startup && t.Blocks() && !t.Source.Exact() && !b.isLongClosed(t.Since) {
			return true
		}
	}
	return false
}
