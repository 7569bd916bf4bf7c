package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

type cell struct {
	text string
	tone tone
}

func textCell(s string) cell { return cell{text: s} }

func number(n int) cell { return cell{text: fmt.Sprint(n)} }

// numberIfAny is for a column that is mostly zero, and is left out if it is so throughout.
func numberIfAny(n int) cell { return textCell(when(n > 0, fmt.Sprint(n))) }

func outOf(part, whole int) string { return fmt.Sprintf("%d of %d", part, whole) }

// gap is the space between columns.
const gap = 2

// section prints a table under a heading, if the list is not empty.
func section[T any](p *printer, heading string, items []T, total int, header string, row func(T) []cell) {
	if total > 0 {
		p.countedHeading(heading, total)
		table(p, items, total, header, row)
	}
}

// listSection is a section whose items are written as prose.
func listSection[T any](p *printer, heading string, items []T, total int, write func(T)) {
	if total == 0 {
		return
	}
	p.countedHeading(heading, total)
	items = limited(p, items)
	for _, item := range items {
		write(item)
	}
	p.more(total - len(items))
}

// table prints a row for each item, and says how many of total a limit left out. A column that is empty throughout is not shown.
func table[T any](p *printer, items []T, total int, header string, row func(T) []cell) {
	total = max(total, len(items))
	items = limited(p, items)
	rows := [][]cell{slice.Map(strings.Split(header, "|"), func(name string) cell { return cell{name, faint} })}
	for _, item := range items {
		rows = append(rows, slice.Map(row(item), func(c cell) cell { return cell{quote.Text(c.text), c.tone} }))
	}
	dropEmptyColumns(rows)

	widths := p.columnWidths(rows)
	p.aligned(rows[0], widths)
	for _, cells := range rows[1:] {
		beside := len(widths)
		if beside > 1 && !wraps(cells[beside-1].text, widths[beside-1]) {
			beside--
		}
		p.aligned(cells, widths[:beside])
		p.folded(rows[0][beside:], cells[beside:])
	}
	p.more(total - len(items))
}

// more ends a list that a limit has cut.
func (p *printer) more(leftOut int) {
	if leftOut > 0 {
		p.prose(indent, faint, fmt.Sprintf("... and %d more (--limit=0 shows all)", leftOut))
	}
}

func dropEmptyColumns(rows [][]cell) {
	for column := len(rows[0]) - 1; column > 0; column-- {
		if slices.ContainsFunc(rows[1:], func(r []cell) bool { return r[column].text != "" }) {
			continue
		}
		for i := range rows {
			rows[i] = slices.Delete(rows[i], column, column+1)
		}
	}
}

// columnWidths returns those of the columns that go side by side. Where only the last is too wide, its short cells still do.
func (p *printer) columnWidths(rows [][]cell) []int {
	widths, spare := p.fit(rows)
	last := len(rows[0]) - 1
	if len(widths) != last || len(rows[0][last].text) > spare {
		return widths
	}
	isShort := func(r []cell) bool { return r[last].text != "" && widthOf(r[last].text) <= spare }
	if slices.ContainsFunc(rows[1:], isShort) {
		return append(widths, spare)
	}
	return widths
}

// leastWrapped is the narrowest column in which wrapped text reads well.
const leastWrapped = 32

// wraps reports whether the text fits a column, on one line or several.
func wraps(text string, width int) bool {
	if widthOf(text) <= width {
		return true
	}
	tooLong := func(word string) bool { return widthOf(word) > width }
	return width >= leastWrapped && !slices.ContainsFunc(strings.Fields(text), tooLong)
}

// fit returns the widths of the columns that fit side by side, which is at
// least one, and the room that is left beside them.
func (p *printer) fit(rows [][]cell) (widths []int, spare int) {
	spare = p.Width - len(indent)
	for column := range rows[0] {
		widest := 0
		for _, cells := range rows {
			widest = max(widest, widthOf(cells[column].text))
		}
		if p.Width > 0 && widest > spare {
			canWrap := column == len(rows[0])-1 && spare >= leastWrapped
			if column == 0 || canWrap {
				return append(widths, max(1, spare)), 0
			}
			break
		}
		widths = append(widths, widest)
		spare -= widest + gap
	}
	return widths, spare
}

func (p *printer) aligned(cells []cell, widths []int) {
	prefix := indent
	start := len(indent)
	last := len(widths) - 1
	for i := range last {
		c := orDash(cells[i])
		prefix += p.paint(c.tone, c.text) + strings.Repeat(" ", widths[i]-widthOf(c.text)+gap)
		start += widths[i] + gap
	}
	c := orDash(cells[last])
	for _, part := range wrap(c.text, widths[last]) {
		p.line(prefix, c.tone, part)
		prefix = strings.Repeat(" ", start)
	}
}

func orDash(c cell) cell {
	if c.text == "" {
		return cell{"-", faint}
	}
	return c
}

// folded prints the cells that found no room, as "name: text", as many to a line as fit.
func (p *printer) folded(names, cells []cell) {
	line := foldedLine{printer: p}
	room := max(1, p.Width-len(foldMargin))
	for i, c := range cells {
		if c.text == "" {
			continue
		}
		name := strings.ToLower(names[i].text) + ":"
		if line.used+gap+len(name)+1+widthOf(c.text) > room {
			line.flush()
		}
		if line.used > 0 {
			line.add(plain, strings.Repeat(" ", gap))
		}
		line.add(faint, name)
		for word := range strings.FieldsSeq(c.text) {
			if line.used+1+widthOf(word) > room {
				line.flush()
			}
			line.add(plain, " ")
			line.add(c.tone, word)
		}
	}
	line.flush()
}

const foldMargin = indent + indent + indent

// foldedLine keeps count of the columns used, which colours do not add to.
type foldedLine struct {
	*printer
	text string
	used int
}

func (l *foldedLine) add(t tone, text string) {
	l.text += l.paint(t, text)
	l.used += widthOf(text)
}

func (l *foldedLine) flush() {
	if l.used > 0 {
		fmt.Fprintln(l.out, foldMargin+l.text)
	}
	l.text = ""
	l.used = 0
}
