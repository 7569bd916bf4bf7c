package explain

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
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

// stance is how one list of tolerations stands to the taints that were asked about.
type stance struct {
	counting   []corev1.Toleration
	nearMisses []NearMiss
}

// census sorts pods by their stance. It works out each distinct list of tolerations once.
type census struct {
	*Explainer
	query TaintQuery
	// targets are the distinct taints that match the query, on nodes and pools.
	targets []*taint.Applied
	stances map[*taint.Tolerations]stance

	tolerating map[row]*Tolerator
	missing    map[row]*WorkloadNearMiss
	residents  map[row]*SomePods
}

// row tells one entry of a list from another.
type row struct {
	workload   record.Workload
	barePod    string
	toleration string
}

func rowOf(p *record.Pod, toleration corev1.Toleration) row {
	r := row{workload: p.Workload, toleration: taint.DescribeToleration(&toleration)}
	if p.Workload.Name == "" {
		r.barePod = p.Name
	}
	return r
}

func (x *Explainer) addTolerators(e *Taint, q TaintQuery, found []*taint.Applied) {
	c := &census{
		Explainer:  x,
		query:      q,
		targets:    distinctTaints(found),
		stances:    map[*taint.Tolerations]stance{},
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
func (c *census) add(p *record.Pod, onItsNode []*taint.Applied) {
	isThere := len(onItsNode) > 0
	s := c.stanceOf(p.Tolerations)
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

func (c *census) stanceOf(ts *taint.Tolerations) stance {
	s, known := c.stances[ts]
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
	c.stances[ts] = s
	return s
}

func (c *census) nearMissesOf(ts *taint.Tolerations) []NearMiss {
	for _, t := range FirstFew(c.targets) {
		if misses := c.nearMisses(ts.List, t); len(misses) > 0 {
			return misses
		}
	}
	return nil
}

// supposedTaints stands in for a taint that nothing has. Where the query leaves the value open, any that the tolerations name will do.
func (c *census) supposedTaints(ts *taint.Tolerations) (supposed []*taint.Applied) {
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

func (c *census) markUnexpected() {
	trespasses := map[row]bool{}
	for _, t := range c.report().Trespasses {
		if t.Key == c.query.Key {
			trespasses[rowOf(t.Example, c.shownToleration(t.Toleration))] = true
		}
	}
	for r, tolerator := range c.tolerating {
		tolerator.Unexpected = trespasses[r]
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

// addClaimTolerators is for a taint on devices, which a claim tolerates and not its pod.
func (x *Explainer) addClaimTolerators(e *Taint) {
	taints := slices.Concat(
		slice.Map(e.Devices, func(t report.NodeDeviceTaint) *device.Taint { return t.Taint }),
		slice.Map(e.Rules, func(r *device.Rule) *device.Taint { return r.Taint }),
	)
	if len(taints) == 0 {
		return
	}
	add := func(key record.Key, claim *record.DeviceClaim, isTemplate bool) {
		for _, request := range slices.Concat(claim.Requests...) {
			for _, toleration := range request.Tolerations.List {
				if slices.ContainsFunc(taints, func(t *device.Taint) bool { return t.ToleratedBy(toleration) }) {
					e.Claims = append(e.Claims, ClaimTolerator{key, isTemplate, x.shownToleration(toleration)})
					return
				}
			}
		}
	}
	for _, template := range state.ReportedObjects(x.snapshot, record.ResourceClaimTemplates) {
		add(template.Key, template.DeviceClaim, true)
	}
	for _, claim := range state.ReportedObjects(x.snapshot, record.ResourceClaims) {
		add(claim.Key, claim.DeviceClaim, false)
	}
}
