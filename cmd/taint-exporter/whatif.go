package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

type whatIfFlags struct {
	*questionFlags
	manifests *manifestFlags
	gate      *gate
	// proposal has the flags that need no more reading. complete adds the others, and the arguments.
	proposal              text.Proposal
	drain, roll, lose     bool
	surge, maxUnavailable int
}

func whatIfCommand(env *environment) *cobra.Command {
	f := &whatIfFlags{}
	const short = "Show what a change of taints, a drain, a roll or the loss of nodes would do, without doing it."
	cmd := &cobra.Command{
		Use:   "what-if [NODE...] [TAINT...]",
		Short: short,
		Long:  short + "\nTaints are written as for kubectl taint: key=value:Effect adds, key:Effect- and key- remove.",
		RunE:  f.whatIf,
	}
	f.questionFlags = addQuestionFlags(cmd, env)
	f.gate = addGate(cmd, simulate.WhatIfKinds(), "the change would do harm, or a drain is not known to complete")
	flags := cmd.Flags()
	flags.StringVarP(&f.proposal.Selector, "selector", "l", "", "Take the nodes that this label `SELECTOR` picks, instead of named ones.")
	flags.BoolVar(&f.drain, "drain", false, "Rehearse kubectl drain --ignore-daemonsets --delete-emptydir-data.")
	flags.BoolVar(&f.proposal.Force, "force", false, "With --drain or --roll: evict the pods that have no controller too.")
	flags.BoolVar(&f.roll, "roll", false, "Rehearse an upgrade: drain and replace the nodes, in the order given or by name.")
	flags.IntVar(&f.surge, "surge", 1, "With --roll: bring up `N` new nodes before each step. With 0 a drained node comes back as itself.")
	flags.IntVar(&f.maxUnavailable, "max-unavailable", 0,
		"With --roll: drain `N` more nodes in each step. By default 0, or 1 with --surge 0.")
	flags.BoolVar(&f.proposal.CordonAll, "cordon-all", false, "With --roll: cordon all the nodes at the start.")
	flags.BoolVar(&f.lose, "lose", false, "Show what follows if the nodes stop answering.")
	f.manifests = addManifestFlags(cmd, "Apply the workloads, budgets, nodes and pools at this `PATH` first, "+
		"or with no nodes named, its DeviceTaintRules. - is standard input.")
	for _, name := range []string{"overwrite", "ignore-daemonsets", "delete-emptydir-data"} {
		flags.Bool(name, false, "Always on; accepted so that kubectl's arguments can be pasted.")
		flags.Lookup(name).Hidden = true
	}
	cmd.ValidArgsFunction = f.completeNames("nodes")
	return cmd
}

// whatIf ignores the context's namespace, as kubectl drain does: a taint evicts the pods of all.
func (f *whatIfFlags) whatIf(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	proposal, err := f.complete(cmd.Flags(), args)
	if err != nil {
		return err
	}
	plugins, err := f.manifests.plugins()
	if err != nil {
		return err
	}
	src, err := f.open()
	if err != nil {
		return err
	}
	if len(f.manifests.paths) > 0 && len(proposal.Rules) == 0 {
		proposal.Manifests, err = f.manifests.read(ctx, src)
		if err != nil {
			return err
		}
		if err := proposal.Validate(); err != nil {
			return usageError{err}
		}
	}
	return question[api.WhatIf]{
		ask: func(view state.View, limit int) (*api.WhatIf, error) {
			if proposal.Manifests != nil {
				proposal.Installed = src.installedAdmission(ctx, proposal.Manifests, plugins)
			}
			limitGrowth()
			return text.AnswerWhatIf(ctx, view, proposal, limit)
		},
		text:       render.WhatIf,
		sharesRows: true,
		gate:       f.gate,
		findings:   func(w *api.WhatIf) findings { return findings{&w.Answer, w.Findings, w.FindingKinds} },
	}.run(ctx, f.questionFlags, src)
}

// complete returns the proposal, apart from its manifests, which need the source's namespace.
func (f *whatIfFlags) complete(flags *pflag.FlagSet, args []string) (text.Proposal, error) {
	p := f.proposal
	switch {
	case f.drain && f.roll, f.drain && f.lose, f.roll && f.lose:
		return p, usagef("choose one of --drain, --roll and --lose")
	case f.drain:
		p.Action = api.DrainNodes
	case f.roll:
		p.Action = api.RollNodes
	case f.lose:
		p.Action = api.LoseNodes
	default:
		p.Action = api.TaintNodes
	}
	if flags.Changed("surge") {
		p.Surge = &f.surge
	}
	if flags.Changed("max-unavailable") {
		p.MaxUnavailable = &f.maxUnavailable
	}
	p.Nodes, p.Taints = nodesAndTaints(args, p)

	// A DeviceTaintRule chooses its own devices.
	hasOptions := p.Action != api.TaintNodes || p.Force || p.CordonAll || p.Surge != nil || p.MaxUnavailable != nil
	if len(f.manifests.paths) > 0 && len(args) == 0 && p.Selector == "" && !hasOptions {
		var err error
		p.Rules, err = f.manifests.reader(f.env).DeviceTaintRules()
		if err != nil {
			return p, fmt.Errorf("%w. To apply other objects, also name the nodes and what to do to them", err)
		}
	}
	if err := p.Validate(); err != nil {
		return p, usageError{err}
	}
	return p, nil
}

// nodesAndTaints also takes kubectl's "node NAME" and "node/NAME".
func nodesAndTaints(args []string, p text.Proposal) (nodes, taints []string) {
	startsWithKind := len(args) > 0 && (args[0] == "node" || args[0] == "nodes")
	nameFollows := len(args) > 1 && !isTaintArg(args[1])
	if startsWithKind && (nameFollows || p.Selector != "") {
		args = args[1:]
	}

	firstTaint := slices.IndexFunc(args, isTaintArg)
	if firstTaint < 0 {
		firstTaint = len(args)
		hasSpareArg := len(args) > 1 || (len(args) == 1 && p.Selector != "")
		if p.Action == api.TaintNodes && hasSpareArg {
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
