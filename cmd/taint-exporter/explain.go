package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// anyWorkload stands for a kind that has no command of its own.
const anyWorkload = "workload"

func explainCommand(env *environment) *cobra.Command {
	explain := &cobra.Command{
		Use:   "explain",
		Short: "Say why, and what would fix it.",
		Args:  noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usagef("say what to explain: %s", strings.Join(slice.Map(cmd.Commands(), (*cobra.Command).Name), ", "))
		},
	}
	f := addQuestionFlags(explain, env)
	explain.ValidArgsFunction = offer(func(ctx context.Context, word string) []string {
		kind, name, found := strings.Cut(word, "/")
		if cmd := findCommand(explain, kind); found && cmd != nil {
			return withPrefix(kind+"/", f.objectNames(ctx, cmd.Name(), name))
		}
		return nil
	})

	const byCause = "Show the verdicts on its pods by cause, and what would fix each."
	explain.AddCommand(
		&cobra.Command{
			Use:     "pod [NAMESPACE/]NAME",
			Aliases: []string{"pods", "po"},
			Short:   "Say why a pod is pending or when it will be evicted, and what would fix that.",
			RunE:    f.explainPod,
		},
		&cobra.Command{
			Use:     "node NAME",
			Aliases: []string{"nodes", "no"},
			Short:   "Show a node's taints, and what they do to each pod on it.",
			RunE:    f.explainNode,
		},
		&cobra.Command{
			Use:     "taint KEY[=VALUE][:EFFECT]",
			Aliases: []string{"taints"},
			Short:   "Show where a taint is, which workloads tolerate it, and whom it keeps out.",
			RunE:    f.explainTaint,
		},
		&cobra.Command{
			Use:     "deployment [NAMESPACE/]NAME",
			Aliases: []string{"deployments", "deploy"},
			Short:   byCause,
			RunE:    f.explainWorkload,
		},
		&cobra.Command{
			Use:     "statefulset [NAMESPACE/]NAME",
			Aliases: []string{"statefulsets", "sts"},
			Short:   byCause,
			RunE:    f.explainWorkload,
		},
		&cobra.Command{
			Use:     "daemonset [NAMESPACE/]NAME",
			Aliases: []string{"daemonsets", "ds"},
			Short:   byCause + " Show the nodes that it is kept off.",
			RunE:    f.explainWorkload,
		},
		&cobra.Command{
			Use:     "job [NAMESPACE/]NAME",
			Aliases: []string{"jobs"},
			Short:   byCause + " A CronJob's name covers all its jobs.",
			RunE:    f.explainWorkload,
		},
		&cobra.Command{
			Use:     anyWorkload + " [NAMESPACE/]NAME",
			Aliases: []string{"workloads"},
			Short:   "The same for a workload of any kind, such as an operator's.",
			RunE:    f.explainWorkload,
		},
	)
	for _, cmd := range explain.Commands() {
		cmd.Args = oneArg
		cmd.Flags().AddFlagSet(explain.Flags())
		cmd.ValidArgsFunction = firstArgOnly(offer(func(ctx context.Context, word string) []string {
			return f.objectNames(ctx, cmd.Name(), word)
		}))
	}
	return explain
}

func (f *questionFlags) explainPod(cmd *cobra.Command, args []string) error {
	src, err := f.open()
	if err != nil {
		return err
	}
	pod, err := src.locate(cmd.Name(), args[0])
	if err != nil {
		return err
	}
	return question[api.PodExplanation]{
		ask: func(view state.View, limit int) (*api.PodExplanation, error) {
			return text.ExplainPod(view, pod.Namespace, pod.Name, limit)
		},
		text: render.Pod,
	}.run(cmd.Context(), f, src)
}

func (f *questionFlags) explainNode(cmd *cobra.Command, args []string) error {
	src, err := f.open()
	if err != nil {
		return err
	}
	return question[api.NodeExplanation]{
		ask: func(view state.View, limit int) (*api.NodeExplanation, error) {
			return text.ExplainNode(view, withoutKind(cmd.Name(), args[0]), limit)
		},
		text:       render.Node,
		sharesRows: true,
	}.run(cmd.Context(), f, src)
}

func (f *questionFlags) explainTaint(cmd *cobra.Command, args []string) error {
	// A mistake is told before the cluster is read.
	if _, err := text.ParseTaintQuery(args[0]); err != nil {
		return usageError{err}
	}
	src, err := f.open()
	if err != nil {
		return err
	}
	return question[api.TaintExplanation]{
		ask: func(view state.View, limit int) (*api.TaintExplanation, error) {
			return text.ExplainTaint(view, args[0], limit)
		},
		text:       render.Taint,
		sharesRows: true,
	}.run(cmd.Context(), f, src)
}

func (f *questionFlags) explainWorkload(cmd *cobra.Command, args []string) error {
	src, err := f.open()
	if err != nil {
		return err
	}
	object, err := src.locate(cmd.Name(), args[0])
	if err != nil {
		return err
	}
	workload := record.Workload{Namespace: object.Namespace, Name: object.Name}
	if cmd.Name() != anyWorkload {
		workload.Type = cmd.Name()
	}
	return question[api.WorkloadExplanation]{
		ask: func(view state.View, limit int) (*api.WorkloadExplanation, error) {
			return text.ExplainWorkload(view, workload, limit)
		},
		text: render.Workload,
	}.run(cmd.Context(), f, src)
}

// locate returns the object that an argument names. Its namespace is the argument's, that of -n, or the context's.
func (s *source) locate(kind, arg string) (record.Key, error) {
	object := record.Key{Name: withoutKind(kind, arg)}
	if namespace, name, found := strings.Cut(object.Name, "/"); found {
		object = record.Key{Namespace: namespace, Name: name}
	}
	given := s.options.Namespaces
	switch {
	case object.Name == "" || strings.Contains(object.Name, "/"):
		return object, usagef("%q is neither NAME nor NAMESPACE/NAME", arg)
	case object.Namespace == "" && len(given) > 1:
		return object, usagef("with several namespaces, name it as NAMESPACE/NAME")
	case object.Namespace == "":
		object.Namespace = s.defaultNamespace()
	case len(given) > 0 && !slices.Contains(given, object.Namespace):
		return object, usagef("%s is not in the namespace that -n names", arg)
	}
	// Here -n only says where the object is. If it is elsewhere, the error can then say so.
	s.options.Namespaces = nil
	return object, nil
}

// withoutKind drops the kind from a name as kubectl get -o name prints it: pod/web, job.batch/backup.
// A short or plural form stays, since namespaces are called "jobs" and "deploy" too.
func withoutKind(kind, arg string) string {
	prefix, name, found := strings.Cut(arg, "/")
	withoutGroup, _, _ := strings.Cut(prefix, ".")
	if found && withoutGroup == kind {
		return name
	}
	return arg
}
