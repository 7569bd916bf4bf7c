package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// Taint writes a taint's explanation: where it is, who tolerates it, and whom it keeps out.
func Taint(w io.Writer, style Style, e *api.TaintExplanation) error {
	return write(w, style, func(p *printer) {
		p.prose("", strong, fmt.Sprintf("Taint %s (%s)", e.Taint, e.Class))
		p.origin(&e.Answer)
		p.heading(plain, e.Summary)
		if e.RemovedBy != "" {
			p.prose("", plain, "It is removed by "+e.RemovedBy+".")
		}
		if len(e.ReservedFor) > 0 {
			p.prose("", plain, "The configuration reserves it for these namespaces: "+strings.Join(e.ReservedFor, ", ")+".")
		}
		p.findingsOfSubject(e.FindingList, &e.Answer)
		p.carriers(e)
		p.tolerators(e)
		p.pendingPods("Pending pods that it keeps out", e.KeptOut, e.Totals["keptOutPods"], e.At)
		p.excludedDaemonSets(e.ExcludedDaemonSets, e.Totals["excludedDaemonSets"])
		misses := limited(p, e.NearMisses)
		p.bullets("Near misses", slice.Map(misses, func(m api.WorkloadNearMiss) string {
			return ownerOf(m.WorkloadPods).text + ": " + m.Message
		}))
		p.more(e.Totals["nearMisses"] - len(misses))
		p.bullets("Notes", e.Notes)
	})
}

func (p *printer) carriers(e *api.TaintExplanation) {
	section(p, "On nodes", e.Nodes, e.Totals["nodes"], "NODE|TAINT|AGE|SET BY|POOL|ZONE", func(n api.TaintedNode) []cell {
		return []cell{textCell(n.Node), textCell(n.String()), age(n.AgedTaint, e.At), textCell(n.SetBy), textCell(n.Pool), textCell(n.Zone)}
	})
	section(p, "On the new nodes of pools", e.Pools, e.Totals["pools"], "POOL|KIND|TAINT|UNTIL", func(pool api.TaintedPool) []cell {
		return []cell{
			textCell(pool.Name),
			textCell(pool.Kind),
			textCell(pool.Taint.String()),
			textCell(when(pool.Startup, "the node has started")),
		}
	})
	p.deviceTaints(e.DeviceTaints, e.Totals["deviceTaints"], e.At)
	p.deviceRules(e.DeviceTaintRules, e.Totals["deviceTaintRules"])
}

func (p *printer) tolerators(e *api.TaintExplanation) {
	const header = "WORKLOAD|PODS|ON ITS NODES|TOLERATES"
	section(p, "Tolerated by", e.Tolerating, e.Totals["toleratingWorkloads"], header, func(t api.ToleratingWorkload) []cell {
		toleration := tolerationCell(&t.Toleration)
		if t.Unexpected {
			toleration = cell{toleration.text + " (unexpected)", alarm}
		}
		return []cell{ownerOf(t.WorkloadPods), number(t.Pods), number(t.PodsThere), toleration}
	})
	const claimHeader = "CLAIM|KIND|TOLERATES"
	section(p, "Tolerated by device claims", e.Claims, e.Totals["toleratingClaims"], claimHeader, func(c api.ToleratingClaim) []cell {
		return []cell{textCell(c.Namespace + "/" + c.Name), textCell(c.Kind), tolerationCell(&c.Toleration)}
	})
	section(p, "On its nodes without tolerating it", e.Residents, e.Totals["residents"], "WORKLOAD|PODS", func(w api.WorkloadPods) []cell {
		return []cell{ownerOf(w), number(w.Pods)}
	})
}

// ownerOf names a bare pod as its own workload.
func ownerOf(w api.WorkloadPods) cell {
	if w.Workload == "" {
		w.Workload = w.ExamplePod
		w.WorkloadType = "pod"
	}
	return workloadName(w.WorkloadRef)
}
