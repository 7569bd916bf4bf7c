// Package simulate tries a change out on a copy of the cluster.
package simulate

import (
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// WhatIfKinds lists the findings that a what-if can have.
func WhatIfKinds() []report.Kind {
	return []report.Kind{
		report.DrainHangs, report.DrainRefused, report.DrainUnknown, report.CannotReschedule, report.PodsPreempted,
		report.LosingAllReplicas, report.PodsEvicted, report.PodsBlocked, report.PodsStranded, report.TaintsEveryDevice,
	}
}

// CheckKinds lists what a check can be made to fail on: the verdicts on pods that are not placed, and the risks.
func CheckKinds() []report.Kind {
	var kinds []report.Kind
	for _, verdict := range schedule.Verdicts {
		if verdict != schedule.Fits && verdict != schedule.Preempting {
			kinds = append(kinds, report.Kind(verdict))
		}
	}
	kinds = append(kinds, "refused", "rejected", report.RolloutStalls)
	return append(kinds, report.Risks()...)
}
