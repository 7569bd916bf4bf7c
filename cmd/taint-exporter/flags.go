package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
)

// enumValue is the value of a flag that takes one of a few words.
type enumValue struct {
	value   *string
	choices []string
}

// enum sets the value to the default, and returns what pflag's Var takes.
func enum(value *string, byDefault string, choices ...string) enumValue {
	*value = byDefault
	return enumValue{value, choices}
}

func (e enumValue) String() string { return *e.value }
func (e enumValue) Type() string   { return "string" }

func (e enumValue) Set(word string) error {
	if !slices.Contains(e.choices, word) {
		return fmt.Errorf("use one of %s", strings.Join(e.choices, ", "))
	}
	*e.value = word
	return nil
}

// allFlags returns the flags of a command and of all those below it.
func allFlags(root *cobra.Command) []*pflag.Flag {
	var flags []*pflag.Flag
	for _, cmd := range allCommands(root) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			flags = append(flags, flag)
		})
	}
	return flags
}

// explainFlagError rewords pflag's errors. Those about a flag's name would repeat its value, which may hold a password.
func explainFlagError(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return usagef("--%s %q: %w", bad.GetFlag().Name, bad.GetValue(), bad.Unwrap())
	}
	if bad, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return unknownFlag(cmd, bad.GetSpecifiedFlag())
	}
	if bad, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if letters := bad.GetSpecifiedShortnames(); letters != "" {
			return unknownFlag(cmd, "-"+letters)
		}
		return unknownFlag(cmd, "--"+bad.GetSpecifiedName())
	}
	return usageError{err}
}

func unknownFlag(cmd *cobra.Command, arg string) error {
	typed, _, _ := strings.Cut(arg, "=")
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		names = append(names, "--"+flag.Name)
	})
	if nearest, ok := suggest.Nearest(typed, names); ok {
		return usagef("unknown flag %s; did you mean %s?", typed, nearest)
	}
	return usagef("unknown flag %s", typed)
}

// checkChoice refuses a flag's value that is not among the known ones. The noun says what they are.
func checkChoice(flagName, noun, value string, known []string) error {
	if slices.Contains(known, value) {
		return nil
	}
	if nearest, ok := suggest.Nearest(value, known); ok {
		return usagef("--%s: unknown %s %q; did you mean %s?", flagName, noun, value, nearest)
	}
	return usagef("--%s: unknown %s %q; use one of %s", flagName, noun, value, strings.Join(known, ", "))
}
