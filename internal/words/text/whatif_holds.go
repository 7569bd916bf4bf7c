package text

import (
	"cmp"
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func heldBy(h simulate.Hold) api.HeldBy {
	message, fix := holdText(h)
	return api.HeldBy{BudgetRef: budgetRef(h.Budget), Reason: h.Reason, Message: message, Fix: fix, Node: h.Node, Pods: h.Pods}
}

// holdText says why a budget refuses, and what would let the drain go on.
func holdText(h simulate.Hold) (message, fix string) {
	switch h.Reason {
	case simulate.Overlapping:
		others := names(slice.Map(h.Overlaps, func(other record.Key) string { return other.Name }))
		return fmt.Sprintf("It covers the same pods as %s, and a pod under two budgets cannot be evicted.", others),
			"Delete one of the budgets, or narrow its selector."
	case simulate.SyncFailed:
		return "It cannot count its pods: a percentage or maxUnavailable needs a controller that can be scaled.",
			"Give it a number as minAvailable, or narrow its selector."
	case simulate.AllowsNone:
		if h.Expected == 0 {
			return "It expects no pods, and so allows no eviction.", "Give it a number as minAvailable, or delete it."
		}
		return fmt.Sprintf("It needs %s ready and has only %d in all, so it never allows an eviction.", Plural(h.Desired, "pod"), h.Expected),
			"Let it allow one pod to be away, as with maxUnavailable: 1."
	case simulate.ReplacementPending:
		cause, fix := notStartedText(h.NotStarted)
		return fmt.Sprintf("%s %s, so no other may be evicted.", needsReady(h), cause), fix
	default:
		unready := h.Expected - max(0, h.Healthy)
		message = fmt.Sprintf("%s %d %s not ready, so no other may be evicted.", needsReady(h), unready, agree(unready, "is", "are"))
		if h.HoldsUnready {
			return message, "Get them ready first, or set unhealthyPodEvictionPolicy: AlwaysAllow."
		}
		return message, "Get them ready first."
	}
}

func needsReady(h simulate.Hold) string {
	return fmt.Sprintf("It needs %d of its %s ready.", h.Desired, Plural(h.Expected, "pod"))
}

// notStartedText says why the replacement that a budget waits for does not start.
func notStartedText(o *simulate.Outcome) (cause, fix string) {
	switch o.Then {
	case simulate.Nowhere:
		why := noNode(o.Pod, o.NoNode)
		return fmt.Sprintf("The replacement of %s stays Pending (%s)", o.Name, why.Why),
			cmp.Or(placementFixes[why.Verdict], "Add a node that suits the pod, or relax the budget.")
	case simulate.Unmanaged:
		return "No controller replaces " + o.Name, "Create that pod anew, or relax the budget."
	default:
		return fmt.Sprintf("The replacement of %s cannot start while its old node is unreachable", o.Name),
			"If that node is off, delete it or give it the taint node.kubernetes.io/out-of-service."
	}
}

var placementFixes = map[blame.Verdict]string{
	blame.NoRoom:      "Add a node or free some room first.",
	blame.Blocked:     "Add a node that the pod selects, or drain fewer at a time.",
	blame.UnmetSpread: "Add a node in that domain first, or set nodeTaintsPolicy: Honor, so that a cordoned domain does not count.",
	blame.UnmetVolume: "Add a node where the volume is, or relax the budget.",
}
