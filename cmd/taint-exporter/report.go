package main

import (
	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func reportCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Show the cluster at a glance: countdowns, blocked pods, risky tolerations and taints.",
		Args:  noArgs,
	}
	flags := addQuestionFlags(cmd, env)
	kinds := slice.Map(report.Kinds, func(k report.KindInfo) report.Kind { return k.Kind })
	gate := addGate(cmd, kinds, "anything needs attention")
	inventory := cmd.Flags().Bool("inventory", false,
		"List every troubled pod and every taint, and not only the findings. On by default, except on a terminal.")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		src, err := flags.open()
		if err != nil {
			return err
		}
		if namespace := src.contextNamespace(); namespace != "" && len(src.options.Namespaces) == 0 {
			src.options.Namespaces = []string{namespace}
		}
		if !cmd.Flags().Changed("inventory") {
			_, onTerminal := terminal(env.stdout)
			*inventory = !onTerminal
		}
		layout := render.BriefSummary
		if *inventory {
			layout = render.Summary
		}
		return question[api.Summary]{
			ask:        text.Summary,
			text:       layout,
			sharesRows: true,
			gate:       gate,
			findings:   reportFindings,
		}.run(cmd.Context(), flags, src)
	}
	return cmd
}

// reportFindings fails a gate on blocks_drains only if that is named: it does no harm until a drain, and may be meant.
func reportFindings(s *api.Summary) findings {
	return findings{&s.Answer, s.Findings - s.FindingKinds[report.BlocksDrains], s.FindingKinds}
}
