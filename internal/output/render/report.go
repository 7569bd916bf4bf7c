package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// Summary writes the report: what needs attention, the most urgent first, and then every taint.
func Summary(w io.Writer, style Style, s *api.Summary) error {
	return write(w, style, func(p *printer) {
		p.headline(s)
		p.origin(&s.Answer)
		p.findings(s)
		p.outages(s)
		p.evictions(s)
		p.troubledPods(s)
		p.stuckTaints(s)
		p.doubtfulSettings(s)
		p.allTaints(s)
		p.devices(s)
		p.accepted(s)
		p.bullets("Notes", s.Notes)
		p.nextStep(s)
	})
}

func (p *printer) headline(s *api.Summary) {
	findings := cell{count(s.Findings, "finding"), alarm}
	if s.Findings == 0 {
		findings = cell{"No findings", good}
	}
	if s.Findings == 0 && (len(s.Notes) > 0 || !s.Synced) {
		findings.tone = caution
	}
	findings.text += scope(&s.Answer)
	if accepted := s.Totals["acceptedFindings"]; accepted > 0 {
		findings.text += fmt.Sprintf(" (%d accepted)", accepted)
	}
	p.prose("", findings.tone, fmt.Sprintf("%s on %s (%d tainted) with %s", findings.text, count(s.Nodes, "node"), s.TaintedNodes, count(s.Pods, "pod")))
}

func (p *printer) evictions(s *api.Summary) {
	workloads := slice.Map(s.Workloads, func(w api.SummaryWorkload) api.EvictedWorkload { return w.EvictedWorkload })
	p.evictedWorkloads("Workloads losing every replica", workloads, s.Totals["workloadsLosingAllReplicas"])

	rows := shareRows(p, s.Countdowns, func(c api.SummaryCountdown) likeness { return likeness{c.PodRef, fmt.Sprint(c.Key, c.Planned)} })
	podSection(p, "Eviction countdowns", rows, s.Totals["countdowns"], "POD|EVICTED|NODE|TAINT|PLANNED", func(pods []api.SummaryCountdown) []cell {
		first := pods[0]
		return []cell{
			podsName(first.PodRef, len(pods)),
			evicted(&first.Eviction, s.At),
			nodesOf(pods, func(c api.SummaryCountdown) string { return c.Node }),
			textCell(first.Key),
			textCell(when(first.Planned, "yes")),
		}
	})
}

func (p *printer) troubledPods(s *api.Summary) {
	pending := shareRows(p, s.Pending, func(pod api.SummaryPending) likeness {
		return likeness{pod.PodRef, fmt.Sprint(pod.Verdict, pod.Taints)}
	})
	podSection(p, "Pending pods", pending, s.Totals["pendingPods"], "POD|VERDICT|WAITING|BLOCKED BY", func(pods []api.SummaryPending) []cell {
		first := pods[0]
		return []cell{
			podsName(first.PodRef, len(pods)),
			verdict(first.Verdict),
			textCell(ago(first.Since, s.At)),
			textCell(taintList(first.Taints, first.MoreTaints) + onPools(first.Pools)),
		}
	})

	rejected := shareRows(p, s.Rejected, func(pod api.SummaryRejected) likeness { return likeness{pod.PodRef, fmt.Sprint(pod.Node, pod.Taints)} })
	podSection(p, "Pods that a kubelet refused over a taint", rejected, s.Totals["rejectedPods"], "POD|NODE|TAINT STILL THERE", func(pods []api.SummaryRejected) []cell {
		first := pods[0]
		return []cell{podsName(first.PodRef, len(pods)), textCell(first.Node), textCell(taintList(first.Taints, 0))}
	})

	stranded := shareRows(p, s.Stranded, func(pod api.SummaryStranded) likeness {
		return likeness{pod.PodRef, fmt.Sprint(pod.Reason, pod.Planned)}
	})
	podSection(p, "Pods stranded on dead nodes", stranded, s.Totals["strandedPods"], "POD|REASON|NODE|PLANNED", func(pods []api.SummaryStranded) []cell {
		first := pods[0]
		return []cell{
			podsName(first.PodRef, len(pods)),
			nameCell(terms.StrandReasons.Of(first.Reason)),
			nodesOf(pods, func(pod api.SummaryStranded) string { return pod.Node }),
			textCell(when(first.Planned, "yes")),
		}
	})
}

func (p *printer) stuckTaints(s *api.Summary) {
	const header = "NODE|TAINT|AGE|SET BY|REMOVED BY"
	section(p, "Taints that should have gone by now", s.StuckTaints, s.Totals["stuckTaints"], header, func(t api.StuckTaint) []cell {
		return []cell{textCell(t.Node), textCell(t.String()), age(t.AgedTaint, s.At), textCell(t.SetBy), textCell(t.RemovedBy)}
	})
}

func (p *printer) doubtfulSettings(s *api.Summary) {
	section(p, "Risky tolerations", s.RiskyTolerations, s.Totals["riskyTolerations"], "WORKLOAD|PODS|RISK", func(r api.RiskyToleration) []cell {
		if r.Workload == "" {
			r.Workload = r.ExamplePod
			r.WorkloadType = "pod"
		}
		risk := cell{terms.FindingKinds.Of(r.Risk).Phrase(), caution}
		if r.Accepted {
			risk = textCell(risk.text + " (accepted)")
		}
		return []cell{workloadName(r.WorkloadRef), number(r.Pods), risk}
	})
	section(p, "DaemonSets kept off nodes", s.ExcludedDaemonSets, s.Totals["excludedDaemonSets"], "DAEMONSET|NODES|TAINT", func(e api.SummaryExclusion) []cell {
		return []cell{textCell(e.Namespace + "/" + e.Name), number(e.Nodes), textCell(e.Taint.String() + onPools(e.Pools))}
	})
	heading := "Taints that no pod" + scope(&s.Answer) + " tolerates by key"
	section(p, heading, s.UntoleratedTaints, s.Totals["untoleratedTaints"], "TAINT|NODES", func(t api.SummaryTaint) []cell {
		return []cell{textCell(t.String()), textCell(listOf(t.ExampleNodes, t.Nodes))}
	})
}

func (p *printer) allTaints(s *api.Summary) {
	const header = "TAINT|CLASS|NODES|AGE|TOLERATE IT|TOLERATE EVERYTHING"
	section(p, "Taints, and how many pods tolerate them", s.Taints, s.Totals["taints"], header, func(t api.SummaryTaint) []cell {
		return []cell{
			{t.String(), when(t.BlockedPods > 0, alarm)},
			textCell(string(t.Class)),
			number(t.Nodes),
			age(t.AgedTaint, s.At),
			number(t.ToleratingPods),
			numberIfAny(t.WildcardPods),
		}
	})
}

func onPools(pools []string) string {
	return when(len(pools) > 0, " on pool "+strings.Join(pools, ", "))
}
