package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

type checkFlags struct {
	*questionFlags
	manifests *manifestFlags
	gate      *gate
}

func checkCommand(env *environment) *cobra.Command {
	f := &checkFlags{}
	cmd := &cobra.Command{
		Use:   "check -f PATH",
		Short: "Say whether manifests would run on the cluster, without applying them. Exits with 3 if not.",
		Args:  noArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return f.check(cmd.Context()) },
	}
	f.questionFlags = addQuestionFlags(cmd, env)
	f.gate = addGate(cmd, simulate.CheckKinds(), "a workload would not run, or could not be checked. That is the default without --fail-on")
	f.gate.alwaysOn = true
	f.manifests = addManifestFlags(cmd, "The `PATH` of a file or a folder of manifests, or - for standard input.")
	cmd.Flags().Lookup("namespace").Usage = "The `NAMESPACE` of the objects that name none. By default the context's."
	return cmd
}

func (f *checkFlags) check(ctx context.Context) error {
	if len(f.manifests.paths) == 0 {
		return usagef("check needs the manifests: -f PATH")
	}
	plugins, err := f.manifests.plugins()
	if err != nil {
		return err
	}
	src, err := f.open()
	if err != nil {
		return err
	}
	if len(src.options.Namespaces) > 1 {
		return usagef("-n names the namespace of the objects that name none, so check takes only one")
	}
	set, err := f.manifests.read(ctx, src)
	if err != nil {
		return err
	}
	src.options.Namespaces = nil // here -n is no filter
	return question[api.Check]{
		ask: func(view state.View, limit int) (*api.Check, error) {
			return text.AnswerCheck(ctx, view, set, src.installedAdmission(ctx, set, plugins), limit)
		},
		text:     render.Check,
		gate:     f.gate,
		findings: func(c *api.Check) findings { return findings{&c.Answer, c.Findings, c.Kinds} },
	}.run(ctx, f.questionFlags, src)
}
