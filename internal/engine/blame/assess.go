package blame

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// assessment is a verdict, and what it rests on.
type assessment struct {
	*Analyzer
	pod    *record.Pod
	result *schedule.Result

	verdict    Verdict
	hasNode    bool
	mayPreempt bool
	awaited    []*record.Pod
	unknowns   []schedule.Unknown

	// needsNewNode is true if no open node would take the pod. Only then is the rest worked out.
	needsNewNode bool
	poolFits     []PoolFit
	// withoutTerminating is the check without the pods that are being deleted on tainted nodes, or nil.
	withoutTerminating *schedule.Result
	// closedSuitable has the nodes that would suit the pod if it tolerated their taints.
	// closedWithRoom has those of them that would take it, if need be by preemption.
	closedSuitable, closedWithRoom bitset.Set
	// anyOpenSuits is true if an open node lacks only room.
	anyOpenSuits bool
	// suspects is set if the verdict blames taints.
	suspects suspects
}

func (a *Analyzer) assess(p *record.Pod, r *schedule.Result) *assessment {
	x := &assessment{
		Analyzer: a,
		pod:      p,
		result:   r,
		hasNode:  r.Feasible().Any(),
		awaited:  r.Awaited(),
		unknowns: r.Unknowns(),
	}
	refused := p.Is(record.Unschedulable) && !r.FitsNominatedNode()
	inDoubt := refused || len(x.unknowns) > 0
	switch {
	case len(x.awaited) > 0:
		x.verdict = Preempting
	case p.Scheduler == schedule.FargateScheduler, x.hasNode && inDoubt:
		x.verdict = Undetermined
	case x.hasNode:
		x.verdict = Fits
	default:
		x.assessUnschedulable()
	}
	return x
}

func (x *assessment) assessUnschedulable() {
	r := x.result
	x.verdict = verdictFor(r.LastObstacle())
	x.mayPreempt = r.Preemptable(r.Open()).Any()
	if x.mayPreempt {
		return
	}
	x.needsNewNode = true
	x.poolFits = x.fittingPools(x.pod, r, x.verdict)
	suitable := r.Suitable()
	x.anyOpenSuits = suitable.Intersects(r.Open()) || r.HasUntaintedDevices(suitable.And(r.Tolerated()))
	joint := x.findClosedNodes()

	if !x.blameNodes(joint) {
		x.blamePools()
	}
	x.doubtUnreadable()
	if x.verdict.BlamesTaints() {
		// Such a pod has a way in behind a taint, so no gate should pass on an instance type that may not exist.
		for i := range x.poolFits {
			x.poolFits[i].unlikely = x.poolFits[i].NeverLaunched != ""
		}
	}
}

func (x *assessment) anyNodeSuits() bool { return x.anyOpenSuits || x.closedSuitable.Any() }

// findClosedNodes fills in closedSuitable and closedWithRoom. It reports whether it takes the cures of all those nodes together.
func (x *assessment) findClosedNodes() (joint bool) {
	x.closedSuitable = x.Sets.None()
	x.closedWithRoom = x.Sets.None()
	closed := x.Sets.All().AndNot(x.result.Open()).AndNot(x.parked)
	if !closed.Any() {
		return false
	}
	results := []*schedule.Result{x.result}
	x.withoutTerminating = x.result.IgnoringTerminating(closed)
	if x.withoutTerminating != nil {
		results = append(results, x.withoutTerminating)
	}

	for _, r := range results {
		if honorsTaints(x.pod) {
			x.addWithEachCure(r, closed)
		} else {
			x.addClosedNodes(r, closed)
		}
	}
	if x.closedWithRoom.Any() {
		return false
	}
	for _, r := range results {
		if nodes := x.nodesForMinDomains(r, closed); nodes != nil {
			x.closedSuitable = nodes
			x.closedWithRoom = nodes
			return true
		}
	}
	return false
}

// addClosedNodes adds those of the closed nodes that one check finds suitable, or to have room.
func (x *assessment) addClosedNodes(r *schedule.Result, closed bitset.Set) {
	withRoom := r.FeasibleIgnoringTaints().And(closed).Or(r.Preemptable(closed))
	x.closedWithRoom.Or(withRoom)
	x.closedSuitable.Or(withRoom).Or(r.Suitable().And(closed))
}

// blameNodes reports whether the taints of nodes or of their devices are to blame, and says so in the verdict.
func (x *assessment) blameNodes(joint bool) bool {
	verdict := PartlyBlocked
	candidates := []bitset.Set{x.closedWithRoom}
	if !x.anyOpenSuits {
		verdict = Blocked
		candidates = append(candidates, x.closedSuitable)
	}
	worst := x.worstRank()
	for _, nodes := range candidates {
		s := suspects{nodes: nodes, worst: worst, joint: joint}
		if nodes.Any() && x.find(s).blamesAny() {
			x.verdict = verdict
			x.suspects = s
			return true
		}
	}
	return false
}

// worstRank returns the last rank of cure that may be blamed.
func (x *assessment) worstRank() rank {
	switch {
	case x.anyPoolOpen():
		return transientRank // the autoscaler is the way in, so only a stuck node is at fault
	case !x.anyOpenSuits && x.wantsDedicated():
		return dedicatedRank
	}
	return customRank
}

// wantsDedicated reports whether the pod asks for dedicated nodes and leaves no others, or they hold its spread minimum down.
func (x *assessment) wantsDedicated() bool {
	dedicated := x.dedicatedAgainst(x.pod.Tolerations)
	if !x.closedSuitable.Intersects(dedicated) {
		return false
	}
	return x.asksOnlyForDedicated() || x.holdSpreadDown(dedicated)
}

func (x *assessment) asksOnlyForDedicated() bool {
	return !x.result.Asked().AndNot(x.dedicatedAgainst(x.pod.Tolerations)).Any()
}

func (x *assessment) anyPoolOpen() bool { return slices.ContainsFunc(x.poolFits, PoolFit.isWayIn) }

// blamePools blames the pools if only they suit the pod and each refuses it, and not just for being dedicated to others.
func (x *assessment) blamePools() {
	likely := slice.Filter(x.poolFits, func(p PoolFit) bool { return p.NeverLaunched == "" })
	if x.anyNodeSuits() || len(likely) == 0 || x.anyPoolOpen() {
		return
	}
	s := suspects{pools: likely, worst: dedicatedRank}
	if x.find(s).rank < dedicatedRank || x.asksOnlyForDedicated() {
		x.verdict = Blocked
		x.suspects = s
	}
}
