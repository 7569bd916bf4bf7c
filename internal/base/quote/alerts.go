package quote

import (
	"regexp"
	"strconv"
)

// WordTemplate is Word for the dot of an alert's template, where only Prometheus knows the text.
var WordTemplate = `{{ if match ` + strconv.Quote(plainWord.String()) + ` . }}{{ . }}{{ else }}'{{ reReplaceAll "'" "'\\''" . }}'{{ end }}`

var notInNames = regexp.MustCompile(`[^A-Za-z0-9._/-]`)

// Prose returns a name for a sentence that a chat or a pager will show. An owner reference, a field manager
// or a dump can name anything, so whatever Kubernetes' own names never hold becomes an underscore.
func Prose(name string) string {
	if !notInNames.MatchString(name) {
		return name
	}
	return notInNames.ReplaceAllLiteralString(name, "_")
}
