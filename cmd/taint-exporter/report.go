package main

import (
	"context"

	"github.com/alecthomas/kingpin/v2"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func reportCommand(app *kingpin.Application) command {
	clause := app.Command("report", "Show the cluster at a glance: countdowns, blocked pods, risky tolerations and taints.")
	flags := addQuestionFlags(clause)
	gate := clause.Flag("fail-on-findings", "Exit with 3 if anything needs attention.").Bool()
	only := addFailOn(clause, slice.Map(report.Kinds, func(k report.KindInfo) report.Kind { return k.Kind }))
	return command{clause, func(ctx context.Context, env *environment) error {
		return question[api.Summary]{
			scope: func(src *source) error {
				if namespace := src.contextNamespace(); namespace != "" && len(src.options.Namespaces) == 0 {
					src.options.Namespaces = []string{namespace}
				}
				return nil
			},
			ask:   text.Summary,
			text:  render.Summary,
			fails: func(s *api.Summary) bool { return only.fails(s.FindingKinds, *gate && s.Findings > 0) },
		}.run(ctx, env, flags)
	}}
}
