package simulate

import (
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// This file finds what is wrong with a release although its pods would run.

// checkSettings marks the workloads that tolerate a reserved taint, and those that no drain could evict.
// It returns the installed workloads of which the release's own budgets make that true.
func (c *checker) checkSettings(workloads []*CheckedWorkload) (installed []*report.Holder) {
	reservations := report.ReservationsOf(c.Snapshot)
	budgets := c.releaseBudgets(workloads)
	for _, w := range workloads {
		if w.Manifest == nil || w.FirstPod.PerNode() {
			continue
		}
		w.Violations = reservations.ViolationsOf(w.FirstPod)
		if w.Replicas > 0 {
			w.DrainBlocker = budgets.blockerOf(w.FirstPod)
		}
	}
	isOwn := func(b *record.Budget) bool { return budgets.own[b] }
	for _, p := range state.Reported(c.Snapshot, budgets.installed) {
		if h := budgets.blockerOf(p); h != nil && slices.ContainsFunc(h.Budgets, isOwn) {
			installed = append(installed, h)
		}
	}
	return installed
}

// releaseBudgets are the budgets as they would stand once the release has rolled out.
type releaseBudgets struct {
	index  *report.Budgets
	counts map[*record.Budget]*record.BudgetCount
	own    map[*record.Budget]bool
	// installed has a pod of each workload that a budget covers and that the release leaves alone, in order.
	installed []*record.Pod
}

func (c *checker) releaseBudgets(workloads []*CheckedWorkload) *releaseBudgets {
	bs := &releaseBudgets{counts: map[*record.Budget]*record.BudgetCount{}, own: map[*record.Budget]bool{}}
	existing, _ := record.Budgets.In(c.Objects)
	table := record.Table[*record.Budget]{}
	maps.Copy(table, existing)
	for _, pdb := range c.applied.set.Budgets {
		budget := record.NewBudget(pdb)
		table[budget.Key] = budget
		bs.own[budget] = true
	}
	fork := c.Fork()
	fork.Objects[string(record.Budgets)] = table
	bs.index = report.BudgetsOf(fork)

	namespaces := map[string]bool{}
	for _, w := range workloads {
		if w.Manifest != nil {
			namespaces[w.Namespace] = true
			bs.count(w.FirstPod, w.Replicas)
		}
	}
	for budget := range bs.own {
		namespaces[budget.Namespace] = true
	}
	first := map[record.Workload]*record.Pod{}
	for p := range c.Pods() {
		if !namespaces[p.Namespace()] || c.replaces(p) || !p.Live() {
			continue
		}
		isCovered := bs.count(p, 1)
		if isCovered && !p.PerNode() && (first[p.Workload] == nil || p.Name < first[p.Workload].Name) {
			first[p.Workload] = p
		}
	}
	bs.installed = slices.SortedFunc(maps.Values(first), (*record.Pod).Compare)
	return bs
}

// count adds some pods that are alike to their budgets, and reports whether they have any.
func (bs *releaseBudgets) count(p *record.Pod, pods int) bool {
	covering := bs.index.Covering(p)
	for _, budget := range covering {
		if bs.counts[budget] == nil {
			bs.counts[budget] = &record.BudgetCount{}
		}
		count := bs.counts[budget]
		// A manifest may ask for more replicas than any cluster holds.
		for range min(pods, MaxPods) {
			count.Add(budget, p, true)
		}
		count.Desired = budget.Wanted(count.Expected)
	}
	return len(covering) > 0
}

// blockerOf returns nil if some drain could evict a pod that has been counted.
func (bs *releaseBudgets) blockerOf(p *record.Pod) *report.Holder {
	return bs.index.BlockerOf(p, func(b *record.Budget) record.BudgetCount { return *bs.counts[b] })
}

// addSettingFindings reports whether one of them fails the check.
func addSettingFindings(found *findingSet, w *CheckedWorkload) (fails bool) {
	for i := range w.Violations {
		t := &w.Violations[i]
		f := report.Finding{Kind: report.UnexpectedToleration, Subject: report.Subject{Workload: w.Workload, Key: t.Key}, Violation: t}
		fails = found.addOptional(f) || fails
	}
	if len(w.Violations) > 0 {
		w.addRisk(report.UnexpectedToleration, fails)
	}
	if w.DrainBlocker != nil {
		w.addRisk(report.BlocksDrains, found.addOptional(blockerFinding(w.Workload, w.DrainBlocker)))
	}
	return fails
}

func (w *CheckedWorkload) addRisk(kind report.Kind, counts bool) {
	w.Risks = append(w.Risks, kind)
	if !counts {
		w.AcceptedRisks = append(w.AcceptedRisks, kind)
	}
}

func blockerFinding(w record.Workload, h *report.Holder) report.Finding {
	return report.Finding{Kind: report.BlocksDrains, Subject: report.Subject{Workload: w}, Holder: h}
}
