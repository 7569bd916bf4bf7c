package main

import (
	"context"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/taint-exporter/taint-exporter/internal/config"
	"github.com/taint-exporter/taint-exporter/internal/source/demo"
	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/source/live"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// sourceFlags say which cluster a command reads, and what of it is reported.
type sourceFlags struct {
	kubeconfig, context string
	as                  string
	asGroups            []string
	files               []string
	at                  string
	demo                bool
	options             state.Options
}

func addSourceFlags(clause *kingpin.CmdClause) *sourceFlags {
	var f sourceFlags
	clause.Flag("kubeconfig", "The kubeconfig to use. By default kubectl's, and else the pod's service account.").PlaceHolder("FILE").StringVar(&f.kubeconfig)
	clause.Flag("context", "The kubeconfig's context to use.").PlaceHolder("NAME").StringVar(&f.context)
	clause.Flag("as", "Read the cluster as this user or service account.").PlaceHolder("USER").StringVar(&f.as)
	clause.Flag("as-group", "With --as, as a member of this group. Repeatable.").PlaceHolder("GROUP").StringsVar(&f.asGroups)
	clause.Flag("from-file", "Read saved objects from a file, a folder or - instead of a cluster. Repeatable.").PlaceHolder("PATH").StringsVar(&f.files)
	clause.Flag("at", "Judge saved objects at this RFC 3339 time, or now. By default their newest timestamp.").PlaceHolder("TIME").StringVar(&f.at)
	clause.Flag("demo", "Use a made-up cluster.").BoolVar(&f.demo)
	clause.Flag("namespace", "Report only this namespace. Repeatable.").Short('n').PlaceHolder("NAME").StringsVar(&f.options.Namespaces)
	clause.Flag("exclude-namespace", "Do not report this namespace. Repeatable.").PlaceHolder("NAME").StringsVar(&f.options.ExcludeNamespaces)
	clause.Flag("redact-values", "Leave the values of taints out of everything shown.").BoolVar(&f.options.RedactValues)
	return &f
}

// source is an opened cluster, demo or set of files.
type source struct {
	flags  *sourceFlags
	env    *environment
	config *config.Config
	// options may still be changed before the source is read.
	options state.Options
	at      time.Time
	client  *live.Client // nil unless the cluster is live
	// moreSinks get their kinds too, if the source is saved objects.
	moreSinks []*files.Sink
}

// open checks the flags and the configuration. It reads no object yet.
func (f *sourceFlags) open(env *environment) (*source, error) {
	s := &source{flags: f, env: env, options: f.options}
	named := f.kubeconfig != "" || f.context != "" || f.as != ""
	if len(f.asGroups) > 0 && f.as == "" {
		return nil, usagef("--as-group needs --as")
	}
	if saved := len(f.files) > 0; f.demo && (saved || named) || saved && named {
		return nil, usagef("choose one source: --demo, --from-file, or --kubeconfig, --context and --as")
	}
	var err error
	if s.at, err = f.judgedAt(); err != nil {
		return nil, err
	}
	if s.options.Namespaces, err = namespaceList("--namespace", f.options.Namespaces); err != nil {
		return nil, err
	}
	if s.options.ExcludeNamespaces, err = namespaceList("--exclude-namespace", f.options.ExcludeNamespaces); err != nil {
		return nil, err
	}
	if s.config, err = config.Load(env.configFile); err != nil {
		return nil, err
	}
	s.config.Apply(&s.options)
	if f.demo || len(f.files) > 0 {
		return s, nil
	}
	if s.client, err = live.Connect(f.kubeconfig, f.context); err == nil && f.as != "" {
		s.client.Impersonate(f.as, f.asGroups)
	}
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
			if name = strings.TrimSpace(name); len(validation.IsDNS1123Label(name)) > 0 {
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

// look reads the source once.
func (s *source) look(ctx context.Context, progress live.Progress) (state.View, error) {
	switch {
	case s.client != nil:
		return s.client.Snapshot(ctx, state.New(s.options), s.env.logger, progress)
	case s.flags.demo:
		return demo.New(s.options).View(time.Now()), nil
	}
	files := files.Files{Paths: s.flags.files, Stdin: s.env.stdin, Logger: s.env.logger}
	return live.ReadFiles(files, s.at, state.New(s.options), progress, s.moreSinks...)
}

// follow returns a view that keeps up with the source until the context ends.
func (s *source) follow(ctx context.Context) (func() state.View, error) {
	switch logger := s.env.logger; {
	case s.client != nil:
		watcher := live.NewWatcher(s.client, state.New(s.options), logger)
		go watcher.Run(ctx)
		return watcher.View, nil
	case s.flags.demo:
		logger.Warn("This is the demo: the cluster is made up, and starts over every few minutes")
		playing := demo.New(s.options)
		return func() state.View { return playing.View(time.Now()) }, nil
	}
	view, err := s.look(ctx, func(string, int) {})
	if err != nil {
		return nil, err
	}
	s.env.logger.Info("Serving saved objects, for which time stands still", "judged_at", view.Now.UTC().Format(time.RFC3339))
	return func() state.View { return view }, nil
}
