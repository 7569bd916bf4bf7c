package collector

import (
	"bufio"
	"fmt"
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
	header := fmt.Sprintf("# HELP %[1]s %s\n# TYPE %[1]s %[3]s\n", m.Name, m.Help, kind)
	t := &textFamily{w: w, name: m.Name, header: header, order: m.labelOrder()}
	separator := "{"
	for _, i := range t.order {
		t.before = append(t.before, separator+m.Labels[i]+`="`)
		separator = `",`
	}
	return t
}

var escaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, `"`, `\"`)

// escaped spares nearly every value the replacer's three passes.
func escaped(value string) string {
	for _, c := range []byte(value) {
		if c == '\\' || c == '\n' || c == '"' {
			return escaper.Replace(value)
		}
	}
	return value
}

// appendValue writes a small whole number as AppendFloat would, only sooner.
func appendValue(line []byte, value float64) []byte {
	whole := int64(value)
	if float64(whole) == value && whole > 0 && whole < 1e6 {
		return strconv.AppendInt(line, whole, 10)
	}
	return strconv.AppendFloat(line, value, 'g', -1, 64)
}

func (t *textFamily) add(value float64, labels []string) {
	line := append(t.w.AvailableBuffer(), t.header...)
	line = append(line, t.name...)
	t.header = ""
	for i, label := range t.order {
		line = append(line, t.before[i]...)
		line = append(line, escaped(labels[label])...)
	}
	if len(t.order) > 0 {
		line = append(line, `"}`...)
	}
	line = appendValue(append(line, ' '), value)
	_, _ = t.w.Write(append(line, '\n'))
}
