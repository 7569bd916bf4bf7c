package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// Pod writes a pod's explanation.
func Pod(w io.Writer, style Style, e *api.PodExplanation) error {
	return write(w, style, func(p *printer) {
		v := verdict(e.Verdict)
		p.prose("", v.tone, fmt.Sprintf("Pod %s%s: %s", podName(e.PodRef).text, when(e.Node != "", " on "+e.Node), v.text))
		p.origin(&e.Answer)
		p.heading(plain, e.Summary)
		if e.Eviction != nil {
			p.prose("", alarm, fmt.Sprintf("Eviction: %s, at %s.", evicted(e.Eviction, e.At).text,
				e.Eviction.Deadline.Format(time.RFC3339)))
		}
		if e.Node == "" {
			p.waitAndRequests(e)
		}
		p.findingsOfSubject(e.FindingList, &e.Answer)
		if e.Node == "" {
			p.pendingPod(e)
		} else {
			p.taintsOfBoundPod(e)
		}
		p.nearMisses(e.NearMisses)
		p.fixes(e.Fixes)
		p.bullets("Notes", e.Notes)
	})
}

func (p *printer) taintsOfBoundPod(e *api.PodExplanation) {
	onDevices := slices.ContainsFunc(e.Taints, func(t api.PodTaint) bool { return t.Device != "" })
	heading := "Taints on its node" + when(onDevices, " and devices")
	section(p, heading, e.Taints, e.Totals["taints"], "TAINT|CLASS|AGE|IT TOLERATES|DEVICE", func(t api.PodTaint) []cell {
		by := cell{"nothing", caution}
		if t.Tolerated {
			by = tolerationCell(t.Toleration)
		}
		return []cell{textCell(t.String()), textCell(string(t.Class)), age(t.AgedTaint, e.At), by, textCell(t.Device)}
	})
}

func (p *printer) pendingPod(e *api.PodExplanation) {
	const header = "TAINT|CLASS|NODES|AGE|POOLS|SET BY|REMOVED BY"
	section(p, "Taints to blame", e.Taints, e.Totals["taints"], header, func(t api.PodTaint) []cell {
		return []cell{
			{t.String(), alarm},
			textCell(string(t.Class)),
			number(t.Nodes),
			age(t.AgedTaint, e.At),
			textCell(strings.Join(t.Pools, ", ")),
			textCell(t.SetBy),
			textCell(t.RemovedBy),
		}
	})
	takesSeveral := func(c api.Cure) bool { return len(c.Taints) > 1 }
	if len(e.Cures) > 1 && slices.ContainsFunc(e.Cures, takesSeveral) {
		section(p, "Without any one of these it could run", e.Cures, e.Totals["cures"], "TAINTS|NODES", func(c api.Cure) []cell {
			return []cell{textCell(taintList(c.Taints, 0)), number(c.Nodes)}
		})
	}
	if len(e.NodeGroups) > 0 {
		p.heading(strong, "Nodes")
		table(p, e.NodeGroups, e.Totals["nodeGroups"], "NAMES|COUNT|WHY NOT", func(g api.NodeGroup) []cell {
			return []cell{textCell(twoOf(g.ExampleNodes, g.Nodes)), number(g.Nodes), obstacle(g)}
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

func (p *printer) waitAndRequests(e *api.PodExplanation) {
	var facts []string
	if len(e.NodeGroups) > 0 && !e.Since.IsZero() {
		facts = append(facts, "has waited for "+ago(e.Since, e.At))
	}
	if len(e.Requests) > 0 {
		requests := slice.Map(slices.Sorted(maps.Keys(e.Requests)), func(name string) string { return name + "=" + e.Requests[name] })
		facts = append(facts, "requests "+strings.Join(requests, ", "))
	}
	if len(facts) > 0 {
		p.prose("", plain, "It "+strings.Join(facts, " and ")+".")
	}
	if e.SchedulerMessage != "" {
		p.prose("", faint, "The scheduler says: "+e.SchedulerMessage)
	}
}

func obstacle(g api.NodeGroup) cell {
	if g.Blamed {
		return cell{g.Reason, alarm}
	}
	return cell{g.Reason, tones[terms.Obstacles.Of(g.Obstacle).Tone]}
}

// why writes the part of a pod's explanation that holds for its fellow replicas too.
func (p *printer) why(head *api.Answer, why *api.Why) {
	if why.Summary != "" {
		p.prose("", plain, why.Summary)
	}
	if len(why.NodeGroups) > 0 {
		e := &api.PodExplanation{
			Answer:       api.Answer{At: head.At, Totals: map[string]int{"taints": len(why.Taints)}},
			Taints:       why.Taints,
			NodeGroups:   why.NodeGroups,
			Requirements: why.Requirements,
			Requests:     why.Requests,
		}
		p.waitAndRequests(e)
		p.pendingPod(e)
	}
	p.nearMisses(why.NearMisses)
	p.fixes(why.Fixes)
	p.bullets("Notes", why.Notes)
}

func (p *printer) nearMisses(misses []api.NearMiss) {
	p.bullets("Near misses", slice.Map(misses, func(m api.NearMiss) string { return m.Message }))
}

func (p *printer) fixes(fixes []api.Fix) {
	for i, fix := range fixes {
		if i == 0 {
			p.heading(strong, "What you can do")
		} else {
			p.blank()
		}
		p.fix(fmt.Sprintf("%s%d. ", indent, i+1), fix)
	}
}

func (p *printer) fix(prefix string, fix api.Fix) {
	p.prose(prefix, plain, fix.Description)
	isCommand := fix.Kind == api.RunCommand || fix.Kind == api.Investigate
	// Never wrapped: it is for pasting.
	for line := range strings.SplitSeq(fix.Text, "\n") {
		if isCommand {
			line = p.aimed(line)
		}
		p.line("       ", good, line)
	}
}
