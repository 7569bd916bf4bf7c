package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
)

// JSON writes an answer indented. It too may reach a terminal, so it escapes
// the control characters that encoding/json lets through.
func JSON[T any](w io.Writer, answer *T) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(answer); err != nil {
		return err
	}
	return write(w, Style{}, func(p *printer) {
		for _, r := range encoded.String() {
			if r == '\n' || unicode.IsPrint(r) {
				_, _ = p.out.WriteRune(r) // Flush reports it
				continue
			}
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(p.out, `\u%04x`, unit)
			}
		}
	})
}
