package explain

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// SomePods is some unfinished pods of one workload, or one bare pod.
type SomePods struct {
	Workload record.Workload
	// Example is the first by name. It is empty for a DaemonSet that has no pod.
	Example string
	Pods    int
	// PodsThere counts those on the taint's nodes.
	PodsThere int
}

// Tolerator is the pods of a workload that tolerate a taint by one toleration.
type Tolerator struct {
	SomePods
	Toleration corev1.Toleration
	// Unexpected says that the configuration reserves the taint for other namespaces.
	Unexpected bool
}

// ClaimTolerator is a device claim, or a template of claims, that tolerates a device's taint.
type ClaimTolerator struct {
	record.Key
	IsTemplate bool
	Toleration corev1.Toleration
}

// WorkloadNearMiss is the pods of a workload whose toleration looks meant for a taint, and does not count.
type WorkloadNearMiss struct {
	SomePods
	NearMiss
}

// tolerationMatch is how one list of tolerations stands to the taints that were asked about.
type tolerationMatch struct {
	counting   []corev1.Toleration
	nearMisses []NearMiss
}

// tolerationSurvey sorts pods by how their tolerations match. It works out each distinct list of tolerations once.
type tolerationSurvey struct {
	*Explainer
	query TaintQuery
	// targets are the distinct taints that match the query, on nodes and pools.
	targets []*taint.Applied
	matches map[*taint.Tolerations]tolerationMatch

	tolerating map[row]*Tolerator
	missing    map[row]*WorkloadNearMiss
	residents  map[row]*SomePods
}

// row tells one entry of a list from another.
type row struct {
	owner      record.WorkloadOrPod
	toleration string
}

func rowOf(p *record.Pod, toleration corev1.Toleration) row {
	return row{owner: p.Workload.OrPod(p.Name), toleration: taint.DescribeToleration(&toleration)}
}

func (x *Explainer) addTolerators(e *Taint, q TaintQuery, found []*taint.Applied) {
	c := &tolerationSurvey{
		Explainer:  x,
		query:      q,
		targets:    distinctTaints(found),
		matches:    map[*taint.Tolerations]tolerationMatch{},
		tolerating: map[row]*Tolerator{},
		missing:    map[row]*WorkloadNearMiss{},
		residents:  map[row]*SomePods{},
	}
	taintsOn := map[string][]*taint.Applied{}
	for _, n := range e.Nodes {
		taintsOn[n.Node] = append(taintsOn[n.Node], n.Applied)
	}
	hasPod := map[record.Workload]bool{}
	for p := range x.snapshot.ReportedPods() {
		if !p.Is(record.Finished) {
			hasPod[p.Workload] = true
			c.add(p, taintsOn[p.Node()])
		}
	}
	for _, ds := range x.snapshot.DaemonSets() {
		if !hasPod[ds.Pod.Workload] {
			c.add(ds.Pod, nil)
		}
	}
	c.markUnexpected()

	e.Tolerating = sortedValues(c.tolerating, compareTolerators)
	e.Residents = sortedValues(c.residents, SomePods.compare)
	e.NearMisses = sortedValues(c.missing, func(a, b WorkloadNearMiss) int {
		return cmp.Or(a.compare(b.SomePods), compareTolerations(a.Toleration, b.Toleration))
	})
}

func distinctTaints(taints []*taint.Applied) []*taint.Applied {
	seen := map[corev1.Taint]bool{}
	return slice.Filter(taints, func(t *taint.Applied) bool {
		isNew := !seen[t.Actual]
		seen[t.Actual] = true
		return isNew
	})
}

// add counts a pod, whose node has these of the taints.
func (c *tolerationSurvey) add(p *record.Pod, onItsNode []*taint.Applied) {
	isThere := len(onItsNode) > 0
	s := c.matchOf(p.Tolerations)
	for _, toleration := range s.counting {
		shown := c.shownToleration(toleration)
		entry(c.tolerating, rowOf(p, shown), Tolerator{Toleration: shown}).count(p, isThere)
	}
	for _, miss := range s.nearMisses {
		entry(c.missing, rowOf(p, miss.Toleration), WorkloadNearMiss{NearMiss: miss}).count(p, isThere)
	}
	intolerable := func(t *taint.Applied) bool { return t.Blocks() && p.Tolerations.First(&t.Actual) == nil }
	if slices.ContainsFunc(onItsNode, intolerable) {
		entry(c.residents, rowOf(p, corev1.Toleration{}), SomePods{}).count(p, isThere)
	}
}

