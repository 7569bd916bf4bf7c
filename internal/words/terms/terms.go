// Package terms has one table for each enumeration in the answers: what its values are called, how they are coloured, and
// where to read on. The terminal, the page, the dashboards and the manual all take them from here, so that they agree.
package terms

import (
	"slices"
	"strings"
)

// Tone says how worrying a value is. Each output has its own colours for the tones.
type Tone string

// The tones. Most values have none.
const (
	Good Tone = "good"
	Info Tone = "info"
	Warn Tone = "warn"
	Bad  Tone = "bad"
)

// Term is one value of an enumeration.
type Term[K ~string] struct {
	// Name is the value as the JSON and the metrics have it.
	Name K `json:"name"`
	// Label is a few words for a heading or a cell.
	Label string `json:"label"`
	Tone  Tone   `json:"tone,omitempty"`
	// Meaning is a sentence or two for the manual and for tooltips.
	Meaning string `json:"meaning,omitempty"`
	// Runbook is the name of the alert whose runbook applies.
	Runbook string `json:"runbook,omitempty"`
	// Hue is the Grafana colour that tells the value from the others in one graph.
	Hue string `json:"-"`
}

// Phrase returns the label as it is written inside a sentence.
func (t Term[K]) Phrase() string {
	if t.Label == "" {
		return ""
	}
	return strings.ToLower(t.Label[:1]) + t.Label[1:]
}

// Table is the values of one enumeration, in the order in which they are shown.
type Table[K ~string] []Term[K]

// Of returns a value's term. A value that the table lacks has its name as its label.
func (t Table[K]) Of(name K) Term[K] {
	if i := slices.IndexFunc(t, func(term Term[K]) bool { return term.Name == name }); i >= 0 {
		return t[i]
	}
	return Term[K]{Name: name, Label: strings.ReplaceAll(string(name), "_", " ")}
}

// untyped returns the table with plain strings for names.
func (t Table[K]) untyped() Table[string] {
	all := make(Table[string], len(t))
	for i, term := range t {
		all[i] = Term[string]{string(term.Name), term.Label, term.Tone, term.Meaning, term.Runbook, term.Hue}
	}
	return all
}

// All returns every table by its name in the JSON.
func All() map[string]Table[string] {
	return map[string]Table[string]{
		"classes":       Classes.untyped(),
		"ageSources":    AgeSources.untyped(),
		"missKinds":     MissKinds.untyped(),
		"verdicts":      Verdicts.untyped(),
		"obstacles":     Obstacles.untyped(),
		"demands":       Demands.untyped(),
		"poolStates":    PoolStates.untyped(),
		"strandReasons": StrandReasons.untyped(),
		"changes":       Changes.untyped(),
		"severities":    Severities.untyped(),
		"findingKinds":  FindingKinds.untyped(),
		"holderKinds":   HolderKinds.untyped(),
		"becauses":      Becauses.untyped(),
		"replacements":  Replacements.untyped(),
		"stayReasons":   StayReasons.untyped(),
		"drainOutcomes": DrainOutcomes.untyped(),
		"paces":         Paces.untyped(),
	}
}
