package render

import (
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

var replacements = map[api.Replacement]cell{
	api.Fits:         {"has room", good},
	api.Preempts:     {"preempts", caution},
	api.Unknown:      {"is not known to fit", caution},
	api.NeedsNode:    {"needs a new node", caution},
	api.Returns:      {"may return to a drained node", caution},
	api.EvictedAgain: {"is evicted again", alarm},
	api.Nowhere:      {"has nowhere to go", alarm},
	api.NotReplaced:  {"none while the old pod lingers", alarm},
	api.VolumeHeld:   {"waits for its volume", alarm},
	api.Unmanaged:    {"none: no controller", alarm},
	api.PerNode:      {"none: tied to the node", plain},
}

func replacement(r api.Replacement, victims []api.PodRef, why api.NoNode) cell {
	c := replacements[r]
	switch {
	case r == api.Preempts && len(victims) == 0:
		c.text += " pods of other namespaces"
	case r == api.Preempts:
		c.text += " " + somePods(victims, 2, len(victims))
	case r == api.NeedsNode:
		c.text += ", which " + strings.Join(why.Pools, " or ") + " may add"
	case r == api.Nowhere:
		c.text += ": " + why.Why
	}
	return c
}

var stayReasons = map[api.StayReason]cell{
	api.Held:                                {"its budget refuses", alarm},
	api.NeedsForce:                          {"no controller: needs --force", alarm},
	api.NodeRefused:                         {"kubectl refuses the node", plain},
	api.NotReached:                          {"the drain hangs before this node", plain},
	api.StayReason(report.ToleratesForever): {"tolerates unreachable for ever", alarm},
	api.StayReason(report.NoEvictionTaint):  {"the node controller evicts nothing here", alarm},
	"":                                      {"its countdown ends", good},
}

// podsOnTheNodes lists those whose lot the change decides.
func (p *printer) podsOnTheNodes(e *api.WhatIf) {
	changed := func(stays bool) []api.WhatIfPod {
		return slice.Filter(e.Pods, func(pod api.WhatIfPod) bool { return pod.Changed && (pod.Outcome == api.NotEvicted) == stays })
	}
	node := func(pod api.WhatIfPod) cell { return textCell(when(e.Totals["nodes"] > 1, pod.Node)) }
	heading := map[api.Action]string{api.TaintNodes: "No longer evicted", api.TaintDevices: "No longer evicted", api.DrainNodes: "Left on the nodes", api.LoseNodes: "Stranded"}[e.Action]
	section(p, heading, changed(true), e.Caused.Outcomes[api.NotEvicted], "POD|NODE|WHY|BUDGET", func(pod api.WhatIfPod) []cell {
		return []cell{podName(pod.PodRef), node(pod), stayReasons[pod.Reason], textCell(pod.Budget)}
	})
	section(p, "Evicted", changed(false), evictions(e.Caused), "POD|WHEN|NODE|TAINT|WAITS FOR|REPLACEMENT", func(pod api.WhatIfPod) []cell {
		then := replacement(pod.Replacement, pod.Victims, pod.NoNode)
		return []cell{podName(pod.PodRef), leaves(pod), node(pod), textCell(when(e.Loss == nil, pod.Key)), {pod.Budget, caution}, then}
	})
}

// leaves has a time only for a pod that a taint evicts.
func leaves(pod api.WhatIfPod) cell {
	switch {
	case pod.Key == "":
		return textCell("")
	case pod.LatestSeconds > pod.AfterSeconds:
		return cell{countdown(pod.AfterSeconds) + " to " + strings.TrimPrefix(countdown(pod.LatestSeconds), "in "), alarm}
	}
	return cell{countdown(pod.AfterSeconds), alarm}
}

// unaffected folds the pods for which nothing changes into a line or two.
func (p *printer) unaffected(e *api.WhatIf) {
	staying, going := e.Outcomes[api.NotEvicted]-e.Caused.Outcomes[api.NotEvicted], evictions(e.Tally)-evictions(e.Caused)
	if staying+going == 0 {
		return
	}
	p.heading(strong, "As before (%d)", staying+going)
	list := func(label string, total int, stays bool) {
		pods := slice.Filter(e.Pods, func(pod api.WhatIfPod) bool { return !pod.Changed && (pod.Outcome == api.NotEvicted) == stays })
		switch refs := slice.Map(pods, func(pod api.WhatIfPod) api.PodRef { return pod.PodRef }); {
		case len(refs) > 0:
			p.prose(indent+label+": ", plain, somePods(refs, 5, total))
		case total > 0:
			p.prose(indent+label+": ", plain, count(total, "pod"))
		}
	}
	list("Counting down already", going, false)
	list("Staying", staying, true)
}
