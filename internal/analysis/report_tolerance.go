package analysis

import (
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// TaintReport is a taint across the cluster, and the unfinished pods that tolerate it.
type TaintReport struct {
	Taint
	RemovedBy string
	Nodes     int
	Explicit  int // by its key
	Wildcard  int // only by an empty key
}

// NamespaceTolerance counts a namespace's unfinished pods that tolerate a taint.
type NamespaceTolerance struct {
	Namespace string
	Taint     *Taint
	Pods      int
}

// tolerance works per list of tolerations, not per pod. Taints that are shown
// alike are merged, and a pod that tolerates several of them counts once.
func (s *State) tolerance(f *fleet) ([]TaintReport, []NamespaceTolerance) {
	taints, reportOf := taintReports(f)

	// What a list tolerates is worked out once, however many namespaces use it.
	pods, namespaces := map[*tolerations]int{}, map[string][]tolerators{}
	for c, n := range s.tolerating {
		pods[c.tolerations] += n
		namespaces[c.namespace] = append(namespaces[c.namespace], tolerators{c.tolerations, n})
	}
	shown := make(map[*tolerations][]int, len(pods))
	explicit := map[int]bool{}
	for ts, n := range pods {
		clear(explicit)
		var tolerated []int
		for id, byKey := range f.toleratedBy(ts) {
			explicit[reportOf[id]] = explicit[reportOf[id]] || byKey
			tolerated = append(tolerated, f.taints[id].shown)
		}
		slices.Sort(tolerated)
		shown[ts] = slices.Clone(slices.Compact(tolerated))
		for i, byKey := range explicit {
			if byKey {
				taints[i].Explicit += n
			} else {
				taints[i].Wildcard += n
			}
		}
	}

	var byNamespace []NamespaceTolerance
	sums := make([]int, len(f.shown))
	for _, namespace := range slices.Sorted(maps.Keys(namespaces)) {
		clear(sums)
		for _, some := range namespaces[namespace] {
			for _, t := range shown[some.tolerations] {
				sums[t] += some.pods
			}
		}
		for t, sum := range sums {
			if sum > 0 {
				byNamespace = append(byNamespace, NamespaceTolerance{namespace, &f.shown[t], sum})
			}
		}
	}
	return taints, byNamespace
}

// taintReports returns a report for each taint as it is shown, with its nodes
// counted, and the index of the report for each of the fleet's taints.
func taintReports(f *fleet) (reports []TaintReport, reportOf []int) {
	reports = mapped(f.taints, func(t fleetTaint) TaintReport { return TaintReport{Taint: t.Taint, RemovedBy: t.RemovedBy} })
	slices.SortFunc(reports, func(a, b TaintReport) int { return a.Compare(b.Taint) })
	reports = slices.Compact(reports)
	reportOf = mapped(f.taints, func(t fleetTaint) int {
		i, _ := slices.BinarySearchFunc(reports, t.Taint, TaintReport.Compare)
		return i
	})
	for _, n := range f.sites {
		for _, t := range n.taints {
			reports[reportOf[f.byTaint[t.actual]]].Nodes++
		}
	}
	return reports, reportOf
}

// toleratedBy yields each taint that a toleration of the list matches, and
// whether that toleration names a key. A taint may come more than once.
func (f *fleet) toleratedBy(ts *tolerations) iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		for i := range ts.list {
			toleration := &ts.list[i]
			for _, id := range f.candidates(toleration) {
				if tolerates(toleration, &f.taints[id].actual) && !yield(id, toleration.Key != "") {
					return
				}
			}
		}
	}
}

// Effects lists the effects that a taint can have.
var Effects = []corev1.TaintEffect{corev1.TaintEffectNoExecute, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule}

// candidates narrows the taints that a toleration could match, since a key may have a value per node.
func (f *fleet) candidates(t *corev1.Toleration) (ids []int) {
	switch {
	case t.Key == "":
		for id := range f.taints {
			ids = append(ids, id)
		}
	case t.Operator == "" || t.Operator == corev1.TolerationOpEqual:
		for _, effect := range Effects {
			if id, ok := f.byTaint[corev1.Taint{Key: t.Key, Value: t.Value, Effect: effect}]; ok {
				ids = append(ids, id)
			}
		}
	default:
		ids = f.byKey[t.Key]
	}
	return ids
}
