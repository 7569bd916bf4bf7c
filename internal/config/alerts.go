package config

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/alerts"
)

func (d *document) alerts(f file) *alerts.Set {
	set := alerts.NewSet()
	if f.KubeContext != "" {
		d.check("kube_context", set.SetKubeContext(f.KubeContext))
	}
	if f.RunbookBase != "" {
		d.check("runbook_base", set.SetRunbookBase(f.RunbookBase))
	}
	for _, name := range slices.Sorted(maps.Keys(f.Alerts)) {
		a := f.Alerts[name]
		path := join("alerts", name)
		if !slices.Contains(set.Names(), name) {
			d.failAt(d.lines[path], "alerts", "%s", unknown("alert", name, set.Names()))
			continue
		}
		// One setting at a time, so that a mistake has its own line.
		d.check(path, set.Override(name, alerts.Override{Enabled: a.Enabled, For: (*time.Duration)(a.For)}))
		d.check(path+".severity", set.Override(name, alerts.Override{Severity: a.Severity}))
		d.check(path+".threshold", set.Override(name, alerts.Override{Threshold: a.Threshold}))
		for _, label := range slices.Sorted(maps.Keys(a.Labels)) {
			d.check(join(path+".labels", label), set.AddLabel(name, label, a.Labels[label]))
		}
	}
	return set
}

// sidecar also makes the paths in a's HTTP clients relative to dir.
func (d *document) sidecar(a alertmanager, dir string) alerts.SidecarOptions {
	o := alerts.SidecarOptions{
		Labels:         a.Labels,
		Timeout:        d.interval("alertmanager.timeout", a.Timeout),
		ResendInterval: d.interval("alertmanager.resend_interval", a.ResendInterval),
	}
	for _, name := range slices.Sorted(maps.Keys(a.Labels)) {
		d.check(join("alertmanager.labels", name), alerts.CheckLabel(name, a.Labels[name]))
	}
	a.HTTPConfig.SetDirectory(dir)
	for i, t := range a.Targets {
		path := index("alertmanager.targets", i)
		if t.URL == "" {
			d.fail(path, "url is missing")
			continue
		}
		d.check(path+".url", alerts.CheckURL(t.URL))
		t.HTTPConfig.SetDirectory(dir)
		o.Alertmanagers = append(o.Alertmanagers, alerts.Alertmanager{URL: t.URL, HTTPClient: cmp.Or(t.HTTPConfig, a.HTTPConfig)})
	}
	return o
}

// interval returns zero, which stands for the default, if the setting is absent.
func (d *document) interval(path string, setting *model.Duration) time.Duration {
	if setting == nil {
		return 0
	}
	if time.Duration(*setting) < time.Second {
		d.fail(path, "want at least 1s")
	}
	return time.Duration(*setting)
}
