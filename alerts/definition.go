// Package alerts defines each alert once, and derives from that both the Prometheus
// rule file and a sidecar that posts straight to Alertmanager.
//
// An alert about the cluster is a report.Condition past its threshold. The sidecar reads
// the conditions, and the rules read them as metrics, so neither works anything out again.
package alerts

import (
	"time"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// definition is one alert, with the user's changes.
type definition struct {
	name     string
	severity string
	summary  string
	off      bool
	// onePer are the labels that tell one such alert from another.
	onePer []string
	// hold is how long the condition must last before the alert fires.
	hold time.Duration
	// labels are the user's fixed ones.
	labels map[string]string

	// An alert about the cluster has a kind and a threshold, which is in seconds where the unit is a duration.
	kind      report.Kind
	threshold float64
	unit      unit

	// health is set instead for an alert about the exporter.
	health *healthCheck
}

// unit says how a threshold is written in the configuration.
type unit int

const (
	noThreshold unit = iota
	duration
	ratio
	count
)

func (d *definition) thresholdDuration() time.Duration {
	return time.Duration(d.threshold * float64(time.Second))
}

func (d *definition) inRules() bool {
	return !d.off && (d.health == nil || d.health.expr != "")
}

func (d *definition) inSidecar() bool {
	return !d.off && (d.health == nil || d.health.failing != nil)
}

// watchesSidecar marks the rules that stay when the sidecar sends the alerts.
func (d *definition) watchesSidecar() bool { return d.health != nil && d.health.watchesSidecar }
