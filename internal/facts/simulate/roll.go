package simulate

import (
	"cmp"
	"context"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// RollOptions say how nodes are replaced. Each step takes Surge plus MaxUnavailable of them, and that must be at least one.
type RollOptions struct {
	// Surge is how many new nodes come before their old ones are drained. With none, a drained node comes back as itself.
	Surge int
	// MaxUnavailable is how many more nodes are drained with nothing in their place yet.
	MaxUnavailable int
	// CordonAll cordons every old node at the start, so that no pod moves twice.
	CordonAll bool
	Force     bool
	// NewNodes is how the new nodes differ from the old.
	NewNodes NewNodes
}

// RollResult is how a roll would go. Its DrainEnd is that of all its drains together.
type RollResult struct {
	*Result
	DrainEnd
	// Steps end with the one at which it stalls, if it does.
	Steps []RollStep
	// StallsAt is the first node that does not get empty.
	StallsAt string
	// DevicesUnknown is true if a pod needs devices that only a new node could have.
	DevicesUnknown bool
}

// RollStep is the nodes that are drained together.
type RollStep struct {
	Nodes   []string
	Outcome DrainOutcome
	DrainEffects
}

// Roll replaces nodes in the order given, as a provider's upgrade does: bring up, cordon, drain, remove, and on to the next.
func Roll(ctx context.Context, c Cluster, nodes []*state.Node, options RollOptions) (*RollResult, error) {
	before := newSimulator(ctx, c)
	census := newBudgetCensus(c.Snapshot)
	r := playRoll(before, census, nodes, options, false)
	if r.drain.mayDependOnOrder() {
		r.drain.byChance = playRoll(before, census, nodes, options, true).drain.stopsAt == ""
	}

	out := &RollResult{DrainEnd: r.drain.end(r.found), Steps: r.steps, StallsAt: r.stallsAt}
	out.DevicesUnknown = slices.ContainsFunc(r.followed, func(o *Outcome) bool {
		return o.Then == Unknown && o.NoNode != nil && o.DeviceClaims
	})
	r.addDaemonSets()
	var err error
	out.Result, err = r.summarise(byDrain, inWorkloadOrder(r.emptied), nil)
	return out, err
}

// roll is one run of it. Its fork has every new node from the start, and each is absent until its turn.
type roll struct {
	*whatIf
	RollOptions
	drain    *drain
	replicas *replicaCount
	// successors has the node that takes each old one's place. That is the old one itself if it comes back as it was.
	successors map[*state.Node]*state.Node
	coverage   map[*record.DaemonSet]*rolledDaemonSet

	steps    []RollStep
	stallsAt string
	// emptied has each workload as it is in the first step that empties it.
	emptied map[record.Workload]*EmptiedWorkload
}

func playRoll(before *simulator, census *budgetCensus, nodes []*state.Node, options RollOptions, bestCase bool) *roll {
	r := &roll{
		RollOptions: options,
		successors:  map[*state.Node]*state.Node{},
		coverage:    map[*record.DaemonSet]*rolledDaemonSet{},
		emptied:     map[record.Workload]*EmptiedWorkload{},
	}
	fork := r.addSuccessors(before.Cluster, nodes)
	r.whatIf = newWhatIf(before, fork, nodes, before.newTaint(taint.Unschedulable))
	for _, n := range nodes {
		if successor := r.successors[n]; successor != n {
			r.scheduler.SetPresent(r.nodeIndex(successor.Name), false)
			r.newNodesLackDevices = true
		}
	}
	r.drain = newDrain(r.simulator, census, drainOptions{force: options.Force, bestCase: bestCase})
	r.replicas = r.watchReplicas(countReplicas(before.Snapshot))
	if options.CordonAll {
		r.cordon(nodes)
	}
	pending := r.queueWaitingPods()

	for batch := range slices.Chunk(nodes, options.Surge+options.MaxUnavailable) {
		if r.stallsAt != "" || r.stopped() {
			break
		}
		r.steps = append(r.steps, r.step(batch))
	}
	for _, o := range r.pods {
		if !o.Evicted && o.Stays == "" && !o.PerNode() && r.stallsAt != "" {
			o.Stays = NotReached
		}
	}
	r.freed = slice.Filter(pending, func(o *Outcome) bool { return o.Before != blame.Fits && o.Then.Starts() })
	slices.SortFunc(r.freed, byName)
	return r
}

// queueWaitingPods has the pods that are pending already take part, since they compete for each node that comes up.
func (r *roll) queueWaitingPods() []*Outcome {
	waiting := slice.Filter(r.Unbound, func(p *record.Pod) bool {
		return p.Pending() && !p.PerNode() && p.Scheduler != schedule.FargateScheduler && p.NominatedNode() == ""
	})
	slices.SortFunc(waiting, oldestFirst)
	var pending []*Outcome
	for _, p := range waiting {
		judgement := r.before.scheduler.Judge(p)
		// The scheduler has refused it for a reason that does not show, which a new node may not change.
		if judgement.Verdict == blame.Undetermined || r.stopped() {
			continue
		}
		o := r.create(p)
		o.Before = judgement.Verdict
		pending = append(pending, o)
	}
	r.queue = slices.Clone(pending)
	r.scheduleQueue()
	return pending
}

func (r *roll) step(batch []*state.Node) RollStep {
	surged := min(r.Surge, len(batch))
	r.bringUp(batch[:surged])
	r.replicas.settle()
	r.evicted = nil

	r.cordon(batch)
	for _, n := range batch {
		r.drain.expect(r.livePodsOn(r.nodeIndex(n.Name)))
	}
	step := RollStep{Outcome: DrainCompletes}
	for _, n := range batch {
		step.Nodes = append(step.Nodes, n.Name)
		heldBefore := len(r.drain.held)
		r.drain.drainNode(n)
		outcome := r.drain.outcomeOf(r.drain.held[heldBefore:])
		step.Outcome = worse(step.Outcome, outcome)
		if outcome.Stalls() && r.stallsAt == "" {
			r.stallsAt = n.Name
		}
	}
	if r.stallsAt == "" {
		r.takeDown(batch)
		r.bringUp(batch[surged:])
	}
	r.retryAll()

	evicted := slice.Filter(state.Reported(r.Snapshot, r.evicted), func(o *Outcome) bool { return !o.PerNode() })
	step.Evicted = len(evicted)
	step.Pending = slice.Count(state.Reported(r.Snapshot, r.unplaced), func(o *Outcome) bool { return o.Evicted })
	step.FailedJobs = failedJobs(evicted)
	for _, w := range r.replicas.emptied() {
		step.Emptied = append(step.Emptied, w.First.Workload)
		r.emptied[w.First.Workload] = cmp.Or(r.emptied[w.First.Workload], &w)
	}
	return step
}

func (r *roll) cordon(nodes []*state.Node) {
	for _, n := range nodes {
		r.scheduler.SetTaints(r.nodeIndex(n.Name), r.cordoned(n).Taints)
	}
}

// livePodsOn follows the pods that are on a node at this point.
func (s *simulator) livePodsOn(node int) []*Outcome {
	var pods []*Outcome
	for _, p := range s.scheduler.PodsOn(node) {
		// A pod with neither an outcome nor a node name was started by startDaemonPod.
		if p.Live() && (p.Bound() || s.outcomes[p] != nil) {
			pods = append(pods, s.follow(p, node))
		}
	}
	slices.SortFunc(pods, byAge)
	return pods
}

// takeDown switches drained nodes off. A pod that tolerates the cordon may have come back to one, and goes whatever its budget says.
func (r *roll) takeDown(nodes []*state.Node) {
	for _, n := range nodes {
		node := r.nodeIndex(n.Name)
		r.noteCoverage(node, -1)
		r.scheduler.SetPresent(node, false)
	}
	for _, n := range nodes {
		node := r.nodeIndex(n.Name)
		comesBack := r.successors[n] == n
		for _, o := range r.livePodsOn(node) {
			switch {
			case o.PerNode(), o.Is(record.Pinned) && comesBack:
			case o.Is(record.Pinned):
				r.evict(o)
				o.Then = Nowhere
				o.NoNode = &blame.NoNode{Verdict: blame.NoMatchingNode}
			default:
				o.guarded = false
				r.evict(o)
				r.replace(o)
			}
		}
		if !comesBack {
			for _, p := range slices.Clone(r.scheduler.PodsOn(node)) {
				r.scheduler.Remove(p, node)
			}
		}
	}
	r.scheduleQueue()
}

// bringUp starts the successors of some nodes, and lets the pods that have no node try them.
func (r *roll) bringUp(old []*state.Node) {
	if len(old) == 0 {
		return
	}
	for _, n := range old {
		successor := r.successors[n]
		node := r.nodeIndex(successor.Name)
		r.scheduler.SetPresent(node, true)
		if successor == n {
			r.scheduler.SetTaints(node, slice.Filter(n.Taints, func(t taint.Applied) bool { return !t.IsCordon() }))
		} else {
			r.startPerNodePods(n, node)
		}
		r.noteCoverage(node, +1)
	}
	r.retryAll()
}
