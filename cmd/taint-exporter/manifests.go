package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// manifestFlags are kubectl's -f and -R, and --admission, which overrules what is inferred of the API server's plugins.
type manifestFlags struct {
	paths     []string
	recursive bool
	admission []string
}

// addManifestFlags takes the help of -f.
func addManifestFlags(cmd *cobra.Command, usage string) *manifestFlags {
	f := &manifestFlags{}
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.paths, "filename", "f", nil, usage+" Repeatable.")
	flags.BoolVarP(&f.recursive, "recursive", "R", false, "With -f: read subfolders too.")
	plugins := slice.Strings(manifest.Plugins)
	flags.StringSliceVar(&f.admission, "admission", nil,
		"Take this `PLUGIN` of the API server to be on, or with a leading - off. Repeatable. The plugins: "+strings.Join(plugins, ", ")+".")
	completeFlag(cmd, "filename", fileNames)
	completeFlag(cmd, "admission", oneOf(plugins))
	return f
}

func (f *manifestFlags) reader(env *environment) files.Files {
	return files.Files{Paths: f.paths, Recursive: f.recursive, Stdin: env.stdin, Logger: env.logger}
}

// plugins returns whether each that --admission names is on.
func (f *manifestFlags) plugins() (map[manifest.Plugin]bool, error) {
	isOn := map[manifest.Plugin]bool{}
	for _, value := range f.admission {
		name, isOff := strings.CutPrefix(strings.TrimSpace(value), "-")
		if err := checkChoice("admission", "plugin", name, slice.Strings(manifest.Plugins)); err != nil {
			return nil, err
		}
		isOn[manifest.Plugin(name)] = !isOff
	}
	return isOn, nil
}

// read comes before the source is read: a mistake in the manifests should not wait for a large cluster.
func (f *manifestFlags) read(ctx context.Context, src *source) (*manifest.Set, error) {
	if slices.Contains(f.paths, "-") && slices.Contains(src.flags.files, "-") {
		return nil, usagef("standard input can hold the manifests or the cluster, not both")
	}
	namespace := src.defaultNamespace()
	return interruptible(ctx, func() (*manifest.Set, error) { return f.reader(src.flags.env).Manifests(namespace) })
}

// installedAdmission returns what the cluster's admission would consult for the manifests. The source must have been read.
func (s *source) installedAdmission(ctx context.Context, set *manifest.Set, plugins map[manifest.Plugin]bool) manifest.Admission {
	installed := s.savedAdmission
	if s.client != nil {
		namespaces := slice.Map(set.Workloads, func(w *manifest.Workload) string { return w.Namespace })
		installed = s.client.Admission(ctx, slice.SortedSet(namespaces), s.flags.env.logger)
	}
	installed.Plugins = plugins
	return installed
}
