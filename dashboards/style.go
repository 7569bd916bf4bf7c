package main

import (
	"strconv"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// Grafana's names for units.
const (
	unitCount     = "none"
	unitBytes     = "bytes"
	unitShare     = "percentunit"
	unitSeconds   = "s"
	unitCountdown = "dthms"
	unitDate      = "dateTimeAsIso"
	unitText      = "string"
)

const (
	red    = "red"
	orange = "orange"
	yellow = "yellow"
	green  = "green"
	blue   = "blue"
	purple = "purple"
	grey   = "#8e8e8e"
)

// A step colours the values from its own upwards.
type step struct {
	from   float64
	colour string
}

// scale starts grey: Grafana paints an absent value in the lowest colour, and
// that must not be green.
func scale(steps ...step) dashboard.ThresholdsConfig {
	config := dashboard.ThresholdsConfig{Mode: dashboard.ThresholdsModeAbsolute, Steps: []dashboard.Threshold{{Color: grey}}}
	for _, s := range steps {
		config.Steps = append(config.Steps, dashboard.Threshold{Value: &s.from, Color: s.colour})
	}
	return config
}

// aboveZero is green at zero and the given colour above.
func aboveZero(colour string) []step { return []step{{0, green}, {1, colour}} }

// urgency turns red where TaintEvictionImminent fires by default.
func urgency() []step { return []step{{0, red}, {4 * 60, orange}, {15 * 60, yellow}} }

// A valueText is shown in place of one value.
type valueText struct {
	value        int
	text, colour string
}

var dueText = valueText{0, "Due", red}

func valueToText(options map[string]dashboard.ValueMappingResult) []dashboard.ValueMapping {
	return []dashboard.ValueMapping{{ValueMap: &dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: options}}}
}

func mappings(valueTexts ...valueText) []dashboard.ValueMapping {
	if len(valueTexts) == 0 {
		return []dashboard.ValueMapping{}
	}
	options := map[string]dashboard.ValueMappingResult{}
	for _, w := range valueTexts {
		options[strconv.Itoa(w.value)] = dashboard.ValueMappingResult{Text: &w.text, Color: &w.colour}
	}
	return valueToText(options)
}

// A hue keeps a label's value the same colour in every panel.
type hue struct{ series, colour string }

var (
	classHues    = huesOf(terms.Classes)
	verdictHues  = huesOf(terms.Verdicts)
	severityHues = huesOf(terms.Severities)
)

func huesOf[K ~string](table terms.Table[K]) []hue {
	return slice.Map(table, func(term terms.Term[K]) hue { return hue{string(term.Name), term.Hue} })
}

// labelsOf has a table show each value's label in place of its name.
func labelsOf[K ~string](table terms.Table[K]) []dashboard.ValueMapping {
	options := map[string]dashboard.ValueMappingResult{}
	for _, term := range table {
		options[string(term.Name)] = dashboard.ValueMappingResult{Text: &term.Label}
	}
	return valueToText(options)
}

func hueMapping(hues []hue) []dashboard.ValueMapping {
	options := map[string]dashboard.ValueMappingResult{}
	for _, h := range hues {
		options[h.series] = dashboard.ValueMappingResult{Color: &h.colour}
	}
	return valueToText(options)
}

func fixedColour(colour string) dashboard.FieldColor {
	return dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: &colour}
}

func colourMode(mode dashboard.FieldColorModeId) *dashboard.FieldColorBuilder {
	return dashboard.NewFieldColorBuilder().Mode(mode)
}

// withoutPrefix has a table show each value without what a regular expression matches at its start.
func withoutPrefix(pattern string) []dashboard.ValueMapping {
	options := dashboard.DashboardRegexMapOptions{
		Pattern: "^" + pattern + "(.+)$",
		Result:  dashboard.ValueMappingResult{Text: new("$1")},
	}
	return []dashboard.ValueMapping{{RegexMap: &dashboard.RegexMap{Type: dashboard.MappingTypeRegexToText, Options: options}}}
}
