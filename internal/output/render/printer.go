// Package render writes answers for a person at a terminal.
//
// All text passes through one function on its way out, which makes it
// harmless: names from a file may hold escape sequences. Names are never cut
// short, since the reader will paste them into the next command; a table that
// does not fit folds its last columns onto lines of their own instead.
package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
)

// Style says what the output can show. The zero value suits a pipe.
type Style struct {
	// Width is in columns; zero is no limit.
	Width int
	Color bool
	// Rows, unless it is zero, is the most that a table may have. Like pods of a workload then share one.
	Rows int
	Invocation
}

// A tone is the parameter of an ANSI colour sequence.
type tone string

const (
	plain   tone = ""
	strong  tone = "1"
	faint   tone = "2"
	alarm   tone = "1;31"
	good    tone = "32"
	caution tone = "33"
)

// proseWidth keeps sentences readable on a wide terminal.
const proseWidth = 100

const indent = "  "

type printer struct {
	Style
	out *bufio.Writer
}

// write runs a layout and returns the first error in writing it.
func write(w io.Writer, style Style, layout func(*printer)) error {
	p := &printer{style, bufio.NewWriter(w)}
	layout(p)
	return p.out.Flush()
}

func (p *printer) line(prefix string, t tone, text string) {
	fmt.Fprintln(p.out, prefix+p.paint(t, quote.Text(text)))
}

func (p *printer) paint(t tone, text string) string {
	if !p.Color || t == plain || text == "" {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + "\x1b[0m"
}

func (p *printer) blank() { fmt.Fprintln(p.out) }

func (p *printer) heading(t tone, text string) {
	p.blank()
	p.prose("", t, text)
}

// countedHeading stands above a list of so many things.
func (p *printer) countedHeading(text string, total int) {
	p.heading(strong, fmt.Sprintf("%s (%d)", text, total))
}

// prose wraps a sentence. Its first line starts with prefix, and the rest line up under it.
func (p *printer) prose(prefix string, t tone, text string) {
	limit := 0
	if p.Width > 0 {
		limit = max(1, min(p.Width, proseWidth)-len(prefix))
	}
	for _, line := range wrap(quote.Text(text), limit) {
		p.line(prefix, t, line)
		prefix = strings.Repeat(" ", len(prefix))
	}
}

func (p *printer) bullet(t tone, text string) { p.prose(indent+"- ", t, text) }

// bullets lists sentences under a heading, if there are any.
func (p *printer) bullets(heading string, sentences []string) {
	if len(sentences) > 0 {
		p.heading(strong, heading)
	}
	for _, sentence := range sentences {
		p.bullet(plain, sentence)
	}
}

// wrap breaks text at spaces. A word that is too long stays whole.
func wrap(text string, limit int) []string {
	if limit == 0 || widthOf(text) <= limit {
		return []string{text}
	}
	var lines []string
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last >= 0 && widthOf(lines[last])+1+widthOf(word) <= limit {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// widthOf counts the columns that harmless text takes.
func widthOf(text string) (columns int) {
	for _, r := range text {
		columns += runeWidth(r)
	}
	return columns
}

func runeWidth(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	switch kind := width.LookupRune(r).Kind(); {
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	case unicode.Is(unicode.Mn, r): // an accent on the letter before it
		return 0
	}
	return 1
}
