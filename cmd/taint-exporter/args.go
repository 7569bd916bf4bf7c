package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kingpin/v2"

	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
)

// splitCommand takes the words that name a command out of the arguments. So, as with kubectl,
// flags may come before the command, and "explain pod/NAME" is "explain pod NAME".
func splitCommand(app *kingpin.ApplicationModel, args []string) (commands, rest []string) {
	choices := app.Commands
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case flagWithValue(app, arg) != nil && i+1 < len(args):
			i++
			rest = append(rest, arg, args[i])
			continue
		case strings.HasPrefix(arg, "-") && arg != "--":
			rest = append(rest, arg)
			continue
		}
		kind, name, hasName := strings.Cut(arg, "/")
		command := findCommand(choices, kind)
		if command == nil || hasName && len(commands) == 0 {
			return commands, append(rest, args[i:]...)
		}
		commands, choices = append(commands, command.Name), command.Commands
		if hasName {
			rest = append(rest, name)
		}
	}
	return commands, rest
}

// findCommand also knows a kind as kubectl prints it, with its group: deployment.apps.
func findCommand(commands []*kingpin.CmdModel, word string) *kingpin.CmdModel {
	word = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(word), ".apps"), ".batch")
	for _, c := range commands {
		if c.Name == word || slices.Contains(c.Aliases, word) {
			return c
		}
	}
	return nil
}

func allFlags(app *kingpin.ApplicationModel) []*kingpin.FlagModel {
	flags := app.Flags
	for _, c := range app.FlattenedCommands() {
		flags = append(flags, c.Flags...)
	}
	return flags
}

// flagWithValue returns the flag that arg names, if the next argument is that flag's value.
func flagWithValue(app *kingpin.ApplicationModel, arg string) *kingpin.FlagModel {
	for _, flag := range allFlags(app) {
		if (arg == "--"+flag.Name || arg == "-"+string(flag.Short)) && !flag.IsBoolFlag() {
			return flag
		}
	}
	return nil
}

// joinStdinArgs turns "--flag -" into "--flag=-", since kingpin drops a lone dash.
func joinStdinArgs(args []string) (joined []string) {
	for _, arg := range args {
		if last := len(joined) - 1; arg == "-" && last >= 0 && slices.Contains([]string{"--from-file", "--filename", "-f"}, joined[last]) {
			joined[last] = strings.Replace(joined[last]+"=-", "-f=", "--filename=", 1)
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
		for _, f := range allFlags(app) {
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
