package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// WhatIf writes the effect of a change: the answer, what stands in the way, what it causes, and last what it leaves as it is.
func WhatIf(w io.Writer, style Style, e *api.WhatIf) error {
	return write(w, style, func(p *printer) {
		p.prose("", strong, "What if you "+proposal(e))
		p.origin(&e.Answer)
		p.whatIfSummary(e)
		if e.Applied != nil {
			p.applied(e)
		}
		switch {
		case e.Drain != nil:
			p.drain(e, e.Drain)
		case e.Roll != nil:
			p.roll(e)
		case e.Loss != nil:
			p.loss(e)
		default:
			p.evictedWorkloads(e)
		}
		p.podsOnTheNodes(e)
		p.elsewhere(e)
		p.unaffected(e)
		if e.Drain != nil {
			p.drainCommand("It stands for", e.Drain.Command)
		} else if e.Roll != nil {
			p.drainCommand("Each drain stands for", e.Roll.Command)
		}
		p.bullets("Notes", e.Notes)
		p.heading(faint, "Nothing has been changed.")
	})
}

func proposal(e *api.WhatIf) string {
	if e.Action == api.TaintDevices {
		return "add " + strings.Join(slice.Map(e.Rules, func(r api.DeviceTaintRule) string {
			return r.Taint.String() + " on " + count(r.Devices, "device")
		}), " and ")
	}
	nodes := fewOf(e.Nodes, e.Totals["nodes"]) + when(e.Selector != "", " ("+e.Selector+")")
	if e.Roll != nil {
		return "roll " + nodes + rollPace(e.Roll)
	}
	if e.Action != api.TaintNodes {
		return string(e.Action) + " " + nodes
	}
	var parts []string
	if len(e.Add) > 0 {
		parts = append(parts, "add "+taintList(e.Add, 0))
	}
	if len(e.Remove) > 0 {
		parts = append(parts, "remove "+taintList(e.Remove, 0))
	}
	return strings.Join(parts, " and ") + " on " + nodes
}

// whatIfSummary is the whole answer in a few lines. It counts only what the change causes.
func (p *printer) whatIfSummary(e *api.WhatIf) {
	drain := e.Drain
	if e.Roll != nil {
		drain = &e.Roll.Drain
	}
	evicted := evictionsLine(e, drain)
	t := verdictTone(e.Findings > 0, drain != nil && drain.Outcome != simulate.DrainCompletes)
	switch {
	case drain != nil:
		doesHarm := e.Findings > 0 && drain.Outcome == simulate.DrainCompletes
		p.heading(t, drain.Summary+when(doesHarm, " But it would do harm:"))
		p.bullet(plain, evicted)
	case e.Loss != nil:
		p.heading(t, e.Loss.Summary)
		p.bullet(plain, evicted)
	default:
		p.heading(t, evicted)
	}
	p.consequences(e)
	if len(e.Remove) > 0 && e.Totals["freedPods"] == 0 {
		p.bullet(plain, "No pending pod"+ofTheseNamespaces(e)+" would be freed.")
	}
}

func ofTheseNamespaces(e *api.WhatIf) string { return when(e.Filtered, " of these namespaces") }

// evictionsLine counts the pods that would go and stay. drain is nil unless the change is a drain or a roll.
func evictionsLine(e *api.WhatIf, drain *api.Drain) string {
	now := e.Caused.Outcomes[api.EvictedNow]
	later := e.Caused.Outcomes[api.EvictedLater]
	stay := e.Outcomes[api.NotEvicted]
	moved := movedByOperators(drain)
	shown := ofTheseNamespaces(e)
	var line string
	switch {
	case moved > 0:
		line = fmt.Sprintf("%s%s would be evicted, and %d moved by an operator", count(max(0, now+later-moved), "pod"), shown, moved)
	case e.Totals["pods"] == 0:
		line = "No pod" + shown + " is there to be evicted"
	case now+later == 0:
		line = "No pod" + shown + " would be evicted by the change"
	case e.Action == api.TaintNodes:
		line = fmt.Sprintf("%s%s would be evicted at once and %d later", count(now, "pod"), shown, later)
	default:
		line = count(now+later, "pod") + shown + " would be evicted"
	}
	return line + when(stay > 0, fmt.Sprintf("; %d would stay", stay)) + "."
}

