package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
)

// commandFirst moves the words that name a command to the front. So, as with kubectl,
// flags may come before the command, and "explain pod/NAME" is "explain pod NAME".
func commandFirst(root *cobra.Command, args []string) []string {
	words := []string{} // given nil, cobra would read os.Args
	var rest []string
	current := root
	for len(args) > 0 {
		arg := args[0]
		if strings.HasPrefix(arg, "-") && arg != "--" {
			length := 1
			if takesValue(root, arg) && len(args) > 1 {
				length = 2
			}
			rest = append(rest, args[:length]...)
			args = args[length:]
			continue
		}
		kind, name, hasName := strings.Cut(arg, "/")
		next := findCommand(current, kind)
		if next == nil || (hasName && current == root) {
			break
		}
		current = next
		words = append(words, next.Name())
		if hasName {
			rest = append(rest, name)
		}
		args = args[1:]
	}
	return append(words, slices.Concat(rest, args)...)
}

// findCommand also knows a kind as kubectl prints it, with its group: deployment.apps.
func findCommand(parent *cobra.Command, word string) *cobra.Command {
	word = strings.ToLower(word)
	word = strings.TrimSuffix(word, ".apps")
	word = strings.TrimSuffix(word, ".batch")
	for _, cmd := range parent.Commands() {
		if cmd.Name() == word || cmd.HasAlias(word) {
			return cmd
		}
	}
	return nil
}

// takesValue reports whether arg is a flag, of any command, whose value is the next argument.
func takesValue(root *cobra.Command, arg string) bool {
	for _, flag := range allFlags(root) {
		if arg == "--"+flag.Name || arg == "-"+flag.Shorthand {
			return flag.NoOptDefVal == ""
		}
	}
	return false
}

// noArgs takes an argument for a misspelt command, since the default command gets those.
func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	word := args[0]
	if strings.Contains(word, "://") || strings.Contains(word, "@") {
		// It may hold a password, and this goes to a pod's log.
		return usagef("unexpected URL: repeat --alertmanager.url before each one")
	}
	if !cmd.HasSubCommands() {
		return usagef("unexpected argument %q", word)
	}
	names := slice.Map(cmd.Commands(), (*cobra.Command).Name)
	if nearest, ok := suggest.Nearest(word, names); ok {
		return usagef("unknown command %q; did you mean %s?", word, nearest)
	}
	return usagef("unknown command %q", word)
}

// oneArg requires the one argument that the command's Use names.
func oneArg(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usagef("an argument is missing: %s", cmd.UseLine())
	}
	return noArgs(cmd, args[1:])
}

func atMostOneArg(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return oneArg(cmd, args)
}
