package terms

import (
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Verdicts has every verdict on a pod. The first say why a pod is Pending.
var Verdicts = Table[blame.Verdict]{
	{Name: blame.Blocked, Label: "Blocked", Tone: Bad, Hue: "red", Runbook: "TaintPodsBlocked",
		Meaning: "Nodes suit the pod, and each has a taint that it does not tolerate."},
	{Name: blame.PartlyBlocked, Label: "Partly blocked", Tone: Warn, Hue: "orange", Runbook: "TaintPodsBlocked",
		Meaning: "The nodes open to the pod are full, and a tainted one has room."},
	{Name: blame.NoMatchingNode, Label: "No matching node", Tone: Warn, Hue: "purple",
		Meaning: "No node matches the pod's node selector and affinity."},
	{Name: blame.NoRoom, Label: "No room", Tone: Warn, Hue: "blue",
		Meaning: "The matching nodes are too small or full."},
	{Name: blame.UnmetVolume, Label: "No node for its volumes", Tone: Warn, Hue: "yellow",
		Meaning: "The pod's volumes rule out the last nodes."},
	{Name: blame.UnmetSpread, Label: "Spread cannot be met", Tone: Warn, Hue: "dark-purple",
		Meaning: "The pod's topology spread rules out the last nodes."},
	{Name: blame.UnmetPodAffinity, Label: "Pod affinity cannot be met", Tone: Warn, Hue: "super-light-purple",
		Meaning: "A pod affinity or anti-affinity rules out the last nodes."},
	{Name: blame.UnmetHostPort, Label: "Host port in use", Tone: Warn, Hue: "dark-blue",
		Meaning: "A host port of the pod is taken on the last nodes."},
	{Name: blame.UnmetDevice, Label: "No free device", Tone: Warn, Hue: "super-light-blue",
		Meaning: "The last nodes have no free device for the pod's claims."},
	{Name: blame.Undetermined, Label: "Undetermined", Tone: Warn, Hue: grey,
		Meaning: "Something could not be read or checked, or the scheduler has refused the pod and no check says why."},
	{Name: blame.Preempting, Label: "Preempting", Hue: "super-light-green",
		Meaning: "The pod has a nominated node, and waits for the pods that it has preempted to go."},
	{Name: blame.Fits, Label: "Fits", Tone: Good, Hue: "green",
		Meaning: "An open node passes every check, and the scheduler has not refused the pod."},

	// These are on a pod that the scheduler is not looking at.
	{Name: explain.CountingDown, Label: "Counting down", Tone: Bad, Runbook: "TaintEvictionImminent",
		Meaning: "A taint controller will delete the pod."},
	{Name: explain.MayBeEvicted, Label: "May be evicted", Tone: Warn,
		Meaning: "The pod has a device with a NoExecute taint as an extended resource, " +
			"and only some releases of Kubernetes evict for that."},
	{Name: explain.Stranded, Label: "Stranded", Tone: Bad, Runbook: "TaintPodsStranded",
		Meaning: "The pod will not leave a node that is unreachable or not ready."},
	{Name: explain.Rejected, Label: "Rejected", Tone: Bad,
		Meaning: "The kubelet refused the pod over a taint."},
	{Name: explain.CannotStart, Label: "Cannot start", Tone: Bad,
		Meaning: "The pod is on a node, but its volume is on a dead one, its volume's driver is missing, or the node is virtual."},
	{Name: simulate.Refused, Label: "Refused", Tone: Bad,
		Meaning: "In a check: the API server would not create the pod."},
	{Name: explain.Gated, Label: "Gated", Tone: Warn,
		Meaning: "A scheduling gate keeps the pod from the scheduler."},
	{Name: explain.Terminating, Label: "Terminating",
		Meaning: "The pod is being deleted."},
	{Name: explain.Stays, Label: "Stays", Tone: Good,
		Meaning: "The pod is on a node, and no taint will evict it."},
	{Name: explain.Finished, Label: "Finished", Tone: Good,
		Meaning: "The pod has succeeded or failed, so taints no longer matter to it."},
}

// Obstacles are the first thing that rules a node out for a pod.
var Obstacles = Table[schedule.Obstacle]{
	{Name: schedule.NoObstacle, Label: "Nothing that is checked here", Tone: Good},
	{Name: schedule.NotSelected, Label: "Not selected by the pod"},
	{Name: schedule.TooSmall, Label: "Too small"},
	{Name: schedule.Volume, Label: "Volumes"},
	{Name: schedule.Device, Label: "Devices"},
	{Name: schedule.HostPort, Label: "Host ports"},
	{Name: schedule.PodAffinity, Label: "Pod affinity"},
	{Name: schedule.Spread, Label: "Topology spread"},
	{Name: schedule.Tainted, Label: "Taints"},
	{Name: schedule.Full, Label: "Full", Tone: Warn},
}

// OtherScheduler is the demand of a pod that is not for the default scheduler.
const OtherScheduler = "other_scheduler"

// Demands are what a pod can ask for that cannot always be checked.
var Demands = Table[string]{
	{Name: "volume_claims", Label: "Its persistent volume claims"},
	{Name: "device_claims", Label: "Its claims for devices"},
	{Name: "pod_affinity", Label: "Its affinity to the pods of other namespaces"},
	{Name: "inline_disks", Label: "The disks that its spec names directly"},
	{Name: "scheduling_group", Label: "Whether the other pods of its scheduling group get a node too"},
	{Name: "pools", Label: "Whether a pool could add a node for it"},
	{Name: OtherScheduler, Label: "The rules of its own scheduler"},
}

// PoolStates say whether a pool can add a node.
var PoolStates = Table[record.Growth]{
	{Name: record.MayGrow, Label: "May add a node", Tone: Good},
	{Name: record.AtLimit, Label: "At its limit", Tone: Warn},
	{Name: record.Paused, Label: "Paused", Tone: Warn},
	{Name: record.NotReady, Label: "Not ready", Tone: Warn},
}

// StrandReasons say why a pod will not leave a dead node.
var StrandReasons = Table[report.StrandReason]{
	{Name: report.ToleratesForever, Label: "Tolerates a dead node for ever", Tone: Bad,
		Meaning: "Its node is down, and it tolerates that for ever, so it is neither evicted nor replaced."},
	{Name: report.NoEvictionTaint, Label: "The node has no NoExecute taint", Tone: Bad,
		Meaning: "Its node is down but has no NoExecute taint, so nothing evicts it. " +
			"Kubernetes holds that taint back when many nodes fail at once."},
	{Name: report.StuckTerminating, Label: "No kubelet confirms its deletion", Tone: Bad,
		Meaning: "It is being deleted, but its node is down and no kubelet is there to confirm that."},
}
