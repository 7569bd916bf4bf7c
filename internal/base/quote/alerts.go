package quote

import (
	"strconv"
	"strings"
)

// WordTemplate is Word for the dot of an alert's template, where only Prometheus knows the text.
var WordTemplate = `{{ if match ` + strconv.Quote(plainWord.String()) + ` . }}{{ . }}{{ else }}'{{ reReplaceAll "'" "'\\''" . }}'{{ end }}`

// Prose returns a name for a sentence that a chat or a pager will show. An owner reference, a field manager
// or a dump can name anything, so whatever Kubernetes' own names never hold becomes an underscore.
func Prose(name string) string {
	return strings.Map(func(r rune) rune {
		isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		isDigit := '0' <= r && r <= '9'
		if isLetter || isDigit || strings.ContainsRune("._/-", r) {
			return r
		}
		return '_'
	}, name)
}
