package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

// report writes Markdown, and remembers the targets that were missed.
type report struct {
	w       io.Writer
	section string
	missed  []string
}

func (r *report) heading(title string) {
	r.section = title
	r.text("### " + title)
}

func (r *report) text(paragraph string) { fmt.Fprintf(r.w, "\n%s\n", paragraph) }

func (r *report) table(columns ...string) {
	fmt.Fprintln(r.w)
	r.row(columns...)
	r.row(slices.Repeat([]string{"---"}, len(columns))...)
}

func (r *report) row(cells ...string) { fmt.Fprintf(r.w, "| %s |\n", strings.Join(cells, " | ")) }

// mark returns a cell, which stands out if its figure misses the target.
func (r *report) mark(cell, target string, met bool) string {
	if met {
		return cell
	}
	r.missed = append(r.missed, r.section+": "+target)
	return "**" + cell + ", missed**"
}

// ratio writes a row that holds one CPU time against another.
func (r *report) ratio(name string, cpu, base, limit float64) {
	cell := fmt.Sprintf("%s (%s / %s)", times(cpu/base), seconds(cpu), seconds(base))
	r.row(name, r.mark(cell, name, cpu <= limit*base), times(limit))
}

func (r *report) conclude(t *testing.T) {
	if !t.Failed() {
		r.text("The exporter's counts equal the generator's.")
	}
	fmt.Fprintln(r.w)
	for _, target := range r.missed {
		t.Errorf("missed: %s", target)
	}
}

func sizeTitle(nodes int) string {
	return fmt.Sprintf("%s nodes and %s pods", count(nodes), count(nodes*podsPerNode))
}

func count[N int | float64](n N) string {
	digits := fmt.Sprintf("%.0f", float64(n))
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func memory(bytes float64) string {
	if bytes < 100<<20 {
		return fmt.Sprintf("%.1f MiB", bytes/(1<<20))
	}
	return count(bytes/(1<<20)) + " MiB"
}

func seconds(s float64) string {
	if s < 0.01 {
		return fmt.Sprintf("%.1f ms", s*1000)
	}
	if s < 1 {
		return fmt.Sprintf("%.0f ms", s*1000)
	}
	return fmt.Sprintf("%.3g s", s)
}

func times(factor float64) string { return fmt.Sprintf("%.3g×", factor) }

func fraction(share float64) string {
	if share > 1.0/3 {
		return fmt.Sprintf("%.2f", share)
	}
	return fmt.Sprintf("1/%.3g", 1/share)
}
