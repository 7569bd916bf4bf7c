package schedule

import (
	"iter"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// query is a pod, and the assumptions under which it is checked.
type query struct {
	*Scheduler
	pod      *record.Pod
	selected bitset.Set // by its node selector and affinity
	// tolerations are the pod's, or those that it is tried with.
	tolerations *taint.Tolerations
	// tolerated has the nodes whose own taints it tolerates, and open those of them where no device's taint bars it.
	tolerated, open bitset.Set
	demand          *deviceDemand // nil for most pods

	explains bool
	// ignoreTerminating leaves out the pods that are being deleted on tainted nodes.
	ignoreTerminating bool
	// honorTaints has every spread constraint act as under nodeTaintsPolicy: Honor.
	honorTaints bool
}

func (s *Scheduler) query(p *record.Pod) query {
	q := query{
		Scheduler:   s,
		pod:         p,
		selected:    s.selects(p.Placement).And(s.present),
		tolerations: p.Tolerations,
		demand:      s.deviceDemand(p),
	}
	q.fitDevices()
	q.setTolerated(s.OpenTo(p.Tolerations))
	return q
}

func (q *query) setTolerated(nodes bitset.Set) {
	q.tolerated = nodes
	q.open = nodes
	if barred := q.BarredByDevices(); barred != nil {
		q.open = q.Sets.Copy(nodes).AndNot(barred)
	}
}

// SelectedNodes returns the nodes that the pod's node selector and affinity allow. The set is shared.
func (q *query) SelectedNodes() bitset.Set { return q.selected }

// Tolerated returns the nodes whose own taints the pod tolerates. The set is shared.
func (q *query) Tolerated() bitset.Set { return q.tolerated }

// Open returns the tolerated nodes where no device's taint bars the pod either. The set is shared.
func (q *query) Open() bitset.Set { return q.open }

// Scope returns the nodes that the check answers for. The set is shared.
func (q *query) Scope() bitset.Set {
	if q.ignoreTerminating {
		return q.pods().taintedWithTerminating
	}
	return q.all
}

// sees reports whether a pod counts against this one. A nominated pod does unless it has a lower priority.
func (q *query) sees(b boundPod) bool {
	if b.nominated {
		return b.Pod != q.pod && b.Priority >= q.pod.Priority
	}
	return !q.ignoreTerminating || !q.terminatingOnTainted(b)
}

// podsLeft yields the pods that the query sees on a node, but for the victims.
func (q *query) podsLeft(node int, victims []*record.Pod) iter.Seq[boundPod] {
	return func(yield func(boundPod) bool) {
		for _, p := range q.current[node].Pods {
			b := boundPod{Pod: p, node: node}
			stays := !p.Is(record.Finished) && q.sees(b) && !slices.Contains(victims, p)
			if stays && !yield(b) {
				return
			}
		}
		for _, p := range q.pods().nominated[node] {
			b := boundPod{Pod: p, node: node, nominated: true}
			if q.sees(b) && !yield(b) {
				return
			}
		}
	}
}

// anyPodLeft reports whether any of podsLeft meets a condition.
func (q *query) anyPodLeft(node int, victims []*record.Pod, condition func(boundPod) bool) bool {
	for b := range q.podsLeft(node, victims) {
		if condition(b) {
			return true
		}
	}
	return false
}

// outranks reports whether the pod may preempt one of that priority.
func (q *query) outranks(priority int32) bool {
	return priority < q.pod.Priority && !q.pod.NeverPreempts
}

// noteInTheWay adds a pod's node to the resolvable ones, if preemption could take the pod away.
func (q *query) noteInTheWay(b boundPod, resolvable bitset.Set) {
	if q.outranks(b.Priority) {
		resolvable.Add(b.node)
	}
}
