package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// admissionFlag is --admission, which overrules what is inferred of the API server's plugins.
type admissionFlag struct{ values []string }

func pluginNames() []string {
	return slice.Map(manifest.Plugins, func(p manifest.Plugin) string { return string(p) })
}

func addAdmissionFlag(cmd *cobra.Command) *admissionFlag {
	f := &admissionFlag{}
	cmd.Flags().StringSliceVar(&f.values, "admission", nil,
		"Take this `PLUGIN` of the API server to be on, or with a leading - off. Repeatable. The plugins: "+strings.Join(pluginNames(), ", ")+".")
	completeFlag(cmd, "admission", oneOf(pluginNames()))
	return f
}

// plugins returns whether each that is named is on.
func (f *admissionFlag) plugins() (map[manifest.Plugin]bool, error) {
	known := pluginNames()
	said := map[manifest.Plugin]bool{}
	for _, value := range f.values {
		name, isOff := strings.CutPrefix(strings.TrimSpace(value), "-")
		if slices.Contains(known, name) {
			said[manifest.Plugin(name)] = !isOff
			continue
		}
		if nearest, ok := suggest.Nearest(name, known); ok {
			return nil, usagef("--admission: unknown plugin %q; did you mean %s?", name, nearest)
		}
		return nil, usagef("--admission: unknown plugin %q; use one of %s", name, strings.Join(known, ", "))
	}
	return said, nil
}
