package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// outcome says how the drain ends. The namespace filters hide names, and never a hang.
func (d *drain) outcome(byChance bool) *api.Drain {
	heldBy, slowedBy := d.heldBy(), []api.BudgetRef{}
	for _, b := range d.budgets.all {
		if b.slows() && d.Reports(b.Namespace) {
			slowedBy = append(slowedBy, api.BudgetRef(b.Key))
		}
	}
	out := &api.Drain{StopsAt: d.stopsAt, HeldBy: Cut(d.Question, "heldBy", heldBy), SlowedBy: Cut(d.Question, "slowedBy", slowedBy)}
	switch {
	case d.stopsAt != "" || d.fails:
		out.Outcome, out.Summary, out.ByChance = api.DrainHangs, d.hang(heldBy, byChance), byChance
	case len(d.unmanaged) > 0:
		nodes := nameFew(slice.Map(d.unmanaged, (*fate).Node))
		out.Outcome, out.Summary = api.DrainRefused, fmt.Sprintf("kubectl would refuse to drain %s without --force, over %s with no controller.", nodes, Plural(len(d.unmanaged), "pod"))
	case !d.budgetsKnown && d.Head.Source == state.SourceCluster:
		out.Outcome, out.Summary = api.DrainUnknown, "Whether the drain would complete is unknown: poddisruptionbudgets cannot be read."
		d.findings = append(d.findings, report.Finding{Kind: report.DrainUnknown})
	default:
		out.Outcome, out.Summary = api.DrainCompletes, "The drain would complete."
		if out.Provided = d.provided(); len(out.Provided) > 0 {
			out.Summary = "The drain would complete, provided that " + strings.Join(out.Provided, ", and that ") + "."
		}
	}
	out.Provided = OrEmpty(out.Provided)
	d.findObstacles()
	d.noteBudgets(out.Outcome)
	return out
}

func (d *drain) hang(heldBy []api.HeldBy, byChance bool) string {
	if d.lingers {
		return fmt.Sprintf("The drain would hang on %s: the node is unreachable, so its pods would stay Terminating, and kubectl waits for them.", d.stopsAt)
	}
	budget := "a budget in a namespace that is left out"
	if i := slices.IndexFunc(heldBy, func(h api.HeldBy) bool { return d.stopsAt == "" || h.Node == d.stopsAt && h.Reason != api.Overlapping }); i >= 0 {
		budget = "the budget " + record.Key(heldBy[i].BudgetRef).String()
	}
	switch {
	case d.stopsAt == "":
		return fmt.Sprintf("The drain would end with an error, over %s.", budget)
	case byChance:
		return fmt.Sprintf("The drain may hang on %s, held by %s. That depends on which pod is first to go or to get room.", d.stopsAt, budget)
	}
	return fmt.Sprintf("The drain would hang on %s, held by %s.", d.stopsAt, budget)
}

// heldBy has first the budgets that the drain does run into.
func (d *drain) heldBy() (all []api.HeldBy) {
	stuck := map[*budget][]*fate{}
	for _, f := range slices.Concat(d.fates, d.preempted) {
		if slices.Contains([]api.Replacement{api.Nowhere, api.Unmanaged, api.NotReplaced, api.VolumeHeld}, f.then) {
			for _, b := range d.budgets.of(f.Pod) {
				stuck[b] = append(stuck[b], f)
			}
		}
	}
	met := func(h *hold) bool { return h.reason == api.Held }
	places := map[*budget]int{}
	for _, h := range slices.Concat(slice.Filter(d.holds, met), slices.DeleteFunc(slices.Clone(d.holds), met)) {
		for _, b := range slice.Filter(h.budgets, func(b *budget) bool { return d.Reports(b.Namespace) }) {
			if _, listed := places[b]; !listed {
				held := b.why(slice.Filter(h.budgets, func(other *budget) bool { return other != b }), stuck[b])
				held.BudgetRef, held.Node = api.BudgetRef(b.Key), h.node
				places[b], all = len(all), append(all, held)
			}
			all[places[b]].Pods++
		}
	}
	return all
}

// provided lists what was assumed in the drain's favour.
func (d *drain) provided() (all []string) {
	if !d.budgetsKnown {
		all = append(all, "the cluster has no disruption budget for these pods (the files hold none)")
	}
	var pools []string
	unchecked := false
	for _, f := range d.fates {
		// A replacement matters only where an eviction has waited for one.
		if slices.ContainsFunc(d.budgets.of(f.Pod), (*budget).slows) {
			pools, unchecked = append(pools, f.noNode.Pools...), unchecked || f.then == api.Unknown
		}
	}
	if len(pools) > 0 {
		all = append(all, "an autoscaler adds nodes from "+nameFew(pools))
	}
	if unchecked {
		all = append(all, "the volumes and devices that could not be checked let the replacements start")
	}
	return all
}

func (d *drain) findObstacles() {
	find := func(kind report.Kind, f *fate, node string) {
		subject := report.Subject{Node: node}
		if d.Reports(f.Namespace()) {
			subject.Workload, subject.Pod = f.Workload, f.Name
		}
		d.findings = append(d.findings, report.Finding{Kind: kind, Subject: subject})
	}
	for _, h := range d.holds {
		find(report.DrainHangs, h.fate, h.node)
	}
	for _, f := range d.unmanaged {
		find(report.DrainRefused, f, f.Node())
	}
	if d.lingers {
		d.findings = append(d.findings, report.Finding{Kind: report.DrainHangs, Subject: report.Subject{Node: d.stopsAt}})
	}
}

// noteBudgets owns up to each count that is in doubt.
func (d *drain) noteBudgets(outcome api.DrainOutcome) {
	if !d.budgetsKnown && (outcome == api.DrainHangs || outcome == api.DrainRefused) {
		d.notes = append(d.notes, "No disruption budgets were read. One may hold the drain as well.")
	}
	var derived, stale []string
	for _, b := range d.budgets.all {
		switch {
		case !b.consulted || !d.Reports(b.Namespace):
		case b.Count == nil:
			derived = append(derived, b.String())
		case !b.Failed && b.Count.Healthy != b.shown:
			stale = append(stale, b.String())
		}
	}
	if len(derived) > 0 {
		d.notes = append(d.notes, fmt.Sprintf("The status of %s is missing or older than the spec, so the pods were counted instead.", nameFew(derived)))
	}
	if len(stale) > 0 {
		d.notes = append(d.notes, fmt.Sprintf("The status of %s disagrees with the pods that are ready. The status was used, as the API server would.", nameFew(stale)))
	}
}
