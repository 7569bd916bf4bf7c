package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// Pod writes a pod's explanation.
func Pod(w io.Writer, style Style, e *api.PodExplanation) error {
	return write(w, style, func(p *printer) {
		v := verdict(e.Verdict)
		p.prose("", v.tone, fmt.Sprintf("Pod %s%s: %s", podName(e.PodRef).text, when(e.Node != "", " on "+e.Node), v.text))
		p.origin(&e.Answer)
		p.heading(plain, "%s", e.Summary)
		if e.Eviction != nil {
			p.prose("", alarm, fmt.Sprintf("Eviction: %s, at %s.", evicted(e.Eviction, e.At).text, e.Eviction.Deadline.Format(time.RFC3339)))
		}
		if e.Node == "" {
			p.pendingPod(e)
		} else {
			onDevices := slices.ContainsFunc(e.Taints, func(t api.PodTaint) bool { return t.Device != "" })
			section(p, "Taints on its node"+when(onDevices, " and devices"), e.Taints, e.Totals["taints"], "TAINT|CLASS|AGE|TOLERATED BY", func(t api.PodTaint) []cell {
				by := cell{"nothing", caution}
				if t.Tolerated {
					by = textCell(taint.DescribeToleration(t.Toleration))
				}
				return []cell{textCell(t.String()), textCell(string(t.Class)), age(t.AgedTaint, e.At), by}
			})
		}

		var misses []string
		for _, miss := range e.NearMisses {
			misses = append(misses, miss.Message)
		}
		p.bullets("Near misses", misses)
		p.fixes(e.Fixes)
		notes := e.Notes
		if len(e.Unchecked) > 0 {
			notes = append(slices.Clip(notes), "It has constraints that are not checked here: "+spaced(strings.Join(e.Unchecked, ", "))+"."+
				when(len(e.Unreadable) > 0, " That would take "+strings.Join(e.Unreadable, " and ")+"."))
		}
		p.bullets("Notes", notes)
	})
}

func (p *printer) pendingPod(e *api.PodExplanation) {
	var facts, requests []string
	if len(e.NodeGroups) > 0 && !e.Since.IsZero() {
		facts = append(facts, "has waited for "+ago(e.Since, e.At))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Requests)) {
		requests = append(requests, name+"="+e.Requests[name])
	}
	if len(requests) > 0 {
		facts = append(facts, "requests "+strings.Join(requests, ", "))
	}
	if len(facts) > 0 {
		p.prose("", plain, "It "+strings.Join(facts, " and ")+".")
	}

	if e.SchedulerMessage != "" {
		p.prose("", faint, "The scheduler says: "+e.SchedulerMessage)
	}

	section(p, "Taints to blame", e.Taints, e.Totals["taints"], "TAINT|CLASS|NODES|AGE|REMOVED BY|POOLS", func(t api.PodTaint) []cell {
		return []cell{{t.String(), alarm}, textCell(string(t.Class)), number(t.Nodes), age(t.AgedTaint, e.At), textCell(remover(t.AgedTaint)), textCell(strings.Join(t.Pools, ", "))}
	})
	if len(e.Cures) > 1 && slices.ContainsFunc(e.Cures, func(c api.Cure) bool { return len(c.Taints) > 1 }) {
		section(p, "Any one of these would do", e.Cures, e.Totals["cures"], "TOLERATE OR REMOVE|NODES", func(c api.Cure) []cell {
			return []cell{textCell(taintList(c.Taints, 0)), number(c.Nodes)}
		})
	}
	if len(e.NodeGroups) > 0 {
		p.heading(strong, "Nodes")
		table(p, e.NodeGroups, e.Totals["nodeGroups"], "RULED OUT BY|COUNT|NAMES", func(g api.NodeGroup) []cell {
			return []cell{obstacle(g), number(g.Nodes), textCell(listOf(g.ExampleNodes[:min(len(g.ExampleNodes), 3)], g.Nodes))}
		})
	}
	if len(e.Requirements) > 0 {
		p.heading(strong, "Its node selector and affinity")
		table(p, e.Requirements, 0, "REQUIREMENT|NODES THAT MEET IT", func(r api.Requirement) []cell {
			if r.Nodes == 0 {
				return []cell{{r.Text, alarm}, {"none", alarm}}
			}
			return []cell{textCell(r.Text), number(r.Nodes)}
		})
	}
}

