package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/live"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Completion speaks cobra's protocol, which kubectl expects of a plugin too, and so can use
// cobra's scripts. kingpin's own completes no short flag and knows two shells.

// completionPatience is how long a key press may wait for a cluster.
const completionPatience = 5 * time.Second

var shells = []string{"bash", "zsh", "fish", "powershell"}

func completionCommand(app *kingpin.Application) command {
	clause := app.Command("completion", "Print the script that completes commands, flags and names in a shell.")
	shell := clause.Arg("shell", strings.Join(shells, ", ")+".").Required().Enum(shells...)
	return command{clause, func(_ context.Context, env *environment) error {
		if env.isPlugin {
			return usagef("kubectl's own completion covers this plugin once the PATH has a link to it named %s", pluginCompleter)
		}
		switch root := (&cobra.Command{Use: program}); *shell {
		case "bash":
			return root.GenBashCompletionV2(env.stdout, true)
		case "zsh":
			return root.GenZshCompletion(env.stdout)
		case "fish":
			return root.GenFishCompletion(env.stdout, true)
		default:
			return root.GenPowerShellCompletionWithDesc(env.stdout)
		}
	}}
}

// A completer knows the words before the one that is being typed.
type completer struct {
	env    *environment
	app    *kingpin.Application
	typed  []string
	clause *kingpin.CmdClause // nil until a command is named
	source *sourceFlags
	args   int
}

// complete prints what the last of the words may become. It keeps quiet about failures: the user is in mid-line.
func complete(ctx context.Context, env *environment, app *kingpin.Application, words []string) {
	ctx, cancel := context.WithTimeout(ctx, completionPatience)
	defer cancel()
	if len(words) == 0 {
		words = []string{""}
	}
	typed, word := words[:len(words)-1], words[len(words)-1]
	if flag, value, found := strings.Cut(word, "="); found && strings.HasPrefix(flag, "-") {
		typed, word = append(typed, flag), value
	}
	var open *kingpin.FlagModel // the flag that the word is the value of
	if last := len(typed) - 1; last >= 0 {
		if open = flagWithValue(app.Model(), typed[last]); open != nil {
			typed = typed[:last]
		}
	}

	c := newCompleter(env, app, typed)
	directive := cobra.ShellCompDirectiveNoFileComp
	var choices []string
	switch {
	case open != nil && (open.PlaceHolder == "FILE" || open.PlaceHolder == "PATH"):
		directive = cobra.ShellCompDirectiveDefault
	case open != nil:
		choices = c.values(ctx, open.Name)
	case strings.HasPrefix(word, "-"):
		choices = c.flags()
	case c.clause == nil:
		choices = commandChoices(app.Model().Commands)
	case c.clause.FullCommand() == "check-config":
		directive = cobra.ShellCompDirectiveDefault
	default:
		choices = c.arguments(ctx, word)
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, word) })
	if len(choices) == 1 && strings.HasSuffix(choices[0], "/") {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	for _, choice := range choices {
		fmt.Fprintln(env.stdout, choice)
	}
	fmt.Fprintf(env.stdout, ":%d\n", directive)
}

func newCompleter(env *environment, app *kingpin.Application, typed []string) *completer {
	c := &completer{env: env, app: app, typed: typed}
	sourceClause := kingpin.New(program, "").Command("source", "")
	c.source = addSourceFlags(sourceClause)
	commands, rest := splitCommand(app.Model(), typed)
	parsed, _ := app.ParseContext(joinStdinArgs(append(commands, rest...))) // as much as can be parsed
	if len(commands) > 0 {
		c.clause = parsed.SelectedCommand
	}
	for _, element := range parsed.Elements {
		switch clause := element.Clause.(type) {
		case *kingpin.ArgClause:
			c.args++
		case *kingpin.FlagClause:
			if flag := sourceClause.GetFlag(clause.Model().Name); flag != nil {
				_ = flag.Model().Value.Set(*element.Value) // a wrong value completes nothing
			}
		}
	}
	return c
}

