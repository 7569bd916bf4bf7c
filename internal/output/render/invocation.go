package render

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
)

// Invocation is how the program was called, which the commands that an answer suggests repeat.
type Invocation struct {
	Program string
	// Cluster are the flags that kubectl has too, and Others the rest that choose the source.
	Cluster, Others []string
	// Scope are those that choose the namespaces.
	Scope []string
}

// command returns a line that asks the same source. Each name from the cluster must have passed through quote.Name.
func (i Invocation) command(words ...string) string {
	return cmp.Or(i.Program, "taint-exporter") + " " + quote.Command(slices.Concat(words, i.Cluster, i.Others)...)
}

// aimed points a kubectl command at the cluster that was asked about, which need not be the current one.
func (i Invocation) aimed(command string) string {
	if len(i.Cluster) == 0 {
		return command
	}
	return command + " " + quote.Command(i.Cluster...)
}
