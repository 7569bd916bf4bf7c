package text

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// noteText words a note.
func (q *question) noteText(note explain.Note) string {
	return cmp.Or(q.pendingNote(note), boundNote(note), placeNote(note))
}

// pendingNote returns "" for a note that is not about a pending pod.
func (q *question) pendingNote(note explain.Note) string {
	switch n := note.(type) {
	case explain.OtherScheduler:
		return otherSchedulerNote(n.Name)
	case explain.AwaitsVictim:
		text := fmt.Sprintf("It waits for %s, which has been terminating since %s.", podPath(n.Victim), clock(n.Victim.Deleted()))
		if n.Stuck {
			text += " That pod is stuck, or very slow to stop."
		}
		return text
	case explain.MayPreempt:
		return "It outranks enough pods on an open node, so the scheduler may yet preempt them."
	case explain.PoolSuits:
		return poolSuitsNote(n.Pool)
	case explain.PoolRefuses:
		return fmt.Sprintf("The pool %s adds no node for it: %s.", n.Pool, poolRefusalText(n.Pool.Refusal))
	case explain.PoolsTakeOnly:
		return fmt.Sprintf("The limits of the pools leave room for at most %d of the %d pods that would wait.", n.Pods, n.Waiting)
	case explain.InGang:
		return gangText(n)
	case explain.PoolMayBeEmpty:
		return "An autoscaler's pool may be at zero nodes. Its labels and taints cannot be seen from here, so look at its settings."
	case explain.UnblamedRoom:
		return unblamedRoomNote(n)
	case explain.SeveralCures:
		return fmt.Sprintf("There are %d ways in, and any one would do. The fixes are for %s, the likeliest.",
			n.Count, taintNames(n.Likeliest))
	case explain.AlsoFull:
		return "These nodes are also full, so the pod needs room on one as well."
	case explain.Unchecked:
		if n.Doubt.Kind != device.NoDoubt {
			return deviceDoubtNote(n.Doubt)
		}
		return q.unknownText(n.Unknown)
	case explain.PortHolder:
		holder := "a pod in a namespace that is left out"
		if n.Pod != nil {
			holder = podPath(n.Pod)
		}
		return fmt.Sprintf("On node %s, host port %d/%s is held by %s.", n.Node, n.Port.Port, n.Port.Protocol, holder)
	case explain.SuspectAgent:
		return fmt.Sprintf("The DaemonSet %s is kept off node %s by %s. If it is what gives nodes %s, it needs that toleration.",
			n.DaemonSet, n.Node, taintNames(n.Taints), providedBy(n))
	}
	return ""
}

func otherSchedulerNote(name string) string {
	return fmt.Sprintf("It is for the scheduler %s, and is judged here by the default scheduler's rules.", name)
}

// providedBy is what the pod would need a suspected agent for.
func providedBy(a explain.SuspectAgent) string {
	if a.Driver != "" {
		return "the driver " + a.Driver
	}
	return cmp.Or(a.Resource, "the label")
}

func unblamedRoomNote(n explain.UnblamedRoom) string {
	nodes := Plural(n.Nodes, "node")
	if n.Because == explain.NodesParked {
		return fmt.Sprintf("It could use %s that an autoscaler has parked: shut down on purpose, to be started when needed.", nodes)
	}
	room := fmt.Sprintf("There is room on %s behind %s.", nodes, taintNames(n.Taints))
	if n.Because == explain.NodesReserved {
		return room + " That is reserved for other pods: this one does not ask to be there."
	}
	return room + " That is not blamed, since it is not new and a pool is open to the pod."
}

// boundNote returns "" for a note that is not about a pod on a node.
func boundNote(note explain.Note) string {
	switch n := note.(type) {
	case explain.DevicesUnchecked:
		return fmt.Sprintf("A taint on one of its devices could evict it too. That cannot be checked without %s.", n.Resource)
	case explain.NodeUnknown:
		return fmt.Sprintf("Node %s is not known: it was deleted, or is missing from the source.", n.Node)
	case explain.Overdue:
		controller := "taint eviction controller"
		if n.OnDevice {
			controller = "device " + controller
		}
		return "The deadline has passed, and the pod is still there. The controller manager may be behind, down, or running without its " +
			controller + "."
	case explain.DeadlineObserved:
		return "The timer was seen to start, so the deadline is good to about a second. " +
			"A new leader of the controller manager would start it over."
	case explain.DeadlineEstimated:
		if n.AgeUnknown {
			return "The deadline is an estimate, because the taint's age is unknown. " +
				"If the taint is older than it seems here, the eviction comes sooner."
		}
		return "The deadline is an estimate, because the controller keeps its timers in memory. It goes by the taint's age, " +
			"the pod's binding and the controller manager's start. Earlier changes of taints or tolerations can move it either way."
	case explain.TimerOutdated:
		return "The taints or tolerations have changed since the timer started. The controller leaves a running timer alone."
	case explain.LaterDeadline:
		on := "its node"
		if n.Timer.Device != nil {
			on = "one of its devices"
		}
		return fmt.Sprintf("The taint %s on %s sets a later deadline, at %s.", n.Timer.Key, on, clock(n.Timer.Deadline()))
	case explain.EvictionFreesNothing:
		return "The eviction will not bring it back. " +
			"A dead node cannot confirm that the pod is gone, and until then its owner makes no new one."
	case explain.ReturnsByNodeName:
		return "A template that sets nodeName bypasses the scheduler, " +
			"so each replacement returns to this node and is evicted or refused again. " +
			"Use a node selector instead."
	case explain.MayReturn:
		return mayReturnNote(n)
	case explain.MayGetDeviceAgain:
		return "Its claim may still be allocated this device, so a replacement may get it and be evicted again."
	case explain.RuleWouldEvict:
		return fmt.Sprintf("The DeviceTaintRule %s has the effect None. With NoExecute it would evict the pod %s.",
			n.Rule, afterPeriod(n.After))
	case explain.ExtendedResourceTainted:
		return fmt.Sprintf("Its device %s has the taint %s. The claim behind an extended resource tolerates nothing.", n.Device, n.Taint)
	case explain.TolerationNotCopied:
		return fmt.Sprintf("Its claim %s asks to tolerate %s. But eviction reads the copy in the claim's allocation, "+
			"which the scheduler of Kubernetes 1.34 leaves empty.", n.Claim, n.Key)
	}
	return ""
}