func commandChoices(commands []*kingpin.CmdModel) (choices []string) {
	for _, command := range commands {
		if !command.Hidden {
			choices = append(choices, command.Name+"\t"+command.Help)
		}
	}
	return choices
}

func (c *completer) flags() (choices []string) {
	flags := c.app.Model().Flags
	if c.clause != nil {
		flags = append(flags, c.clause.Model().Flags...)
	}
	for _, flag := range flags {
		if !flag.Hidden {
			choices = append(choices, "--"+flag.Name+"\t"+flag.Help)
		}
	}
	return choices
}

func (c *completer) values(ctx context.Context, flag string) (choices []string) {
	switch flag {
	case "context":
		choices, _ = live.Contexts(c.source.kubeconfig)
	case "namespace", "exclude-namespace":
		c.source.options.Namespaces = nil
		choices = c.names(ctx, "namespaces", "")
	case "drain", "lose":
		choices = c.names(ctx, "nodes", "")
	default:
		if choices, known, _ := c.app.FlagCompletion(flag, ""); known {
			return choices
		}
		if c.clause != nil {
			if choices, known, _ := c.clause.FlagCompletion(flag, ""); known {
				return choices
			}
		}
	}
	return choices
}

func (c *completer) arguments(ctx context.Context, word string) []string {
	model := c.clause.Model()
	switch name := c.clause.FullCommand(); {
	case len(model.Commands) > 0:
		kind, name, found := strings.Cut(word, "/")
		if command := findCommand(model.Commands, kind); found && command != nil {
			return prefixed(kind+"/", newCompleter(c.env, c.app, append(c.typed, kind)).objects(ctx, command.Name, name))
		}
		return commandChoices(model.Commands)
	case name == "what-if":
		return c.names(ctx, "nodes", "")
	case c.args > 0:
	case name == "completion":
		return slices.Clone(shells)
	case strings.HasPrefix(name, "explain "):
		return c.objects(ctx, model.Name, word)
	}
	return nil
}

// objects offers the names in the namespace that is in use, and NAMESPACE/ as the way to the others.
func (c *completer) objects(ctx context.Context, kind, word string) []string {
	resource := kind + "s"
	if kind == "node" {
		return c.names(ctx, resource, "")
	}
	if namespace, _, found := strings.Cut(word, "/"); found {
		return prefixed(namespace+"/", c.names(ctx, resource, namespace))
	}
	if given := c.source.options.Namespaces; len(given) > 0 {
		return c.names(ctx, resource, given[0])
	}
	src, err := c.source.open(c.env)
	if err != nil {
		return nil
	}
	choices := c.names(ctx, resource, cmp.Or(src.contextNamespace(), metav1.NamespaceDefault))
	for _, namespace := range c.names(ctx, "namespaces", "") {
		choices = append(choices, namespace+"/")
	}
	return choices
}

func (c *completer) names(ctx context.Context, resource, namespace string) []string {
	src, err := c.source.open(c.env)
	if err != nil || slices.Contains(c.source.files, "-") {
		return nil
	}
	var names []string
	if src.client != nil {
		names, _ = src.client.Names(ctx, resource, namespace)
	} else if view, err := lookWithProgress(ctx, src); err == nil {
		names = namesIn(view.Snapshot(), resource, namespace)
	}
	// The shell would paste whatever a server calls a name.
	return slices.DeleteFunc(names, func(name string) bool { return quote.Word(name) != name })
}

func namesIn(s *state.Snapshot, resource, namespace string) (names []string) {
	if resource == "nodes" {
		return slice.Map(s.Nodes, func(n *state.Node) string { return n.Name })
	}
	for p := range s.Pods() {
		switch {
		case resource == "namespaces":
			names = append(names, p.Namespace())
		case p.Namespace() != namespace:
		case resource == "pods":
			names = append(names, p.Name)
		case resource == p.Workload.Type+"s":
			names = append(names, p.Workload.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func prefixed(prefix string, names []string) []string {
	for i := range names {
		names[i] = prefix + names[i]
	}
	return names
}
