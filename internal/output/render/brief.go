package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// examplesOfKind is how many findings of one kind the brief report lists.
const examplesOfKind = 3

// BriefSummary writes the report's findings alone, so that the most urgent stay on the screen.
func BriefSummary(w io.Writer, style Style, s *api.Summary) error {
	return write(w, style, func(p *printer) {
		p.headline(s)
		p.origin(&s.Answer)
		var notes []string
		for _, severity := range terms.Severities {
			findings := slice.Filter(s.FindingList, func(f api.Finding) bool {
				return f.Severity == severity.Name && !f.Planned && !f.Accepted
			})
			crowdsOut := p.Rows > 0 && severity.Name == report.Info && len(findings) > examplesOfKind && countOf(findings) < s.Findings
			if crowdsOut {
				notes = append(notes, "Not urgent, and not listed here: "+count(countOf(findings), "finding")+".")
			} else if len(findings) > 0 {
				p.heading(cmp.Or(tones[severity.Tone], strong), severity.Label)
				p.findingsByKind(findings, s.At)
			}
		}
		p.bullets("Notes", slices.Concat(notes, noFindings(s), s.Notes))
		p.nextStep(s)
		p.heading(faint, "For every pod and taint:")
		p.line(indent, plain, p.command(slices.Concat([]string{"report", "--inventory"}, p.Scope)...))
	})
}

// countOf adds up findings as the headline does.
func countOf(findings []api.Finding) (total int) {
	for _, f := range findings {
		total += f.Count
	}
	return total
}

// findingsByKind takes a list that has each kind's findings together.
func (p *printer) findingsByKind(findings []api.Finding, now time.Time) {
	for len(findings) > 0 {
		kind := findings[0].Kind
		end := slices.IndexFunc(findings, func(f api.Finding) bool { return f.Kind != kind })
		if end < 0 {
			end = len(findings)
		}
		p.findingsOfKind(findings[:end], now)
		findings = findings[end:]
	}
}

func (p *printer) findingsOfKind(findings []api.Finding, now time.Time) {
	examples := findings
	// To list one more takes no more room than to count it.
	if p.Rows > 0 && len(findings) > examplesOfKind+1 {
		examples = findings[:examplesOfKind]
	}
	for _, f := range examples {
		p.prose(timeColumn(timeOf(f, now)), plain, f.Message)
	}
	if more := len(findings) - len(examples); more > 0 {
		p.prose(timeColumn(""), faint, fmt.Sprintf("... and %d more like these", more))
	}
}

func timeColumn(text string) string { return fmt.Sprintf("%s%-10s  ", indent, text) }

// noFindings counts what the inventory lists and a reader might miss here.
func noFindings(s *api.Summary) (notes []string) {
	unblamed := 0
	for v, pods := range s.Verdicts {
		if !v.BlamesTaints() && v != blame.Undetermined {
			unblamed += pods
		}
	}
	if unblamed > 0 {
		notes = append(notes, "Pending with no taint to blame: "+count(unblamed, "pod")+".")
	}
	if pods := s.Verdicts[blame.Undetermined]; pods > 0 {
		notes = append(notes, "Pending for a reason that cannot be told: "+count(pods, "pod")+".")
	}
	if planned := countOf(slice.Filter(s.FindingList, func(f api.Finding) bool { return f.Planned })); planned > 0 {
		notes = append(notes, "Planned, and so not counted: "+count(planned, "finding")+".")
	}
	return notes
}
