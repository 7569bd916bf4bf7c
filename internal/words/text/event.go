package text

import (
	"fmt"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// PodEvent words the Event for a pod that is blocked or counting down, over taints that have no values.
//
// Its reader may see only the pod's namespace. So it has words of its own, which take from the
// facts no name at all: none of a value, a node, a pool, a rule, or anything in another namespace.
func PodEvent(e *explain.Pod, taints []taint.Taint) string {
	if e.Timer != nil {
		return sentences(countdownEvent(e.Timer, taints), eventFix(e.Fixes))
	}
	return sentences(fmt.Sprintf("%s: %s.", blockedEvent(e), taintNames(taints)), eventFix(e.Fixes))
}

func countdownEvent(timer *eviction.Timer, taints []taint.Taint) string {
	carrier := "its node"
	if timer.Device != nil {
		carrier = "one of its devices"
	}
	when := "at"
	if timer.Basis == eviction.Estimated {
		when = "at about"
	}
	return fmt.Sprintf("The pod will be evicted %s %s, unless %s leaves %s.", when, clock(timer.Deadline()), theTaints(taints), carrier)
}

func blockedEvent(e *explain.Pod) string {
	onDevice := func(t explain.PodTaint) bool { return t.Class == taint.Device }
	onNode := func(t explain.PodTaint) bool { return t.Nodes > 0 }
	switch {
	case slices.ContainsFunc(e.Taints, onDevice):
		return "Taints keep the pod from the devices that it needs"
	case !slices.ContainsFunc(e.Taints, onNode):
		return "A node could be added for the pod, but it would have a taint that the pod does not tolerate"
	case e.Verdict == blame.PartlyBlocked:
		return "The nodes open to the pod are full, and those with room have a taint that it does not tolerate"
	}
	return "Every node that suits the pod has a taint that it does not tolerate"
}

// eventFix words the first fix, for somebody who can edit the workload and must ask for all else.
func eventFix(fixes []explain.Fix) string {
	const askAdministrator = "Ask a cluster administrator why the taint is there, and when it will go."
	if len(fixes) == 0 {
		return askAdministrator
	}
	switch f := fixes[0].(type) {
	case explain.TolerateOnPod:
		return eventTolerationFix(f.When)
	case explain.TolerateOnClaim:
		return "If it may use such a device, add a toleration to the request of its claim, not to the pod."
	case explain.HonorTaints:
		return "Set nodeTaintsPolicy: Honor on its topologySpreadConstraints, so that tainted nodes do not count."
	case explain.RemoveTaints, explain.DeleteRules:
		return "Ask a cluster administrator whether the taint can be removed."
	case explain.AskRemover:
		return "The taint should go by itself: if it stays, ask a cluster administrator to look at the node."
	case explain.InspectDevice:
		return "The driver removes the taint when the device recovers: ask a cluster administrator to look at it."
	}
	return askAdministrator
}

func eventTolerationFix(when explain.TolerateWhen) string {
	switch when {
	case explain.ShouldStay:
		return "To let future pods stay, put a toleration without tolerationSeconds first in their template."
	case explain.IsStartupAgent, explain.MayBeStartupAgent:
		return "If this is the agent that the taint waits for, add a toleration to its template."
	case explain.LastResort:
		return "The taint should not last, so ask a cluster administrator before you tolerate it."
	}
	return "If the pod belongs there, add a toleration with the operator Exists to its template."
}
