package text

import (
	"context"
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *question) whatIfRoll(ctx context.Context, nodes []*state.Node, p *parsedProposal) (*api.WhatIf, error) {
	r, err := simulate.Roll(ctx, q.cluster(), nodes, p.roll)
	if err != nil {
		return nil, err
	}
	w := q.describeResult(r.Result, append(drainNotes(&r.DrainEnd), rollNotes(r, p.roll)...))
	w.Roll = &api.Roll{
		Drain:          q.describeDrain("roll", &r.DrainEnd, drainCommand(p.Force, "NODE")),
		Surge:          p.roll.Surge,
		MaxUnavailable: p.roll.MaxUnavailable,
		CordonAll:      p.roll.CordonAll,
		StallsAt:       r.StallsAt,
		Steps:          slice.Map(cut(q, "steps", r.Steps), rollStep),
	}
	if r.StallsAt != "" {
		done := 0
		for _, step := range r.Steps[:len(r.Steps)-1] {
			done += len(step.Nodes)
		}
		w.Roll.Summary += fmt.Sprintf(" By then %d of %s would be replaced.", done, Plural(len(nodes), "node"))
	}
	return w, nil
}

func rollStep(step simulate.RollStep) api.RollStep {
	return api.RollStep{Nodes: step.Nodes, Drain: step.Outcome, DrainEffects: drainEffects(step.DrainEffects)}
}

func rollNotes(r *simulate.RollResult, options simulate.RollOptions) (notes []string) {
	if options.Surge > 0 {
		notes = append(notes, "A new node is taken to be like the one that it replaces, "+
			"in the same zone, and to have none of its local volumes.")
	}
	if r.DevicesUnknown {
		notes = append(notes, "Pods with device claims have a place only on the new nodes, whose devices are not known.")
	}
	if r.StallsAt != "" {
		notes = append(notes, "The nodes after "+r.StallsAt+" are not tried. The preflight command shows what holds each.")
	}
	return notes
}
