package harness

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Series is one sample of a scrape, or of a query's result, where it may have no name.
type Series struct {
	Name   string
	Labels map[string]string
	Value  float64
}

// ID returns the name and the labels, in a stable order.
func (s Series) ID() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s.Labels)) {
		pairs = append(pairs, fmt.Sprintf("%s=%q", name, s.Labels[name]))
	}
	return s.Name + "{" + strings.Join(pairs, ",") + "}"
}

// Metrics is a set of series, sorted by ID.
type Metrics []Series

// ParseMetrics reads the text exposition format. A series that appears twice is an error.
func ParseMetrics(text string) (Metrics, error) {
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	vector, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
	if err != nil {
		return nil, err
	}
	return fromVector(vector)
}

func fromVector(vector model.Vector) (Metrics, error) {
	byID := map[string]Series{}
	for _, sample := range vector {
		s := Series{Name: string(sample.Metric[model.MetricNameLabel]), Labels: map[string]string{}, Value: float64(sample.Value)}
		for name, value := range sample.Metric {
			if name != model.MetricNameLabel {
				s.Labels[string(name)] = string(value)
			}
		}
		id := s.ID()
		if _, twice := byID[id]; twice {
			return nil, fmt.Errorf("the series %s appears twice", id)
		}
		byID[id] = s
	}
	var metrics Metrics
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		metrics = append(metrics, byID[id])
	}
	return metrics, nil
}

var (
	selectorSyntax = regexp.MustCompile(`^(\w*)(?:\{((?:\w+="[^"]*",? ?)*)\})?$`)
	matcherSyntax  = regexp.MustCompile(`(\w+)="([^"]*)"`)
)

// Select returns the series that a selector matches: name{label="value",…}, with either part optional.
// It panics on anything else, so that a mistyped selector cannot pass for one that matches nothing.
func (m Metrics) Select(selector string) Metrics {
	parts := selectorSyntax.FindStringSubmatch(selector)
	if parts == nil {
		panic("harness: malformed selector " + selector)
	}
	name := parts[1]
	matchers := matcherSyntax.FindAllStringSubmatch(parts[2], -1)
	var selected Metrics
	for _, s := range m {
		differs := func(matcher []string) bool { return s.Labels[matcher[1]] != matcher[2] }
		if (name == "" || name == s.Name) && !slices.ContainsFunc(matchers, differs) {
			selected = append(selected, s)
		}
	}
	return selected
}

// Sum adds up the series that the selector matches. None sum to zero.
func (m Metrics) Sum(selector string) float64 {
	var sum float64
	for _, s := range m.Select(selector) {
		sum += s.Value
	}
	return sum
}

// Check returns an error for each selector whose Sum is not the one wanted.
func (m Metrics) Check(want map[string]float64) error {
	var errs []error
	for _, selector := range slices.Sorted(maps.Keys(want)) {
		if got := m.Sum(selector); got != want[selector] {
			name, _, _ := strings.Cut(selector, "{")
			errs = append(errs, fmt.Errorf("%s is %v, want %v, among:\n%.3000s", selector, got, want[selector], m.Select(name)))
		}
	}
	return errors.Join(errs...)
}

func (m Metrics) String() string {
	var text strings.Builder
	for _, s := range m {
		fmt.Fprintf(&text, "%s %v\n", s.ID(), s.Value)
	}
	return text.String()
}