func (p *printer) consequences(e *api.WhatIf) {
	then := e.Caused.Replacements
	if down := e.FindingKinds[report.WorkloadDown]; down > 0 && e.Loss == nil {
		p.bullet(alarm, count(down, "workload")+" would be down, and not come back without help.")
	}
	for _, fact := range []struct {
		n          int
		noun, text string
		tone       tone
	}{
		{e.FindingKinds[report.ZoneDown], "zone", "would be down", alarm},
		{then[simulate.Nowhere] + then[simulate.EvictedAgain], "pod", "would have nowhere to go", alarm},
		{then[simulate.NotReplaced] + then[simulate.VolumeHeld], "pod", "could not start elsewhere while the node is down", alarm},
		{then[simulate.JobFails], "pod", "would not be replaced, since the eviction fails the Job", alarm},
		{then[simulate.Unmanaged], "pod", "would not be recreated", alarm},
		{then[simulate.Unknown], "pod", "could not be checked", caution},
		{then[simulate.NeedsNode], "pod", "would need a new node", caution},
		{then[simulate.Preempts], "pod", "would preempt others", caution},
		{then[simulate.Returns], "pod", "may return to a drained node", caution},
		{e.Totals["unschedulableWorkloads"], "running workload", "could no longer be rescheduled", alarm},
		{e.Totals["freedPods"], "pod", "would be freed", good},
		{e.Totals["blockedPods"], "pod", "now pending would be blocked", alarm},
		{e.Totals["finishedPods"], "finished pod", "would be deleted", plain},
		{evictions(e.Tally) - evictions(e.Caused), "pod", "counting down already would go as before", plain},
	} {
		if fact.n > 0 {
			p.bullet(fact.tone, count(fact.n, fact.noun)+" "+fact.text+".")
		}
	}
}

func evictions(t api.Tally) int { return t.Outcomes[api.EvictedNow] + t.Outcomes[api.EvictedLater] }

func (p *printer) evictedWorkloads(e *api.WhatIf) {
	total := e.Totals["workloadsLosingAllReplicas"]
	if total == 0 {
		return
	}
	p.heading(alarm, fmt.Sprintf("Workloads that would lose every replica (%d)", total))
	table(p, e.Workloads, total, "WORKLOAD|REPLICAS|LAST ONE GOES", func(w api.EvictedWorkload) []cell {
		return []cell{workloadName(w.WorkloadRef), number(w.Replicas), {countdown(w.AfterSeconds), alarm}}
	})
	p.prose(indent, faint, budgetsDoNotProtect)
}

// elsewhere is what the change does beyond the running pods of its nodes.
func (p *printer) elsewhere(e *api.WhatIf) {
	section(p, "Preempted to make room", e.Preempted, e.Totals["preemptedPods"], "POD|NODE|REPLACEMENT", func(pod api.WhatIfPod) []cell {
		return []cell{podName(pod.PodRef), textCell(pod.Node), replacement(pod.Replacement, pod.Victims, pod.NoNode)}
	})
	const header = "WORKLOAD|PODS|REPLACEMENT"
	section(p, "Running workloads that could no longer be rescheduled", e.Unschedulable, e.Totals["unschedulableWorkloads"], header,
		func(w api.UnschedulableWorkload) []cell {
			then := simulate.Nowhere
			if len(w.Pools) > 0 {
				then = simulate.NeedsNode
			}
			return []cell{workloadName(w.WorkloadRef), number(w.Pods), replacement(then, nil, w.NoNode)}
		})
	section(p, "Pending pods that would be blocked", e.Blocked, e.Totals["blockedPods"], "POD|NOW", func(pod api.WhatIfPending) []cell {
		return []cell{podName(pod.PodRef), textCell(string(pod.Before))}
	})
	section(p, "Pods that would be freed", e.Freed, e.Totals["freedPods"], "POD|NOW|THEN", func(pod api.WhatIfPending) []cell {
		then := replacement(pod.Then, pod.Victims, pod.NoNode)
		if pod.Then == simulate.Nowhere {
			then = cell{"still waits: " + pod.Why, caution}
		}
		return []cell{podName(pod.PodRef), textCell(string(pod.Before)), then}
	})
	const heading = "DaemonSets that gain or lose nodes"
	section(p, heading, e.DaemonSets, e.Totals["daemonSets"], "DAEMONSET|GAINS|LOSES", func(ds api.WhatIfDaemonSet) []cell {
		return []cell{
			textCell(ds.Namespace + "/" + ds.Name),
			{when(ds.Gained > 0, count(ds.Gained, "node")), good},
			{when(ds.Lost > 0, count(ds.Lost, "node")), caution},
		}
	})
	if total := e.Totals["finishedPods"]; total > 0 {
		p.countedHeading("Finished pods that would be deleted, with their logs", total)
		p.prose(indent, plain, somePods(e.Finished, 5, total))
	}
}

func somePods(pods []api.PodRef, few, total int) string {
	return text.ListOf(slice.Map(slice.First(pods, few), func(p api.PodRef) string { return podName(p).text }), total)
}
