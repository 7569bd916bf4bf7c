package schedule

import (
	"iter"
	"math"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// boundPod is an unfinished pod, and the node that it is on here.
type boundPod struct {
	*record.Pod
	node int
	// nominated marks a pod that only waits for the node. The scheduler counts it when it checks that node, and for no other.
	nominated bool
}

// podIndex finds the bound pods that bear on a new one. It goes by templates, which selectors
// treat alike, and leaves until it is asked all that concerns only one template or one namespace.
type podIndex struct {
	byTemplate  map[*record.Template][]boundPod
	byNamespace map[string]*namespacePods
	byPort      map[int32][]*record.Template
	// wideAntiAffinity has the terms that reach beyond their own namespace.
	wideAntiAffinity heldTerms
	nominated        map[int][]*record.Pod

	lowestPriority int32
	// taintedWithTerminating has the tainted nodes with pods that are being deleted.
	taintedWithTerminating bitset.Set
}

func (s *Scheduler) pods() *podIndex {
	if s.podIndex == nil {
		s.indexPods()
	}
	return s.podIndex
}

// indexPods starts from the cluster as it came. Every change calls pods before it touches the index.
func (s *Scheduler) indexPods() {
	x := &podIndex{
		byTemplate:             map[*record.Template][]boundPod{},
		byNamespace:            map[string]*namespacePods{},
		byPort:                 map[int32][]*record.Template{},
		wideAntiAffinity:       heldTerms{},
		nominated:              map[int][]*record.Pod{},
		lowestPriority:         math.MaxInt32,
		taintedWithTerminating: bitset.New(len(s.Nodes)),
	}
	s.podIndex = x
	for namespace, replicas := range s.Replicas {
		ns := &namespacePods{templates: make([]*record.Template, 0, len(replicas))}
		x.byNamespace[namespace] = ns
		for _, r := range replicas {
			x.addTemplate(ns, r.Template)
		}
	}
	for node := range s.tainted.closed.All() {
		x.taintedWithTerminating.Put(node, s.Nodes[node].Terminating > 0)
	}
	for _, p := range s.Unbound {
		if p.NominatedNode() == "" || !p.Pending() {
			continue
		}
		if node, found := s.Index(p.NominatedNode()); found {
			x.nominated[node] = append(x.nominated[node], p)
			s.indexPod(boundPod{Pod: p, node: node, nominated: true})
		}
	}
}

func (x *podIndex) addTemplate(ns *namespacePods, t *record.Template) {
	x.lowestPriority = min(x.lowestPriority, t.Priority)
	for _, port := range t.Constraints.Ports {
		x.byPort[port.Port] = append(x.byPort[port.Port], t)
	}
	x.wideAntiAffinity.add(t, isWide)
	ns.addTemplate(t)
}

// podsOf returns a template's pods. They are not nil once the index knows the template.
func (s *Scheduler) podsOf(t *record.Template) []boundPod {
	if pods := s.pods().byTemplate[t]; pods != nil {
		return pods
	}
	replicas := s.Replicas.Of(t)
	if replicas == nil {
		return nil
	}
	pods := make([]boundPod, 0, len(replicas))
	for _, p := range replicas {
		if node, found := s.Index(p.Node()); found {
			pods = append(pods, boundPod{Pod: p, node: node})
		}
	}
	s.podIndex.byTemplate[t] = pods
	return pods
}

// seenPodsOf yields those of a template's pods that the query sees.
func (q *query) seenPodsOf(t *record.Template) iter.Seq[boundPod] {
	return func(yield func(boundPod) bool) {
		for _, b := range q.podsOf(t) {
			if q.sees(b) && !yield(b) {
				return
			}
		}
	}
}

func (s *Scheduler) indexPod(b boundPod) {
	x := s.pods()
	ns := x.byNamespace[b.Namespace()]
	if ns == nil {
		ns = &namespacePods{}
		x.byNamespace[b.Namespace()] = ns
	}
	pods := s.podsOf(b.Template)
	if pods == nil {
		x.addTemplate(ns, b.Template)
	}
	x.byTemplate[b.Template] = append(pods, b)
	if s.terminatingOnTainted(b) {
		x.taintedWithTerminating.Add(b.node)
	}
	if ns.byClaim != nil {
		ns.addClaims(b)
	}
}

func (s *Scheduler) unindexPod(b boundPod) {
	x := s.pods()
	pods := s.podsOf(b.Template)
	if pods == nil {
		return
	}
	x.byTemplate[b.Template] = without(pods, b)
	if byClaim := x.byNamespace[b.Namespace()].byClaim; byClaim != nil {
		for _, c := range b.Claims {
			byClaim[c.Name] = without(byClaim[c.Name], b)
		}
	}
}

// without searches from the end, where Revert finds its pods.
func without(pods []boundPod, b boundPod) []boundPod {
	for i, other := range slices.Backward(pods) {
		if other == b {
			return slices.Delete(pods, i, i+1)
		}
	}
	return pods
}

// terminatingOnTainted reports a pod that is being deleted on a tainted node.
func (s *Scheduler) terminatingOnTainted(b boundPod) bool {
	return b.Is(record.Terminating) && s.tainted.closed.Has(b.node)
}
