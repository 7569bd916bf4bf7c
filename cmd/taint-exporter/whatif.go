package main

import (
	"context"
	"slices"
	"strings"

	"github.com/alecthomas/kingpin/v2"

	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func whatIfCommand(app *kingpin.Application) command {
	clause := app.Command("what-if", "Show what a change of taints, a drain or the loss of nodes would do, without doing it.")
	flags := addQuestionFlags(clause)
	selector := clause.Flag("selector", "Take the nodes that this label selector picks, instead of named ones.").Short('l').PlaceHolder("SELECTOR").String()
	drain := clause.Flag("drain", "Rehearse kubectl drain --ignore-daemonsets --delete-emptydir-data.").Bool()
	force := clause.Flag("force", "With --drain: evict the pods that have no controller too.").Bool()
	lose := clause.Flag("lose", "Show what follows if the nodes stop answering.").Bool()
	filenames := clause.Flag("filename", "Apply the DeviceTaintRules in this file, or with - in standard input. Repeatable.").Short('f').PlaceHolder("PATH").Strings()
	gate := clause.Flag("fail-on-findings", "Exit with 3 if the change would do harm, or a drain would not complete.").Bool()
	only := addFailOn(clause, text.WhatIfKinds())
	for _, name := range []string{"overwrite", "ignore-daemonsets", "delete-emptydir-data"} {
		clause.Flag(name, "Always on; accepted so that kubectl's arguments can be pasted.").Hidden().Bool()
	}
	args := clause.Arg("nodes-and-taints", "Nodes, then taints as for kubectl taint: key=value:Effect adds, key:Effect- and key- remove.").Strings()
	return command{clause, func(ctx context.Context, env *environment) error {
		proposal := text.Proposal{Action: api.TaintNodes, Selector: *selector, Force: *force}
		switch {
		case *drain && *lose:
			return usagef("choose one of --drain and --lose")
		case *drain:
			proposal.Action = api.DrainNodes
		case *lose:
			proposal.Action = api.LoseNodes
		}
		proposal.Nodes, proposal.Taints = nodesAndTaints(proposal, *args)
		if len(*filenames) > 0 {
			if len(*args) > 0 || *selector != "" || *drain || *lose || *force {
				return usagef("a DeviceTaintRule chooses its own devices, so --filename takes no nodes, taints, --drain or --lose")
			}
			var err error
			if proposal.Rules, err = (files.Files{Paths: *filenames, Stdin: env.stdin, Logger: env.logger}).DeviceTaintRules(); err != nil {
				return err
			}
		}
		if err := proposal.Validate(); err != nil {
			return usageError{err}
		}
		// Like kubectl drain it ignores the context's namespace: a taint evicts the pods of all.
		return question[api.WhatIf]{
			ask:   func(view state.View, limit int) (*api.WhatIf, error) { return text.WhatIf(view, proposal, limit) },
			text:  render.WhatIf,
			fails: func(w *api.WhatIf) bool { return only.fails(w.FindingKinds, *gate && w.Findings > 0) },
		}.run(ctx, env, flags)
	}}
}

// nodesAndTaints also takes kubectl's "node NAME" and "node/NAME".
func nodesAndTaints(p text.Proposal, args []string) (nodes, taints []string) {
	isTaint := func(arg string) bool { return strings.ContainsAny(arg, "=:") || strings.HasSuffix(arg, "-") }
	if len(args) > 0 && (args[0] == "node" || args[0] == "nodes") && (p.Selector != "" || len(args) > 1 && !isTaint(args[1])) {
		args = args[1:]
	}
	split := slices.IndexFunc(args, isTaint)
	if split < 0 {
		split = len(args)
		if p.Action == api.TaintNodes && (split > 1 || split == 1 && p.Selector != "") {
			split-- // the last is meant as one, and lacks its effect
		}
	}
	for _, name := range args[:split] {
		nodes = append(nodes, strings.TrimPrefix(name, "node/"))
	}
	return nodes, args[split:]
}
