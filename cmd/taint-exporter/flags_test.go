package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// The help is the only place that shows it, and test/released reads it there.
func TestTheHelpSaysWhichFlagsMayBeRepeated(t *testing.T) {
	for _, flag := range allFlags(rootCommand(&environment{})) {
		if flag.Name == "namespace" && strings.Contains(flag.Usage, "name none") {
			continue // check refuses a second one
		}
		_, repeatable := flag.Value.(pflag.SliceValue)
		if says := strings.Contains(flag.Usage, "Repeat"); says != repeatable {
			t.Errorf("--%s: repeatable is %v, and the help is %q", flag.Name, repeatable, flag.Usage)
		}
	}
}
