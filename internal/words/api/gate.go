package api

import "github.com/taint-exporter/taint-exporter/internal/facts/report"

// Gate is the verdict of a command that was given --fail-on-findings or --fail-on.
type Gate struct {
	// Fails is true if the command exits with 3.
	Fails bool `json:"fails"`
	// OnFindings says that every finding which the answer's Findings counts fails it.
	OnFindings bool `json:"onFindings"`
	// Findings is that count, or 0 without OnFindings.
	Findings int `json:"findings"`
	// Kinds counts the findings of each kind that --fail-on names, be there any or not.
	Kinds map[report.Kind]int `json:"kinds"`
	// Ignored counts, for a gate that passes, the findings that it lets through.
	Ignored map[report.Kind]int `json:"ignored"`
}
