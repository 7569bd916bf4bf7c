package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// terminalRows is how long a list may be on a terminal. A pipe gets all of it.
const terminalRows = 20

// questionFlags are those of every command that asks one question and prints the answer.
type questionFlags struct {
	*sourceFlags
	output        string
	limit         uint16
	limitFlag     *pflag.Flag
	allNamespaces bool
}

func addQuestionFlags(cmd *cobra.Command, env *environment) *questionFlags {
	f := &questionFlags{sourceFlags: addSourceFlags(cmd, env)}
	flags := cmd.Flags()
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Cover every namespace, whatever -n and the context say.")
	flags.VarP(enum(&f.output, "text", "text", jsonFormat), "output", "o", "The answer's `FORMAT`: text or json.")
	flags.Uint16Var(&f.limit, "limit", 0,
		fmt.Sprintf("Show at most `N` rows of each list; 0 shows all. By default %d in text on a terminal, else all.", terminalRows))
	f.limitFlag = flags.Lookup("limit")
	return f
}

// rows is the most rows that a list may have, or 0 for all.
func (f *questionFlags) rows() int {
	_, onTerminal := terminal(f.env.stdout)
	if onTerminal && !f.limitFlag.Changed && f.output != jsonFormat {
		return terminalRows
	}
	return int(f.limit)
}

// scopeWords repeats the flags that choose the namespaces.
func (f *questionFlags) scopeWords() []string {
	words := flagWords("--exclude-namespace", f.options.ExcludeNamespaces...)
	if f.allNamespaces {
		return append(words, "-A")
	}
	return append(words, flagWords("-n", f.options.Namespaces...)...)
}

// A question is what one command asks of a view, and how the answer is shown.
type question[T any] struct {
	ask  func(view state.View, limit int) (*T, error)
	text func(io.Writer, render.Style, *T) error
	// sharesRows says that the text puts like pods in one row. It is then given whole lists, and limits its rows itself.
	sharesRows bool
	// gate, if set, judges what findings returns.
	gate     *gate
	findings func(*T) findings
}

func (q question[T]) run(ctx context.Context, f *questionFlags, src *source) error {
	if f.allNamespaces {
		src.options.Namespaces = nil
	}
	view, err := lookWithProgress(ctx, src)
	if err != nil {
		return err
	}

	limit := f.rows()
	if q.sharesRows && f.output != jsonFormat {
		limit = 0
	}
	answer, err := q.ask(view, limit)
	if err != nil {
		return err
	}
	fails := q.gate != nil && q.gate.judge(q.findings(answer))
	if err := q.print(f, answer); err != nil {
		return err
	}
	if fails {
		return errFindings
	}
	return nil
}

func (q question[T]) print(f *questionFlags, answer *T) error {
	stdout := f.env.stdout
	if f.output == jsonFormat {
		return render.JSON(stdout, answer)
	}
	style := f.style()
	if q.sharesRows {
		style.Rows = f.rows()
	}
	if q.gate != nil {
		if err := render.Gate(stdout, style, q.findings(answer).head); err != nil {
			return err
		}
	}
	return q.text(stdout, style, answer)
}

// terminal reports whether w is one, and its width if it has any.
func terminal(w io.Writer) (width int, ok bool) {
	file, isFile := w.(*os.File)
	if !isFile {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return width, err == nil
}

func (f *questionFlags) style() render.Style {
	width, onTerminal := terminal(f.env.stdout)
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		width = columns
	}
	return render.Style{
		Width:      width,
		Color:      onTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
		Invocation: f.invocation(),
	}
}

// invocation has the flags without which a suggested command would be about another cluster, or other namespaces.
func (f *questionFlags) invocation() render.Invocation {
	i := render.Invocation{Program: f.env.name(), Scope: f.scopeWords()}
	i.Cluster = slices.Concat(
		flagWords("--kubeconfig", f.kubeconfig),
		flagWords("--context", f.context),
		flagWords("--as", f.as),
		flagWords("--as-group", f.asGroups...),
	)
	i.Others = slices.Concat(
		flagWords("--from-file", f.files...),
		flagWords("--at", f.at),
		flagWords("--config.file", f.env.configFile),
	)
	if f.demo {
		i.Others = append(i.Others, "--demo")
	}
	if f.options.RedactValues {
		i.Others = append(i.Others, "--redact-values")
	}
	return i
}

// flagWords repeats a flag before each of its values that is set.
func flagWords(flag string, values ...string) []string {
	var words []string
	for _, value := range values {
		if value != "" {
			words = append(words, flag, value)
		}
	}
	return words
}
