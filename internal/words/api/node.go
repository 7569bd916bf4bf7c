package api

import (
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// NodeExplanation is a node's taints, and what becomes of each pod on it.
type NodeExplanation struct {
	Answer
	Name string `json:"name"`
	Place
	// Labels have empty values under redaction.
	Labels map[string]string `json:"labels"`
	// Planned: someone has lately cordoned the node, or is taking it away.
	Planned bool               `json:"planned"`
	Taints  []NodeTaintSummary `json:"taints"`
	// FindingList has the report's findings about it or its zone, and the outages of the workloads on it.
	FindingList []Finding `json:"findingList"`
	// Drain is there if the node is cordoned or marked for removal, and something holds that up or may do so.
	Drain *NodeDrain `json:"drain,omitempty"`
	// DeviceTaints are on the devices that only this node can use.
	DeviceTaints []DeviceTaint `json:"deviceTaints"`
	Pods         []NodePod     `json:"pods"`
	// ExcludedDaemonSets select the node, and its taints keep them off.
	ExcludedDaemonSets []NodeDaemonSet `json:"excludedDaemonSets"`
	// Fixes are alternatives for a node that is dead or unwell, or whose taint should have gone by now.
	Fixes []Fix    `json:"fixes"`
	Notes []string `json:"notes"`
}

// NodeDrain is what holds a drain that is under way.
type NodeDrain struct {
	Summary string `json:"summary"`
	// HeldPods have to go and cannot, and FreePods are held by nothing. Both count all namespaces.
	HeldPods int          `json:"heldPods"`
	FreePods int          `json:"freePods"`
	HeldBy   []NodeHolder `json:"heldBy"`
}

// NodeHolder is one thing that holds a node, or some pods of one workload on it.
type NodeHolder struct {
	Kind report.HolderKind `json:"kind"`
	// Name is that of the finalizer or the annotation, or of the budget as namespace/name.
	Name string `json:"name,omitempty"`
	// Pod is the first of the Pods that it holds. An annotation of the node has none.
	Pod     *PodRef `json:"pod,omitempty"`
	Pods    int     `json:"pods"`
	Message string  `json:"message"`
	Fix     Fix     `json:"fix"`
}

// Place is where a node belongs, by the configured node labels.
type Place struct {
	Zone string `json:"zone,omitempty"`
	// Pool is left out under redaction, since a pool's taint often has its name as the value.
	Pool string `json:"pool,omitempty"`
}

// NodeDaemonSet is a DaemonSet, and the taints that keep it off a node.
type NodeDaemonSet struct {
	Namespace string        `json:"namespace"`
	Name      string        `json:"name"`
	Taints    []taint.Taint `json:"taints"`
}

// NodeTaintSummary is a taint, and how the unfinished pods on its node stand to it.
type NodeTaintSummary struct {
	AgedTaint
	ToleratingPods    int `json:"toleratingPods"`
	NotToleratingPods int `json:"notToleratingPods"`
}

// NodePod is a pod on a node.
type NodePod struct {
	PodStatus
	// Untolerated are the node's blocking taints that it does not tolerate.
	Untolerated []taint.Taint `json:"untolerated"`
}

// NodeList is the nodes that a search found: the tainted first, then by name.
type NodeList struct {
	Answer
	// Selector is the search, if it has picked the nodes as a label selector.
	Selector string      `json:"selector,omitempty"`
	Nodes    []NodeEntry `json:"nodes"`
	// Zones and Pools sum up all that were found, those with the most nodes of the class condition first.
	Zones []NodeTally `json:"zones"`
	Pools []NodeTally `json:"pools"`
}

// NodeTally counts the nodes of one zone or pool.
type NodeTally struct {
	Name  string `json:"name"`
	Nodes int    `json:"nodes"`
	// Classes counts each node once, under its Class.
	Classes          map[taint.Class]int `json:"classes"`
	CountingDownPods int                 `json:"countingDownPods"`
}

// NodeEntry is a node in a list.
type NodeEntry struct {
	Name string `json:"name"`
	Place
	// Class is the first class of its blocking taints, or "open".
	Class  taint.Class `json:"class"`
	Taints []AgedTaint `json:"taints"`
	// Pods counts the unfinished ones.
	Pods             int `json:"pods"`
	CountingDownPods int `json:"countingDownPods"`
}
