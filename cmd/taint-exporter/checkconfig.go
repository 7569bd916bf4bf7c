package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/alecthomas/kingpin/v2"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/config"
)

func checkConfigCommand(app *kingpin.Application) command {
	clause := app.Command("check-config", "Check a configuration file, and connect to nothing.")
	file := clause.Arg("file", "The file to check. By default that of --config.file.").String()
	syntaxOnly := clause.Flag("syntax-only", "Do not read the certificates and credential files that it names.").Bool()

	return command{clause, func(_ context.Context, env *environment) error {
		path := cmp.Or(*file, env.configFile)
		if path == "" {
			return usagef("check-config needs the file to check")
		}
		c, err := config.Load(path)
		if err != nil {
			return err
		}
		if !*syntaxOnly {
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
	}}
}
