package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kingpin/v2"

	"github.com/taint-exporter/taint-exporter/internal/suggest"
)

// joinStdinArgs turns "--flag -" into "--flag=-", since kingpin drops a lone dash.
func joinStdinArgs(args []string) (joined []string) {
	for _, arg := range args {
		if last := len(joined) - 1; arg == "-" && last >= 0 && joined[last] == "--from-file" {
			joined[last] += "=-"
		} else {
			joined = append(joined, arg)
		}
	}
	return joined
}

// withSuggestion names the nearest command or flag to one that kingpin does not know.
func withSuggestion(err error, app *kingpin.ApplicationModel) error {
	var names []string
	word, isFlag := strings.CutPrefix(err.Error(), "unknown long flag '--")
	if isFlag {
		word = "--" + strings.TrimSuffix(word, "'")
		flags := app.Flags
		for _, c := range app.FlattenedCommands() {
			flags = append(flags, c.Flags...)
		}
		for _, f := range flags {
			names = append(names, "--"+f.Name)
		}
	} else if word, _ = strings.CutPrefix(err.Error(), "unexpected "); word != err.Error() {
		if strings.Contains(word, "://") || strings.Contains(word, "@") {
			// It may hold a password, and this goes to a pod's log.
			return errors.New("unexpected URL: repeat --alertmanager.url before each one")
		}
		for _, c := range app.Commands {
			names = append(names, c.Name)
		}
	}
	if nearest, ok := suggest.Nearest(word, names); ok && nearest != word {
		return fmt.Errorf("%w; did you mean %s?", err, nearest)
	}
	return err
}
