package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/alecthomas/kingpin/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
	"github.com/taint-exporter/taint-exporter/internal/render"
)

func explainCommands(app *kingpin.Application) []command {
	explain := app.Command("explain", "Say why, and what would fix it.")
	return []command{explainPodCommand(explain), explainNodeCommand(explain)}
}

func explainPodCommand(explain *kingpin.CmdClause) command {
	clause := explain.Command("pod", "Say why a pod is pending or when it will be evicted, and what would fix that.").Alias("pods").Alias("po")
	flags := addQuestionFlags(clause)
	arg := clause.Arg("pod", "NAMESPACE/NAME, or a NAME in the namespace of -n or of the context.").Required().String()
	return command{clause, func(ctx context.Context, env *environment) error {
		namespace, name, qualified := strings.Cut(*arg, "/")
		if !qualified {
			namespace, name = "", *arg
		}
		if name == "" || strings.Contains(name, "/") {
			return usagef("%q is neither NAME nor NAMESPACE/NAME", *arg)
		}
		return question[analysis.PodExplanation]{
			scope: func(src *source) error {
				switch given := src.options.Namespaces; {
				case namespace == "" && len(given) > 1:
					return usagef("with several namespaces, name the pod as NAMESPACE/NAME")
				case namespace == "" && len(given) == 1:
					namespace = given[0]
				case len(given) > 0 && !slices.Contains(given, namespace):
					return usagef("%s is not in the namespace that -n names", *arg)
				}
				// Here -n only says where the pod is. If it is elsewhere, the error can then say so.
				namespace, src.options.Namespaces = cmp.Or(namespace, src.contextNamespace(), metav1.NamespaceDefault), nil
				return nil
			},
			ask: func(view analysis.View, limit int) (*analysis.PodExplanation, error) {
				return view.ExplainPod(namespace, name, limit)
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
		return question[analysis.NodeExplanation]{
			ask: func(view analysis.View, limit int) (*analysis.NodeExplanation, error) {
				return view.ExplainNode(strings.TrimPrefix(*name, "node/"), limit)
			},
			text: render.Node,
		}.run(ctx, env, flags)
	}}
}