func remover(t api.AgedTaint) string {
	switch {
	case t.RemovedBy != "":
		return t.RemovedBy
	case t.AgeSource == "":
		return "an edit of the pool"
	case t.Class == taint.Dedicated:
		return "nobody: it is permanent"
	}
	if t.SetBy != "" {
		return t.SetBy + ", which set it"
	}
	return "whoever set it"
}

func obstacle(g api.NodeGroup) cell {
	lacks := strings.Join(g.Lacks, ", ")
	switch g.Obstacle {
	case schedule.Tainted:
		c := textCell(taintList(g.Taints, 0) + when(lacks != "", "; also full") + when(g.Parked, "; parked"))
		if g.Blamed {
			c.tone = alarm
		}
		return c
	case schedule.Full:
		return cell{"full: " + lacks, caution}
	case schedule.TooSmall:
		return textCell("too small: " + lacks)
	case schedule.NoObstacle:
		return cell{"nothing: open, with room", good}
	}
	return textCell(g.Reason)
}

func (p *printer) fixes(fixes []api.Fix) {
	for i, fix := range fixes {
		if i == 0 {
			p.heading(strong, "What you can do")
		} else {
			p.blank()
		}
		p.prose(fmt.Sprintf("%s%d. ", indent, i+1), plain, fix.Description)
		// Never wrapped: it is for pasting.
		for line := range strings.SplitSeq(fix.Text, "\n") {
			p.line("       ", good, p.aimed(line))
		}
	}
}

// Node writes a node's explanation.
func Node(w io.Writer, style Style, e *api.NodeExplanation) error {
	return write(w, style, func(p *printer) {
		p.prose("", strong, fmt.Sprintf("Node %s: %s, %s", e.Name, count(len(e.Taints), "taint"), count(e.Totals["pods"], "pod")))
		p.origin(&e.Answer)
		if e.Planned {
			p.heading(plain, "In the last hour it was cordoned or marked for removal before any trouble, or lost as a spot node, so evictions here count as planned.")
		}
		section(p, "Taints", e.Taints, len(e.Taints), "TAINT|CLASS|AGE|TOLERATING|REMOVED BY", func(t api.NodeTaintSummary) []cell {
			pods := t.ToleratingPods + t.NotToleratingPods
			return []cell{
				textCell(t.String()), textCell(string(t.Class)), age(t.AgedTaint, e.At),
				textCell(when(pods > 0, fmt.Sprintf("%d of %d", t.ToleratingPods, pods))), textCell(remover(t.AgedTaint)),
			}
		})
		p.deviceTaints(e.DeviceTaints, len(e.DeviceTaints), e.At)
		section(p, "Pods", e.Pods, e.Totals["pods"], "POD|FATE|BECAUSE OF|DOES NOT TOLERATE", func(pod api.NodePod) []cell {
			fate, cause := verdict(pod.Verdict), string(pod.StrandedReason)
			if pod.Eviction != nil {
				fate, cause = evicted(pod.Eviction, e.At), pod.Eviction.Key
				fate.text = "eviction " + fate.text
			}
			return []cell{podName(pod.PodRef), fate, textCell(cause), textCell(taintList(pod.Untolerated, 0))}
		})
		section(p, "DaemonSets kept off it", e.ExcludedDaemonSets, e.Totals["excludedDaemonSets"], "DAEMONSET|DOES NOT TOLERATE", func(ds api.NodeDaemonSet) []cell {
			return []cell{textCell(ds.Namespace + "/" + ds.Name), textCell(taintList(ds.Taints, 0))}
		})
		p.bullets("Notes", e.Notes)
	})
}
