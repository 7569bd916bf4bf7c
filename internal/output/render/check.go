package render

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// Check writes whether manifests would run: a line for each workload, and then what there is to say of it.
func Check(w io.Writer, style Style, c *api.Check) error {
	return write(w, style, func(p *printer) {
		headline := checkHeadline(c)
		p.prose("", headline.tone, headline.text)
		p.origin(&c.Answer)
		if len(c.AddedNodes) > 0 {
			p.prose("", faint, "With "+fewOf(c.AddedNodes, len(c.AddedNodes))+" from the manifests.")
		}
		if len(c.Workloads) > 0 {
			p.blank()
			table(p, c.Workloads, c.Totals["workloads"], "WORKLOAD|PLACED|VERDICT|REMARKS", checkedRow)
		}
		for i := range c.Workloads {
			p.checked(&c.Answer, &c.Workloads[i])
		}
		p.notRead(c)
		for _, note := range c.Notes {
			p.heading(faint, note)
		}
	})
}

func checkedRow(w api.CheckedWorkload) []cell {
	return []cell{checkedName(&w), textCell(outOf(w.Placed, w.Replicas)), checkVerdict(&w), {remarks(&w), caution}}
}

func checkHeadline(c *api.Check) cell {
	headline := workloadsHeadline(c)
	if notRead := c.Totals["notRead"]; notRead > 0 {
		headline.text += "; " + count(notRead, "object") + " not read"
	}
	if headline.tone == good && (failsGate(&c.Answer) || len(c.NotRead) > 0) {
		headline.tone = plain
	}
	return headline
}

func workloadsHeadline(c *api.Check) cell {
	workloads := count(c.Totals["workloads"], "workload")
	unchecked := c.Kinds[report.Undetermined]
	failing := c.Findings - unchecked
	wouldNotRun := func(w api.CheckedWorkload) bool { return w.Finding }
	isUnsure := func(w api.CheckedWorkload) bool { return w.Verdict != blame.Fits || w.RolloutStalls }
	switch {
	case c.Totals["workloads"] == 0:
		return cell{"The files hold no workload to check", plain}
	case c.Findings > 0 && !slices.ContainsFunc(c.Workloads, wouldNotRun):
		return cell{fmt.Sprintf("%d of %s would tolerate a reserved taint", c.Findings, workloads), alarm}
	case c.Findings > 0 && c.Kinds[report.UnexpectedToleration] > 0:
		return cell{fmt.Sprintf("%d of %s would tolerate a reserved taint, or not run as asked", c.Findings, workloads), alarm}
	case failing > 0 && unchecked > 0:
		return cell{fmt.Sprintf("%d of %s would not run as asked, and %d could not be checked", failing, workloads, unchecked), alarm}
	case failing > 0:
		return cell{fmt.Sprintf("%d of %s would not run as asked", failing, workloads), alarm}
	case unchecked > 0:
		return cell{fmt.Sprintf("%d of %s could not be checked", unchecked, workloads), alarm}
	case c.Kinds[report.PodsPreempted] > 0:
		return cell{fmt.Sprintf("%d of %s would run only by preempting other pods", c.Kinds[report.PodsPreempted], workloads), caution}
	case slices.ContainsFunc(c.Workloads, isUnsure):
		return cell{"Checked " + workloads + ": not every pod is sure to be bound", caution}
	}
	return cell{"Checked " + workloads + ": every pod would be bound", good}
}

func (p *printer) notRead(c *api.Check) {
	if len(c.NotRead) == 0 {
		return
	}
	p.heading(caution, "Not read, for lack of a pod template or of a known version. Any pods that come of these are not checked:")
	table(p, c.NotRead, c.Totals["notRead"], "KIND|NAME|API VERSION", func(o api.ObjectRef) []cell {
		return []cell{textCell(o.Kind), textCell(path.Join(o.Namespace, o.Name)), textCell(o.APIVersion)}
	})
}

// checkedName tells apart the templates of one object.
func checkedName(w *api.CheckedWorkload) cell {
	name := workloadName(w.WorkloadRef)
	name.text += when(w.Template != "", " "+w.Template)
	return name
}

func checkVerdict(w *api.CheckedWorkload) cell {
	switch {
	case w.Finding:
		return cell{string(w.Verdict), alarm}
	case w.Verdict == blame.Fits:
		return cell{string(w.Verdict), good}
	}
	return cell{string(w.Verdict) + when(w.Accepted, " (accepted)"), caution}
}

func remarks(w *api.CheckedWorkload) string {
	all := slice.Map(w.Risks, func(risk report.Kind) string {
		return terms.FindingKinds.Of(risk).Phrase() + when(slices.Contains(w.AcceptedRisks, risk), " (accepted)")
	})
	if len(w.Pools) > 0 {
		all = append(all, "pool "+fewOf(w.Pools, len(w.Pools))+" may add nodes")
	}
	if w.Suspended {
		all = append(all, "suspended")
	}
	if w.InWaves {
		all = append(all, "runs in waves")
	}
	if w.RolloutStalls {
		all = append(all, "its rollout may stall")
	}
	if len(w.Victims) > 0 {
		all = append(all, "preempts "+count(len(w.Victims), "pod"))
	}
	if c := w.Coverage; c != nil && c.Covered < c.Selected {
		all = append(all, "misses "+count(c.Selected-c.Covered, "node"))
	}
	if w.Coverage != nil && slices.ContainsFunc(w.Coverage.Missed, func(m api.Missed) bool { return len(m.Pools) > 0 }) {
		all = append(all, "misses a pool")
	}
	return strings.Join(all, "; ")
}

func (p *printer) checked(head *api.Answer, w *api.CheckedWorkload) {
	why := w.Why
	isMissing := w.Coverage != nil && len(w.Coverage.Missed) > 0
	if len(w.Victims) > 0 {
		why.Notes = append(slices.Clip(why.Notes), "It would preempt "+somePods(w.Victims, 3, len(w.Victims))+".")
	}
	if w.Verdict == blame.Fits && len(why.Notes) == 0 && !isMissing {
		return
	}
	v := checkVerdict(w)
	p.heading(v.tone, "== "+checkedName(w).text+": "+v.text)
	if len(w.Pools) > 0 && !w.Finding {
		p.prose("", caution, fmt.Sprintf("This is no finding, but %s can run only if a pool adds nodes.",
			count(w.Replicas-w.Placed, "pod")))
	}
	if isMissing && len(why.NodeGroups) == 0 {
		p.why(head, &api.Why{Summary: why.Summary})
		p.missed(w.Coverage)
		why.Summary = ""
		isMissing = false
	}
	p.why(head, &why)
	if isMissing {
		p.missed(w.Coverage)
	}
}
