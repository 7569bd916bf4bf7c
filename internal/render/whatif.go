package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
)

var replacements = map[analysis.Replacement]cell{
	analysis.Fits:         {"has room", good},
	analysis.EvictedAgain: {"is evicted again", alarm},
	analysis.Nowhere:      {"has nowhere to go", alarm},
	analysis.Unmanaged:    {"none: no controller", alarm},
	analysis.PerNode:      {"none: tied to the node", plain},
}

// WhatIf writes the effect of a change.
func WhatIf(w io.Writer, style Style, e *analysis.WhatIf) error {
	return write(w, style, func(p *printer) {
		p.prose("", strong, "What if you "+proposal(e))
		p.origin(&e.Answer)
		t := good
		if e.Findings > 0 {
			t = alarm
		}
		p.heading(t, "%s", upshot(e))
		p.doomed("Workloads that would lose every replica", e.Workloads, e.Totals["workloadsLosingAllReplicas"])

		// The evicted come first.
		split := len(e.Pods)
		if i := slices.IndexFunc(e.Pods, func(pod analysis.WhatIfPod) bool { return pod.Outcome == analysis.NotEvicted }); i >= 0 {
			split = i
		}
		node := func(pod analysis.WhatIfPod) cell { return text(when(e.Totals["nodes"] > 1, pod.Node)) }
		section(p, "Evicted", e.Pods[:split], e.Totals["pods"]-e.Outcomes[analysis.NotEvicted], "POD|WHEN|REPLACEMENT|NODE|TAINT",
			func(pod analysis.WhatIfPod) []cell {
				at := cell{countdown(pod.AfterSeconds), alarm}
				if !pod.Changed {
					at = cell{at.text + when(pod.Basis == analysis.Estimated, " (est.)") + ", as before", caution}
				}
				return []cell{podName(pod.PodRef), at, replacements[pod.Replacement], node(pod), text(pod.Key)}
			})
		section(p, "Pending pods that would be freed", e.Freed, e.Totals["freedPods"], "POD|NOW|THEN", func(pod analysis.WhatIfPending) []cell {
			then := cell{"has room", good}
			if !pod.HasRoom {
				then = cell{"still waits for room", caution}
			}
			return []cell{podName(pod.PodRef), text(string(pod.Before)), then}
		})
		section(p, "Pending pods that would be blocked", e.Blocked, e.Totals["blockedPods"], "POD|NOW", func(pod analysis.WhatIfPending) []cell {
			return []cell{podName(pod.PodRef), text(string(pod.Before))}
		})
		if staying := e.Pods[split:]; len(staying) > 0 {
			section(p, "Staying", staying, e.Outcomes[analysis.NotEvicted], "POD|NODE|NOTE", func(pod analysis.WhatIfPod) []cell {
				note := cell{when(!pod.Tolerates, "could not come back if deleted"), caution}
				if pod.Changed {
					note = cell{"its countdown ends", good}
				}
				return []cell{podName(pod.PodRef), node(pod), note}
			})
		}
		p.bullets("Notes", e.Notes)
		p.heading(faint, "Nothing has been changed.")
	})
}

func proposal(e *analysis.WhatIf) string {
	var parts []string
	if len(e.Add) > 0 {
		parts = append(parts, "add "+taintList(e.Add, 0))
	}
	if len(e.Remove) > 0 {
		parts = append(parts, "remove "+taintList(e.Remove, 0))
	}
	nodes := listOf(e.Nodes[:min(len(e.Nodes), 3)], e.Totals["nodes"])
	return strings.Join(parts, " and ") + " on " + nodes
}

// upshot is the whole answer in a line or two.
func upshot(e *analysis.WhatIf) string {
	now, later, stay := e.Outcomes[analysis.EvictedNow], e.Outcomes[analysis.EvictedLater], e.Outcomes[analysis.NotEvicted]
	caused := e.Findings - e.Totals["blockedPods"]
	line := fmt.Sprintf("%s would be evicted at once and %d later; %d would stay.", count(now, "pod"), later, stay)
	switch {
	case now+later+stay == 0:
		line = "No pod is there to be evicted."
	case caused == 0:
		line = fmt.Sprintf("No pod would be evicted by the change; %d would stay.", stay)
	}
	for _, fact := range []struct {
		pods int
		text string
	}{
		{now + later - caused, " %s counting down already would go as before."},
		{e.Replacements[analysis.Nowhere] + e.Replacements[analysis.EvictedAgain], " %s would have nowhere to go."},
		{e.Replacements[analysis.Unmanaged], " %s would not be recreated."},
		{e.Totals["freedPods"], " %s now pending would be freed."},
		{e.Totals["blockedPods"], " %s now pending would be blocked."},
	} {
		if fact.pods > 0 {
			line += fmt.Sprintf(fact.text, count(fact.pods, "pod"))
		}
	}
	return line
}
