package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (p *printer) findings(s *api.Summary) {
	if len(s.LeadingFindings) == 0 {
		return
	}
	p.blank()
	table(p, s.LeadingFindings, 0, "KIND|COUNT|SEVERITY|MOST URGENT", func(f api.Finding) []cell {
		t := map[report.Severity]tone{report.Critical: alarm, report.Warning: caution}[f.Severity]
		return []cell{{string(f.Kind), t}, number(s.FindingKinds[f.Kind]), {string(f.Severity), t}, subjectOf(f)}
	})
}

func subjectOf(f api.Finding) cell {
	switch s := f.Subject; {
	case s.Workload != "":
		return workloadName(api.WorkloadRef{Namespace: s.Namespace, Workload: s.Workload, WorkloadType: s.WorkloadType})
	case s.Pod != "":
		return textCell(s.Namespace + "/" + s.Pod)
	}
	return textCell(cmp.Or(f.Subject.Node, f.Subject.Key))
}

func (p *printer) accepted(s *api.Summary) {
	section(p, "Accepted in the configuration", s.AcceptedFindings, s.Totals["acceptedFindings"], "KIND|COUNT|SUBJECT", func(f api.Finding) []cell {
		return []cell{textCell(string(f.Kind)), number(f.Count), subjectOf(f)}
	})
	p.bullets("Entries of accept that match nothing"+when(s.Filtered, " in these namespaces"), slice.Map(s.UnusedAccepts, acceptEntry))
}

// acceptEntry writes one as the configuration would.
func acceptEntry(a api.Accept) string {
	var fields []string
	for _, field := range [][2]string{{"kind", a.Kind}, {"namespace", a.Namespace}, {"workload", a.Workload}, {"node", a.Node}, {"key", a.Key}} {
		if field[1] != "" {
			fields = append(fields, field[0]+": "+field[1])
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// nextStep points at the most urgent finding that has a pod or a node to ask about.
func (p *printer) nextStep(s *api.Summary) {
	at := slices.IndexFunc(s.LeadingFindings, func(f api.Finding) bool { return f.Subject.Pod+f.Subject.Node != "" })
	if at < 0 {
		return
	}
	f := s.LeadingFindings[at]
	subject, step := f.Subject, "For the cause of the most urgent finding, and a fix:"
	command := p.command("explain", "pod", subject.Namespace+"/"+subject.Pod)
	switch {
	case slices.Contains(report.Risks(), f.Kind):
		step = "If the first risk is meant, say so in the file of --config.file:"
		command = fmt.Sprintf("accept: [%s]", acceptEntry(api.Accept{Kind: string(f.Kind), Namespace: subject.Namespace, Workload: cmp.Or(subject.Workload, subject.Pod)}))
	case subject.Pod == "" || f.Kind == report.PodsEvicted:
		command = p.command("explain", "node", subject.Node)
	}
	p.heading(faint, "%s", step)
	p.line(indent, plain, command)
}
