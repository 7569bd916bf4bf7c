package text

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *question) heldBy(h simulate.Hold) api.HeldBy {
	out := api.HeldBy{Kind: h.Kind, BudgetRef: budgetRef(h.Key), Reason: h.Reason, Node: h.Node, Pods: h.Pods}
	if h.Kind == simulate.HolderBudget {
		out.Message, out.Fix = budgetHoldText(h)
	} else {
		out.Message, out.Fix = q.podHoldText(h)
	}
	if h.Operator.Name != "" {
		out.Operator = new(workloadRef(h.Operator))
	}
	return out
}

// holderName is what to call a hold in a sentence.
func holderName(h *simulate.Hold) string {
	switch h.Reason {
	case simulate.StuckFinalizer, simulate.AwaitsFinalizer:
		return fmt.Sprintf("the finalizer %s of the pod %s", names(h.Pod.Finalizers()), h.Key)
	default:
		return fmt.Sprintf("the %s %s", h.Kind, h.Key)
	}
}

// podHoldText says what keeps a pod that no budget holds, and what would let the drain go on.
func (q *question) podHoldText(h simulate.Hold) (message, fix string) {
	finalizers := names(h.Pod.Finalizers())
	switch h.Reason {
	case simulate.StuckFinalizer:
		return fmt.Sprintf("It has been Terminating for %s, on the finalizer %s.",
				duration.HumanDuration(q.Now.Sub(h.Pod.Deleted())), finalizers),
			"Find out why the controller that owns the finalizer has not removed it. " +
				"If that controller is gone for good, remove it yourself."
	case simulate.AwaitsFinalizer:
		return fmt.Sprintf("It has the finalizer %s, and kubectl waits until that is removed.", finalizers),
			"Make sure that the controller which owns the finalizer is running, and not on these nodes alone."
	case simulate.NoController:
		return "It has no controller, so nothing would create it again.", "Move or delete it yourself, or add --force to have it deleted."
	case simulate.Orphaned:
		return fmt.Sprintf("Its DaemonSet, %q, does not exist.", h.Pod.Workload.Name), "Delete it, or add --force to have it deleted."
	default:
		return "It is unreachable, so no kubelet ends its pods, and they stay Terminating.", outOfServiceFix
	}
}

const outOfServiceFix = "If that node is off, delete it or give it the taint node.kubernetes.io/out-of-service."

// budgetHoldText says why a budget refuses, and what would let the drain go on.
func budgetHoldText(h simulate.Hold) (message, fix string) {
	// Loosening an operator's budget would permit the very eviction that it is there to prevent.
	isOperated := h.Operator.Name != ""
	unlessOperated := func(advice string) string {
		if isOperated {
			return ""
		}
		return advice
	}
	switch h.Reason {
	case simulate.OperatorManaged:
		return fmt.Sprintf("It allows no eviction on purpose: the operator of %s is expected to move the pod itself.",
				theWorkload(h.Operator)),
			"Make sure that the operator is running, and has somewhere to move the pod. Leave the budget as it is."
	case simulate.Overlapping:
		others := names(slice.Map(h.Overlaps, func(other record.Key) string { return other.Name }))
		return fmt.Sprintf("It covers the same pods as %s, and a pod under two budgets cannot be evicted.", others),
			cmp.Or(unlessOperated("Delete one of the budgets, or narrow its selector."),
				"Narrow the selector of the budget that no operator manages.")
	case simulate.SyncFailed:
		return "It cannot count its pods: a percentage or maxUnavailable needs a controller that can be scaled.",
			"Give it a number as minAvailable, or narrow its selector."
	case simulate.AllowsNone:
		if h.Expected == 0 {
			return "It expects no pods, and so allows no eviction.", "Give it a number as minAvailable, or delete it."
		}
		return fmt.Sprintf("It needs %s ready and has only %d in all, so it never allows an eviction.",
				Plural(h.Desired, "pod"), h.Expected),
			"Let it allow one pod to be away, as with maxUnavailable: 1."
	case simulate.ReplacementPending:
		cause, fix := notStartedText(h.NotStarted)
		return fmt.Sprintf("%s %s, so no other may be evicted.", needsReady(h), cause), fix
	default:
		unready := h.Expected - max(0, h.Healthy)
		fix = "Get them ready first."
		if h.HoldsUnready && !isOperated {
			fix = "Get them ready first, or set unhealthyPodEvictionPolicy: AlwaysAllow."
		}
		return fmt.Sprintf("%s %d %s not ready, so no other may be evicted.", needsReady(h), unready, agree(unready, "is", "are")), fix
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
		cause = fmt.Sprintf("The replacement of %s stays Pending (%s)", o.Name, why.Why)
		if !o.Bound() {
			cause = fmt.Sprintf("The pod %s is Pending (%s)", o.Name, why.Why)
		}
		return cause, cmp.Or(placementFixes[why.Verdict], "Add a node that suits the pod.")
	case simulate.Unmanaged:
		return "No controller replaces " + o.Name, "Create that pod anew on another node."
	case simulate.JobFails:
		return "The eviction of " + o.Name + " fails its Job", "Let the Job finish first."
	default:
		return fmt.Sprintf("The replacement of %s cannot start while its old node is unreachable", o.Name), outOfServiceFix
	}
}

var placementFixes = map[blame.Verdict]string{
	blame.NoRoom:      "Add a node or free some room first.",
	blame.Blocked:     "Add a node that the pod selects, or drain fewer at a time.",
	blame.UnmetSpread: "Add a node in that domain first, or set nodeTaintsPolicy: Honor, so that a cordoned domain does not count.",
	blame.UnmetVolume: "Add a node where the volume is.",
}
