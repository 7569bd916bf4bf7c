package terms

import "github.com/taint-exporter/taint-exporter/internal/facts/report"

// Severities say how soon a finding needs someone. A finding takes its tone from its severity, not from its kind.
var Severities = Table[report.Severity]{
	{Name: report.Critical, Label: "Critical", Tone: Bad, Hue: "red"},
	{Name: report.Warning, Label: "Warning", Tone: Warn, Hue: "orange"},
	{Name: report.Info, Label: "Info", Tone: Info, Hue: "blue"},
}

// FindingKinds are the kinds of findings about the cluster as it is.
var FindingKinds = Table[report.Kind]{
	{Name: report.ClusterMostlyClosed, Label: "The cluster is mostly closed", Runbook: "TaintClusterMostlyClosed",
		Meaning: "Most general-purpose nodes have long had a condition or startup taint."},
	{Name: report.ZoneDown, Label: "Zone down", Runbook: "TaintZoneDown",
		Meaning: "Two or more nodes of a zone, and over half of them, are unreachable or not ready."},
	{Name: report.WorkloadDown, Label: "Workload down", Runbook: "TaintWorkloadDown",
		Meaning: "No pod of a workload serves, and it will not recover by itself."},
	{Name: report.QuorumLost, Label: "Quorum lost", Runbook: "TaintQuorumLost",
		Meaning: "Dead nodes or taints leave a set of three or more pods without a majority, and below its disruption budget."},
	{Name: report.LosingAllReplicas, Label: "Losing all replicas", Runbook: "TaintWorkloadLosingAllReplicas",
		Meaning: "Every replica of a workload is counting down."},
	{Name: report.CountingDown, Label: "Counting down", Runbook: "TaintEvictionImminent",
		Meaning: "A NoExecute taint will evict a pod."},
	{Name: report.EvictionOverdue, Label: "Eviction overdue", Runbook: "TaintEvictionOverdue",
		Meaning: "A pod's deadline has passed, and the pod is still there."},
	{Name: report.PodsBlocked, Label: "Blocked", Runbook: "TaintPodsBlocked",
		Meaning: "Taints keep a Pending pod off every node that suits it."},
	{Name: report.PodsPartlyBlocked, Label: "Partly blocked", Runbook: "TaintPodsBlocked",
		Meaning: "Taints keep a Pending pod off the nodes that have room."},
	{Name: report.PodsStranded, Label: "Stranded", Runbook: "TaintPodsStranded",
		Meaning: "A pod will not leave a node that is unreachable or not ready."},
	{Name: report.PodsEvicted, Label: "Evicted", Runbook: "TaintPodsEvicted",
		Meaning: "A taint has just evicted a pod."},
	{Name: report.StartupStuck, Label: "Startup taint stuck", Runbook: "TaintStartupStuck",
		Meaning: "A node's startup taint should have gone by now."},
	{Name: report.DisruptionStuck, Label: "Disruption taint stuck", Runbook: "TaintDisruptionStuck",
		Meaning: "A node has been marked for removal for long, and is still there."},
	{Name: report.DrainStuck, Label: "Drain stuck", Runbook: "TaintDrainStuck",
		Meaning: "A node is cordoned or marked for removal, and only pods that something holds are left on it."},
	{Name: report.PodsRejected, Label: "Rejected",
		Meaning: "A kubelet has refused a pod over a taint that is still there."},
	{Name: report.UnexpectedToleration, Label: "Tolerates a reserved taint",
		Meaning: "A workload tolerates a taint that the configuration reserves for other namespaces."},
	{Name: report.TaintsEveryDevice, Label: "Taints every device",
		Meaning: "A DeviceTaintRule has an empty selector."},
	{Name: report.Undetermined, Label: "Could not be checked", Runbook: "TaintExporterBlind",
		Meaning: "Whether a pod is blocked, a workload is down or a drain is stuck depends on a kind that cannot be read."},
	{Name: report.CordonedLong, Label: "Cordoned for long", Runbook: "TaintNodeCordonedLong",
		Meaning: "A node has been cordoned for long."},
	{Name: report.BlocksDrains, Label: "Blocks drains",
		Meaning: "A workload's disruption budget can never allow an eviction, so a drain of its node will not end."},
	{Name: report.ToleratesAll, Label: "Tolerates every taint",
		Meaning: "A workload has a toleration with no key."},
	{Name: report.NeverLeavesDeadNode, Label: "Never leaves a dead node",
		Meaning: "A workload tolerates unreachable or not-ready with no time limit."},
	{Name: report.ToleratesCordon, Label: "Tolerates the cordon",
		Meaning: "A workload's pods may come back to a node that is being drained."},
	{Name: report.OnGPUNodeWithoutGPU, Label: "On a GPU node without a GPU request",
		Meaning: "A workload takes room on a node that is reserved for its GPUs, and asks for none."},
}

// HolderKinds say what keeps a pod on a node that is being emptied.
var HolderKinds = Table[report.HolderKind]{
	{Name: report.HeldByBudget, Label: "A disruption budget", Meaning: "The pod's budget allows no eviction."},
	{Name: report.HeldByOverlap, Label: "Overlapping budgets", Meaning: "The API server evicts no pod that several budgets cover."},
	{Name: report.HeldByFinalizer, Label: "A finalizer", Meaning: "The pod is being deleted, and a finalizer has not been removed."},
	{Name: report.HeldByDeadNode, Label: "A dead node", Meaning: "The pod is being deleted, and no kubelet is there to end it."},
	{Name: report.HeldByAnnotation, Label: "An annotation",
		Meaning: "The pod or the node tells the autoscaler that is removing the node to keep off."},
	{Name: report.HeldUnowned, Label: "A pod with no controller",
		Meaning: "cluster-autoscaler does not evict a pod that nothing would replace."},
}
