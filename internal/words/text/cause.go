package text

import (
	"fmt"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// plainCauses has the causes that are one fixed sentence.
var plainCauses = map[explain.CauseKind]string{
	explain.DevicesTainted: "The devices that would do have a taint that its claim does not tolerate.",
	explain.SpreadCountsTaintedNodes: "Its topology spread counts tainted nodes that it cannot use, " +
		"so the other nodes may take no more of its replicas.",
	explain.FreeNodesTainted: "The nodes open to it are full, and those with room have a taint that it does not tolerate.",
	explain.FreeDevicesTainted: "The devices open to it are in use or on full nodes, " +
		"and the free ones have a taint that its claim does not tolerate.",

	explain.NoNodes:       "There are no nodes.",
	explain.NoNodeMatches: "No node matches its node selector and affinity.",
	explain.NoNodeOrPoolMatches: "No node matches its node selector and affinity. " +
		"Neither does any pool that is described in the cluster.",
	explain.NoOpenNode:                  "No node is open to it.",
	explain.OpenNodesFull:               "The nodes open to it are full.",
	explain.OpenNodesTooSmall:           "Every node that is open to it is too small for it.",
	explain.OpenNodesTooSmallOrRuledOut: "The nodes open to it are too small, or ruled out otherwise.",
	explain.OpenNodesFullOrRuledOut:     "No node that is open to it both suits it and has room.",
	explain.SelectedNodesTooSmall:       "Every node that it selects is too small for it.",
	explain.SpreadBlocksOpenNodes: "Its topology spread rules out the open nodes, because tainted nodes count in it. " +
		"Tolerating their taints would not help.",

	explain.AwaitsScheduler: "A node that is open to it passes every check. The scheduler has yet to act.",
	explain.AwaitsGang:      "A node that is open to it passes every check, but its scheduling group is not complete.",
	explain.AwaitsFargate: "It is for " + schedule.FargateScheduler +
		", which has a node made for each pod, so the nodes that exist say nothing about it.",
	explain.RefusedByScheduler: "A node that is open to it passes every check, yet the scheduler has refused it. " +
		"The scheduler may not have tried again, or the cause is nothing that is checked here.",

	explain.NotStartedYet: "No taint evicts it. It has not started yet, and nothing that is checked here says why.",
	explain.MirrorEvicted: "It is a static pod, so the taint controller deletes only its mirror in the API. " +
		"Its containers run on, and the kubelet makes the mirror again, to be deleted again.",
	explain.HasFinished:    "It has finished, so taints no longer matter to it.",
	explain.HasGate:        "A scheduling gate keeps it from the scheduler, whatever the taints.",
	explain.EvictedByTaint: "The taint controller has evicted it, and it is shutting down.",
	explain.Deleted:        "It is being deleted, and not because of a taint.",
	explain.DependsOnRelease: "It has a device with a NoExecute taint, as an extended resource. " +
		"Kubernetes 1.36 leaves such a pod running, and the newest releases evict it at once. " +
		"Which of the two this cluster does is not known here.",
	explain.NoTaintEvicts: "No taint evicts it.",
	explain.OnlyNoSchedule: "No taint evicts it. " +
		"It could not be scheduled on this node now, but NoSchedule leaves alone the pods that are there.",
}

// causeText is the verdict on a pod in a sentence or two.
func (q *question) causeText(e *explain.Pod) string {
	cause := q.mainCause(e)
	if e.Cause.NoTaintToBlame {
		return sentences(cause, "No taint is to blame.")
	}
	return cause
}

func (q *question) mainCause(e *explain.Pod) string {
	c := e.Cause
	switch c.Kind {
	case explain.NodesTainted:
		const tainted = "Every node that suits it has a taint that it does not tolerate."
		if len(c.Reasons) == 0 {
			return tainted
		}
		return fmt.Sprintf("%s It cannot use the other nodes: %s.", tainted, reasonsText(c.Reasons))
	case explain.VolumeZoneTainted:
		nodes := agree(c.Nodes, "the only node there", fmt.Sprintf("all %d nodes there", c.Nodes))
		if c.OthersInZone {
			nodes += " that it selects"
		}
		return fmt.Sprintf("Its volume is in zone %s, and %s %s %s.", c.Zone, nodes, agree(c.Nodes, "has", "have"), theTaints(c.Taints))
	case explain.PoolsTainted:
		return fmt.Sprintf("No node suits it. The pool %s could add one, but gives its nodes a taint that the pod does not tolerate.",
			names(c.Pools))
	case explain.ResourceMissing:
		return fmt.Sprintf("No node that it selects has enough %s.", c.Resource)
	case explain.AgentKeptOff:
		return fmt.Sprintf("No node that it selects has enough %s. A taint keeps a DaemonSet off a node, which may be why.", c.Resource)
	case explain.RuledOut:
		if len(c.Reasons) == 0 {
			return "No node that is open to it suits it."
		}
		return fmt.Sprintf("No node suits it: %s.", reasonsText(c.Reasons))
	case explain.OwnNodeFull:
		return fmt.Sprintf("Its only node, %s, is full of pods that it cannot preempt. "+
			"A DaemonSet's pod can run nowhere else, so no pool can help.", c.Node)
	case explain.ForVirtualNode:
		return fmt.Sprintf("It was made for the virtual node %s, which has no room for a DaemonSet's pod and never will.", c.Node)
	case explain.FitsOnlyToBeEvicted:
		return fmt.Sprintf("It fits only on nodes that will evict it, such as %s with %s. The scheduler ignores tolerationSeconds, "+
			"so the pod is bound there, evicted %s and made again, until the taint goes.",
			c.Node, theTaints(c.Taints), afterPeriod(c.Period))
	case explain.SchedulerAbsent:
		return fmt.Sprintf("No scheduler has looked at it. It names the scheduler %s, which has bound no pod in this cluster.",
			e.Pod.Scheduler)
	case explain.AwaitsVictims:
		return fmt.Sprintf("It has preempted pods on %s, and waits for %s to go.",
			e.Pod.NominatedNode(), Plural(len(e.Pending.Awaited), "pod"))
	case explain.NotChecked:
		return q.notCheckedCause(e.Pending)
	case explain.TimerRunning:
		return countdownCause(e.Timer)
	case explain.OnDeadNode:
		return terms.StrandReasons.Of(e.StrandReason).Meaning
	case explain.VolumeOnDeadNode:
		return fmt.Sprintf("It cannot start, because its volume is still attached to the dead node %s.", c.Node)
	case explain.DriverMissing:
		return fmt.Sprintf("It cannot start, because its volume's CSI driver %s is not on node %s.", c.Driver, c.Node)
	case explain.OnVirtualNode:
		return fmt.Sprintf("It is bound to the virtual node %s, which has not started it. "+
			"Such a node has no machine of its own, and runs only some pods.", c.Node)
	case explain.RefusedByKubelet:
		if len(c.Taints) == 0 {
			return "The kubelet refused it over a NoExecute taint, which has gone since."
		}
		return fmt.Sprintf("The kubelet refused it. It does not tolerate %s, which the node still has.", theTaints(c.Taints))
	}
	return plainCauses[c.Kind]
}

// notCheckedCause names each kind or pool that cannot be read. The other unknowns have notes.
func (q *question) notCheckedCause(wait *explain.Pending) string {
	known := "No node takes it as things are."
	if wait.HasNode {
		known = "A node that is open to it passes every check that could be made."
	}
	var gaps []string
	for _, u := range wait.Unknowns {
		if u.Resource != "" {
			gaps = slice.AppendNew(gaps, q.unreadableText(u))
		}
	}
	if len(gaps) == 0 {
		return sentences(known, "The cause may be a constraint that is not checked here.")
	}
	return sentences(known, "Why it waits cannot be told, because "+strings.Join(explain.FirstFew(gaps), ", and ")+".")
}

func countdownCause(t *eviction.Timer) string {
	who := "It"
	what := "the NoExecute taint " + t.Key
	if t.Device != nil {
		who = "Its claim"
		what += " on the device " + t.Device.Held.String()
	}
	if t.Untolerated {
		return fmt.Sprintf("%s does not tolerate %s, so it is evicted at once.", who, what)
	}
	return fmt.Sprintf("%s tolerates %s for only %s. Disruption budgets do not stop the eviction.", who, what, inSeconds(t.Period))
}
