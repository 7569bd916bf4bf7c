package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/source/live"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// completionTimeout is how long a key press may wait for a cluster.
const completionTimeout = 5 * time.Second

func completionCommand(env *environment) *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:       "completion " + strings.Join(shells, "|"),
		Short:     "Print the script that completes commands, flags and names in a shell.",
		Args:      oneArg,
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			if env.isPlugin {
				return usagef("kubectl's own completion covers this plugin once the PATH has a link to it named %s", pluginCompleter)
			}
			switch args[0] {
			case "bash":
				return cmd.Root().GenBashCompletionV2(env.stdout, true)
			case "zsh":
				return cmd.Root().GenZshCompletion(env.stdout)
			case "fish":
				return cmd.Root().GenFishCompletion(env.stdout, true)
			case "powershell":
				return cmd.Root().GenPowerShellCompletionWithDesc(env.stdout)
			}
			return usagef("unknown shell %q; use one of %s", args[0], strings.Join(shells, ", "))
		},
	}
}

func isCompletionRequest(args []string) bool {
	return len(args) > 0 && (args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd)
}

// completionArgs applies commandFirst to the words that are complete. The last is still being typed.
func completionArgs(root *cobra.Command, args []string) []string {
	if len(args) == 1 {
		return []string{args[0], ""}
	}
	last := len(args) - 1
	return slices.Concat(args[:1], commandFirst(root, args[1:last]), args[last:])
}

// fileNames leaves the completion to the shell.
var fileNames = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // the command has no such flag
	}
}

// completeEnums offers the choices of each flag of the command that has any.
func completeEnums(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		_, done := cmd.GetFlagCompletionFunc(flag.Name)
		if value, isEnum := flag.Value.(enumValue); isEnum && !done {
			completeFlag(cmd, flag.Name, oneOf(value.choices))
		}
	})
}

func oneOf(choices []string) cobra.CompletionFunc {
	return offer(func(context.Context, string) []string { return choices })
}

// offer completes a word with those of the choices that start with it.
func offer(choices func(ctx context.Context, word string) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, word string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		var matches []string
		for _, choice := range choices(ctx, word) {
			if strings.HasPrefix(choice, word) {
				matches = append(matches, choice)
			}
		}
		if len(matches) == 1 && strings.HasSuffix(matches[0], "/") {
			return matches, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return matches, cobra.ShellCompDirectiveNoFileComp
	}
}

// firstArgOnly is for a command that takes one argument.
func firstArgOnly(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, word)
	}
}

// completeNames offers the names of a resource that has no namespace.
func (f *sourceFlags) completeNames(resource string) cobra.CompletionFunc {
	return offer(func(ctx context.Context, _ string) []string {
		return f.names(ctx, resource, "")
	})
}

// objectNames offers the names in the namespace that is in use, and NAMESPACE/ as the way to the others.
func (f *sourceFlags) objectNames(ctx context.Context, kind, word string) []string {
	resource := kind + "s"
	if kind == "node" || kind == "taint" {
		return f.names(ctx, resource, "")
	}
	if namespace, _, found := strings.Cut(word, "/"); found {
		return withPrefix(namespace+"/", f.names(ctx, resource, namespace))
	}
	if given := f.options.Namespaces; len(given) > 0 {
		return f.names(ctx, resource, given[0])
	}
	src, err := f.open()
	if err != nil {
		return nil
	}
	choices := f.names(ctx, resource, src.defaultNamespace())
	for _, namespace := range f.names(ctx, "namespaces", "") {
		choices = append(choices, namespace+"/")
	}
	return choices
}

// names lists a resource's names, and returns none if that fails.
func (f *sourceFlags) names(ctx context.Context, resource, namespace string) []string {
	// To complete a line cobra parses it twice, so each file is there twice.
	f.files = slice.SortedSet(f.files)
	src, err := f.open()
	if err != nil || slices.Contains(f.files, "-") {
		return nil
	}
	src.options.Namespaces = nil
	var names []string
	if src.client != nil {
		names = liveNames(ctx, src.client, resource, namespace)
	} else if view, err := lookWithProgress(ctx, src); err == nil {
		names = namesIn(view.Snapshot(), resource, namespace)
	}
	// The shell would paste whatever a server calls a name.
	return slices.DeleteFunc(names, func(name string) bool { return quote.Word(name) != name })
}

// liveNames returns what it could list: a completion has no way to show an error.
func liveNames(ctx context.Context, client *live.Client, resource, namespace string) (names []string) {
	switch resource {
	case "taints":
		names, _ = client.TaintKeys(ctx)
	case anyWorkload + "s":
		for _, builtIn := range []string{"deployments", "statefulsets", "daemonsets", "jobs"} {
			names = append(names, liveNames(ctx, client, builtIn, namespace)...)
		}
	default:
		names, _ = client.Names(ctx, resource, namespace)
	}
	return names
}

func namesIn(s *state.Snapshot, resource, namespace string) []string {
	if resource == "nodes" {
		return slice.Map(s.Nodes, func(n *state.Node) string { return n.Name })
	}
	if resource == "taints" {
		return explain.New(s, nil, s.ListedAt).TaintKeys()
	}
	var names []string
	for p := range s.Pods() {
		switch {
		case resource == "namespaces":
			names = append(names, p.Namespace())
		case p.Namespace() != namespace:
			continue
		case resource == "pods":
			names = append(names, p.Name)
		case resource == p.Workload.Type+"s", resource == anyWorkload+"s" && p.Workload.Name != "":
			names = append(names, p.Workload.Name)
		}
	}
	return slice.SortedSet(names)
}

func withPrefix(prefix string, names []string) []string {
	return slice.Map(names, func(name string) string { return prefix + name })
}
