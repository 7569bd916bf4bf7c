package render

import (
	"cmp"
	"io"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// Preflight writes what holds the drains, what the drains would do, and what the cluster can bear to lose.
func Preflight(w io.Writer, style Style, e *api.Preflight) error {
	return write(w, style, func(p *printer) {
		p.prose("", strong, "Preflight of "+count(e.Totals["nodes"], "node")+when(e.Selector != "", " ("+e.Selector+")"))
		p.origin(&e.Answer)
		p.heading(verdictTone(e.Findings > 0, e.Outcomes[simulate.DrainCompletes] < e.Totals["nodes"]), e.Summary)
		listSection(p, "In the way", e.Blockers, e.Totals["blockers"], func(b api.Blocker) {
			p.hold(b.HeldBy, " on "+fewOf(b.ExampleNodes, b.Nodes))
		})
		p.preflightNodes(e)
		p.triedLosses("If a zone is lost"+scope(&e.Answer), "ZONE", e.Zones, e.Totals["zones"])
		p.triedLosses("If the worst node of a pool is lost"+scope(&e.Answer), "POOL", e.Pools, e.Totals["pools"])
		p.drainCommand("Each drain stands for", e.Command)
		p.bullets("Notes", e.Notes)
		p.heading(faint, "Nothing has been changed.")
	})
}

// preflightNodes leaves out the nodes of which there is nothing to say.
func (p *printer) preflightNodes(e *api.Preflight) {
	notable := slice.Filter(e.Nodes, func(n api.PreflightNode) bool {
		return n.Drain != simulate.DrainCompletes || n.NeedNode > 0 || effects(n.DrainEffects).text != ""
	})
	total := len(notable)
	if allNotable := len(notable) == len(e.Nodes); allNotable {
		total = e.Totals["nodes"]
	}
	section(p, "Nodes to look at", notable, total, "NODE|DRAIN|HELD BY|EFFECTS", func(n api.PreflightNode) []cell {
		outcome := labelCell(terms.DrainOutcomes.Of(n.Drain))
		if n.ByChance {
			outcome.text = "may hang"
		}
		remarks := effects(n.DrainEffects)
		if n.NeedNode > 0 {
			remarks.text += when(remarks.text != "", "; ") + count(n.NeedNode, "pod") + " would need a new node"
		}
		return []cell{textCell(n.Name), outcome, textCell(twoOf(slice.Map(n.HeldBy, holderName), len(n.HeldBy))), remarks}
	})
}

func (p *printer) triedLosses(heading, column string, losses []api.TriedLoss, total int) {
	section(p, heading, losses, total, column+"|LOST|THEN", func(l api.TriedLoss) []cell {
		affected := slice.Map(l.Down, func(w api.DownWorkload) api.WorkloadRef { return w.WorkloadRef })
		then := l.Summary
		if len(affected) > 0 {
			then += " Down: " + fewOf(workloadNames(affected), l.DownWorkloads) + "."
		}
		if len(l.LostQuorums) > 0 {
			then += " No quorum: " + fewOf(workloadNames(l.LostQuorums), len(l.LostQuorums)) + "."
		}
		lost := cmp.Or(l.Node, count(l.Nodes, "node"))
		return []cell{textCell(cmp.Or(l.Name, "(none)")), textCell(lost), {then, verdictTone(!l.Survives, l.DownWorkloads > 0)}}
	})
}
