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
	"strings"
	"syscall"

	"github.com/spf13/cobra"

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
	isPlugin       bool

	configFile string
	logFlags   logFlags
	// logger is nil until the command line is parsed.
	logger *slog.Logger
}

// name is what the user types to run this program.
func (e *environment) name() string {
	if e.isPlugin {
		return "kubectl taints"
	}
	return program
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	args := os.Args[1:]
	if name == pluginCompleter {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	env := &environment{
		stdin:    os.Stdin,
		stdout:   os.Stdout,
		stderr:   os.Stderr,
		isPlugin: name == plugin || name == pluginCompleter,
	}
	os.Exit(run(ctx, args, env))
}

func run(ctx context.Context, args []string, env *environment) int {
	root := rootCommand(env)
	if isCompletionRequest(args) {
		env.stderr = io.Discard // the user is in the middle of a line
		root.SetArgs(completionArgs(root, args))
	} else {
		root.SetArgs(commandFirst(root, args))
	}
	root.SetOut(env.stdout)
	root.SetErr(env.stderr)

	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errFindings):
		return exitFindings
	case errors.As(err, &usageError{}):
		env.printError(err, fmt.Sprintf("See '%s --help'.\n", env.name()))
		return exitUsage
	}
	env.printError(err, "")
	return exitFailure
}

func (e *environment) printError(err error, advice string) {
	if e.logger != nil && e.logFlags.format == jsonFormat {
		e.logger.Error("Exiting", "err", err) // whatever reads these logs expects nothing but JSON
		return
	}
	// Errors quote files and servers, so all but their line breaks is escaped.
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = quote.Text(line)
	}
	_, _ = fmt.Fprintf(e.stderr, "%s: %s\n%s", e.name(), strings.Join(lines, "\n"), advice)
}
