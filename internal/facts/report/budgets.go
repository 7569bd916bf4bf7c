package report

import (
	"cmp"
	"slices"
	"sync"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Budgets finds the disruption budgets that cover a pod, and says how they stand. The namespace filters are not applied.
type Budgets struct {
	// Known is false if budgets cannot be read.
	Known bool

	byNamespace map[string]*namespaceBudgets
	// counted stands in for a status that is missing or out of date.
	counted map[*record.Budget]*record.BudgetCount
}

// namespaceBudgets has each budget under a label that its pods must have, so that a pod is tried against few.
type namespaceBudgets struct {
	byLabel    map[string]map[string][]*record.Budget
	unanchored []*record.Budget
}

type budgetsMemo struct {
	once    sync.Once
	budgets *Budgets
}

// BudgetsOf returns a snapshot's budgets. Callers share them.
func BudgetsOf(s *state.Snapshot) *Budgets {
	m := state.Memo[budgetsMemo](s)
	m.once.Do(func() { m.budgets = newBudgets(s) })
	return m.budgets
}

func newBudgets(s *state.Snapshot) *Budgets {
	table, known := record.Budgets.In(s.Objects)
	bs := &Budgets{Known: known, byNamespace: map[string]*namespaceBudgets{}, counted: map[*record.Budget]*record.BudgetCount{}}
	uncounted := map[string]bool{}
	for _, budget := range table {
		bs.add(budget)
		if budget.Count == nil {
			bs.counted[budget] = &record.BudgetCount{}
			uncounted[budget.Namespace] = true
		}
	}
	if len(uncounted) > 0 {
		bs.count(s, uncounted)
	}
	return bs
}

func (bs *Budgets) add(budget *record.Budget) {
	ns := bs.byNamespace[budget.Namespace]
	if ns == nil {
		ns = &namespaceBudgets{byLabel: map[string]map[string][]*record.Budget{}}
		bs.byNamespace[budget.Namespace] = ns
	}
	key, values := budget.Selector.Anchor()
	if key == "" {
		ns.unanchored = append(ns.unanchored, budget)
		return
	}
	if ns.byLabel[key] == nil {
		ns.byLabel[key] = map[string][]*record.Budget{}
	}
	for _, value := range values {
		ns.byLabel[key][value] = append(ns.byLabel[key][value], budget)
	}
}

// count does the disruption controller's work. The pods that exist stand for the replicas that their controllers want.
func (bs *Budgets) count(s *state.Snapshot, namespaces map[string]bool) {
	for p, n := range s.Pods() {
		if !namespaces[p.Namespace()] || !p.Live() {
			continue
		}
		for _, budget := range bs.Covering(p) {
			if count := bs.counted[budget]; count != nil {
				count.Add(budget, p, state.Serves(p, n))
			}
		}
	}
	for budget, count := range bs.counted {
		count.Desired = budget.Wanted(count.Expected)
	}
}

// Covering returns the budgets that select a pod, by name.
func (bs *Budgets) Covering(p *record.Pod) (covering []*record.Budget) {
	ns := bs.byNamespace[p.Namespace()]
	if ns == nil {
		return nil
	}
	try := func(candidates []*record.Budget) {
		for _, budget := range candidates {
			if budget.Selector.Picks(p) {
				covering = append(covering, budget)
			}
		}
	}
	try(ns.unanchored)
	for key, byValue := range ns.byLabel {
		try(byValue[p.Labels.Get(key)])
	}
	slices.SortFunc(covering, func(x, y *record.Budget) int { return x.Compare(y.Key) })
	return covering
}

// Count returns a budget's status or, if that cannot be used, what the pods show.
func (bs *Budgets) Count(budget *record.Budget) record.BudgetCount {
	return *cmp.Or(budget.Count, bs.counted[budget])
}
