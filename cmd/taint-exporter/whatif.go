package main

import (
	"context"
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
	selector              string
	drain, roll, lose     bool
	force, cordonAll      bool
	surge, maxUnavailable int
	flags                 *pflag.FlagSet
	admission             *admissionFlag
	manifests             *manifestFlags
	gate                  *gate
}

func whatIfCommand(env *environment) *cobra.Command {
	f := &whatIfFlags{}
	const short = "Show what a change of taints, a drain, a roll or the loss of nodes would do, without doing it."
	cmd := &cobra.Command{
		Use:   "what-if [NODE...] [TAINT...]",
		Short: short,
		Long:  short + "\nTaints are written as for kubectl taint: key=value:Effect adds, key:Effect- and key- remove.",
		RunE:  func(cmd *cobra.Command, args []string) error { return f.whatIf(cmd.Context(), env, args) },
	}
	f.questionFlags = addQuestionFlags(cmd, env)
	f.gate = addGate(cmd, simulate.WhatIfKinds(), "the change would do harm, or a drain is not known to complete")
	flags := cmd.Flags()
	f.flags = flags
	flags.StringVarP(&f.selector, "selector", "l", "", "Take the nodes that this label `SELECTOR` picks, instead of named ones.")
	flags.BoolVar(&f.drain, "drain", false, "Rehearse kubectl drain --ignore-daemonsets --delete-emptydir-data.")
	flags.BoolVar(&f.force, "force", false, "With --drain or --roll: evict the pods that have no controller too.")
	flags.BoolVar(&f.roll, "roll", false, "Rehearse an upgrade: drain and replace the nodes, in the order given or by name.")
	flags.IntVar(&f.surge, "surge", 1, "With --roll: bring up `N` new nodes before each step. With 0 a drained node comes back as itself.")
	flags.IntVar(&f.maxUnavailable, "max-unavailable", 0,
		"With --roll: drain `N` more nodes in each step. By default 0, or 1 with --surge 0.")
	flags.BoolVar(&f.cordonAll, "cordon-all", false, "With --roll: cordon all the nodes at the start.")
	flags.BoolVar(&f.lose, "lose", false, "Show what follows if the nodes stop answering.")
	f.manifests = addManifestFlags(cmd, "Apply the workloads, budgets, nodes and pools at this `PATH` first, "+
		"or with no nodes named, its DeviceTaintRules. - is standard input.")
	f.admission = addAdmissionFlag(cmd)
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
	plugins, err := f.admission.plugins()
	if err != nil {
		return err
	}
	var src *source
	return question[api.WhatIf]{
		scope: func(opened *source) error {
			src = opened
			return f.readManifests(ctx, src, &proposal)
		},
		ask: func(view state.View, limit int) (*api.WhatIf, error) {
			if proposal.Manifests != nil {
				proposal.Installed = src.installedAdmission(ctx, proposal.Manifests)
				proposal.Installed.Plugins = plugins
			}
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
	p := text.Proposal{Action: api.TaintNodes, Selector: f.selector, Force: f.force, CordonAll: f.cordonAll}
	for action, chosen := range map[api.Action]bool{api.DrainNodes: f.drain, api.RollNodes: f.roll, api.LoseNodes: f.lose} {
		if chosen && p.Action != api.TaintNodes {
			return p, usagef("choose one of --drain, --roll and --lose")
		}
		if chosen {
			p.Action = action
		}
	}
	if f.flags.Changed("surge") {
		p.Surge = &f.surge
	}
	if f.flags.Changed("max-unavailable") {
		p.MaxUnavailable = &f.maxUnavailable
	}
	p.Nodes, p.Taints = f.nodesAndTaints(args)

	// A DeviceTaintRule chooses its own devices.
	hasOptions := p.Action != api.TaintNodes || p.Force || p.CordonAll || p.Surge != nil || p.MaxUnavailable != nil
	if len(f.manifests.paths) > 0 && len(args) == 0 && f.selector == "" && !hasOptions {
		var err error
		p.Rules, err = f.manifests.reader(env).DeviceTaintRules()
		if err != nil {
			return p, fmt.Errorf("%w. To apply other objects, also name the nodes and what to do to them", err)
		}
	}
	if err := p.Validate(); err != nil {
		return p, usageError{err}
	}
	return p, nil
}

// readManifests gives the proposal those of -f, unless they were read as DeviceTaintRules.
func (f *whatIfFlags) readManifests(ctx context.Context, src *source, p *text.Proposal) (err error) {
	if len(f.manifests.paths) == 0 || len(p.Rules) > 0 {
		return nil
	}
	p.Manifests, err = src.manifests(ctx, f.manifests.reader(src.env))
	if err != nil {
		return err
	}
	if err := p.Validate(); err != nil {
		return usageError{err}
	}
	return nil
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
		needsTaint := !f.drain && !f.roll && !f.lose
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
