package render

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// Summary writes the report: what needs attention, the most urgent first, and then every taint.
func Summary(w io.Writer, style Style, s *api.Summary) error {
	return write(w, style, func(p *printer) {
		p.headline(s)
		p.origin(&s.Answer)
		p.findings(s)
		p.outages(s)
		p.evictions(s)
		p.pendingPods("Pending pods", s.Pending, s.Totals["pendingPods"], s.At)
		p.rejectedPods(s)
		p.strandedPods(s)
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
		findings = cell{"No findings" + scope(&s.Answer), good}
	}
	if s.Findings == 0 && (len(s.Notes) > 0 || !s.Synced) {
		findings.tone = caution
	}
	if accepted := s.Totals["acceptedFindings"]; accepted > 0 {
		findings.text += fmt.Sprintf(" (%d accepted)", accepted)
	}
	pods := count(s.Pods, "pod") + when(s.Findings > 0, scope(&s.Answer))
	p.prose("", findings.tone, fmt.Sprintf("%s on %s (%d tainted) with %s", findings.text, count(s.Nodes, "node"), s.TaintedNodes, pods))
}

func (p *printer) evictions(s *api.Summary) {
	losing := s.Totals["workloadsLosingAllReplicas"]
	const header = "WORKLOAD|REPLICAS|LAST ONE GOES"
	section(p, "Workloads losing every replica", s.Workloads, losing, header, func(w api.SummaryWorkload) []cell {
		last := evicted(&api.Eviction{Deadline: w.Deadline, AfterSeconds: w.AfterSeconds, Basis: w.Basis}, s.At)
		return []cell{workloadName(w.WorkloadRef), number(w.Replicas), orAccepted(last, w.Accepted)}
	})
	if losing > 0 {
		p.prose(indent, faint, budgetsDoNotProtect)
	}
	p.countdowns(s)
	p.pastEvictions(s)
}

func (p *printer) pastEvictions(s *api.Summary) {
	rows := shareRows(p, s.Evicted, func(e api.PastEviction) likeness {
		return likeness{e.PodRef, fmt.Sprint(e.Key, e.Planned, e.Accepted)}
	})
	heading := "Pods evicted in the last " + span(time.Duration(s.EvictedWithinSeconds)*time.Second)
	podSection(p, heading, rows, s.Totals["evictedPods"], "POD|EVICTED|NODE|TAINT|PLANNED", func(pods []api.PastEviction) []cell {
		first := pods[0]
		return []cell{
			podsName(first.PodRef, len(pods)),
			orAccepted(textCell(ago(first.At, s.At)+" ago"), first.Accepted),
			nodesOf(pods, func(e api.PastEviction) string { return e.Node }),
			textCell(first.Key),
			textCell(when(first.Planned, "yes")),
		}
	})
}

func (p *printer) countdowns(s *api.Summary) {
	rows := shareRows(p, s.Countdowns, func(c api.SummaryCountdown) likeness {
		return likeness{c.PodRef, fmt.Sprint(c.Key, c.Planned, c.Accepted)}
	})
	const header = "POD|EVICTED|NODE|TAINT|PLANNED"
	podSection(p, "Eviction countdowns", rows, s.Totals["countdowns"], header, func(pods []api.SummaryCountdown) []cell {
		first := pods[0]
		return []cell{
			podsName(first.PodRef, len(pods)),
			orAccepted(evicted(&first.Eviction, s.At), first.Accepted),
			nodesOf(pods, func(c api.SummaryCountdown) string { return c.Node }),
			textCell(first.Key),
			textCell(when(first.Planned, "yes")),
		}
	})
}

func (p *printer) pendingPods(heading string, pending []api.SummaryPending, total int, now time.Time) {
	rows := shareRows(p, pending, func(pod api.SummaryPending) likeness {
		return likeness{pod.PodRef, fmt.Sprint(pod.Verdict, pod.Taints, pod.Accepted)}
	})
	podSection(p, heading, rows, total, "POD|VERDICT|WAITING|BLOCKED BY", func(pods []api.SummaryPending) []cell {
		first := pods[0]
		return []cell{
			podsName(first.PodRef, len(pods)),
			orAccepted(verdict(first.Verdict), first.Accepted),
			textCell(ago(first.Since, now)),
			textCell(taintList(first.Taints, first.MoreTaints) + onPools(first.Pools)),
		}
	})
}

// orAccepted marks what the configuration accepts, and takes its colour away.
func orAccepted(c cell, accepted bool) cell {
	if accepted {
		return textCell(c.text + " (accepted)")
	}
	return c
}

func (p *printer) rejectedPods(s *api.Summary) {
	const heading = "Pods that a kubelet refused over a taint"
	rows := shareRows(p, s.Rejected, func(pod api.SummaryRejected) likeness {
		return likeness{pod.PodRef, fmt.Sprint(pod.Node, pod.Taints)}
	})
	podSection(p, heading, rows, s.Totals["rejectedPods"], "POD|NODE|TAINT STILL THERE", func(pods []api.SummaryRejected) []cell {
		first := pods[0]
		return []cell{podsName(first.PodRef, len(pods)), textCell(first.Node), textCell(taintList(first.Taints, 0))}
	})
}

func (p *printer) strandedPods(s *api.Summary) {
	const heading = "Pods stranded on dead nodes"
	stranded := shareRows(p, s.Stranded, func(pod api.SummaryStranded) likeness {
		return likeness{pod.PodRef, fmt.Sprint(pod.Reason, pod.Planned, pod.Accepted)}
	})
	podSection(p, heading, stranded, s.Totals["strandedPods"], "POD|REASON|NODE|PLANNED", func(pods []api.SummaryStranded) []cell {
		first := pods[0]
		return []cell{
			podsName(first.PodRef, len(pods)),
			orAccepted(nameCell(terms.StrandReasons.Of(first.Reason)), first.Accepted),
			nodesOf(pods, func(pod api.SummaryStranded) string { return pod.Node }),
			textCell(when(first.Planned, "yes")),
		}
	})
}

func (p *printer) stuckTaints(s *api.Summary) {
	const header = "NODE|TAINT|AGE|SET BY|REMOVED BY"
	section(p, "Taints that should have gone by now", s.StuckTaints, s.Totals["stuckTaints"], header, func(t api.StuckTaint) []cell {
		return []cell{
			textCell(t.Node),
			orAccepted(textCell(t.String()), t.Accepted),
			age(t.AgedTaint, s.At),
			textCell(t.SetBy),
			textCell(t.RemovedBy),
		}
	})
}

func (p *printer) doubtfulSettings(s *api.Summary) {
	const header = "WORKLOAD|PODS|RISK"
	section(p, "Risky tolerations", s.RiskyTolerations, s.Totals["riskyTolerations"], header, func(r api.RiskyToleration) []cell {
		owner := ownerOf(api.WorkloadPods{WorkloadRef: r.WorkloadRef, ExamplePod: r.ExamplePod})
		return []cell{owner, number(r.Pods), orAccepted(cell{terms.FindingKinds.Of(r.Risk).Phrase(), caution}, r.Accepted)}
	})
	p.excludedDaemonSets(s.ExcludedDaemonSets, s.Totals["excludedDaemonSets"])
	heading := "Taints that no pod" + scope(&s.Answer) + " tolerates by key"
	section(p, heading, s.UntoleratedTaints, s.Totals["untoleratedTaints"], "TAINT|NODES", func(t api.SummaryTaint) []cell {
		return []cell{textCell(t.String()), textCell(text.ListOf(t.ExampleNodes, t.Nodes))}
	})
}

func (p *printer) excludedDaemonSets(exclusions []api.SummaryExclusion, total int) {
	section(p, "DaemonSets kept off nodes", exclusions, total, "DAEMONSET|NODES|TAINT", func(e api.SummaryExclusion) []cell {
		return []cell{textCell(e.Namespace + "/" + e.Name), number(e.Nodes), textCell(e.Taint.String() + onPools(e.Pools))}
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
