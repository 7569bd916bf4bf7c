package schedule

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterNodeSize mirrors the scheduler's NodeResourcesFit, on empty nodes.
func filterNodeSize(q *query) outcome {
	o := outcome{pass: q.withEnough(emptyNodes)}
	for _, a := range q.pod.Requests.Amounts {
		if !a.Extended() {
			continue
		}
		if o.asked == nil {
			o.asked = q.Sets.All()
		}
		q.freeColumn(a.Name, emptyNodes).keepAtLeast(o.asked, 1)
	}
	return o
}

// filterNodeRoom mirrors NodeResourcesFit on the nodes as they are.
func filterNodeRoom(q *query) outcome {
	return outcome{
		pass: q.withEnough(q.occupied()),
		resolvable: func() bitset.Set {
			afterPreemption := q.occupied()
			afterPreemption.boundFrom = int64(q.pod.Priority)
			return q.withEnough(afterPreemption)
		},
		passesWithout: func(node int, victims []*record.Pod) bool {
			return len(q.lacks(node, q.occupied(), victims)) == 0
		},
	}
}

// occupancy says which pods take room.
type occupancy struct {
	// boundFrom and nominatedFrom are the lowest priorities that count.
	boundFrom, nominatedFrom int64
	ignoreTerminating        bool
}

// These two are beyond any priority.
const (
	allPods = math.MinInt64
	noPods  = math.MaxInt64
)

var emptyNodes = occupancy{boundFrom: noPods, nominatedFrom: noPods}

// occupied counts every bound pod, and the nominated ones that the pod does not outrank.
func (q *query) occupied() occupancy {
	by := occupancy{boundFrom: allPods, nominatedFrom: noPods, ignoreTerminating: q.ignoreTerminating}
	if len(q.pods().nominated) > 0 {
		by.nominatedFrom = int64(q.pod.Priority)
	}
	return by
}

// withEnough returns the nodes that can meet all of the pod's requests.
func (q *query) withEnough(by occupancy) bitset.Set {
	nodes := q.Sets.All()
	for _, a := range q.pod.Requests.Amounts {
		q.freeColumn(a.Name, by).keepAtLeast(nodes, a.Value)
	}
	if q.pod.NominatedNode() != "" {
		if node, found := q.Index(q.pod.NominatedNode()); found {
			nodes.Put(node, len(q.lacks(node, by, nil)) == 0)
		}
	}
	return nodes
}

// LacksSize returns the requests that a node could not meet even if it were empty.
func (r *Result) LacksSize(node int) record.Amounts { return r.lacks(node, emptyNodes, nil) }

// LacksRoom returns the requests that a node has too little left for.
func (r *Result) LacksRoom(node int) record.Amounts { return r.lacks(node, r.occupied(), nil) }

// lacks returns the requests that a node cannot meet, even with the room of the victims.
func (q *query) lacks(node int, by occupancy, victims []*record.Pod) (short record.Amounts) {
	roomIsHeldForIt := by.nominatedFrom != noPods && slices.Contains(q.pods().nominated[node], q.pod)
	for _, a := range q.pod.Requests.Amounts {
		need := a.Value
		if roomIsHeldForIt {
			need = 0
		}
		for _, p := range victims {
			need = record.AddAmounts(need, -p.Requests.Of(a.Name))
		}
		if q.freeColumn(a.Name, by).values[node] < need {
			short = append(short, a)
		}
	}
	return short
}

func (s *Scheduler) freeColumn(name corev1.ResourceName, by occupancy) *column {
	return s.column(columnKey{resource: name, occupancy: by}, (*Scheduler).free)
}

// free returns how much of a resource a node has left.
func (s *Scheduler) free(key columnKey, node int) int64 {
	n := s.current[node].Record
	allocatable := n.Allocatable.Of(key.resource)
	servedByDevices := allocatable == 0 && s.deviceClassFor(key.resource) != nil
	if servedByDevices || n.Unsized(key.resource) {
		return unlimited
	}
	if key.occupancy == emptyNodes {
		return allocatable
	}
	used := s.usedByBound(key, node)
	for _, p := range s.pods().nominated[node] {
		if int64(p.Priority) >= key.nominatedFrom {
			used = record.AddAmounts(used, p.Requests.Of(key.resource))
		}
	}
	return allocatable - used
}

func (s *Scheduler) usedByBound(key columnKey, node int) (used int64) {
	n := s.current[node]
	ignoresSome := key.ignoreTerminating && n.Terminating > 0
	if key.boundFrom == allPods && !ignoresSome {
		return n.Used.Of(key.resource)
	}
	for _, p := range n.Pods {
		ignored := key.ignoreTerminating && s.terminatingOnTainted(boundPod{Pod: p, node: node})
		if int64(p.Priority) >= key.boundFrom && !p.Is(record.Finished) && !ignored {
			used = record.AddAmounts(used, p.Requests.Of(key.resource))
		}
	}
	return used
}
