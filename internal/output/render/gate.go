package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// Gate writes the line above a gated answer, which says why the exit code is what it is.
func Gate(w io.Writer, style Style, a *api.Answer) error {
	if a.Gate == nil {
		return nil
	}
	return write(w, style, func(p *printer) {
		if a.Gate.Fails {
			p.prose("", alarm, "Fails the gate: "+gateFailures(a.Gate)+".")
			return
		}
		line := "Passes the gate"
		if a.Filtered {
			line += " in the namespaces that are covered"
		}
		line += ": " + gateDemands(a.Gate) + "."
		if ignored := kindCounts(a.Gate.Ignored); len(ignored) > 0 {
			p.prose("", caution, line+" It lets through "+strings.Join(ignored, ", ")+".")
			return
		}
		p.prose("", good, line)
	})
}

// failsGate is for headlines, which must not give the all-clear under an exit code that says otherwise.
func failsGate(a *api.Answer) bool { return a.Gate != nil && a.Gate.Fails }

func gateFailures(g *api.Gate) string {
	var reasons []string
	if g.Findings > 0 {
		reasons = append(reasons, count(g.Findings, "finding"))
	}
	if named := kindCounts(g.Kinds); len(named) > 0 {
		reasons = append(reasons, "--fail-on matches "+strings.Join(named, ", "))
	}
	return strings.Join(reasons, "; ")
}

func gateDemands(g *api.Gate) string {
	var absent []string
	if g.OnFindings {
		absent = append(absent, "no finding that fails by default")
	}
	for _, kind := range slices.Sorted(maps.Keys(g.Kinds)) {
		absent = append(absent, "no "+string(kind))
	}
	return strings.Join(absent, ", ")
}

// kindCounts leaves out the kinds of which there is none.
func kindCounts(counts map[report.Kind]int) []string {
	var phrases []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		if counts[kind] > 0 {
			phrases = append(phrases, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	return phrases
}
