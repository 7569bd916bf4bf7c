package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

func (p *printer) findings(s *api.Summary) {
	if len(s.LeadingFindings) == 0 {
		return
	}
	p.blank()
	table(p, s.LeadingFindings, 0, "KIND|COUNT|SEVERITY|MOST URGENT", func(f api.Finding) []cell {
		severity := nameCell(terms.Severities.Of(f.Severity))
		return []cell{{string(f.Kind), severity.tone}, number(s.FindingKinds[f.Kind]), severity, subjectOf(f)}
	})
}

// findingsOfSubject starts an explanation with what the report and the alerts say of its subject.
func (p *printer) findingsOfSubject(findings []api.Finding, head *api.Answer) {
	listSection(p, "Findings", findings, head.Totals["findingList"], func(f api.Finding) {
		standing := nameCell(terms.Severities.Of(f.Severity))
		switch {
		case f.Accepted:
			standing = textCell("accepted")
		case f.Planned:
			standing = textCell("planned")
		}
		facts := slice.Filter([]string{standing.text, timeOf(f, head.At)}, func(fact string) bool { return fact != "" })
		p.bullet(standing.tone, fmt.Sprintf("%s (%s): %s", f.Kind, strings.Join(facts, ", "), f.Message))
	})
}

// timeOf says when a finding is due, or for how long it has been so.
func timeOf(f api.Finding, now time.Time) string {
	isDeadline := f.Kind.Timing() == report.DueWithin || f.Kind == report.EvictionOverdue
	switch {
	case f.At.IsZero():
		return ""
	case isDeadline && !f.At.Before(now):
		return countdown(int64(f.At.Sub(now).Seconds()))
	case isDeadline:
		return ago(f.At, now) + " late"
	case f.Kind.Timing() == report.NewerThan:
		return ago(f.At, now) + " ago"
	}
	return "for " + ago(f.At, now)
}

func subjectOf(f api.Finding) cell {
	switch s := f.Subject; {
	case s.Workload != "":
		return workloadName(api.WorkloadRef{Namespace: s.Namespace, Workload: s.Workload, WorkloadType: s.WorkloadType})
	case s.Pod != "":
		return textCell(s.Namespace + "/" + s.Pod)
	}
	return textCell(cmp.Or(f.Subject.Zone, f.Subject.Node, f.Subject.Key))
}

func (p *printer) accepted(s *api.Summary) {
	const header = "KIND|COUNT|SUBJECT"
	section(p, "Accepted in the configuration", s.AcceptedFindings, s.Totals["acceptedFindings"], header, func(f api.Finding) []cell {
		return []cell{textCell(string(f.Kind)), number(f.Count), subjectOf(f)}
	})
	p.bullets("Entries of accept that match nothing"+when(s.Filtered, " in these namespaces"), slice.Map(s.UnusedAccepts, acceptEntry))
}

// acceptEntry writes one as the configuration would.
func acceptEntry(a api.Accept) string {
	var fields []string
	add := func(name, value string) {
		if value != "" {
			fields = append(fields, name+": "+yamlScalar(value))
		}
	}
	add("kind", a.Kind)
	add("namespace", a.Namespace)
	add("workload", a.Workload)
	add("node", a.Node)
	add("key", a.Key)
	return "{" + strings.Join(fields, ", ") + "}"
}

var plainScalar = regexp.MustCompile(`^[a-zA-Z][\w./-]*$`)

func yamlScalar(value string) string {
	if plainScalar.MatchString(value) {
		return value
	}
	return strconv.Quote(value)
}

// nextStep points at the most urgent finding that has a pod or a node to ask about.
func (p *printer) nextStep(s *api.Summary) {
	at := slices.IndexFunc(s.LeadingFindings, func(f api.Finding) bool { return f.Subject.Pod+f.Subject.Node != "" })
	if at < 0 {
		return
	}
	f := s.LeadingFindings[at]
	subject := f.Subject
	if slices.Contains(report.Risks(), f.Kind) {
		entry := api.Accept{Kind: string(f.Kind), Namespace: subject.Namespace, Workload: cmp.Or(subject.Workload, subject.Pod)}
		p.heading(faint, "If the first risk is meant, say so in the file of --config.file:")
		p.line(indent, plain, fmt.Sprintf("accept: [%s]", acceptEntry(entry)))
		return
	}
	p.heading(faint, "For the cause of the most urgent finding, and a fix:")
	if subject.Pod == "" || f.Kind == report.PodsEvicted {
		p.line(indent, plain, p.command("explain", "node", quote.Name(subject.Node)))
	} else {
		p.line(indent, plain, p.command("explain", "pod", quote.Name(subject.Namespace+"/"+subject.Pod)))
	}
}
