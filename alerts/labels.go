package alerts

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

const (
	// clusterLabel tells clusters apart, unless the rules are given another.
	clusterLabel  = "cluster"
	severityLabel = "severity"
	// sourceLabel is on the alerts that come from the demo or a file.
	sourceLabel = "source"
)

// AddLabel gives the named alert a fixed label, which wins over a routing label of the same name.
func (s *Set) AddLabel(alert, name, value string) error {
	d, err := s.find(alert)
	if err != nil {
		return err
	}
	if err := CheckLabel(name, value); err != nil {
		return err
	}
	switch {
	case name == clusterLabel || slices.Contains(d.onePer, name):
		return fmt.Errorf("%q tells one %s from another", name, alert)
	case strings.Contains(value, "{{"):
		return fmt.Errorf("the label %s is fixed text, not a template", name)
	}
	if d.labels == nil {
		d.labels = map[string]string{}
	}
	d.labels[name] = value
	return nil
}

// RouteBy has the rules keep the options' routing labels, each of which must pass CheckRoutingLabel.
func (s *Set) RouteBy(options *state.Options) { s.routingLabels = collector.RoutingLabels(options) }

// CheckRoutingLabel reports why a name cannot be that of a routing label.
func CheckRoutingLabel(name string) error {
	if err := checkLabelName(name); err != nil {
		return err
	}
	if slices.Contains(unroutableLabels(), name) {
		return fmt.Errorf("%q already has a meaning on the alerts or their series", name)
	}
	return nil
}

// CheckLabel reports why a label cannot be added to an alert.
func CheckLabel(name, value string) error {
	if err := checkLabelName(name); err != nil {
		return err
	}
	if value == "" || !utf8.ValidString(value) {
		return fmt.Errorf("the label %s needs a value, in UTF-8", name)
	}
	return nil
}

// checkLabelName keeps to the character set that every Prometheus and Alertmanager release takes.
func checkLabelName(name string) error {
	switch {
	case !model.LegacyValidation.IsValidLabelName(name) || strings.HasPrefix(name, model.ReservedLabelPrefix):
		return fmt.Errorf("%q is not a label name: use letters, digits and underscores, and begin with a letter", name)
	case name == model.AlertNameLabel || name == severityLabel:
		return fmt.Errorf("%q is set by each alert", name)
	}
	return nil
}

// objectLabels are those that the exporter sets on the series that the rules read.
func objectLabels() []string {
	return slices.Concat(collector.FindingIdentity(), collector.CauseLabels(), []string{"alertmanager", "resource"})
}

// takenLabels cannot be the cluster label, since a series would lose either that or its own.
func takenLabels() []string { return append(objectLabels(), model.InstanceLabel) }

// unroutableLabels cannot be routing labels, since they tell one alert from another.
func unroutableLabels() []string {
	identity := slice.Filter(collector.FindingIdentity(), func(name string) bool {
		return collector.RenamedRoutingLabels[name] == ""
	})
	return append(identity, "alertmanager", model.InstanceLabel, model.JobLabel, clusterLabel)
}
