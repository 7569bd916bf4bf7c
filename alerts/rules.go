package alerts

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// RuleOptions fit the rules to a Prometheus. The zero value gives the defaults.
type RuleOptions struct {
	// JobSelector is the label matchers that choose the exporter's targets; job="taint-exporter" by default.
	JobSelector string
	// ClusterLabel is the label that tells clusters apart; cluster by default. Series need not have it.
	ClusterLabel string
	// WithSidecar keeps only the alerts about the sidecar's own failure, so that no other arrives twice.
	WithSidecar bool
}

// There are two groups because Mimir allows 20 rules in one.
const (
	clusterGroup = "taint-exporter"
	healthGroup  = "taint-exporter-health"
)

type ruleGroup struct {
	Name  string `yaml:"name"`
	Rules []rule `yaml:"rules"`
}

// rule is first written with a %%placeholder%% for each setting. RuleFile fills those in, and so does the chart.
type rule struct {
	Record      string            `yaml:"record,omitempty"`
	Alert       string            `yaml:"alert,omitempty"`
	Expr        string            `yaml:"expr"`
	For         model.Duration    `yaml:"for,omitempty"`
	Labels      map[string]string `yaml:"labels,omitempty"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
}

type placeholders map[string]string

// RuleFile returns the alerts that are on as a Prometheus rule file, which is
// also the spec of a PrometheusRule.
func (s *Set) RuleFile(o RuleOptions) ([]byte, error) {
	values, err := s.scope(o)
	if err != nil {
		return nil, err
	}
	values["context"] = s.contextFlagTemplate(values)
	values["runbooks"] = s.runbookBase
	for _, name := range collector.RoutingOnSeries(s.routingLabels) {
		values["routing"] += ", " + name
	}

	rules := map[string][]rule{}
	for _, d := range s.definitions {
		if !d.inRules() || o.WithSidecar && !d.watchesSidecar() {
			continue
		}
		values["threshold"] = d.thresholdText()
		rules[d.group()] = append(rules[d.group()], d.rule(s.routingLabels).filled(values))
		if d.hold > 0 {
			values["pending"] += fill(d.notHeldWhilePending(), values)
		}
	}

	groups := []ruleGroup{}
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		recording := slice.Map(recordingRules()[name], func(r rule) rule { return r.filled(values) })
		groups = append(groups, ruleGroup{Name: name, Rules: append(recording, rules[name]...)})
	}
	return encode(map[string][]ruleGroup{"groups": groups})
}

func (d *definition) group() string {
	if d.health != nil {
		return healthGroup
	}
	return clusterGroup
}

func (d *definition) thresholdText() string { return strconv.FormatFloat(d.threshold, 'f', -1, 64) }

// rule sets a label to "" where only the annotations need it. Prometheus then leaves it out of the alert's identity.
func (d *definition) rule(routing []string) rule {
	r := rule{Alert: d.name, For: model.Duration(d.hold), Labels: map[string]string{severityLabel: d.severity}}
	prefix := prefixTemplate
	description := "{{ $labels.description }}"
	check := d.health
	if check == nil {
		r.Expr = d.findingExpr()
		r.Labels["kind"] = ""
		r.Labels["description"] = ""
		if d.kind == report.ZoneDown {
			r.Labels["zone"] = "{{ $labels." + collector.DownZoneLabel + " }}"
			r.Labels[collector.DownZoneLabel] = ""
		}
		for _, name := range routing {
			if onSeries, renamed := collector.RenamedRoutingLabels[name]; renamed {
				r.Labels[name] = "{{ $labels." + onSeries + " }}"
				r.Labels[onSeries] = ""
			}
		}
	} else {
		r.Expr = check.expr
		description = check.describe("{{ $labels." + check.nameLabel + " }}")
		if check.nameLabel != "" && len(d.onePer) == 0 {
			r.Labels[check.nameLabel] = ""
		}
		if !check.hasSource {
			prefix = ""
		}
	}
	maps.Copy(r.Labels, d.labels)
	r.Annotations = d.annotations(prefix, description, "%%context%%", "%%runbooks%%")
	return r
}

func (r rule) filled(values placeholders) rule {
	r.Record = fill(r.Record, values)
	r.Expr = fill(r.Expr, values)
	r.Annotations = maps.Clone(r.Annotations)
	for name, text := range r.Annotations {
		r.Annotations[name] = fill(text, values)
	}
	return r
}

// fill makes one pass, so that a value is never read as a placeholder.
func fill(text string, values placeholders) string {
	parts := strings.Split(text, "%%")
	for i := 1; i < len(parts); i += 2 {
		parts[i] = values[parts[i]]
	}
	return strings.Join(parts, "")
}

func encode[T any](document T) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, fmt.Errorf("encoding the rules: %w", err)
	}
	return out.Bytes(), nil
}
