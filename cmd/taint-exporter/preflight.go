package main

import (
	"fmt"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func preflightCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preflight",
		Short: "Say which nodes cannot be drained and why, and which node or zone cannot be lost.",
		Args:  noArgs,
	}
	flags := addQuestionFlags(cmd, env)
	gate := addGate(cmd, simulate.PreflightKinds(), "a node is not known to drain, or a drain or a loss would do lasting harm")
	var options text.PreflightOptions
	cmd.Flags().StringVarP(&options.Selector, "selector", "l", "", "Try only the nodes that this label `SELECTOR` picks.")
	cmd.Flags().BoolVar(&options.Force, "force", false,
		"Drain as with kubectl's --force, which evicts the pods that have no controller too.")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := options.Validate(); err != nil {
			return usageError{err}
		}
		src, err := flags.open()
		if err != nil {
			return err
		}
		return question[api.Preflight]{
			ask: func(view state.View, limit int) (*api.Preflight, error) {
				var done, total atomic.Int64
				options.Progress = func(nodesDone, nodes int) {
					done.Store(int64(nodesDone))
					total.Store(int64(nodes))
				}
				stop := showProgress(env, func() string { return fmt.Sprintf("Trying: %d of %d nodes", done.Load(), total.Load()) })
				defer stop()
				limitGrowth()
				return text.AnswerPreflight(cmd.Context(), view, options, limit)
			},
			text:     render.Preflight,
			gate:     gate,
			findings: func(p *api.Preflight) findings { return findings{&p.Answer, p.Findings, p.FindingKinds} },
		}.run(cmd.Context(), flags, src)
	}
	return cmd
}
