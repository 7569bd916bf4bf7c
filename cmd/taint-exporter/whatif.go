package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

type whatIfFlags struct {
	*questionFlags
	selector           string
	drain, force, lose bool
	manifests          *manifestFlags
	gate               *gate
}

func whatIfCommand(env *environment) *cobra.Command {
	f := &whatIfFlags{}
	const short = "Show what a change of taints, a drain or the loss of nodes would do, without doing it."
	cmd := &cobra.Command{
		Use:   "what-if [NODE...] [TAINT...]",
		Short: short,
		Long:  short + "\nTaints are written as for kubectl taint: key=value:Effect adds, key:Effect- and key- remove.",
		RunE:  func(cmd *cobra.Command, args []string) error { return f.whatIf(cmd.Context(), env, args) },
	}
	f.questionFlags = addQuestionFlags(cmd, env)
	f.gate = addGate(cmd, simulate.WhatIfKinds(), "the change would do harm, or a drain is not known to complete")
	flags := cmd.Flags()
	flags.StringVarP(&f.selector, "selector", "l", "", "Take the nodes that this label `SELECTOR` picks, instead of named ones.")
	flags.BoolVar(&f.drain, "drain", false, "Rehearse kubectl drain --ignore-daemonsets --delete-emptydir-data.")
	flags.BoolVar(&f.force, "force", false, "With --drain: evict the pods that have no controller too.")
	flags.BoolVar(&f.lose, "lose", false, "Show what follows if the nodes stop answering.")
	f.manifests = addManifestFlags(cmd, "Apply the DeviceTaintRules at this `PATH`, or with - in standard input.")
	for _, name := range []string{"overwrite", "ignore-daemonsets", "delete-emptydir-data"} {
		flags.Bool(name, false, "Always on; accepted so that kubectl's arguments can be pasted.")
		flags.Lookup(name).Hidden = true
	}
	cmd.ValidArgsFunction = f.completeNames(env, "nodes")
	return cmd
}

// whatIf ignores the context's namespace, as kubectl drain does: a taint evicts the pods of all.
func (f *whatIfFlags) whatIf(ctx context.Context, env *environment, args []string) error {
	proposal, err := f.proposal(env, args)
	if err != nil {
		return err
	}
	return question[api.WhatIf]{
		ask: func(view state.View, limit int) (*api.WhatIf, error) {
			limitGrowth()
			return text.AnswerWhatIf(ctx, view, proposal, limit)
		},
		text:       render.WhatIf,
		sharesRows: true,
		gate:       f.gate,
		findings:   func(w *api.WhatIf) findings { return findings{&w.Answer, w.Findings, w.FindingKinds} },
	}.run(ctx, env, f.questionFlags)
}

func (f *whatIfFlags) proposal(env *environment, args []string) (text.Proposal, error) {
	p := text.Proposal{Action: api.TaintNodes, Selector: f.selector, Force: f.force}
	switch {
	case f.drain && f.lose:
		return p, usagef("choose one of --drain and --lose")
	case f.drain:
		p.Action = api.DrainNodes
	case f.lose:
		p.Action = api.LoseNodes
	}
	p.Nodes, p.Taints = f.nodesAndTaints(args)
	if len(f.manifests.paths) > 0 {
		if len(args) > 0 || f.selector != "" || f.drain || f.lose || f.force {
			return p, usagef("a DeviceTaintRule chooses its own devices, so --filename takes no nodes, taints, --drain or --lose")
		}
		var err error
		if p.Rules, err = f.manifests.reader(env).DeviceTaintRules(); err != nil {
			return p, err
		}
	}
	if err := p.Validate(); err != nil {
		return p, usageError{err}
	}
	return p, nil
}

// nodesAndTaints also takes kubectl's "node NAME" and "node/NAME".
func (f *whatIfFlags) nodesAndTaints(args []string) (nodes, taints []string) {
	startsWithKind := len(args) > 0 && (args[0] == "node" || args[0] == "nodes")
	nameFollows := len(args) > 1 && !isTaintArg(args[1])
	if startsWithKind && (nameFollows || f.selector != "") {
		args = args[1:]
	}

	firstTaint := slices.IndexFunc(args, isTaintArg)
	if firstTaint < 0 {
		firstTaint = len(args)
		needsTaint := !f.drain && !f.lose
		hasSpareArg := len(args) > 1 || (len(args) == 1 && f.selector != "")
		if needsTaint && hasSpareArg {
			firstTaint-- // the last is meant as a taint, and lacks its effect
		}
	}
	for _, name := range args[:firstTaint] {
		nodes = append(nodes, strings.TrimPrefix(name, "node/"))
	}
	return nodes, args[firstTaint:]
}

func isTaintArg(arg string) bool {
	return strings.ContainsAny(arg, "=:") || strings.HasSuffix(arg, "-")
}
