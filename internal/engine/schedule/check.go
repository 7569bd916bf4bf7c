package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Obstacle is the first thing that rules a node out for a pod.
type Obstacle string

// The obstacles.
const (
	NoObstacle  Obstacle = "none"
	NotSelected Obstacle = "not_selected"
	TooSmall    Obstacle = "too_small"
	Volume      Obstacle = "volume"
	Device      Obstacle = "device"
	HostPort    Obstacle = "host_port"
	PodAffinity Obstacle = "pod_affinity"
	Spread      Obstacle = "spread"
	Tainted     Obstacle = "tainted"
	Full        Obstacle = "full"
)

// A filter is one of the scheduler's checks.
type filter struct {
	obstacle Obstacle
	// reason is what it means for a node, unless the outcome is more precise.
	reason ReasonCode
	run    func(*query) outcome
}

// filters is the one list of checks, from the farthest miss to the nearest. A
// node that passes all but the last three suits a pod.
var filters = [...]*filter{
	&nodeAffinity, &nodeSize, &volumeBinding, &volumeRestrictions, &volumeLimits, &deviceOffer, &unchecked,
	&nodePorts, &interPodAffinity, &interPodAntiAffinity, &topologySpread,
	&taintToleration, &nodeRoom, &deviceRoom,
}

// outcome is a filter's answer. Its sets may be shared, and nil stands for every node.
type outcome struct {
	pass bitset.Set
	// asked has the nodes that the pod asks for, as against merely finding space on.
	asked bitset.Set
	// resolvable has the nodes where preempting pods could help. Here nil is none.
	resolvable bitset.Set
	reason     Reason
	// refusals has more precise reasons, for a query that explains.
	refusals []refusal
	unknown  *Unknown
}

type refusal struct {
	nodes  bitset.Set
	reason Reason
}

// refuse takes nodes out of the outcome.
func (q *query) refuse(o *outcome, nodes bitset.Set, reason Reason) {
	if o.pass == nil {
		o.pass = q.copy(q.all)
	}
	if q.explains && o.pass.Intersects(nodes) {
		o.refusals = append(o.refusals, refusal{q.copy(nodes), reason})
	}
	o.pass.AndNot(nodes)
}

// require is refuse for all but these nodes.
func (q *query) require(o *outcome, nodes bitset.Set, reason Reason) {
	q.refuse(o, q.copy(q.all).AndNot(nodes), reason)
}

func (o *outcome) reasonFor(node int) Reason {
	if i := slices.IndexFunc(o.refusals, func(r refusal) bool { return r.nodes.Has(node) }); i >= 0 {
		return o.refusals[i].reason
	}
	return o.reason
}

// query is a pod, and the assumptions under which it is checked.
type query struct {
	*Scheduler
	pod      *record.Pod
	selected bitset.Set // by its node selector and affinity
	// tolerations are the pod's, or those that a cure would give it.
	tolerations *taint.Tolerations
	// tolerated has the nodes whose own taints it tolerates, and open those of them where no device's taint bars it.
	tolerated, open bitset.Set
	demand          *deviceDemand // nil for most pods

	explains bool
	// recovered leaves out the pods that are being deleted on tainted nodes, which linger only while the node is dead.
	// It answers for those nodes alone: no cure for another would make the pods go.
	recovered bool
	// honorTaints has every spread constraint act as under nodeTaintsPolicy: Honor.
	honorTaints bool
	// victims are left out too. They are on the node victimsOn.
	victims   []*record.Pod
	victimsOn int
}

func (s *Scheduler) query(p *record.Pod) query {
	q := query{Scheduler: s, pod: p, tolerations: p.Tolerations, selected: s.selects(p.Placement), demand: s.deviceDemand(p)}
	q.fitDevices()
	q.tolerate(s.OpenTo(p.Tolerations))
	return q
}

func (q *query) tolerate(nodes bitset.Set) {
	if q.tolerated, q.open = nodes, nodes; q.barred() != nil {
		q.open = q.copy(nodes).AndNot(q.barred())
	}
}

// scope returns the nodes that the query answers for. The set is shared.
func (q *query) scope() bitset.Set {
	if q.recovered {
		return q.index().lingering
	}
	return q.all
}

// sees reports whether a bound pod is there, under the query's assumptions.
func (q *query) sees(b bound) bool {
	if q.nominee(b) {
		return b.Pod != q.pod && b.Priority >= q.pod.Priority
	}
	gone := q.recovered && q.lingers(b) || b.node == q.victimsOn && slices.Contains(q.victims, b.Pod)
	return !gone
}

// outranks reports whether the pod may preempt another.
func (q *query) outranks(other *record.Template) bool {
	return other.Priority < q.pod.Priority && !q.pod.NeverPreempts
}

// conflict notes that a bound pod is in the way, which preemption may mend.
func (q *query) conflict(o *outcome, b bound) {
	if q.outranks(b.Template) {
		if o.resolvable == nil {
			o.resolvable = q.none()
		}
		o.resolvable.Add(b.node)
	}
}

// fit is the outcome of each filter for one query.
type fit struct {
	query
	outcomes [len(filters)]outcome
}

// check is the one answer to "can this pod go on this node?", for every node.
func (q query) check() *fit {
	f := &fit{query: q}
	for i, filter := range filters {
		f.outcomes[i] = filter.run(&f.query)
	}
	return f
}

func (f *fit) outcome(of *filter) *outcome { return &f.outcomes[slices.Index(filters[:], of)] }

// passing returns the nodes that pass every filter but the given ones.
func (f *fit) passing(except ...*filter) bitset.Set {
	nodes := f.copy(f.scope())
	for i := range f.outcomes {
		if pass := f.outcomes[i].pass; pass != nil && !slices.Contains(except, filters[i]) {
			nodes.And(pass)
		}
	}
	return nodes
}

func (f *fit) feasible() bitset.Set { return f.passing() }
func (f *fit) suitable() bitset.Set { return f.passing(&taintToleration, &nodeRoom, &deviceRoom) }

// asked returns the nodes that the pod's selector, affinity, volumes and extended resources leave.
func (f *fit) asked() bitset.Set {
	nodes := f.copy(f.all)
	for i := range f.outcomes {
		if asked := f.outcomes[i].asked; asked != nil {
			nodes.And(asked)
		}
	}
	return nodes
}

// firstFailure returns the index of the filter that rules a node out, or -1.
func (f *fit) firstFailure(node int) int {
	return slices.IndexFunc(f.outcomes[:], func(o outcome) bool { return o.pass != nil && !o.pass.Has(node) })
}

func (f *fit) unknowns() (all []Unknown) {
	for i := range f.outcomes {
		if u := f.outcomes[i].unknown; u != nil && !slices.Contains(all, *u) {
			all = append(all, *u)
		}
	}
	return all
}

// unchecked passes every node, and owns up to the demands that no filter covers.
var unchecked = filter{run: func(q *query) outcome {
	if q.pod.InlineDisks {
		return outcome{unknown: &Unknown{Demand: InlineDisks}}
	}
	return outcome{}
}}
