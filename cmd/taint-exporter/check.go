package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/alecthomas/kingpin/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func checkCommand(app *kingpin.Application) command {
	clause := app.Command("check", "Say whether manifests would run on the cluster, without applying them. Exits with 3 if not.")
	flags := addQuestionFlags(clause)
	clause.GetFlag("namespace").Help("The namespace of the objects that name none. By default the context's.")
	paths := clause.Flag("filename", "A file or a folder of manifests, or - for standard input. Repeatable.").Short('f').PlaceHolder("PATH").Required().Strings()
	clause.Flag("recursive", "Always on; accepted so that kubectl apply's arguments can be pasted.").Short('R').Hidden().Bool()
	only := addFailOn(clause, text.CheckKinds())

	return command{clause, func(ctx context.Context, env *environment) error {
		var (
			src   *source
			set   *manifest.Set
			saved files.Admission
		)
		return question[api.Check]{
			// The manifests come first: a mistake in them should not wait for a large cluster to be read.
			scope: func(opened *source) (err error) {
				src, opened.moreSinks = opened, saved.Sinks()
				set, err = src.readManifests(ctx, *paths)
				return err
			},
			ask: func(view state.View, limit int) (*api.Check, error) {
				installed := saved.Read()
				if src.client != nil {
					namespaces := slice.Map(set.Workloads, func(w *manifest.Workload) string { return w.Namespace })
					installed = src.client.Admission(ctx, slices.Compact(namespaces), env.logger)
				}
				return text.Check(view, set, installed, limit)
			},
			text:  render.Check,
			fails: func(c *api.Check) bool { return only.fails(c.Kinds, c.Findings > 0) },
		}.run(ctx, env, flags)
	}}
}

// readManifests takes -n for the default namespace, and so no longer for a filter.
func (s *source) readManifests(ctx context.Context, paths []string) (*manifest.Set, error) {
	given := s.options.Namespaces
	switch {
	case len(given) > 1:
		return nil, usagef("-n names the namespace of the objects that name none, so check takes only one")
	case slices.Contains(paths, "-") && slices.Contains(s.flags.files, "-"):
		return nil, usagef("standard input can hold the manifests or the cluster, not both")
	}
	namespace := cmp.Or(append(given, s.contextNamespace(), metav1.NamespaceDefault)...)
	s.options.Namespaces = nil
	var read *manifest.Set
	select {
	case <-ctx.Done():
		return nil, errors.New("interrupted")
	case err := <-inBackground(func() (err error) {
		read, err = files.Files{Paths: paths, Stdin: s.env.stdin, Logger: s.env.logger}.Manifests(namespace)
		return err
	}):
		return read, err
	}
}
