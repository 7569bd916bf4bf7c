package schedule

import (
	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// shortlist is how many nodes are tried by checking the pod again. The scheduler, too, stops at 100 in most clusters.
const shortlist = 100

// preemptable returns those of the nodes where the pod passes, taints aside, only once pods of lower priority have gone.
func (f *fit) preemptable(within bitset.Set) bitset.Set {
	if !f.outranks(&record.Template{Priority: f.index().lowestPriority}) {
		return f.none()
	}
	nodes := f.copy(within).And(f.scope()).AndNot(f.passing(&taintToleration))
	for i, o := range f.outcomes {
		switch {
		case o.pass == nil || filters[i] == &taintToleration:
		case o.resolvable == nil:
			nodes.And(o.pass)
		default:
			nodes.And(f.copy(o.pass).Or(o.resolvable))
		}
	}
	tried := 0
	for node := range f.copy(nodes).AndNot(f.lackingOnlyRoom()).All() {
		tried++
		nodes.Put(node, tried <= shortlist && f.passesWithout(node, f.outranked(node), false))
	}
	return nodes
}

// lackingOnlyRoom returns the nodes where nothing but room depends on which pods stay.
func (f *fit) lackingOnlyRoom() bitset.Set {
	if len(f.pod.Constraints.Affinity) > 0 {
		return f.none()
	}
	return f.suitable()
}

func (q *query) outranked(node int) []*record.Pod {
	return slice.Filter(q.pods[node], func(p *record.Pod) bool {
		return q.outranks(p.Template) && !p.Is(record.Finished) && q.sees(bound{p, node})
	})
}

func (q query) passesWithout(node int, victims []*record.Pod, onlyRoom bool) bool {
	defer q.release(q.used)
	q.victims, q.victimsOn = victims, node
	if onlyRoom {
		return q.hasRoomAfterVictims()
	}
	return len(victims) > 0 && q.check().passing(&taintToleration).Has(node)
}

// awaited returns the pods that a pod with a nominated node waits for.
func (q *query) awaited() []*record.Pod {
	node, found := q.Index(q.pod.NominatedNode())
	if !found || !q.open.Has(node) {
		return nil
	}
	return slice.Filter(q.outranked(node), func(p *record.Pod) bool { return p.Is(record.Terminating) })
}
