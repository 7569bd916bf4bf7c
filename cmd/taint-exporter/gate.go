package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// A gate decides which findings end a command with exitFindings.
type gate struct {
	known []string
	// chosen are the kinds of --fail-on.
	chosen []string
}

func addGate(cmd *cobra.Command, kinds []report.Kind) *gate {
	g := &gate{known: slice.Map(kinds, func(kind report.Kind) string { return string(kind) })}
	cmd.Flags().StringSliceVar(&g.chosen, "fail-on", nil,
		"Exit with 3 only for this `KIND`. Repeatable. The kinds: "+strings.Join(g.known, ", ")+".")
	completeFlag(cmd, "fail-on", oneOf(g.known))
	cmd.PreRunE = g.validate
	return g
}

// validate refuses an unknown kind, which would never fail anything.
func (g *gate) validate(cmd *cobra.Command, _ []string) error {
	if len(g.chosen) == 0 && cmd.Flags().Changed("fail-on") {
		return usagef("--fail-on needs a kind: one of %s", strings.Join(g.known, ", "))
	}
	for _, kind := range g.chosen {
		if slices.Contains(g.known, kind) {
			continue
		}
		if nearest, ok := suggest.Nearest(kind, g.known); ok {
			return usagef("--fail-on: unknown kind %q; did you mean %s?", kind, nearest)
		}
		return usagef("--fail-on: unknown kind %q; use one of %s", kind, strings.Join(g.known, ", "))
	}
	return nil
}

// fails looks at the chosen kinds if there are any, and else goes by the command's own rule.
func (g *gate) fails(counts map[report.Kind]int, otherwise bool) bool {
	if len(g.chosen) == 0 {
		return otherwise
	}
	return slices.ContainsFunc(g.chosen, func(kind string) bool { return counts[report.Kind(kind)] > 0 })
}
