// Command taint-exporter reports Kubernetes taints, the pods that they block,
// and the evictions that they will cause.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kingpin/v2"
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
)

const (
	program = "taint-exporter"
	// kubectl runs the files of these names for "kubectl taints", and for its completion.
	plugin          = "kubectl-taints"
	pluginCompleter = "kubectl_complete-taints"
)

const (
	exitDone = iota
	exitFailure
	exitUsage
	exitFindings
)

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errFindings ends a command that has printed findings and was asked to fail on them.
var errFindings = errors.New("there are findings")

// environment is what every command is given.
type environment struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	logger         *slog.Logger
	configFile     string
	isPlugin       bool
}

// name is what the user types to run this program.
func (e *environment) name() string {
	if e.isPlugin {
		return strings.Replace(plugin, "-", " ", 1)
	}
	return program
}

// command is a clause of the command line, and what it does once that is parsed.
type command struct {
	clause *kingpin.CmdClause
	run    func(context.Context, *environment) error
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	name, args := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"), os.Args[1:]
	if name == pluginCompleter {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	os.Exit(run(ctx, args, &environment{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, isPlugin: name == plugin || name == pluginCompleter}))
}

func run(ctx context.Context, args []string, env *environment) int {
	kingpin.EnableFileExpansion = false
	app := kingpin.New(env.name(), "Reports Kubernetes taints, the pods that they block, and the evictions that they will cause.")
	app.Version(versionText()).UsageWriter(env.stdout).ErrorWriter(env.stderr).HelpFlag.Short('h')
	app.Flag("config.file", "YAML file of taint classes, alert settings and Alertmanagers.").PlaceHolder("FILE").StringVar(&env.configFile)
	logging := addLogFlags(app)
	commands := []command{serveCommand(app), reportCommand(app)}
	commands = append(commands, explainCommands(app)...)
	commands = append(commands, whatIfCommand(app), checkCommand(app), rulesCommand(app), checkConfigCommand(app), completionCommand(app), versionCommand(app))
	if env.isPlugin {
		app.Help += " Without a command it shows the report."
		for _, name := range []string{"serve", "rules", "completion"} {
			app.GetCommand(name).Hidden()
		}
	}
	if len(args) > 0 && args[0] == cobra.ShellCompRequestCmd {
		env.logger, env.stderr = slog.New(slog.DiscardHandler), io.Discard
		klog.SetLogger(logr.Discard())
		complete(ctx, env, app, args[1:])
		return exitDone
	}

	words, rest := splitCommand(app.Model(), args)
	// Nobody expects a kubectl command to start a server.
	if env.isPlugin && len(words) == 0 && !slices.ContainsFunc(rest, asksForHelp) {
		words = []string{"report"}
	}
	chosen, err := app.Parse(joinStdinArgs(append(words, rest...)))
	if err != nil {
		return finish(env, usageError{withSuggestion(err, app.Model())})
	}
	env.logger = logging.newLogger(env.stderr)
	for _, c := range commands {
		if c.clause.FullCommand() == chosen {
			err = c.run(ctx, env)
		}
	}
	if err != nil && logging.format == "json" && !errors.Is(err, errFindings) {
		env.logger.Error("Exiting", "err", err) // whatever reads these logs expects nothing but JSON
		return exitCode(err)
	}
	return finish(env, err)
}

func asksForHelp(arg string) bool {
	return arg == "help" || arg == "-h" || strings.HasPrefix(arg, "--help")
}

func exitCode(err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errFindings):
		return exitFindings
	case errors.As(err, &usageError{}):
		return exitUsage
	}
	return exitFailure
}

func finish(env *environment, err error) int {
	code := exitCode(err)
	switch code {
	case exitFailure:
		_, _ = fmt.Fprintf(env.stderr, "%s: %s\n", env.name(), harmless(err))
	case exitUsage:
		_, _ = fmt.Fprintf(env.stderr, "%s: %s\nSee '%s --help'.\n", env.name(), harmless(err), env.name())
	}
	return code
}

// harmless keeps an error's lines and escapes the rest, since errors quote files and servers.
func harmless(err error) string {
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = quote.Text(line)
	}
	return strings.Join(lines, "\n")
}
