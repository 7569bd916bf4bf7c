package schedule

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// harm is what preempting on one node would cost.
type harm struct {
	victims []*record.Pod // the most important first
	// violations counts those of them that a disruption budget would keep.
	violations int
}

// preempt chooses a node and its victims as DefaultPreemption does.
func (f *fit) preempt(candidates bitset.Set) (best int, victims []*record.Pod) {
	var least harm
	onlyRoom, tried := f.lackingOnlyRoom(), 0
	for node := range candidates.All() {
		if h := f.harmAt(node, onlyRoom.Has(node)); tried == 0 || h.compare(least) < 0 {
			best, least = node, h
		}
		if tried++; tried == shortlist {
			break
		}
	}
	return best, least.victims
}

// harmAt mirrors SelectVictimsOnNode: all of lower priority go, and then as many as possible are spared,
// first those that a budget would keep.
func (f *fit) harmAt(node int, onlyRoom bool) (h harm) {
	all := f.outranked(node)
	slices.SortFunc(all, func(a, b *record.Pod) int {
		if c := cmp.Or(cmp.Compare(b.Priority, a.Priority), a.Since().Compare(b.Since())); c != 0 {
			return c
		}
		return a.Compare(b)
	})
	h.victims = slices.Clone(all)
	violating, others := f.splitByBudgets(all)
	for turn, p := range append(violating, others...) {
		i := slices.Index(h.victims, p)
		if h.victims = slices.Delete(h.victims, i, i+1); f.passesWithout(node, h.victims, onlyRoom) {
			continue
		}
		if h.victims = slices.Insert(h.victims, i, p); turn < len(violating) {
			h.violations++
		}
	}
	return h
}

// compare mirrors pickOneNodeForPreemption.
func (h harm) compare(other harm) int {
	sum := func(pods []*record.Pod) (total int64) {
		for _, p := range pods {
			total += int64(p.Priority) + 1<<31
		}
		return total
	}
	a, b := h.victims, other.victims
	return cmp.Or(h.violations-other.violations, cmp.Compare(a[0].Priority, b[0].Priority), cmp.Compare(sum(a), sum(b)),
		len(a)-len(b), b[0].Since().Compare(a[0].Since()))
}

// splitByBudgets mirrors filterPodsWithPDBViolation: the pods spend their budgets in turn, and those that find one spent violate it.
func (s *Scheduler) splitByBudgets(pods []*record.Pod) (violating, others []*record.Pod) {
	spent := map[*record.Budget]int{}
	for _, p := range pods {
		violates := false
		for _, b := range s.budgetsOf(p) {
			spent[b]++
			violates = violates || b.Count == nil || spent[b] > b.Count.Healthy-b.Count.Desired
		}
		if violates {
			violating = append(violating, p)
		} else {
			others = append(others, p)
		}
	}
	return violating, others
}

// budgetIndex is built when a pod first preempts.
type budgetIndex struct {
	byNamespace map[string][]*record.Budget
	covering    map[labelled][]*record.Budget
}

type labelled struct {
	*record.Template
	own record.Labels
}

// budgetsOf leaves out a budget with an empty selector, as the scheduler does, though the eviction API heeds it.
func (s *Scheduler) budgetsOf(p *record.Pod) []*record.Budget {
	x := &s.budgets
	if x.covering == nil {
		x.byNamespace, x.covering = map[string][]*record.Budget{}, map[labelled][]*record.Budget{}
		budgets, _ := record.Budgets.In(s.Objects)
		for _, b := range budgets {
			if !b.Selector.Empty() {
				x.byNamespace[b.Namespace] = append(x.byNamespace[b.Namespace], b)
			}
		}
	}
	key := labelled{p.Template, p.OwnLabels}
	found, known := x.covering[key]
	if !known {
		found = slice.Filter(x.byNamespace[p.Namespace()], func(b *record.Budget) bool { return b.Selector.Picks(p) })
		x.covering[key] = found
	}
	return found
}
