package text

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *question) whatIfDrain(ctx context.Context, nodes []*state.Node, p *parsedProposal) (*api.WhatIf, error) {
	r, err := simulate.Drain(ctx, q.cluster(), nodes, p.Force)
	if err != nil {
		return nil, err
	}
	targets := []string{"-l", strings.TrimSpace(p.Selector)}
	if len(p.Nodes) > 0 {
		targets = slice.Map(nodes, func(n *state.Node) string { return quote.Name(n.Name) })
	}
	w := q.describeResult(r.Result, drainNotes(&r.DrainEnd))
	w.Drain = new(q.describeDrain("drain", &r.DrainEnd, drainCommand(p.Force, targets...)))
	return w, nil
}

func drainCommand(force bool, targets ...string) string {
	words := slices.Concat([]string{"drain"}, targets, []string{"--ignore-daemonsets", "--delete-emptydir-data"})
	if force {
		words = append(words, "--force")
	}
	return kubectl(words...)
}

// describeDrain takes what to call it: a drain or a roll.
func (q *question) describeDrain(noun string, end *simulate.DrainEnd, command string) api.Drain {
	return api.Drain{
		Outcome:  end.Outcome,
		Summary:  q.drainSummary(noun, end),
		ByChance: end.ByChance,
		Provided: drainProvisos(end),
		Command:  command,
		StopsAt:  end.StopsAt,
		HeldBy:   slice.Map(cut(q, "heldBy", end.HeldBy), q.heldBy),
		SlowedBy: slice.Map(cut(q, "slowedBy", end.SlowedBy), budgetRef),
	}
}

func drainEffects(e simulate.DrainEffects) api.DrainEffects {
	return api.DrainEffects{
		EvictedPods:    e.Evicted,
		PendingPods:    e.Pending,
		WithoutReplica: slice.Map(e.Emptied, workloadRef),
		FailedJobs:     slice.Map(e.FailedJobs, workloadRef),
	}
}

func budgetRef(key record.Key) api.BudgetRef { return api.BudgetRef(key) }

func (q *question) drainSummary(noun string, end *simulate.DrainEnd) string {
	switch end.Outcome {
	case simulate.DrainHangs:
		return hangSummary(noun, end)
	case simulate.DrainRefused:
		return fmt.Sprintf("kubectl would refuse to drain %s without --force, over %s with no controller.",
			names(end.RefusedNodes), Plural(end.Unmanaged, "pod"))
	case simulate.DrainUnknown:
		why := "it waits for replacements that depend on objects which cannot be read"
		if !end.BudgetsKnown {
			why = q.whyBudgetsAreUnknown()
		}
		return fmt.Sprintf("Whether the %s would complete is unknown: %s.", noun, why)
	case simulate.DrainDepends:
		return dependsSummary(noun, end.DecisiveHold())
	default:
		if provisos := drainProvisos(end); len(provisos) > 0 {
			return fmt.Sprintf("The %s would complete, provided that %s.", noun, strings.Join(provisos, ", and that "))
		}
		return fmt.Sprintf("The %s would complete.", noun)
	}
}

func (q *question) whyBudgetsAreUnknown() string {
	if q.head.Source == state.SourceFile {
		return "the files do not say whether the cluster has poddisruptionbudgets. Save it with the dump command"
	}
	return "poddisruptionbudgets cannot be read"
}

func dependsSummary(noun string, hold *simulate.Hold) string {
	switch {
	case hold == nil:
		return fmt.Sprintf("Whether the %s completes depends on an operator, in a namespace that is left out.", noun)
	case hold.Reason == simulate.OperatorManaged:
		return fmt.Sprintf("Whether the %s completes depends on the operator of %s, which has to move its pod.",
			noun, theWorkload(hold.Operator))
	default:
		return fmt.Sprintf("Whether the %s completes depends on whoever removes %s.", noun, holderName(hold))
	}
}

func hangSummary(noun string, end *simulate.DrainEnd) string {
	hold := end.DecisiveHold()
	holder := "a budget or a pod in a namespace that is left out"
	if hold != nil {
		holder = holderName(hold)
	}
	switch {
	case hold != nil && hold.Reason == simulate.NoKubelet:
		return fmt.Sprintf("The %s would hang on %s: "+
			"the node is unreachable, so its pods would stay Terminating, and kubectl waits for them.", noun, end.StopsAt)
	case end.StopsAt == "":
		return fmt.Sprintf("The %s would end with an error, over %s.", noun, holder)
	case end.ByChance:
		return fmt.Sprintf("The %s may hang on %s, held by %s. That depends on which pod is first to go or to get room.",
			noun, end.StopsAt, holder)
	default:
		return fmt.Sprintf("The %s would hang on %s, held by %s.", noun, end.StopsAt, holder)
	}
}

// drainProvisos list what was assumed in favour of a drain that completes.
func drainProvisos(end *simulate.DrainEnd) []string {
	provisos := []string{}
	if end.Outcome.Stalls() {
		return provisos
	}
	if len(end.AwaitedPools) > 0 {
		provisos = append(provisos, "an autoscaler adds nodes from "+names(end.AwaitedPools))
	}
	if end.AwaitsUnchecked {
		provisos = append(provisos, "the volumes and devices that could not be checked let the replacements start")
	}
	return provisos
}

// drainNotes own up to each count that is in doubt.
func drainNotes(end *simulate.DrainEnd) (notes []string) {
	if end.CountsOnReturn {
		notes = append(notes, "A replacement that tolerates the cordon is counted on a drained node. "+
			"If the scheduler puts it elsewhere, the others have less room.")
	}
	if !end.BudgetsKnown && end.Outcome != simulate.DrainUnknown {
		notes = append(notes, "No disruption budgets were read. One may hold the drain as well.")
	}
	if len(end.Uncounted) > 0 {
		notes = append(notes, fmt.Sprintf(
			"The status of %s is missing or older than the spec, so the pods were counted instead.", keyNames(end.Uncounted)))
	}
	if len(end.Miscounted) > 0 {
		notes = append(notes, fmt.Sprintf(
			"The status of %s disagrees with the pods that are ready. The status was used, as the API server would.",
			keyNames(end.Miscounted)))
	}
	return notes
}