// entry returns a row's entry, which starts as first.
func entry[T any](entries map[row]*T, r row, first T) *T {
	if entries[r] == nil {
		entries[r] = new(first)
	}
	return entries[r]
}

func (s *SomePods) count(p *record.Pod, isThere bool) {
	s.Workload = p.Workload
	if p.Is(record.Proposed) {
		return
	}
	if s.Pods == 0 || p.Name < s.Example {
		s.Example = p.Name
	}
	s.Pods++
	if isThere {
		s.PodsThere++
	}
}

func (c *tolerationSurvey) matchOf(ts *taint.Tolerations) tolerationMatch {
	s, known := c.matches[ts]
	if known {
		return s
	}
	targets := c.targets
	if len(targets) == 0 {
		targets = c.supposedTaints(ts)
	}
	mayMatch := func(t corev1.Toleration) bool { return t.Key == "" || t.Key == c.query.Key }
	if slices.ContainsFunc(ts.List, mayMatch) {
		counts := map[*corev1.Toleration]bool{}
		for _, t := range targets {
			if first := ts.First(&t.Actual); first != nil && !counts[first] {
				counts[first] = true
				s.counting = append(s.counting, *first)
			}
		}
	}
	// One that tolerates another value or effect of the key has missed nothing.
	if len(s.counting) == 0 {
		s.nearMisses = c.nearMissesOf(ts)
	}
	c.matches[ts] = s
	return s
}

func (c *tolerationSurvey) nearMissesOf(ts *taint.Tolerations) []NearMiss {
	for _, t := range FirstFew(c.targets) {
		if misses := c.nearMisses(ts.List, t); len(misses) > 0 {
			return misses
		}
	}
	return nil
}

// supposedTaints stands in for a taint that nothing has. Where the query leaves the value open, any that the tolerations name will do.
func (c *tolerationSurvey) supposedTaints(ts *taint.Tolerations) (supposed []*taint.Applied) {
	values := []string{ptr.Deref(c.query.Value, "")}
	for _, t := range ts.List {
		if t.Key == c.query.Key {
			values = append(values, t.Value)
		}
	}
	for _, value := range values {
		for _, effect := range taint.Effects {
			if t := (corev1.Taint{Key: c.query.Key, Value: value, Effect: effect}); c.query.matches(t) {
				supposed = append(supposed, new(c.snapshot.Describe(t)))
			}
		}
	}
	return supposed
}

func (c *tolerationSurvey) markUnexpected() {
	violations := map[row]bool{}
	for _, t := range c.report().Violations {
		if t.Key == c.query.Key {
			violations[rowOf(t.Example, c.shownToleration(t.Toleration))] = true
		}
	}
	for r, tolerator := range c.tolerating {
		tolerator.Unexpected = violations[r]
	}
}

func sortedValues[T any](entries map[row]*T, compare func(a, b T) int) []T {
	all := slice.Map(slices.Collect(maps.Values(entries)), func(value *T) T { return *value })
	slices.SortFunc(all, compare)
	return all
}

func (s SomePods) compare(other SomePods) int {
	return cmp.Or(s.Workload.Compare(other.Workload), cmp.Compare(s.Example, other.Example))
}

func compareTolerators(a, b Tolerator) int {
	return cmp.Or(
		order.Bools(b.Unexpected, a.Unexpected),
		order.Bools(a.Toleration.Key == "", b.Toleration.Key == ""),
		a.compare(b.SomePods),
		compareTolerations(a.Toleration, b.Toleration),
	)
}

func compareTolerations(a, b corev1.Toleration) int {
	return cmp.Compare(taint.DescribeToleration(&a), taint.DescribeToleration(&b))
}
