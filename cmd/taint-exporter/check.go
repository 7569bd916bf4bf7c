package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

type checkFlags struct {
	*questionFlags
	manifests *manifestFlags
	admission *admissionFlag
	gate      *gate
}

func checkCommand(env *environment) *cobra.Command {
	f := &checkFlags{}
	cmd := &cobra.Command{
		Use:   "check -f PATH",
		Short: "Say whether manifests would run on the cluster, without applying them. Exits with 3 if not.",
		Args:  noArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return f.check(cmd.Context(), env) },
	}
	f.questionFlags = addQuestionFlags(cmd, env)
	f.gate = addGate(cmd, simulate.CheckKinds(), "a workload would not run, or could not be checked. That is the default without --fail-on")
	f.gate.alwaysOn = true
	f.manifests = addManifestFlags(cmd, "The `PATH` of a file or a folder of manifests, or - for standard input.")
	f.admission = addAdmissionFlag(cmd)
	cmd.Flags().Lookup("namespace").Usage = "The `NAMESPACE` of the objects that name none. By default the context's."
	return cmd
}

func (f *checkFlags) check(ctx context.Context, env *environment) error {
	if len(f.manifests.paths) == 0 {
		return usagef("check needs the manifests: -f PATH")
	}
	plugins, err := f.admission.plugins()
	if err != nil {
		return err
	}
	var (
		src *source
		set *manifest.Set
	)
	return question[api.Check]{
		// The manifests come first: a mistake in them should not wait for a large cluster to be read.
		scope: func(opened *source) (err error) {
			src = opened
			set, err = src.readManifests(ctx, f.manifests.reader(env))
			return err
		},
		ask: func(view state.View, limit int) (*api.Check, error) {
			installed := src.installedAdmission(ctx, set)
			installed.Plugins = plugins
			return text.AnswerCheck(ctx, view, set, installed, limit)
		},
		text:     render.Check,
		gate:     f.gate,
		findings: func(c *api.Check) findings { return findings{&c.Answer, c.Findings, c.Kinds} },
	}.run(ctx, env, f.questionFlags)
}

// manifestFlags are kubectl's -f and -R.
type manifestFlags struct {
	paths     []string
	recursive bool
}

func addManifestFlags(cmd *cobra.Command, usage string) *manifestFlags {
	f := &manifestFlags{}
	cmd.Flags().StringArrayVarP(&f.paths, "filename", "f", nil, usage+" Repeatable.")
	cmd.Flags().BoolVarP(&f.recursive, "recursive", "R", false, "With -f: read subfolders too.")
	completeFlag(cmd, "filename", fileNames)
	return f
}

func (f *manifestFlags) reader(env *environment) files.Files {
	return files.Files{Paths: f.paths, Recursive: f.recursive, Stdin: env.stdin, Logger: env.logger}
}

// readManifests takes -n for the default namespace, and not for a filter.
func (s *source) readManifests(ctx context.Context, reader files.Files) (*manifest.Set, error) {
	if len(s.options.Namespaces) > 1 {
		return nil, usagef("-n names the namespace of the objects that name none, so check takes only one")
	}
	set, err := s.manifests(ctx, reader)
	s.options.Namespaces = nil
	return set, err
}

func (s *source) manifests(ctx context.Context, reader files.Files) (*manifest.Set, error) {
	if slices.Contains(reader.Paths, "-") && slices.Contains(s.flags.files, "-") {
		return nil, usagef("standard input can hold the manifests or the cluster, not both")
	}
	namespace := s.defaultNamespace()
	return interruptible(ctx, func() (*manifest.Set, error) { return reader.Manifests(namespace) })
}

// installedAdmission returns what the cluster's admission would consult for the manifests. The source must have been read.
func (s *source) installedAdmission(ctx context.Context, set *manifest.Set) manifest.Admission {
	if s.client == nil {
		return s.savedAdmission
	}
	namespaces := slice.Map(set.Workloads, func(w *manifest.Workload) string { return w.Namespace })
	return s.client.Admission(ctx, slice.SortedSet(namespaces), s.env.logger)
}