func mayReturnNote(n explain.MayReturn) string {
	const warning = "The scheduler ignores tolerationSeconds, so a replacement may return to this node and be evicted again."
	switch n.StoppedBy {
	case "":
		return warning
	case corev1.TaintNodeUnschedulable:
		return warning + " A cordon would stop that."
	}
	return fmt.Sprintf("%s A NoSchedule taint that the pod does not tolerate would stop that, such as %s:NoSchedule.", warning, n.StoppedBy)
}

// placeNote returns "" for a note that is not about a node or a workload.
func placeNote(note explain.Note) string {
	switch n := note.(type) {
	case explain.StartupAgents:
		return startupNote(n)
	case explain.AgeUnknown:
		return fmt.Sprintf("Age unknown: the files do not date %s. Whether that has lasted too long cannot be told, "+
			"and it makes no eviction planned. The dump command saves a cluster with its dates.", theTaints(n.Taints))
	case explain.RegisteredByKubelet:
		return fmt.Sprintf("The kubelet registered its node with %s. A kubelet never removes such a taint, "+
			"and new nodes will have it too, until it is taken out of registerWithTaints or the pool's settings.", theTaints(n.Taints))
	case explain.DaemonSetsUnreadable:
		return "DaemonSets cannot be read, so those that it keeps off nodes are not known."
	case explain.ControllerFailing:
		return fmt.Sprintf("The taint %s waits for a controller that has no ready pod. Its pod %s %s.",
			n.Key, podPath(n.Pod), failureText(n.Pod))
	case explain.ReadyAgain:
		return fmt.Sprintf("Node %s is Ready again, and still has its NoExecute taint. "+
			"The node controller should remove that within seconds.", n.Node)
	case explain.Parked:
		return "It is parked: shut down, with no pods but DaemonSets'. It is neither blamed for pending pods nor counted as closed."
	case explain.Suspended:
		return "It is suspended, so it makes no pod. " +
			"If a queue such as Kueue is to resume it, that queue's own taints and quotas decide, " +
			"and they are not read here."
	case explain.NoPods:
		if n.Replicas == 0 {
			return "It is scaled to zero."
		}
		return fmt.Sprintf("It wants %s and has none. A quota or a webhook may be refusing them: look at the events of its namespace.",
			Plural(n.Replicas, "pod"))
	case explain.PodNotReplaced:
		return "It still has a pod on a node that it is kept off. Once that pod goes, none takes its place."
	case explain.DaemonSetUnreadable:
		return "The DaemonSet itself cannot be read, so the nodes that it is kept off are not known."
	}
	return ""
}

func failureText(p *record.Pod) string {
	switch {
	case !p.Bound():
		return "is Pending"
	case p.Is(record.Crashing):
		return "keeps crashing on node " + p.Node()
	}
	return "is not ready on node " + p.Node()
}

func startupNote(n explain.StartupAgents) string {
	var facts []string
	if len(n.NotReady) > 0 {
		facts = append(facts, fmt.Sprintf("Not ready on %s: %s.", n.Node, keyNames(n.NotReady)))
	}
	if len(n.Missing) > 0 {
		facts = append(facts, fmt.Sprintf("With no pod on %s: %s.", n.Node, keyNames(n.Missing)))
	}
	if len(n.KeptOff) > 0 {
		facts = append(facts, fmt.Sprintf("Kept off %s by a taint: %s.", n.Node, keyNames(n.KeptOff)))
	}
	switch {
	case len(facts) > 0:
	case n.AllSeen:
		facts = append(facts, fmt.Sprintf("On %s none is missing or unready, so look at the log of whatever should remove it.", n.Node))
	default:
		facts = append(facts, fmt.Sprintf("Not every DaemonSet can be seen from here, so look at their pods on %s.", n.Node))
	}
	for _, agent := range n.NotInstalled {
		facts = append(facts, fmt.Sprintf("No DaemonSet with %s in its name selects the node: is that installed?", agent))
	}
	return "A DaemonSet's pod usually removes a startup taint. " + sentences(facts...)
}
