package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Shortlist is how many candidates get a closer look. The scheduler, too, stops at 100 nodes in most clusters.
const Shortlist = 100

// canPreempt reports whether the pod outranks any pod at all.
func (q *query) canPreempt() bool { return q.outranks(q.pods().lowestPriority) }

// Preemptable returns those of the nodes where the pod passes, taints aside, only once pods of lower priority have gone.
func (r *Result) Preemptable(among bitset.Set) bitset.Set {
	if !r.canPreempt() {
		return r.Sets.None()
	}
	nodes := r.resolvable(among)

	// Where only room is lacking, being resolvable is proof. An affinity, though, may need one of the victims.
	unproven := r.Sets.Copy(nodes)
	if len(r.pod.Constraints.Affinity) == 0 {
		unproven.AndNot(r.Suitable())
	}
	tried := 0
	for node := range unproven.All() {
		tried++
		if tried > Shortlist || !r.passesWithout(node, r.outranked(node)) {
			nodes.Remove(node)
		}
	}
	return nodes
}

// resolvable mirrors nodesWherePreemptionMightHelp.
func (r *Result) resolvable(among bitset.Set) bitset.Set {
	nodes := r.Sets.Copy(among).And(r.Scope()).AndNot(r.FeasibleIgnoringTaints())
	for id := range filterCount {
		o := &r.outcomes[id]
		if o.pass == nil || id == taintToleration {
			continue
		}
		failing := r.Sets.Copy(nodes).AndNot(o.pass)
		if o.resolvable != nil && failing.Any() {
			failing.AndNot(o.resolvable())
		}
		nodes.AndNot(failing)
	}
	return nodes
}

// outranked returns the pods on a node that the pod may preempt.
func (q *query) outranked(node int) (pods []*record.Pod) {
	for b := range q.podsLeft(node, nil) {
		if q.outranks(b.Priority) {
			pods = append(pods, b.Pod)
		}
	}
	return pods
}

// passesWithout reports whether a node that is not feasible would be, taints aside, without the victims.
func (r *Result) passesWithout(node int, victims []*record.Pod) bool {
	if len(victims) == 0 {
		return false
	}
	for id := range filterCount {
		o := &r.outcomes[id]
		passes := id == taintToleration || o.passes(node)
		// Only an affinity can be the worse for a pod's going.
		if o.passesWithout != nil && (!passes || id == podAffinity) {
			passes = o.passesWithout(node, victims)
		}
		if !passes {
			return false
		}
	}
	return true
}

// nominatedNode returns the node that the scheduler has set aside for the pod, if it is open.
func (r *Result) nominatedNode() (node int, found bool) {
	if r.pod.NominatedNode() == "" {
		return 0, false
	}
	node, found = r.Index(r.pod.NominatedNode())
	return node, found && r.open.Has(node)
}

// FitsNominatedNode reports a pod whose nominated node is feasible. From Kubernetes 1.35 a pod has one while it is being bound.
func (r *Result) FitsNominatedNode() bool {
	node, found := r.nominatedNode()
	return found && r.Feasible().Has(node)
}

// Awaited returns the victims that a pod with a nominated node waits for.
func (r *Result) Awaited() []*record.Pod {
	node, found := r.nominatedNode()
	if !found {
		return nil
	}
	leaving := slice.Filter(r.outranked(node), func(p *record.Pod) bool { return p.Is(record.Terminating) })
	victims := slice.Filter(leaving, func(p *record.Pod) bool { return p.Is(record.Preempted) })
	if len(victims) == 0 && !r.FitsNominatedNode() {
		victims = leaving // a pod that was going anyway may be a victim without the mark
	}
	slices.SortFunc(victims, (*record.Pod).Compare)
	return victims
}
