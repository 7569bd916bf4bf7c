package collector

import (
	"bufio"
	"slices"
	"strconv"
	"strings"
)

// textFamily writes a metric family in the text format, byte for byte as expfmt would.
type textFamily struct {
	w      *bufio.Writer // it keeps the first error for Flush
	header string        // until the first series has written it
	name   string
	order  []int    // of the labels, by name
	before []string // what precedes each value, in that order
}

func newTextFamily(w *bufio.Writer, m Metric) *textFamily {
	kind := strings.ToLower(m.kind().String())
	t := &textFamily{w: w, name: m.Name, header: "# HELP " + m.Name + " " + m.Help + "\n# TYPE " + m.Name + " " + kind + "\n"}
	separator := "{"
	for _, name := range slices.Sorted(slices.Values(m.Labels)) {
		t.order, t.before = append(t.order, slices.Index(m.Labels, name)), append(t.before, separator+name+`="`)
		separator = `",`
	}
	return t
}

var escaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, `"`, `\"`)

func (t *textFamily) add(value float64, labels []string) {
	line := append(append(t.w.AvailableBuffer(), t.header...), t.name...)
	t.header = ""
	for i, label := range t.order {
		line = append(append(line, t.before[i]...), escaper.Replace(labels[label])...)
	}
	if len(t.order) > 0 {
		line = append(line, `"}`...)
	}
	line = strconv.AppendFloat(append(line, ' '), value, 'g', -1, 64)
	_, _ = t.w.Write(append(line, '\n'))
}
