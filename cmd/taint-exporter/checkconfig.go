package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/config"
)

func checkConfigCommand(env *environment) *cobra.Command {
	var syntaxOnly bool
	cmd := &cobra.Command{
		Use:               "check-config [FILE]",
		Short:             "Check a configuration file, by default that of --config.file, and connect to nothing.",
		Args:              atMostOneArg,
		ValidArgsFunction: firstArgOnly(fileNames),
		RunE: func(_ *cobra.Command, args []string) error {
			path := env.configFile
			if len(args) > 0 {
				path = args[0]
			}
			return checkConfig(env, path, syntaxOnly)
		},
	}
	cmd.Flags().BoolVar(&syntaxOnly, "syntax-only", false, "Do not read the certificates and credential files that it names.")
	return cmd
}

func checkConfig(env *environment, path string, syntaxOnly bool) error {
	if path == "" {
		return usagef("check-config needs the file to check")
	}
	c, err := config.Load(path)
	if err != nil {
		return err
	}
	if !syntaxOnly {
		// The shared client may be meant for --alertmanager.url, so it is checked even with no target.
		clients := append([]alerts.Alertmanager{{HTTPClient: c.HTTPClient}}, c.Sidecar.Alertmanagers...)
		for _, a := range clients {
			if err := alerts.CheckClient(a.HTTPClient); err != nil {
				return fmt.Errorf("%s: http_config: %w", path, err)
			}
		}
	}
	_, err = fmt.Fprintf(env.stdout, "%s is valid.\n", path)
	return err
}
