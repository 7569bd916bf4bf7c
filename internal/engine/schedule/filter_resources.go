package schedule

import (
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// These two are the scheduler's NodeResourcesFit: first on empty nodes, then on the nodes as they are.
var (
	nodeSize = filter{TooSmall, NodeTooSmall, func(q *query) outcome {
		o := outcome{pass: q.enough(emptyNodes)}
		for _, a := range q.pod.Requests.Amounts {
			if a.Extended() {
				if o.asked == nil {
					o.asked = q.copy(q.all)
				}
				q.resource(a.Name, emptyNodes).keepAtLeast(o.asked, 1)
			}
		}
		return o
	}}

	nodeRoom = filter{Full, NodeFull, func(q *query) outcome {
		o := outcome{pass: q.enough(q.occupied())}
		if len(q.victims) > 0 {
			o.pass.Put(q.victimsOn, q.hasRoomAfterVictims())
		}
		if q.outranks(&record.Template{Priority: q.index().lowestPriority}) {
			evicted := q.occupied()
			evicted.floor = int64(q.pod.Priority)
			o.resolvable = q.enough(evicted)
		}
		return o
	}}
)

const noPods = math.MaxInt64

var emptyNodes = columnKey{floor: noPods, held: noPods}

// occupied counts every bound pod, and the nominated ones that the pod does not outrank.
func (q *query) occupied() columnKey {
	key := columnKey{floor: math.MinInt64, held: noPods, recovered: q.recovered}
	if len(q.index().nominated) > 0 {
		key.held = int64(q.pod.Priority)
	}
	return key
}

func (q *query) enough(key columnKey) bitset.Set {
	nodes := q.copy(q.all)
	for _, a := range q.pod.Requests.Amounts {
		q.resource(a.Name, key).keepAtLeast(nodes, a.Value)
	}
	if own, found := q.Index(q.pod.NominatedNode()); found && key.held != noPods {
		nodes.Put(own, len(q.lacks(own, key, q.pod)) == 0) // the room held there is its own
	}
	return nodes
}

func (q *query) hasRoomAfterVictims() bool {
	return len(q.lacks(q.victimsOn, q.occupied(), q.victims...)) == 0
}

// lacks returns the requests that a node cannot meet, even with the room of some pods.
func (q *query) lacks(node int, key columnKey, without ...*record.Pod) (short record.Amounts) {
	for _, a := range q.pod.Requests.Amounts {
		need := a.Value
		for _, p := range without {
			need -= p.Requests.Of(a.Name)
		}
		if q.resource(a.Name, key).values[node] < need {
			short = append(short, a)
		}
	}
	return short
}

func (s *Scheduler) resource(name corev1.ResourceName, key columnKey) *column {
	if key.resource = string(name); s.columns[key] != nil {
		return s.columns[key]
	}
	return s.column(key, s.free)
}

func (s *Scheduler) free(key columnKey, node int) int64 {
	name, n := corev1.ResourceName(key.resource), s.Nodes[node].Record
	if n.Unsized(name) || s.classFor(name) != nil && n.Allocatable.Of(name) == 0 {
		return unlimited
	}
	free := n.Allocatable.Of(name)
	if key.floor == noPods {
		return free
	}
	if key.floor == math.MinInt64 && !s.touched.Has(node) && (!key.recovered || s.Nodes[node].Terminating == 0) {
		free -= s.Nodes[node].Used.Of(name)
	} else {
		for _, p := range s.pods[node] {
			if int64(p.Priority) >= key.floor && !p.Is(record.Finished) && (!key.recovered || !s.lingers(bound{p, node})) {
				free -= p.Requests.Of(name)
			}
		}
	}
	for _, p := range s.index().nominated[node] {
		if int64(p.Priority) >= key.held {
			free -= p.Requests.Of(name)
		}
	}
	return free
}
