package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Result is the outcome of each filter for one pod, on every node.
// It and its sets come from the scheduler's Sets, and hold until those are released or the cluster changes.
type Result struct {
	query
	outcomes [filterCount]outcome
}

// Check is the one answer to "can this pod go on this node?".
func (s *Scheduler) Check(p *record.Pod) *Result { return s.query(p).check() }

// CheckWithReasons is Check, and also keeps the precise reasons for Failure.
func (s *Scheduler) CheckWithReasons(p *record.Pod) *Result {
	q := s.query(p)
	q.explains = true
	return q.check()
}

func (q query) check() *Result {
	r := q.Sets.result()
	r.query = q
	for id := range filters {
		r.outcomes[id] = filters[id].run(&r.query)
	}
	return r
}

// Tolerating checks the pod again with other tolerations.
func (r *Result) Tolerating(ts *taint.Tolerations) *Result {
	q := r.query
	q.tolerations = ts
	q.setTolerated(r.OpenTo(ts))
	return q.check()
}

// SpreadOver checks the pod again as if it tolerated only these nodes, and had nodeTaintsPolicy: Honor.
func (r *Result) SpreadOver(nodes bitset.Set) *Result {
	if len(r.pod.Constraints.Spread) == 0 {
		return r
	}
	q := r.query
	q.honorTaints = true
	q.setTolerated(nodes)
	return q.check()
}

// IgnoringTerminating checks the pod again without the pods that are being deleted on tainted nodes, which
// stay only while their node is dead. It answers for those nodes alone, and is nil if none is among the given ones.
func (r *Result) IgnoringTerminating(among bitset.Set) *Result {
	if !among.Intersects(r.pods().taintedWithTerminating) {
		return nil
	}
	q := r.query
	q.ignoreTerminating = true
	return q.check()
}

func (r *Result) feasibleIgnoring(ignored ...filterID) bitset.Set {
	nodes := r.Sets.Copy(r.Scope())
	for id := range filterCount {
		if pass := r.outcomes[id].pass; pass != nil && !slices.Contains(ignored, id) {
			nodes.And(pass)
		}
	}
	return nodes
}

// Feasible returns the nodes that pass every filter.
func (r *Result) Feasible() bitset.Set { return r.feasibleIgnoring() }

// FeasibleIgnoringTaints returns the nodes that pass every filter but for their taints.
func (r *Result) FeasibleIgnoringTaints() bitset.Set { return r.feasibleIgnoring(taintToleration) }

// Suitable returns the nodes that pass every filter but for their taints and their free room.
func (r *Result) Suitable() bitset.Set {
	return r.feasibleIgnoring(taintToleration, nodeRoom, deviceRoom)
}

// Schedulable reports whether one of these open nodes would take the pod, if need be by preemption.
func (r *Result) Schedulable(among bitset.Set) bool {
	return r.Feasible().Intersects(among) || r.Preemptable(among).Any()
}

// Asked returns the nodes that the pod's selector, affinity, volumes and extended resources leave.
func (r *Result) Asked() bitset.Set {
	nodes := r.Sets.All()
	for id := range filterCount {
		if asked := r.outcomes[id].asked; asked != nil {
			nodes.And(asked)
		}
	}
	return nodes
}

// Unknowns returns the demands of the pod that could not be checked.
func (r *Result) Unknowns() []Unknown {
	var all outcome
	for id := range filterCount {
		for _, u := range r.outcomes[id].unknowns {
			all.noteUnknown(u)
		}
	}
	if r.pod.InlineDisks {
		all.noteUnknown(Unknown{Demand: InlineDisks})
	}
	if u, unknown := r.unknownGroup(); unknown {
		all.noteUnknown(u)
	}
	return all.unknowns
}

// unknownGroup reports a pod whose place may depend on the rest of its gang. The filters take one pod at a time,
// and package blame tries a gang together only for pods that exist.
func (r *Result) unknownGroup() (Unknown, bool) {
	if r.pod.Group == "" {
		return Unknown{}, false
	}
	groups, known := record.PodGroups.In(r.Objects)
	if !known {
		return Unknown{Demand: SchedulingGroup, Resource: string(record.PodGroups)}, true
	}
	group := groups[record.Key{Namespace: r.pod.Namespace(), Name: r.pod.Group}]
	mayBeGang := group == nil || group.MinCount > 1
	return Unknown{Demand: SchedulingGroup}, mayBeGang && r.pod.Is(record.Proposed)
}

// Failure is the first filter that rules a node out.
type Failure struct {
	Obstacle Obstacle
	Reason   Reason
	// Nearness is greater the nearer the node comes to being feasible.
	Nearness int
}

// TaintFailure is the failure of a node that suits the pod, and has a taint.
var TaintFailure = Failure{Obstacle: Tainted, Nearness: int(taintToleration)}

// Failure says what rules a node out. Its obstacle is NoObstacle for a feasible node.
func (r *Result) Failure(node int) Failure {
	for id := range filterCount {
		o := &r.outcomes[id]
		if o.passes(node) {
			continue
		}
		failure := Failure{Obstacle: filters[id].obstacle, Reason: Reason{Code: filters[id].reason}, Nearness: int(id)}
		if i := slices.IndexFunc(o.refusals, func(f refusal) bool { return f.nodes.Has(node) }); i >= 0 {
			failure.Reason = o.refusals[i].reason
		}
		return failure
	}
	return Failure{Obstacle: NoObstacle, Nearness: int(filterCount)}
}

// LastObstacle says what, other than a taint, rules out the last nodes that an unschedulable pod could have.
// It goes by the open nodes, if the pod selects any.
func (r *Result) LastObstacle() Obstacle {
	nodes := r.Sets.Copy(r.selected)
	if !nodes.Any() {
		return NotSelected
	}
	if nodes.Intersects(r.open) {
		nodes.And(r.open)
		someLackOnlyRoom := nodes.Intersects(r.feasibleIgnoring(taintToleration, nodeRoom))
		nodes.And(r.outcomes[nodeRoom].pass)
		if someLackOnlyRoom || !nodes.Any() {
			return Full
		}
	}
	for id := range filterCount {
		pass := r.outcomes[id].pass
		if pass == nil || id == taintToleration {
			continue
		}
		nodes.And(pass)
		if !nodes.Any() {
			return filters[id].obstacle
		}
	}
	return Full
}
