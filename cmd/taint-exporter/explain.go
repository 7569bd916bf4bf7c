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

// explainer has what the commands under explain share.
type explainer struct {
	env   *environment
	flags *questionFlags
}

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
	e := explainer{env, addQuestionFlags(explain, env)}
	explain.ValidArgsFunction = offer(func(ctx context.Context, word string) []string {
		kind, name, found := strings.Cut(word, "/")
		if cmd := findCommand(explain, kind); found && cmd != nil {
			return withPrefix(kind+"/", e.flags.objectNames(ctx, env, cmd.Name(), name))
		}
		return nil
	})

	const byCause = "Show the verdicts on its pods by cause, and what would fix each."
	explain.AddCommand(
		&cobra.Command{
			Use:     "pod [NAMESPACE/]NAME",
			Aliases: []string{"pods", "po"},
			Short:   "Say why a pod is pending or when it will be evicted, and what would fix that.",
			RunE:    e.pod,
		},
		&cobra.Command{
			Use:     "node NAME",
			Aliases: []string{"nodes", "no"},
			Short:   "Show a node's taints, and what they do to each pod on it.",
			RunE:    e.node,
		},
		&cobra.Command{
			Use:     "taint KEY[=VALUE][:EFFECT]",
			Aliases: []string{"taints"},
			Short:   "Show where a taint is, which workloads tolerate it, and whom it keeps out.",
			RunE:    e.taint,
		},
		&cobra.Command{
			Use:     "deployment [NAMESPACE/]NAME",
			Aliases: []string{"deployments", "deploy"},
			Short:   byCause,
			RunE:    e.workload,
		},
		&cobra.Command{
			Use:     "statefulset [NAMESPACE/]NAME",
			Aliases: []string{"statefulsets", "sts"},
			Short:   byCause,
			RunE:    e.workload,
		},
		&cobra.Command{
			Use:     "daemonset [NAMESPACE/]NAME",
			Aliases: []string{"daemonsets", "ds"},
			Short:   byCause + " Show the nodes that it is kept off.",
			RunE:    e.workload,
		},
		&cobra.Command{
			Use:     "job [NAMESPACE/]NAME",
			Aliases: []string{"jobs"},
			Short:   byCause + " A CronJob's name covers all its jobs.",
			RunE:    e.workload,
		},
		&cobra.Command{
			Use:     anyWorkload + " [NAMESPACE/]NAME",
			Aliases: []string{"workloads"},
			Short:   "The same for a workload of any kind, such as an operator's.",
			RunE:    e.workload,
		},
	)
	for _, cmd := range explain.Commands() {
		cmd.Args = oneArg
		cmd.Flags().AddFlagSet(explain.Flags())
		cmd.ValidArgsFunction = firstArgOnly(offer(func(ctx context.Context, word string) []string {
			return e.flags.objectNames(ctx, env, cmd.Name(), word)
		}))
	}
	return explain
}

func (e explainer) pod(cmd *cobra.Command, args []string) error {
	pod := objectArg{kind: cmd.Name(), typed: args[0]}
	return question[api.PodExplanation]{
		scope: pod.locate,
		ask: func(view state.View, limit int) (*api.PodExplanation, error) {
			return text.ExplainPod(view, pod.namespace, pod.name, limit)
		},
		text: render.Pod,
	}.run(cmd.Context(), e.env, e.flags)
}

func (e explainer) node(cmd *cobra.Command, args []string) error {
	return question[api.NodeExplanation]{
		ask: func(view state.View, limit int) (*api.NodeExplanation, error) {
			return text.ExplainNode(view, withoutKind(cmd.Name(), args[0]), limit)
		},
		text:       render.Node,
		sharesRows: true,
	}.run(cmd.Context(), e.env, e.flags)
}

func (e explainer) taint(cmd *cobra.Command, args []string) error {
	// A mistake is told before the cluster is read.
	if _, err := text.ParseTaintQuery(args[0]); err != nil {
		return usageError{err}
	}
	return question[api.TaintExplanation]{
		ask: func(view state.View, limit int) (*api.TaintExplanation, error) {
			return text.ExplainTaint(view, args[0], limit)
		},
		text:       render.Taint,
		sharesRows: true,
	}.run(cmd.Context(), e.env, e.flags)
}

func (e explainer) workload(cmd *cobra.Command, args []string) error {
	object := objectArg{kind: cmd.Name(), typed: args[0]}
	return question[api.WorkloadExplanation]{
		scope: object.locate,
		ask: func(view state.View, limit int) (*api.WorkloadExplanation, error) {
			workload := record.Workload{Namespace: object.namespace, Name: object.name, Type: object.kind}
			if object.kind == anyWorkload {
				workload.Type = ""
			}
			return text.ExplainWorkload(view, workload, limit)
		},
		text: render.Workload,
	}.run(cmd.Context(), e.env, e.flags)
}

// An objectArg names an object in a namespace.
type objectArg struct {
	kind, typed     string
	namespace, name string
}

// locate sets the name and the namespace, which is the argument's, that of -n, or the context's.
func (o *objectArg) locate(src *source) error {
	var namespace string
	name := withoutKind(o.kind, o.typed)
	if before, after, found := strings.Cut(name, "/"); found {
		namespace = before
		name = after
	}
	given := src.options.Namespaces
	switch {
	case name == "" || strings.Contains(name, "/"):
		return usagef("%q is neither NAME nor NAMESPACE/NAME", o.typed)
	case namespace == "" && len(given) > 1:
		return usagef("with several namespaces, name it as NAMESPACE/NAME")
	case namespace == "":
		namespace = src.defaultNamespace()
	case len(given) > 0 && !slices.Contains(given, namespace):
		return usagef("%s is not in the namespace that -n names", o.typed)
	}
	o.namespace = namespace
	o.name = name
	// Here -n only says where the object is. If it is elsewhere, the error can then say so.
	src.options.Namespaces = nil
	return nil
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
