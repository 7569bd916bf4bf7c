package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/config"
)

type sidecarFlags struct{ urls, labels []string }

func addSidecarFlags(cmd *cobra.Command) *sidecarFlags {
	var f sidecarFlags
	cmd.Flags().StringArrayVar(&f.urls, "alertmanager.url", nil,
		"Evaluate the alerts here, and post them to the Alertmanager at this `URL`. Repeat it for each replica.")
	cmd.Flags().StringArrayVar(&f.labels, "alertmanager.label", nil,
		"Add the label `NAME=VALUE` to the alerts that are posted. Repeatable.")
	return &f
}

// configure lays the flags over the file's settings, and gives them to the sidecar. On an error nothing changes.
func (f *sidecarFlags) configure(sidecar *alerts.Sidecar, c *config.Config) error {
	o := c.Sidecar
	o.Alertmanagers = slices.Clone(o.Alertmanagers)
	for i, url := range f.urls {
		if err := alerts.CheckURL(url); err != nil {
			return usagef("--alertmanager.url number %d: %w", i+1, err)
		}
		o.Alertmanagers = append(o.Alertmanagers, alerts.Alertmanager{URL: url, HTTPClient: c.HTTPClient})
	}
	labels, err := parseLabels("--alertmanager.label", f.labels, alerts.CheckLabel)
	if err != nil {
		return err
	}
	if len(labels) > 0 && len(o.Alertmanagers) == 0 {
		return usagef("--alertmanager.label needs --alertmanager.url")
	}
	o.Labels = map[string]string{}
	maps.Copy(o.Labels, c.Sidecar.Labels)
	maps.Copy(o.Labels, labels)
	return sidecar.Configure(c.Alerts, o)
}

// parseLabels reads the values of a repeatable NAME=VALUE flag.
func parseLabels(flag string, pairs []string, check func(name, value string) error) (map[string]string, error) {
	labels := map[string]string{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		_, repeated := labels[name]
		switch {
		case !found:
			return nil, usagef("%s %q: want NAME=VALUE", flag, pair)
		case strings.Contains(value, ",") && strings.Contains(value, "="):
			return nil, usagef("%s %q: repeat the flag for each label", flag, pair)
		case repeated:
			return nil, usagef("%s: %q is given twice", flag, name)
		}
		if err := check(name, value); err != nil {
			return nil, usagef("%s: %w", flag, err)
		}
		labels[name] = value
	}
	return labels, nil
}
