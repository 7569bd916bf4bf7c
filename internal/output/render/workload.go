package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// Workload writes a workload's explanation.
func Workload(w io.Writer, style Style, e *api.WorkloadExplanation) error {
	return write(w, style, func(p *printer) {
		p.prose("", strong, fmt.Sprintf("%s: %s", workloadName(e.WorkloadRef).text, count(e.Pods, "pod")))
		p.origin(&e.Answer)
		p.findingsOfSubject(e.FindingList, &e.Answer)
		section(p, "Its pods by cause", e.Causes, e.Totals["causes"], "VERDICT|PODS|FIRST EVICTION|NAMES", func(c api.Cause) []cell {
			var first cell
			if c.Eviction != nil {
				first = evicted(c.Eviction, e.At)
			}
			return []cell{verdict(c.Verdict), number(c.Pods), first, textCell(fewOf(c.ExamplePods, c.Pods))}
		})
		for i := range e.Causes {
			p.cause(&e.Answer, &e.Causes[i])
		}
		if c := e.Coverage; c != nil {
			p.heading(plain, fmt.Sprintf("It selects %s, and tolerates the taints of %d.", count(c.Selected, "node"), c.Covered))
			p.missed(c)
			p.nearMisses(c.NearMisses)
			p.fixes(c.Fixes)
		}
		p.bullets("Notes", e.Notes)
	})
}

// cause passes over the pods that need nobody.
func (p *printer) cause(head *api.Answer, c *api.Cause) {
	v := verdict(c.Verdict)
	untroubled := v.tone == good || c.Verdict == explain.Terminating
	if untroubled && len(c.Fixes) == 0 {
		return
	}
	p.heading(v.tone, fmt.Sprintf("%s: %s, such as %s", terms.Verdicts.Of(c.Verdict).Label, count(c.Pods, "pod"), c.ExamplePods[0]))
	p.why(head, &c.Why)
}

func (p *printer) missed(c *api.Coverage) {
	if len(c.Missed) == 0 {
		return
	}
	p.heading(strong, "Kept off")
	table(p, c.Missed, 0, "BY|NODES|NAMES|NEW NODES OF POOL", func(m api.Missed) []cell {
		return []cell{
			{taintList(m.Taints, 0), caution},
			number(len(m.Nodes)),
			textCell(fewOf(m.Nodes, len(m.Nodes))),
			textCell(strings.Join(m.Pools, ", ")),
		}
	})
}
