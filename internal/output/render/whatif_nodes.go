package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

func budgetName(b api.BudgetRef) string { return b.Namespace + "/" + b.Name }

func (p *printer) drain(e *api.WhatIf) {
	if total := e.Totals["heldBy"]; total > 0 {
		p.heading(strong, "Budgets in the way (%d)", total)
		held := limited(p, e.Drain.HeldBy)
		for _, h := range held {
			p.prose(indent, alarm, fmt.Sprintf("%s holds %s%s", budgetName(h.BudgetRef), count(h.Pods, "pod"), when(e.Totals["nodes"] > 1, ", first on "+h.Node)))
			p.prose(indent+indent, plain, h.Message)
			p.prose(indent+indent+"Fix: ", plain, h.Fix)
		}
		p.more(total - len(held))
	}
	if total := e.Totals["slowedBy"]; total > 0 {
		p.heading(strong, "Budgets that make it wait until replacements are ready (%d)", total)
		p.prose(indent, plain, listOf(slice.Map(limited(p, e.Drain.SlowedBy), budgetName), total))
	}
	section(p, "Workloads left without a replica until a replacement is ready", e.Workloads, e.Totals["workloadsLosingAllReplicas"], "WORKLOAD|REPLICAS",
		func(w api.EvictedWorkload) []cell { return []cell{workloadName(w.WorkloadRef), number(w.Replicas)} })
}

func (p *printer) loss(e *api.WhatIf) {
	section(p, "Workloads that would be down", e.Loss.Down, e.Totals["down"], "WORKLOAD|REPLICAS|COMES BACK", func(w api.DownWorkload) []cell {
		back := cell{"no: its pods are not evicted", alarm}
		switch {
		case w.ComesBack:
			back = cell{countdown(w.AfterSeconds) + " or later", caution}
		case w.AfterSeconds > 0:
			back = cell{"perhaps " + countdown(w.AfterSeconds) + ": its replacement " + terms.Replacements.Of(w.Replacement).Phrase(), caution}
		case w.Replacement == simulate.NotReplaced:
			back.text = "no: its owner waits for the old pod to go"
		case w.Replacement != "":
			back.text = "no: its replacement " + terms.Replacements.Of(w.Replacement).Phrase()
		}
		return []cell{workloadName(w.WorkloadRef), number(w.Replicas), back}
	})
	section(p, "Zones", e.Loss.Zones, e.Totals["zones"], "ZONE|NODES DOWN|EVICTIONS", func(z api.LostZone) []cell {
		pace := textCell("begin on one node every " + strings.TrimPrefix(countdown(z.IntervalSeconds), "in "))
		switch z.Pace {
		case simulate.Slowed:
			pace = cell{"are slowed, and " + pace.text, caution}
		case simulate.Stopped:
			pace = cell{"are held back: too many nodes are down", alarm}
		case simulate.NormalPace:
		}
		return []cell{textCell(cmp.Or(z.Zone, "(none)")), textCell(fmt.Sprintf("%d of %d", z.Down, z.Nodes)), pace}
	})
}
