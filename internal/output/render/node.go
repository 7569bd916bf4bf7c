package render

import (
	"fmt"
	"io"

	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// Node writes a node's explanation.
func Node(w io.Writer, style Style, e *api.NodeExplanation) error {
	return write(w, style, func(p *printer) {
		p.prose("", strong, fmt.Sprintf("Node %s: %s, %s%s", e.Name, count(len(e.Taints), "taint"),
			count(e.Totals["pods"], "pod"), scope(&e.Answer)))
		p.origin(&e.Answer)
		if e.Planned {
			p.heading(plain, "Evictions here count as planned. "+
				"In the last hour it was cordoned or marked for removal before any trouble, or lost as a spot node.")
		}
		p.findingsOfSubject(e.FindingList, &e.Answer)
		p.holders(e)
		p.taintsOfNode(e)
		p.deviceTaints(e.DeviceTaints, len(e.DeviceTaints), e.At)
		p.podsOfNode(e)
		section(p, "DaemonSets kept off it", e.ExcludedDaemonSets, e.Totals["excludedDaemonSets"], "DAEMONSET|DOES NOT TOLERATE",
			func(ds api.NodeDaemonSet) []cell {
				return []cell{textCell(ds.Namespace + "/" + ds.Name), textCell(taintList(ds.Taints, 0))}
			})
		p.fixes(e.Fixes)
		p.bullets("Notes", e.Notes)
	})
}

func (p *printer) holders(e *api.NodeExplanation) {
	if e.Drain == nil {
		return
	}
	p.heading(strong, "What holds its drain")
	p.prose(indent, plain, e.Drain.Summary)
	holders := limited(p, e.Drain.HeldBy)
	for _, h := range holders {
		p.bullet(caution, h.Message)
		p.fix(indent+indent, h.Fix)
	}
	p.more(e.Totals["heldBy"] - len(holders))
}

func (p *printer) taintsOfNode(e *api.NodeExplanation) {
	section(p, "Taints", e.Taints, len(e.Taints), "TAINT|CLASS|AGE|TOLERATE IT|SET BY|REMOVED BY", func(t api.NodeTaintSummary) []cell {
		pods := t.ToleratingPods + t.NotToleratingPods
		return []cell{
			textCell(t.String()),
			textCell(string(t.Class)),
			age(t.AgedTaint, e.At),
			textCell(when(pods > 0, outOf(t.ToleratingPods, pods))),
			textCell(t.SetBy),
			textCell(t.RemovedBy),
		}
	})
}

func (p *printer) podsOfNode(e *api.NodeExplanation) {
	rows := shareRows(p, e.Pods, func(pod api.NodePod) likeness {
		return likeness{pod.PodRef, fmt.Sprint(pod.Verdict, becauseOf(pod), pod.Untolerated)}
	})
	podSection(p, "Pods", rows, e.Totals["pods"], "POD|WHAT HAPPENS|BECAUSE OF|DOES NOT TOLERATE", func(pods []api.NodePod) []cell {
		first := pods[0]
		happens := verdict(first.Verdict)
		if first.Eviction != nil {
			happens = evicted(first.Eviction, e.At)
			happens.text = "eviction " + happens.text
		}
		return []cell{podsName(first.PodRef, len(pods)), happens, textCell(becauseOf(first)), textCell(taintList(first.Untolerated, 0))}
	})
}

func becauseOf(pod api.NodePod) string {
	if pod.Eviction != nil {
		return pod.Eviction.Key
	}
	return string(pod.StrandedReason)
}
