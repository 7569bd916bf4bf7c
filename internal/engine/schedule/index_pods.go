package schedule

import (
	"math"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// bound is an unfinished pod, and the node that it is on here, or is nominated for.
type bound struct {
	*record.Pod
	node int
}

// podIndex finds the bound pods that bear on a new one. It goes by templates, which selectors
// treat alike, and leaves until it is asked all that concerns only one template or one namespace.
type podIndex struct {
	byTemplate  map[*record.Template][]bound
	byNamespace map[string]*namespacePods
	byPort      map[int32][]*record.Template
	// repelling has the terms that reach beyond their own namespace.
	repelling heldTerms
	nominated map[int][]*record.Pod

	lowestPriority int32
	// lingering has the tainted nodes with pods that are being deleted.
	lingering bitset.Set
}

// heldTerms has required anti-affinity terms, under a label that a pod must have for them to match, or under none.
type heldTerms map[label][]heldTerm

type label struct{ key, value string }

type heldTerm struct {
	*record.PodTerm
	holder *record.Template
}

// add files a template's terms that are local to its namespace, or those that are not.
func (h heldTerms) add(t *record.Template, local bool) {
	for i := range t.Constraints.AntiAffinity {
		term := &t.Constraints.AntiAffinity[i]
		if term.Local() != local {
			continue
		}
		key, values := term.Selector.Anchor()
		if key == "" {
			values = []string{""}
		}
		for _, value := range values {
			h[label{key, value}] = append(h[label{key, value}], heldTerm{term, t})
		}
	}
}

func (s *Scheduler) index() *podIndex {
	if s.podIndex != nil {
		return s.podIndex
	}
	s.podIndex = &podIndex{
		byTemplate: map[*record.Template][]bound{}, byNamespace: map[string]*namespacePods{}, byPort: map[int32][]*record.Template{},
		repelling: heldTerms{}, nominated: map[int][]*record.Pod{}, lowestPriority: math.MaxInt32, lingering: bitset.New(len(s.Nodes)),
	}
	for t := range s.Replicas {
		s.podIndex.addTemplate(t)
	}
	for node := range s.tainted.closed.All() {
		s.podIndex.lingering.Put(node, s.Nodes[node].Terminating > 0)
	}
	for _, p := range s.Unbound {
		if name := p.NominatedNode(); name != "" && p.Pending() {
			if node, found := s.Index(name); found {
				s.podIndex.nominated[node] = append(s.podIndex.nominated[node], p)
				s.indexPod(bound{p, node})
			}
		}
	}
	return s.podIndex
}

func (x *podIndex) addTemplate(t *record.Template) {
	x.lowestPriority = min(x.lowestPriority, t.Priority)
	for _, port := range t.Constraints.Ports {
		x.byPort[port.Port] = append(x.byPort[port.Port], t)
	}
	x.repelling.add(t, false)

	ns := x.byNamespace[t.Workload.Namespace]
	if ns == nil {
		ns = &namespacePods{}
		x.byNamespace[t.Workload.Namespace] = ns
	}
	ns.all = append(ns.all, t)
	for key, byValue := range ns.byLabel {
		fileUnder(byValue, key, t)
	}
	if ns.repelling != nil {
		ns.repelling.add(t, true)
	}
}

// podsOf returns a template's pods. They are not nil once the index knows the template.
func (s *Scheduler) podsOf(t *record.Template) []bound {
	pods := s.index().byTemplate[t]
	if listed := s.Replicas[t]; pods == nil && listed != nil {
		pods = make([]bound, 0, len(listed))
		for _, p := range listed {
			if node, found := s.Index(p.Node()); found {
				pods = append(pods, bound{p, node})
			}
		}
		s.podIndex.byTemplate[t] = pods
	}
	return pods
}

func (s *Scheduler) indexPod(b bound) {
	x := s.podIndex
	if b.Is(record.Finished) {
		return
	}
	pods := s.podsOf(b.Template)
	if pods == nil {
		x.addTemplate(b.Template)
	}
	x.byTemplate[b.Template] = append(pods, b)
	if s.lingers(b) {
		x.lingering.Add(b.node)
	}
	if ns := x.byNamespace[b.Namespace()]; ns.byClaim != nil {
		ns.addClaims(b)
	}
}

func (s *Scheduler) unindexPod(b bound) {
	pods := s.podsOf(b.Template)
	if pods == nil {
		return
	}
	same := func(other bound) bool { return other == b }
	s.podIndex.byTemplate[b.Template] = slices.DeleteFunc(pods, same)
	if byClaim := s.podIndex.byNamespace[b.Namespace()].byClaim; byClaim != nil {
		for _, c := range b.Claims {
			byClaim[c.Name] = slices.DeleteFunc(byClaim[c.Name], same)
		}
	}
}

// nominee reports a pod that only waits for its node. The scheduler counts it when it checks that node, and for no other.
func (s *Scheduler) nominee(b bound) bool {
	return b.NominatedNode() != "" && slices.Contains(s.index().nominated[b.node], b.Pod)
}

// lingers reports a pod that is being deleted on a tainted node.
func (s *Scheduler) lingers(b bound) bool {
	return b.Is(record.Terminating) && s.tainted.closed.Has(b.node)
}
