package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/taint-exporter/taint-exporter/internal/config"
	"github.com/taint-exporter/taint-exporter/internal/source/demo"
	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/source/live"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// sourceFlags say which cluster a command reads, and what of it is reported.
type sourceFlags struct {
	*clusterFlags
	env     *environment
	files   []string
	at      string
	demo    bool
	options state.Options
}

func addSourceFlags(cmd *cobra.Command, env *environment) *sourceFlags {
	f := &sourceFlags{clusterFlags: addClusterFlags(cmd), env: env}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.files, "from-file", nil,
		"Read saved objects instead of a cluster. The `PATH` is a file, a folder or -. Repeatable.")
	flags.StringVar(&f.at, "at", "",
		"Judge saved objects at this RFC 3339 `TIME`, or now. By default a dump's time, or else their newest timestamp.")
	flags.BoolVar(&f.demo, "demo", false, "Use a made-up cluster.")
	flags.StringArrayVarP(&f.options.Namespaces, "namespace", "n", nil, "Report only this `NAMESPACE`. Repeatable.")
	flags.StringArrayVar(&f.options.ExcludeNamespaces, "exclude-namespace", nil, "Do not report this `NAMESPACE`. Repeatable.")
	flags.BoolVar(&f.options.RedactValues, "redact-values", false,
		"Hide the values of taints, tolerations and labels, and the names of pools, in everything shown.")

	completeFlag(cmd, "from-file", fileNames)
	completeFlag(cmd, "namespace", f.completeNames("namespaces"))
	completeFlag(cmd, "exclude-namespace", f.completeNames("namespaces"))
	return f
}

// source is an opened cluster, demo or set of files.
type source struct {
	flags  *sourceFlags
	config *config.Config
	// options may still be changed before the source is read.
	options state.Options
	at      time.Time
	client  *live.Client // nil unless the cluster is live
	// savedAdmission is set once saved objects have been read.
	savedAdmission manifest.Admission
}

// open checks the flags and the configuration. It reads no object yet.
func (f *sourceFlags) open() (*source, error) {
	s := &source{flags: f, options: f.options}
	saved := len(f.files) > 0
	offline := f.demo || saved
	if (f.demo && saved) || (offline && f.namesCluster()) {
		return nil, usagef("choose one source: --demo, --from-file, or --kubeconfig, --context and --as")
	}
	var err error
	s.at, err = f.judgedAt()
	if err != nil {
		return nil, err
	}
	s.options.Namespaces, err = namespaceList("--namespace", f.options.Namespaces)
	if err != nil {
		return nil, err
	}
	s.options.ExcludeNamespaces, err = namespaceList("--exclude-namespace", f.options.ExcludeNamespaces)
	if err != nil {
		return nil, err
	}
	s.config, err = config.Load(f.env.configFile)
	if err != nil {
		return nil, err
	}
	s.config.Apply(&s.options)
	if offline {
		return s, nil
	}
	s.client, err = f.connect()
	return s, err
}

func (f *sourceFlags) judgedAt() (time.Time, error) {
	switch {
	case f.at == "":
		return time.Time{}, nil
	case len(f.files) == 0:
		return time.Time{}, usagef("--at needs --from-file: only saved objects can be judged at another time")
	case f.at == "now":
		return time.Now(), nil
	}
	at, err := time.Parse(time.RFC3339, f.at)
	if err != nil {
		return at, usagef("--at %q is neither now nor a time such as 2026-01-31T08:00:00Z", f.at)
	}
	return at, nil
}

// namespaceList splits at commas, and refuses a name that would silently match nothing.
func namespaceList(flag string, values []string) (names []string, err error) {
	for _, value := range values {
		for name := range strings.SplitSeq(value, ",") {
			name = strings.TrimSpace(name)
			if len(validation.IsDNS1123Label(name)) > 0 {
				return nil, usagef("%s %q is not the name of a namespace", flag, name)
			}
			names = append(names, name)
		}
	}
	return names, nil
}

// contextNamespace returns the namespace that the kubeconfig's context names, or "".
func (s *source) contextNamespace() string {
	if s.client == nil {
		return ""
	}
	return s.client.Namespace
}

// defaultNamespace is the namespace of an object that names none: that of -n, or else the context's.
func (s *source) defaultNamespace() string {
	if given := s.options.Namespaces; len(given) > 0 {
		return given[0]
	}
	return cmp.Or(s.contextNamespace(), metav1.NamespaceDefault)
}

// look reads the source once.
func (s *source) look(ctx context.Context, progress live.Progress) (state.View, error) {
	env := s.flags.env
	switch {
	case s.client != nil:
		return s.client.Snapshot(ctx, state.New(s.options), env.logger, progress)
	case s.flags.demo:
		s.savedAdmission.LimitRanges.Whole = true // it has none
		return demo.New(s.options).View(time.Now()), nil
	}
	files := files.Files{Paths: s.flags.files, Stdin: env.stdin, Logger: env.logger}
	saved, err := files.Cluster(s.at, state.New(s.options), progress)
	s.savedAdmission = saved.Admission
	return saved.View, err
}

// A feed is a source that is being served.
type feed struct {
	view        func() state.View
	reconfigure func(state.Options)
}

// follow returns a feed that keeps up with the source until the context ends.
func (s *source) follow(ctx context.Context) (feed, error) {
	logger := s.flags.env.logger
	switch {
	case s.client != nil:
		known := state.New(s.options)
		watcher := live.NewWatcher(s.client, known, logger)
		go watcher.Run(ctx)
		return feed{view: watcher.View, reconfigure: known.Reconfigure}, nil
	case s.flags.demo:
		logger.Warn("This is the demo: the cluster is made up, and starts over every few minutes")
		playing := demo.New(s.options)
		view := func() state.View { return playing.View(time.Now()) }
		return feed{view: view, reconfigure: playing.Reconfigure}, nil
	}
	saved, err := s.look(ctx, func(string, int) {})
	if err != nil {
		return feed{}, err
	}
	logger.Info("Serving saved objects, for which time stands still", "judged_at", saved.Now.UTC().Format(time.RFC3339))
	view := func() state.View { return saved }
	return feed{view: view, reconfigure: saved.State.Reconfigure}, nil
}
