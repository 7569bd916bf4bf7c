package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/alecthomas/kingpin/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func explainCommands(app *kingpin.Application) []command {
	explain := app.Command("explain", "Say why, and what would fix it.")
	const byCause = "Show the verdicts on its pods by cause, and what would fix each."
	return []command{
		explainPodCommand(explain), explainNodeCommand(explain),
		explainWorkloadCommand(explain.Command("deployment", byCause).Alias("deployments").Alias("deploy")),
		explainWorkloadCommand(explain.Command("statefulset", byCause).Alias("statefulsets").Alias("sts")),
		explainWorkloadCommand(explain.Command("daemonset", byCause+" Show the nodes that it is kept off.").Alias("daemonsets").Alias("ds")),
		explainWorkloadCommand(explain.Command("job", byCause+" A CronJob's name covers all its jobs.").Alias("jobs")),
	}
}

func explainPodCommand(explain *kingpin.CmdClause) command {
	clause := explain.Command("pod", "Say why a pod is pending or when it will be evicted, and what would fix that.").Alias("pods").Alias("po")
	flags := addQuestionFlags(clause)
	pod := addObjectArg(clause)
	return command{clause, func(ctx context.Context, env *environment) error {
		return question[api.PodExplanation]{
			scope: pod.locate,
			ask: func(view state.View, limit int) (*api.PodExplanation, error) {
				return text.ExplainPod(view, pod.namespace, pod.name, limit)
			},
			text: render.Pod,
		}.run(ctx, env, flags)
	}}
}

func explainNodeCommand(explain *kingpin.CmdClause) command {
	clause := explain.Command("node", "Show a node's taints, and the fate of each pod on it.").Alias("nodes").Alias("no")
	flags := addQuestionFlags(clause)
	name := clause.Arg("node", "The node's name.").Required().String()
	return command{clause, func(ctx context.Context, env *environment) error {
		return question[api.NodeExplanation]{
			ask: func(view state.View, limit int) (*api.NodeExplanation, error) {
				return text.ExplainNode(view, withoutKind(clause, *name), limit)
			},
			text: render.Node,
		}.run(ctx, env, flags)
	}}
}

func explainWorkloadCommand(clause *kingpin.CmdClause) command {
	flags := addQuestionFlags(clause)
	object := addObjectArg(clause)
	return command{clause, func(ctx context.Context, env *environment) error {
		return question[api.WorkloadExplanation]{
			scope: object.locate,
			ask: func(view state.View, limit int) (*api.WorkloadExplanation, error) {
				return text.ExplainWorkload(view, record.Workload{Namespace: object.namespace, Name: object.name, Type: clause.Model().Name}, limit)
			},
			text: render.Workload,
		}.run(ctx, env, flags)
	}}
}

// An objectArg names an object in a namespace.
type objectArg struct {
	clause               *kingpin.CmdClause
	arg, namespace, name string
}

func addObjectArg(clause *kingpin.CmdClause) *objectArg {
	o := &objectArg{clause: clause}
	clause.Arg(clause.Model().Name, "NAMESPACE/NAME, or a NAME in the namespace of -n or of the context.").Required().StringVar(&o.arg)
	return o
}

// locate settles the namespace and the name.
func (o *objectArg) locate(src *source) error {
	namespace, name, qualified := strings.Cut(withoutKind(o.clause, o.arg), "/")
	if !qualified {
		namespace, name = "", namespace
	}
	switch given := src.options.Namespaces; {
	case name == "" || strings.Contains(name, "/"):
		return usagef("%q is neither NAME nor NAMESPACE/NAME", o.arg)
	case namespace == "" && len(given) > 1:
		return usagef("with several namespaces, name it as NAMESPACE/NAME")
	case namespace == "" && len(given) == 1:
		namespace = given[0]
	case len(given) > 0 && !slices.Contains(given, namespace):
		return usagef("%s is not in the namespace that -n names", o.arg)
	}
	o.namespace, o.name = cmp.Or(namespace, src.contextNamespace(), metav1.NamespaceDefault), name
	// Here -n only says where the object is. If it is elsewhere, the error can then say so.
	src.options.Namespaces = nil
	return nil
}

// withoutKind drops the kind from a name as kubectl get -o name prints it: pod/web, job.batch/backup.
// A short or plural form stays, since namespaces are called "jobs" and "deploy" too.
func withoutKind(clause *kingpin.CmdClause, arg string) string {
	kind, name, found := strings.Cut(arg, "/")
	if kind, _, _ = strings.Cut(kind, "."); found && kind == clause.Model().Name {
		return name
	}
	return arg
}
