package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kingpin/v2"

	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// failOn is the value of --fail-on: the kinds of findings that alone make exit code 3.
type failOn struct{ known, chosen []string }

func addFailOn(clause *kingpin.CmdClause, kinds []report.Kind) *failOn {
	f := &failOn{}
	for _, kind := range kinds {
		f.known = append(f.known, string(kind))
	}
	clause.Flag("fail-on", "Exit with 3 only for this kind. Repeatable. The kinds: "+strings.Join(f.known, ", ")+".").
		PlaceHolder("KIND").HintOptions(f.known...).SetValue(f)
	return f
}

func (f *failOn) String() string     { return strings.Join(f.chosen, ",") }
func (f *failOn) IsCumulative() bool { return true }

// Set refuses an unknown kind, which would never fail anything.
func (f *failOn) Set(kinds string) error {
	for kind := range strings.SplitSeq(kinds, ",") {
		if nearest, isNear := suggest.Nearest(kind, f.known); isNear && nearest != kind {
			return usagef("--fail-on: unknown kind %q; did you mean %s?", kind, nearest)
		} else if !slices.Contains(f.known, kind) {
			return usagef("--fail-on: unknown kind %q; use one of %s", kind, strings.Join(f.known, ", "))
		}
		f.chosen = append(f.chosen, kind)
	}
	return nil
}

// fails looks at the chosen kinds if there are any, and else goes by the command's own rule.
func (f *failOn) fails(counts map[report.Kind]int, otherwise bool) bool {
	if len(f.chosen) == 0 {
		return otherwise
	}
	return slices.ContainsFunc(f.chosen, func(kind string) bool { return counts[report.Kind(kind)] > 0 })
}
