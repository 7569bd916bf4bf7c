package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// Summary writes the report: what needs attention, the most urgent first, and then every taint.
func Summary(w io.Writer, style Style, s *api.Summary) error {
	return write(w, style, func(p *printer) {
		headline, t := count(s.Findings, "finding"), alarm
		if s.Findings == 0 {
			headline, t = "No findings", good
		}
		if accepted := s.Totals["acceptedFindings"]; accepted > 0 {
			headline += fmt.Sprintf(" (%d accepted)", accepted)
		}
		p.prose("", t, fmt.Sprintf("%s on %s (%d tainted) with %s", headline, count(s.Nodes, "node"), s.TaintedNodes, count(s.Pods, "pod")))
		p.origin(&s.Answer)
		p.findings(s)
		p.troubledPods(s)
		p.doubtfulSettings(s)
		p.allTaints(s)
		p.devices(s)
		p.accepted(s)
		p.nextStep(s)
	})
}

// section prints a table under a heading, if the list is not empty.
func section[T any](p *printer, heading string, items []T, total int, header string, row func(T) []cell) {
	if total > 0 {
		p.heading(strong, "%s (%d)", heading, total)
		table(p, items, total, header, row)
	}
}

func (p *printer) troubledPods(s *api.Summary) {
	workloads := make([]api.EvictedWorkload, len(s.Workloads))
	for i, w := range s.Workloads {
		workloads[i] = w.EvictedWorkload
	}
	p.evictedWorkloads("Workloads losing every replica", workloads, s.Totals["workloadsLosingAllReplicas"])
	section(p, "Eviction countdowns", s.Countdowns, s.Totals["countdowns"], "POD|EVICTED|NODE|TAINT|PLANNED",
		func(c api.SummaryCountdown) []cell {
			return []cell{podName(c.PodRef), evicted(&c.Eviction, s.At), textCell(c.Node), textCell(c.Key), textCell(when(c.Planned, "yes"))}
		})
	section(p, "Pending pods", s.Pending, s.Totals["pendingPods"], "POD|VERDICT|WAITING|BLOCKED BY",
		func(pod api.SummaryPending) []cell {
			return []cell{podName(pod.PodRef), verdict(pod.Verdict), textCell(ago(pod.Since, s.At)), textCell(taintList(pod.Taints, pod.MoreTaints) + onPools(pod.Pools))}
		})
	section(p, "Pods that a kubelet refused over a taint", s.Rejected, s.Totals["rejectedPods"], "POD|NODE|TAINT STILL THERE",
		func(pod api.SummaryRejected) []cell {
			return []cell{podName(pod.PodRef), textCell(pod.Node), textCell(taintList(pod.Taints, 0))}
		})
	section(p, "Pods stranded on dead nodes", s.Stranded, s.Totals["strandedPods"], "POD|REASON|NODE|PLANNED",
		func(pod api.SummaryStranded) []cell {
			return []cell{podName(pod.PodRef), {string(pod.Reason), alarm}, textCell(pod.Node), textCell(when(pod.Planned, "yes"))}
		})
	section(p, "Taints that should have gone by now", s.StuckTaints, s.Totals["stuckTaints"], "NODE|TAINT|AGE|REMOVED BY",
		func(t api.StuckTaint) []cell {
			return []cell{textCell(t.Node), textCell(t.String()), age(t.AgedTaint, s.At), textCell(remover(t.AgedTaint))}
		})
}

var risks = map[report.Kind]string{
	report.ToleratesAll:        "tolerates every taint",
	report.NeverLeavesDeadNode: "never leaves a dead node",
	report.ToleratesCordon:     "tolerates the cordon",
	report.OnGPUNodeWithoutGPU: "on a GPU node without a GPU request",
}

func (p *printer) doubtfulSettings(s *api.Summary) {
	section(p, "Risky tolerations", s.RiskyTolerations, s.Totals["riskyTolerations"], "WORKLOAD|PODS|RISK",
		func(r api.RiskyToleration) []cell {
			if r.Workload == "" {
				r.Workload, r.WorkloadType = r.ExamplePod, "pod"
			}
			return []cell{workloadName(r.WorkloadRef), number(r.Pods), {risks[r.Risk] + when(r.Accepted, " (accepted)"), when(!r.Accepted, caution)}}
		})
	section(p, "DaemonSets kept off nodes", s.ExcludedDaemonSets, s.Totals["excludedDaemonSets"], "DAEMONSET|NODES|TAINT",
		func(e api.SummaryExclusion) []cell {
			return []cell{textCell(e.Namespace + "/" + e.Name), number(e.Nodes), textCell(e.Taint.String() + onPools(e.Pools))}
		})
	section(p, "Taints that no pod tolerates by key", s.UntoleratedTaints, s.Totals["untoleratedTaints"], "TAINT|NODES",
		func(t api.SummaryTaint) []cell {
			return []cell{textCell(t.String()), textCell(listOf(t.ExampleNodes, t.Nodes))}
		})
}

func (p *printer) allTaints(s *api.Summary) {
	if len(s.Taints) == 0 {
		return
	}
	p.heading(strong, "Taints by class (%d)", s.Totals["taints"])
	dividedTable(p, s.Taints, s.Totals["taints"], "TAINT|NODES|AGE|PODS", func(t api.SummaryTaint) []cell {
		tolerating := fmt.Sprint(t.ToleratingPods, when(t.WildcardPods > 0, fmt.Sprint("+", t.WildcardPods)))
		return []cell{{t.String(), when(t.BlockedPods > 0, alarm)}, number(t.Nodes), age(t.AgedTaint, s.At), textCell(tolerating)}
	}, func(t api.SummaryTaint) string { return "[" + string(t.Class) + "]" })
	p.prose(indent, faint, "PODS: those that tolerate it by its key + only by an empty key.")
	ageless := func(t api.SummaryTaint) bool { return t.AgeSource == taint.FromFirstSight }
	if s.Source == state.SourceFile && slices.ContainsFunc(s.Taints, ageless) {
		p.prose(indent, faint, "A taint of unknown age counts as new. For ages, save with kubectl's --show-managed-fields.")
	}
}

func onPools(pools []string) string {
	return when(len(pools) > 0, " on pool "+strings.Join(pools, ", "))
}
