package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func budgetName(b api.BudgetRef) string { return b.Namespace + "/" + b.Name }

func holderName(h api.HeldBy) string {
	if h.Kind == simulate.HolderNode {
		return h.Name
	}
	return budgetName(h.BudgetRef)
}

// hold writes one thing that holds a drain. where goes after the pods that it holds.
func (p *printer) hold(h api.HeldBy, where string) {
	title := fmt.Sprintf("The %s %s holds %s", h.Kind, holderName(h), count(h.Pods, "pod"))
	if h.Kind == simulate.HolderPod {
		title = "The pod " + holderName(h) + when(h.Pods > 1, fmt.Sprintf(" and %d more of its workload", h.Pods-1))
	}
	p.prose(indent, verdictTone(h.Reason.Outcome().Stalls(), true), title+when(h.Kind != simulate.HolderNode, where))
	p.prose(indent+indent, plain, h.Message)
	p.prose(indent+indent+"Fix: ", plain, h.Fix)
}

func verdictTone(isBad, isDoubtful bool) tone {
	switch {
	case isBad:
		return alarm
	case isDoubtful:
		return caution
	default:
		return good
	}
}

// drainCommand never wraps the command: it is for pasting.
func (p *printer) drainCommand(heading, command string) {
	p.heading(strong, heading)
	p.line(indent, plain, p.aimed(command))
}

// drain writes what a drain and a roll have in common.
func (p *printer) drain(e *api.WhatIf, d *api.Drain) {
	listSection(p, "In the way", d.HeldBy, e.Totals["heldBy"], func(h api.HeldBy) {
		p.hold(h, when(e.Totals["nodes"] > 1, ", first on "+h.Node))
	})
	if total := e.Totals["slowedBy"]; total > 0 {
		p.countedHeading("Budgets that make it wait until replacements are ready", total)
		p.prose(indent, plain, text.ListOf(slice.Map(limited(p, d.SlowedBy), budgetName), total))
	}
	section(p, "Workloads left without a replica", e.Workloads, e.Totals["workloadsLosingAllReplicas"], "WORKLOAD|REPLICAS|COMES BACK",
		func(w api.EvictedWorkload) []cell {
			back := cell{"once a replacement is ready", caution}
			if w.StaysDown {
				back = cell{"not without help", alarm}
			}
			return []cell{workloadName(w.WorkloadRef), number(w.Replicas), back}
		})
}

// movedByOperators counts the pods that a drain cannot evict itself.
func movedByOperators(d *api.Drain) (pods int) {
	if d == nil {
		return 0
	}
	for _, h := range d.HeldBy {
		if h.Reason == simulate.OperatorManaged {
			pods += h.Pods
		}
	}
	return pods
}

func (p *printer) roll(e *api.WhatIf) {
	p.drain(e, &e.Roll.Drain)
	section(p, "Steps", e.Roll.Steps, e.Totals["steps"], "NODES|DRAIN|EVICTS|EFFECTS", func(step api.RollStep) []cell {
		return []cell{
			textCell(twoOf(step.Nodes, len(step.Nodes))), labelCell(terms.DrainOutcomes.Of(step.Drain)),
			number(step.EvictedPods), effects(step.DrainEffects),
		}
	})
}

func rollPace(r *api.Roll) string {
	return fmt.Sprintf(", with a surge of %d and %d unavailable", r.Surge, r.MaxUnavailable) + when(r.CordonAll, ", all cordoned first")
}

// effects is empty for a drain that does no harm.
func effects(e api.DrainEffects) cell {
	var all []string
	if e.PendingPods > 0 {
		all = append(all, count(e.PendingPods, "pod")+" left Pending")
	}
	if len(e.FailedJobs) > 0 {
		all = append(all, "fails "+twoOf(workloadNames(e.FailedJobs), len(e.FailedJobs)))
	}
	if len(e.WithoutReplica) > 0 {
		all = append(all, "no replica of "+twoOf(workloadNames(e.WithoutReplica), len(e.WithoutReplica))+
			when(e.PendingPods == 0, " for a while"))
	}
	return cell{strings.Join(all, "; "), verdictTone(len(e.FailedJobs) > 0, true)}
}

func workloadNames(workloads []api.WorkloadRef) []string {
	return slice.Map(workloads, func(w api.WorkloadRef) string { return w.Namespace + "/" + w.Workload })
}

// applied writes what the manifests hold, and what there is to say of a workload that would not run.
func (p *printer) applied(e *api.WhatIf) {
	a := e.Applied
	p.heading(strong, "Applied first")
	if len(a.Nodes) > 0 {
		p.prose(indent+"Nodes: ", plain, fewOf(a.Nodes, len(a.Nodes)))
	}
	if a.Pools > 0 {
		p.prose(indent+"Pools: ", plain, strconv.Itoa(a.Pools))
	}
	if len(a.Budgets) > 0 {
		p.prose(indent+"Budgets: ", plain, fewOf(slice.Map(a.Budgets, budgetName), len(a.Budgets)))
	}
	for _, w := range a.Workloads {
		v := checkVerdict(&w)
		p.prose(indent, v.tone, strings.TrimSpace(fmt.Sprintf("%s: %s, %d of %d placed. %s",
			workloadName(w.WorkloadRef).text, v.text, w.Placed, w.Replicas, w.Summary)))
	}
	p.more(e.Totals["appliedWorkloads"] - len(a.Workloads))
}

func (p *printer) loss(e *api.WhatIf) {
	const header = "WORKLOAD|REPLICAS|COMES BACK"
	section(p, "Workloads that would be down", e.Loss.Down, e.Totals["down"], header, func(w api.DownWorkload) []cell {
		back := cell{"no: its pods are not evicted", alarm}
		switch {
		case w.ComesBack:
			back = cell{countdown(w.AfterSeconds) + " or later", caution}
		case w.AfterSeconds > 0:
			back = cell{"perhaps " + countdown(w.AfterSeconds) + ": its replacement " +
				terms.Replacements.Of(w.Replacement).Phrase(), caution}
		case w.Replacement == simulate.NotReplaced:
			back.text = "no: its owner waits for the old pod to go"
		case w.Replacement != "":
			back.text = "no: its replacement " + terms.Replacements.Of(w.Replacement).Phrase()
		}
		return []cell{workloadName(w.WorkloadRef), number(w.Replicas), back}
	})
	section(p, "Zones", e.Loss.Zones, e.Totals["zones"], "ZONE|NODES DOWN|EVICTIONS", func(z api.LostZone) []cell {
		pace := textCell("begin on one node every " + period(z.IntervalSeconds))
		switch z.Pace {
		case simulate.Slowed:
			pace = cell{"are slowed, and " + pace.text, caution}
		case simulate.Stopped:
			pace = cell{"are held back: too many nodes are down", alarm}
		case simulate.NormalPace:
		}
		return []cell{textCell(cmp.Or(z.Zone, "(none)")), textCell(outOf(z.Down, z.Nodes)), pace}
	})
}
