// Package quote keeps text from a cluster or a file from acting as anything but text.
package quote

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Word returns one shell word that stands for the text, on one line.
func Word(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(Text(text), "'", `'\''`) + "'"
}

// Name keeps a name from being taken for a flag. Only a file can hold one that starts with a dash,
// such as a node called --all, so the command need not work, but it must do no harm.
func Name(name string) string {
	if strings.HasPrefix(name, "-") {
		return `\` + name
	}
	return name
}

// Command returns a line for a shell that passes exactly these words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Word(word)
	}
	return strings.Join(quoted, " ")
}

// Text escapes whatever a terminal would act on rather than show: control
// characters, marks that reverse or hide text, and invalid bytes.
func Text(text string) string {
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unprintable(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func unprintable(r rune) bool {
	return !unicode.IsPrint(r) || r == utf8.RuneError
}
