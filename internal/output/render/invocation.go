package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
)

// Invocation is how the program was called, which the commands that an answer suggests repeat.
type Invocation struct {
	Program string
	// Cluster are the flags that kubectl has too, and Others the rest that choose the source.
	Cluster, Others []string
}

func (i Invocation) command(words ...string) string {
	return cmp.Or(i.Program, "taint-exporter") + quoted(slices.Concat(words, i.Cluster, i.Others))
}

// aimed points a kubectl command at the cluster that was asked about, which need not be the current one.
func (i Invocation) aimed(line string) string {
	if strings.HasPrefix(line, "kubectl ") {
		return line + quoted(i.Cluster)
	}
	return line
}

func quoted(words []string) (line string) {
	for _, word := range words {
		line += " " + quote.Word(word)
	}
	return line
}
