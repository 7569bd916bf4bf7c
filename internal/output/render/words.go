package render

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// origin says what an answer was made from, so that nobody takes a demo or last week's dump for the cluster.
func (p *printer) origin(a *api.Answer) {
	at := a.At.Format(time.RFC3339)
	line := cell{"From the live cluster at " + at + ".", faint}
	switch a.Source {
	case state.SourceDemo:
		line = cell{"From the built-in demo, not a real cluster, at " + at + ".", caution}
	case state.SourceFile:
		line.text = "From saved files, judged at " + at + "."
	}
	if a.Redacted {
		line.text += " Values are redacted."
	}
	p.prose("", line.tone, line.text)
	switch {
	case len(a.Namespaces) > 0:
		p.prose("", caution, "Only pods in "+strings.Join(a.Namespaces, ", ")+" are covered; -A covers all namespaces.")
	case a.Filtered:
		p.prose("", caution, "The pods of some namespaces are left out.")
	}
	if !a.Synced {
		p.prose("", alarm, "Not synced, so this may be out of date: "+a.Problem)
	}
}

// scope ends a count or an all-clear, so that neither speaks for the namespaces that are left out.
func scope(a *api.Answer) string {
	switch {
	case len(a.Namespaces) == 1:
		return " in namespace " + a.Namespaces[0]
	case a.Filtered:
		return " in the namespaces covered"
	}
	return ""
}

func count(n int, noun string) string { return text.Plural(n, noun) }

func podName(p api.PodRef) cell { return textCell(p.Namespace + "/" + p.Name) }

func workloadName(w api.WorkloadRef) cell {
	return textCell(w.Namespace + "/" + w.Workload + " (" + w.WorkloadType + ")")
}

// tolerationCell spells out the toleration with no key, which is the one that a reader must not overlook.
func tolerationCell(t *corev1.Toleration) cell {
	if t.Key != "" || t.TolerationSeconds != nil {
		return textCell(taint.DescribeToleration(t))
	}
	if t.Effect == "" {
		return textCell("every taint")
	}
	return textCell("every " + string(t.Effect) + " taint")
}

func taintList(taints []taint.Taint, more int) string {
	return text.ListOf(slice.Map(taints, taint.Taint.String), len(taints)+more)
}

func twoOf(names []string, total int) string { return text.ListOf(slice.First(names, 2), total) }

func fewOf(names []string, total int) string { return text.ListOf(slice.First(names, 3), total) }

func span(d time.Duration) string { return duration.HumanDuration(max(0, d)) }

func ago(since, now time.Time) string {
	if since.IsZero() {
		return ""
	}
	return span(now.Sub(since))
}

// age says so if it is only a lower bound, and does not pass off "just looked" as an age.
func age(t api.AgedTaint, now time.Time) cell {
	switch {
	case t.AgeSource == "":
		return textCell("")
	case t.AgeSource.Exact():
		return textCell(ago(t.Since, now))
	case t.AgeSource == taint.Undated, t.AgeSource == taint.FromFirstSight && now.Sub(t.Since) < time.Minute:
		return cell{"unknown", faint}
	}
	return textCell("over " + ago(t.Since, now))
}

func countdown(seconds int64) string {
	if seconds == 0 {
		return "now"
	}
	return "in " + period(seconds)
}

// period keeps the seconds, which matter in a countdown as they do not in an age.
func period(seconds int64) string {
	d := time.Duration(seconds) * time.Second
	if d >= 3*time.Hour {
		return span(d)
	}
	switch {
	case d%time.Hour == 0:
		return strings.TrimSuffix(d.String(), "0m0s")
	case d%time.Minute == 0:
		return strings.TrimSuffix(d.String(), "0s")
	}
	return d.String()
}

func evicted(e *api.Eviction, now time.Time) cell {
	at := countdown(e.AfterSeconds)
	if late := now.Sub(e.Deadline); late >= 5*time.Second {
		at = "due " + span(late) + " ago"
	}
	return cell{at + when(e.Basis == eviction.Estimated, " (est.)"), alarm}
}

func verdict(v blame.Verdict) cell { return nameCell(terms.Verdicts.Of(v)) }

func when[S ~string](condition bool, s S) S {
	if condition {
		return s
	}
	return ""
}

const budgetsDoNotProtect = "Disruption budgets do not protect against taints."
