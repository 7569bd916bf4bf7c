package schedule

import (
	"cmp"
	"math"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// candidate is a node, and what preempting there would cost.
type candidate struct {
	node    int
	victims []*record.Pod // the most important first
	// violations counts the victims that a disruption budget would keep.
	violations int
}

// preempt chooses one of the nodes and its victims, as DefaultPreemption does.
func (r *Result) preempt(among bitset.Set) (node int, victims []*record.Pod, found bool) {
	var candidates []candidate
	for node := range r.Preemptable(among).And(r.open).All() {
		if c := r.selectVictims(node); len(c.victims) > 0 {
			candidates = append(candidates, c)
		}
		if len(candidates) == Shortlist {
			break
		}
	}
	if len(candidates) == 0 {
		return 0, nil, false
	}
	best := slices.MinFunc(candidates, compareCandidates)
	return best.node, best.victims, true
}

// selectVictims mirrors SelectVictimsOnNode: all of lower priority go, and then as many as possible are spared,
// first those that a budget would keep.
func (r *Result) selectVictims(node int) candidate {
	c := candidate{node: node, victims: r.outranked(node)}
	slices.SortFunc(c.victims, byImportance)
	reprieve := func(p *record.Pod) bool {
		i := slices.Index(c.victims, p)
		c.victims = slices.Delete(c.victims, i, i+1)
		if r.passesWithout(node, c.victims) {
			return true
		}
		c.victims = slices.Insert(c.victims, i, p)
		return false
	}
	violating, others := r.splitByBudgets(c.victims)
	for _, p := range violating {
		if !reprieve(p) {
			c.violations++
		}
	}
	for _, p := range others {
		reprieve(p)
	}
	return c
}

// byImportance mirrors MoreImportantPod. The name only breaks ties.
func byImportance(a, b *record.Pod) int {
	if c := cmp.Or(cmp.Compare(b.Priority, a.Priority), a.Since().Compare(b.Since())); c != 0 {
		return c
	}
	return a.Compare(b)
}

// compareCandidates mirrors pickOneNodeForPreemption.
func compareCandidates(a, b candidate) int {
	return cmp.Or(
		cmp.Compare(a.violations, b.violations),
		cmp.Compare(a.victims[0].Priority, b.victims[0].Priority),
		cmp.Compare(sumOfPriorities(a.victims), sumOfPriorities(b.victims)),
		cmp.Compare(len(a.victims), len(b.victims)),
		b.victims[0].Since().Compare(a.victims[0].Since()),
	)
}

// sumOfPriorities shifts each priority above zero, so that one more victim always costs more.
func sumOfPriorities(pods []*record.Pod) (sum int64) {
	for _, p := range pods {
		sum += int64(p.Priority) - math.MinInt32
	}
	return sum
}

// splitByBudgets mirrors filterPodsWithPDBViolation: the pods spend their budgets in turn, and those that find one spent violate it.
func (s *Scheduler) splitByBudgets(pods []*record.Pod) (violating, others []*record.Pod) {
	spent := map[*record.Budget]int{}
	for _, p := range pods {
		violates := false
		for _, b := range s.budgetsOf(p) {
			spent[b]++
			if b.Count == nil || spent[b] > b.Count.Healthy-b.Count.Desired {
				violates = true
			}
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
	covering    map[podLabels][]*record.Budget
}

// podLabels stands for a pod's namespace and all of its labels.
type podLabels struct {
	template *record.Template
	own      record.Labels
}

func (s *Scheduler) budgetsOf(p *record.Pod) []*record.Budget {
	x := &s.budgets
	if x.covering == nil {
		s.indexBudgets()
	}
	key := podLabels{p.Template, p.OwnLabels}
	found, known := x.covering[key]
	if !known {
		found = slice.Filter(x.byNamespace[p.Namespace()], func(b *record.Budget) bool { return b.Selector.Picks(p) })
		x.covering[key] = found
	}
	return found
}

// indexBudgets leaves out a budget with an empty selector, as the scheduler does, though the eviction API heeds it.
func (s *Scheduler) indexBudgets() {
	x := &s.budgets
	x.byNamespace = map[string][]*record.Budget{}
	x.covering = map[podLabels][]*record.Budget{}
	budgets, _ := record.Budgets.In(s.Objects)
	for _, b := range budgets {
		if !b.Selector.Empty() {
			x.byNamespace[b.Namespace] = append(x.byNamespace[b.Namespace], b)
		}
	}
}
