package quote

import (
	"strconv"
	"strings"
)

// ASCII is for a part of a file that an error repeats. It is cut to a few lines, and quoted
// unless it is plain ASCII, so that letters which only look like ASCII show.
func ASCII(text string) string {
	const most = 300
	if len(text) > most {
		text = text[:most] + "..."
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return strconv.Quote(text)
	}
	return text
}
