package simulate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// PreflightResult says which nodes can be drained, each by itself, and which can be lost.
type PreflightResult struct {
	// Nodes are in the order in which they were given.
	Nodes []NodeDrain
	// Blockers has each thing that holds any of those drains once, the worst first.
	Blockers []Blocker
	// Zones is empty for a cluster with fewer than two. Pools has the worst node of each.
	Zones, Pools []TriedLoss

	BudgetsKnown bool
	// Unreadable are the kinds that the result depends on, and that cannot be read.
	Unreadable []string
	Findings   Findings
}

// NodeDrain is how the drain of one node would go. Its lists leave out the namespaces that are filtered out.
type NodeDrain struct {
	Name     string
	Outcome  DrainOutcome
	ByChance bool
	HeldBy   []Hold
	DrainEffects
	// NeedNode counts the replacements that a pool may add a node for.
	NeedNode int
}

// Blocker is something that holds the drains of some nodes.
type Blocker struct {
	Hold
	Nodes []string
}

// Preflight drains each of the nodes by itself, and tries the loss of their zones and of the worst of them in each pool.
// progress is told how many nodes are done.
func Preflight(ctx context.Context, c Cluster, nodes []*state.Node, force bool, progress func(done int)) (*PreflightResult, error) {
	p := &preflight{
		census:     newBudgetCensus(c.Snapshot),
		serving:    countReplicas(c.Snapshot),
		zones:      surveyZones(c.Nodes),
		found:      newFindingSet(c.Snapshot),
		force:      force,
		newOutages: c.outageFinder(),
	}
	// A trial puts the lost nodes in the fork's own list of nodes.
	c.Snapshot = c.Fork()
	p.simulator = newSimulator(ctx, c)
	p.placeWaitingPods(false)

	out := &PreflightResult{BudgetsKnown: p.census.Known}
	worst := map[string]rankedNode{}
	for i, n := range nodes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		drained := p.tryDraining(n)
		out.Nodes = append(out.Nodes, drained)
		p.rank(n, drained, worst)
		progress(i + 1)
	}
	out.Blockers = groupBlockers(out.Nodes)
	out.Zones = p.tryLosingZones(nodes)
	for _, pool := range slices.Sorted(maps.Keys(worst)) {
		loss := p.tryLosing([]*state.Node{worst[pool].Node})
		loss.Name = pool
		if c.RedactValues && pool != "" {
			loss.Name = state.Redacted
		}
		out.Pools = append(out.Pools, loss)
	}
	out.Unreadable = slices.Sorted(maps.Keys(p.unreadable))
	out.Findings = p.found.result()
	return out, ctx.Err()
}

// preflight runs thousands of trials on one simulator.
type preflight struct {
	*simulator
	census     *budgetCensus
	serving    map[record.Workload]int
	zones      *zones
	found      *findingSet
	force      bool
	newOutages func(dead []*state.Node) []report.Finding
}

func (p *preflight) tryDraining(n *state.Node) (out NodeDrain) {
	play := func(trial *simulator, bestCase bool) (*drain, []*Outcome) {
		node := trial.nodeIndex(n.Name)
		trial.scheduler.SetTaints(node, trial.cordoned(n).Taints)
		d := newDrain(trial, p.census, drainOptions{force: p.force, bestCase: bestCase})
		pods := trial.livePodsOn(node)
		d.expect(pods)
		d.drainNode(n)
		return d, pods
	}
	mayDependOnOrder := false
	p.trial(func(trial *simulator) {
		replicas := trial.watchReplicas(p.serving)
		d, pods := play(trial, false)
		mayDependOnOrder = d.mayDependOnOrder()
		d.finish(pods)
		out = p.describeDrain(n, d, replicas.emptied())
	})
	if mayDependOnOrder {
		p.trial(func(trial *simulator) {
			best, _ := play(trial, true)
			out.ByChance = best.stopsAt == ""
		})
	}
	return out
}

func (p *preflight) describeDrain(n *state.Node, d *drain, emptied []EmptiedWorkload) NodeDrain {
	end := d.end(p.found)
	d.markCausedPreemptions(d.followed)
	r := &Result{
		Pods:    state.Reported(p.Snapshot, d.followed),
		Down:    p.downAmong(d.simulator),
		Fork:    p.Snapshot,
		closing: closing{nodeTaints: []taint.Applied{p.newTaint(taint.Unschedulable)}},
	}
	addFindings(r, byDrain, p.found)

	out := NodeDrain{Name: n.Name, Outcome: end.Outcome, HeldBy: end.HeldBy}
	out.FailedJobs = failedJobs(r.Pods)
	for _, o := range slice.Filter(r.Pods, func(o *Outcome) bool { return o.Evicted && o.Changed }) {
		out.Evicted++
		if o.cannotBeRescheduled() {
			out.Pending++
		} else if o.Then == NeedsNode {
			out.NeedNode++
		}
	}
	for _, w := range emptied {
		out.Emptied = append(out.Emptied, w.First.Workload)
	}
	return out
}

// downAmong returns the workloads that a trial has left with no pod that serves. It counts, where a what-if looks at every pod.
func (p *preflight) downAmong(trial *simulator) []DownWorkload {
	down := trial.stoppedServing()
	maps.DeleteFunc(down, func(w record.Workload, d *DownWorkload) bool { return d.Replicas < p.serving[w] })
	return inWorkloadOrder(down)
}

func groupBlockers(nodes []NodeDrain) []Blocker {
	var all []Blocker
	positions := map[holder]int{}
	for _, n := range nodes {
		for _, h := range n.HeldBy {
			at, listed := positions[h.holder()]
			if listed {
				all[at].Pods += h.Pods
			} else {
				at = len(all)
				positions[h.holder()] = at
				all = append(all, Blocker{Hold: h})
			}
			all[at].Nodes = append(all[at].Nodes, n.Name)
		}
	}
	slices.SortStableFunc(all, func(a, b Blocker) int {
		return cmp.Or(a.Reason.Outcome().rank()-b.Reason.Outcome().rank(), len(b.Nodes)-len(a.Nodes))
	})
	return all
}
