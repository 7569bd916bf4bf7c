// Package config reads the file named by --config.file.
//
// It is strict, because a mistyped key that was ignored would leave an alert
// silently different from what its owner believes.
package config

import (
	"fmt"
	"os"
	"path/filepath"

	promconfig "github.com/prometheus/common/config"
	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Config is the defaults with the file's changes.
type Config struct {
	// Text is the file as it was read.
	Text      string
	Catalogue *taint.Catalogue
	Alerts    *alerts.Set
	// Sidecar has the file's Alertmanagers, labels and intervals.
	Sidecar alerts.SidecarOptions
	// HTTPClient is for Alertmanagers named outside the file. It may be nil.
	HTTPClient *promconfig.HTTPClientConfig

	labels labels
	accept []state.Acceptance
}

// Apply sets the options that the file decides. The thresholds are the alerts', so that a report agrees with them.
func (c *Config) Apply(o *state.Options) {
	o.Catalogue = c.Catalogue
	o.Thresholds = c.Alerts.Thresholds()
	o.Accept = c.accept
	o.NodeLabels = c.labels.Node
	o.NamespaceLabels = c.labels.Namespace
	o.WorkloadLabels = c.labels.Workload
}

// file is the YAML as it is written.
type file struct {
	Taints       []taint.Rule     `yaml:"taints"`
	Alerts       map[string]alert `yaml:"alerts"`
	Labels       labels           `yaml:"labels"`
	Accept       []acceptance     `yaml:"accept"`
	RunbookBase  string           `yaml:"runbook_base"`
	KubeContext  string           `yaml:"kube_context"`
	Alertmanager alertmanager     `yaml:"alertmanager"`
}

type alert struct {
	Enabled   *bool             `yaml:"enabled"`
	Severity  string            `yaml:"severity"`
	Threshold string            `yaml:"threshold"`
	For       *model.Duration   `yaml:"for"`
	Labels    map[string]string `yaml:"labels"`
}

type alertmanager struct {
	Targets        []target                     `yaml:"targets"`
	HTTPConfig     *promconfig.HTTPClientConfig `yaml:"http_config"`
	Labels         map[string]string            `yaml:"labels"`
	Timeout        *model.Duration              `yaml:"timeout"`
	ResendInterval *model.Duration              `yaml:"resend_interval"`
}

type target struct {
	URL        string                       `yaml:"url"`
	HTTPConfig *promconfig.HTTPClientConfig `yaml:"http_config"`
}

// Load reads and checks a file; an empty path gives the defaults. The error has
// one line for each mistake. Files that it names, such as certificates, are not
// opened, so that the same file works where they are not mounted.
func Load(path string) (*Config, error) {
	if path == "" {
		return Parse(path, nil)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	return Parse(path, text)
}

// Parse is Load for a file that has been read already.
func Parse(path string, text []byte) (*Config, error) {
	d := &document{name: path, lines: map[string]int{}}
	var f file
	d.decode(text, &f)
	if d.err() != nil {
		return nil, d.err()
	}

	c := &Config{
		Text:       string(text),
		Catalogue:  d.catalogue(f.Taints),
		Alerts:     d.alerts(f),
		labels:     d.labels(f.Labels),
		accept:     d.accept(f.Accept),
		Sidecar:    d.sidecar(f.Alertmanager, filepath.Dir(path)),
		HTTPClient: f.Alertmanager.HTTPConfig,
	}
	if d.err() != nil {
		return nil, d.err()
	}
	var options state.Options
	c.Apply(&options)
	c.Alerts.RouteBy(&options)
	return c, nil
}
