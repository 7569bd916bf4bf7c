package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// admissionFlag is --admission, which overrules what is inferred of the API server's plugins.
type admissionFlag struct{ values []string }

func addAdmissionFlag(cmd *cobra.Command) *admissionFlag {
	f := &admissionFlag{}
	known := slice.Strings(manifest.Plugins)
	cmd.Flags().StringSliceVar(&f.values, "admission", nil,
		"Take this `PLUGIN` of the API server to be on, or with a leading - off. Repeatable. The plugins: "+strings.Join(known, ", ")+".")
	completeFlag(cmd, "admission", oneOf(known))
	return f
}

// plugins returns whether each that is named is on.
func (f *admissionFlag) plugins() (map[manifest.Plugin]bool, error) {
	known := slice.Strings(manifest.Plugins)
	said := map[manifest.Plugin]bool{}
	for _, value := range f.values {
		name, isOff := strings.CutPrefix(strings.TrimSpace(value), "-")
		if err := checkChoice("admission", "plugin", name, known); err != nil {
			return nil, err
		}
		said[manifest.Plugin(name)] = !isOff
	}
	return said, nil
}
