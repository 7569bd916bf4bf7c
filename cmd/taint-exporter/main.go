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
	"strings"
	"syscall"

	"github.com/alecthomas/kingpin/v2"

	"github.com/taint-exporter/taint-exporter/internal/render"
)

const program = "taint-exporter"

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
}

// command is a clause of the command line, and what it does once that is parsed.
type command struct {
	clause *kingpin.CmdClause
	run    func(context.Context, *environment) error
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], &environment{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}))
}

func run(ctx context.Context, args []string, env *environment) int {
	kingpin.EnableFileExpansion = false
	app := kingpin.New(program, "Reports Kubernetes taints, the pods that they block, and the evictions that they will cause.")
	app.Version(versionText()).UsageWriter(env.stdout).ErrorWriter(env.stderr).HelpFlag.Short('h')
	app.Flag("config.file", "YAML file of taint classes, alert settings and Alertmanagers.").PlaceHolder("FILE").StringVar(&env.configFile)
	logging := addLogFlags(app)
	commands := []command{serveCommand(app), reportCommand(app)}
	commands = append(commands, explainCommands(app)...)
	commands = append(commands, whatIfCommand(app), rulesCommand(app), checkConfigCommand(app))

	chosen, err := app.Parse(joinStdinArgs(args))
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
		_, _ = fmt.Fprintf(env.stderr, "%s: %s\n", program, harmless(err))
	case exitUsage:
		_, _ = fmt.Fprintf(env.stderr, "%s: %s\nSee '%s --help'.\n", program, harmless(err), program)
	}
	return code
}

// harmless keeps an error's lines and escapes the rest, since errors quote files and servers.
func harmless(err error) string {
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = render.Harmless(line)
	}
	return strings.Join(lines, "\n")
}
