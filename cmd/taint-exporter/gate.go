package main

import (
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// A gate decides which findings end a command with exitFindings.
type gate struct {
	known []string
	// onFindings is --fail-on-findings, and chosen has the kinds of --fail-on. Each adds to the other.
	onFindings bool
	chosen     []string
	// alwaysOn is for a command that, given neither flag, fails as with --fail-on-findings.
	alwaysOn bool
}

// addGate takes the kinds that the command can find, and the condition for the help of --fail-on-findings.
func addGate(cmd *cobra.Command, kinds []report.Kind, condition string) *gate {
	g := &gate{known: slice.Strings(kinds)}
	cmd.Flags().BoolVar(&g.onFindings, "fail-on-findings", false, "Exit with 3 if "+condition+".")
	cmd.Flags().StringSliceVar(&g.chosen, "fail-on", nil,
		"Exit with 3 for this `KIND`, and without --fail-on-findings for no other. Repeatable. The kinds: "+strings.Join(g.known, ", ")+".")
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
		if err := checkChoice("fail-on", "kind", kind, g.known); err != nil {
			return err
		}
	}
	return nil
}

// findings are what a gate reads of an answer.
type findings struct {
	head *api.Answer
	// byDefault counts those that fail under --fail-on-findings, and byKind those of every kind.
	byDefault int
	byKind    map[report.Kind]int
}

// judge reports whether the findings fail the gate. If a flag has shaped the gate, it records why in the answer.
func (g *gate) judge(found findings) (fails bool) {
	if !g.onFindings && len(g.chosen) == 0 {
		return g.alwaysOn && found.byDefault > 0
	}
	verdict := &api.Gate{OnFindings: g.onFindings, Kinds: map[report.Kind]int{}, Ignored: map[report.Kind]int{}}
	if g.onFindings {
		verdict.Findings = found.byDefault
	}
	failing := verdict.Findings
	for _, name := range g.chosen {
		kind := report.Kind(name)
		verdict.Kinds[kind] = found.byKind[kind]
		failing += found.byKind[kind]
	}
	verdict.Fails = failing > 0
	if !verdict.Fails {
		maps.Copy(verdict.Ignored, found.byKind)
		maps.DeleteFunc(verdict.Ignored, func(_ report.Kind, count int) bool { return count == 0 })
	}
	found.head.Gate = verdict
	return verdict.Fails
}
