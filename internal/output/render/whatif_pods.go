package render

import (
	"fmt"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

func replacement(r simulate.Replacement, victims []api.PodRef, why api.NoNode) cell {
	c := labelCell(terms.Replacements.Of(r))
	switch {
	case r == simulate.Preempts && len(victims) == 0:
		c.text += " pods of other namespaces"
	case r == simulate.Preempts:
		c.text += " " + somePods(victims, 2, len(victims))
	case r == simulate.NeedsNode:
		c.text += ", which " + strings.Join(why.Pools, " or ") + " may add"
	case r == simulate.Nowhere:
		c.text += ": " + why.Why
	}
	return c
}

func stayReason(reason simulate.StayReason) cell {
	if reason == "" {
		return cell{"its countdown ends", good}
	}
	return labelCell(terms.StayReasons.Of(reason))
}

var stayHeadings = map[api.Action]string{
	api.TaintNodes:   "No longer evicted",
	api.TaintDevices: "No longer evicted",
	api.DrainNodes:   "Left on the nodes",
	api.RollNodes:    "Left on the nodes",
	api.LoseNodes:    "Stranded",
}

// podsOnTheNodes lists those for which the change makes a difference.
func (p *printer) podsOnTheNodes(e *api.WhatIf) {
	changed := func(stays bool) []api.WhatIfPod {
		return slice.Filter(e.Pods, func(pod api.WhatIfPod) bool { return pod.Changed && (pod.Outcome == api.NotEvicted) == stays })
	}
	nodes := func(pods []api.WhatIfPod) cell {
		if e.Totals["nodes"] <= 1 {
			return textCell("")
		}
		return nodesOf(pods, func(pod api.WhatIfPod) string { return pod.Node })
	}

	staying := shareRows(p, changed(true), func(pod api.WhatIfPod) likeness {
		return likeness{pod.PodRef, fmt.Sprint(pod.Reason, pod.Budget)}
	})
	const header = "POD|NODE|WHY|BUDGET"
	podSection(p, stayHeadings[e.Action], staying, e.Caused.Outcomes[api.NotEvicted], header, func(pods []api.WhatIfPod) []cell {
		first := pods[0]
		return []cell{podsName(first.PodRef, len(pods)), nodes(pods), stayReason(first.Reason), textCell(first.Budget)}
	})

	then := func(pod api.WhatIfPod) cell { return replacement(pod.Replacement, pod.Victims, pod.NoNode) }
	going := shareRows(p, changed(false), func(pod api.WhatIfPod) likeness {
		return likeness{pod.PodRef, fmt.Sprint(leaves(pod), pod.Key, pod.Budget, then(pod))}
	})
	podSection(p, "Evicted", going, evictions(e.Caused), "POD|WHEN|NODE|TAINT|WAITS FOR|REPLACEMENT", func(pods []api.WhatIfPod) []cell {
		first := pods[0]
		key := textCell(when(e.Loss == nil, first.Key))
		return []cell{podsName(first.PodRef, len(pods)), leaves(first), nodes(pods), key, {first.Budget, caution}, then(first)}
	})
}

// leaves has a time only for a pod that a taint evicts.
func leaves(pod api.WhatIfPod) cell {
	switch {
	case pod.Key == "":
		return textCell("")
	case pod.LatestSeconds > pod.AfterSeconds:
		return cell{countdown(pod.AfterSeconds) + " to " + period(pod.LatestSeconds), alarm}
	}
	return cell{countdown(pod.AfterSeconds), alarm}
}

// unaffected folds the pods for which nothing changes into a line or two.
func (p *printer) unaffected(e *api.WhatIf) {
	staying := e.Outcomes[api.NotEvicted] - e.Caused.Outcomes[api.NotEvicted]
	going := evictions(e.Tally) - evictions(e.Caused)
	if staying+going == 0 {
		return
	}
	p.countedHeading("As before", staying+going)
	list := func(label string, total int, stays bool) {
		pods := slice.Filter(e.Pods, func(pod api.WhatIfPod) bool { return !pod.Changed && (pod.Outcome == api.NotEvicted) == stays })
		refs := slice.Map(pods, func(pod api.WhatIfPod) api.PodRef { return pod.PodRef })
		switch {
		case len(refs) > 0:
			p.prose(indent+label+": ", plain, somePods(refs, 5, total))
		case total > 0:
			p.prose(indent+label+": ", plain, count(total, "pod"))
		}
	}
	list("Counting down already", going, false)
	list("Staying", staying, true)
}
