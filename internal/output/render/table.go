package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
)

type cell struct {
	text string
	tone tone
}

func textCell(s string) cell { return cell{text: s} }

func number(n int) cell { return cell{text: fmt.Sprint(n)} }

const gap = 2

// table prints a row for each item, and says how many of total a limit left
// out. A column that is empty throughout is not shown.
func table[T any](p *printer, items []T, total int, header string, row func(T) []cell) {
	dividedTable(p, items, total, header, row, func(T) string { return "" })
}

// dividedTable also prints a title above each run of items that share it.
func dividedTable[T any](p *printer, items []T, total int, header string, row func(T) []cell, title func(T) string) {
	rows := [][]cell{nil}
	for name := range strings.SplitSeq(header, "|") {
		rows[0] = append(rows[0], cell{name, faint})
	}
	for _, item := range items {
		cells := row(item)
		for i := range cells {
			cells[i].text = quote.Text(cells[i].text)
		}
		rows = append(rows, cells)
	}
	for column := len(rows[0]) - 1; column > 0; column-- {
		if !slices.ContainsFunc(rows[1:], func(r []cell) bool { return r[column].text != "" }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}

	widths, spare := p.fit(rows)
	// Where only the last column is too wide, its short cells still go beside the others.
	if last := len(rows[0]) - 1; len(widths) == last && slices.ContainsFunc(rows[1:], func(r []cell) bool {
		return r[last].text != "" && max(widthOf(r[last].text), len(rows[0][last].text)) <= spare
	}) {
		widths = append(widths, spare)
	}
	p.aligned(rows[0], widths)
	previous := ""
	for i, cells := range rows[1:] {
		if next := title(items[i]); next != previous {
			p.line(indent, strong, next)
			previous = next
		}
		beside := len(widths)
		if beside > 1 && !wraps(cells[beside-1].text, widths[beside-1]) {
			beside--
		}
		p.aligned(cells, widths[:beside])
		p.folded(rows[0][beside:], cells[beside:])
	}
	if total > len(items) {
		p.prose(indent, faint, fmt.Sprintf("... and %d more (--limit=0 shows all)", total-len(items)))
	}
}

// leastWrapped is the narrowest column in which wrapped text reads well.
const leastWrapped = 32

// wraps reports whether the text fits a column, on one line or several.
func wraps(text string, width int) bool {
	return widthOf(text) <= width ||
		width >= leastWrapped && !slices.ContainsFunc(strings.Fields(text), func(word string) bool { return widthOf(word) > width })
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
			if column == 0 || column == len(rows[0])-1 && spare >= leastWrapped {
				return append(widths, max(1, spare)), 0
			}
			break
		}
		widths, spare = append(widths, widest), spare-widest-gap
	}
	return widths, spare
}

func (p *printer) aligned(cells []cell, widths []int) {
	var line strings.Builder
	line.WriteString(indent)
	start, last := len(indent), len(widths)-1
	for i, c := range cells[:last] {
		if c.text == "" {
			c = cell{"-", faint}
		}
		line.WriteString(p.paint(c.tone, c.text) + strings.Repeat(" ", widths[i]-widthOf(c.text)+gap))
		start += widths[i] + gap
	}
	prefix, c := line.String(), cells[last]
	if c.text == "" {
		c = cell{"-", faint}
	}
	for _, part := range wrap(c.text, widths[last]) {
		p.line(prefix, c.tone, part)
		prefix = strings.Repeat(" ", start)
	}
}

// folded prints the cells that found no room, as "name: text", as many to a line as fit.
func (p *printer) folded(names, cells []cell) {
	const margin = indent + indent + indent
	line, used := "", 0
	flush := func() {
		if used > 0 {
			fmt.Fprintln(p.out, margin+line)
		}
		line, used = "", 0
	}
	room := max(1, p.Width-len(margin))
	for i, c := range cells {
		if c.text == "" {
			continue
		}
		name := strings.ToLower(names[i].text) + ":"
		if used+gap+len(name)+1+widthOf(c.text) > room {
			flush()
		} else if used > 0 {
			line, used = line+strings.Repeat(" ", gap), used+gap
		}
		line, used = line+p.paint(faint, name), used+len(name)
		for word := range strings.FieldsSeq(c.text) {
			if used+1+widthOf(word) > room {
				flush()
			}
			line, used = line+" "+p.paint(c.tone, word), used+1+widthOf(word)
		}
	}
	flush()
}
