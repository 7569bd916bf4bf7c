package api

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// TaintExplanation says where a taint is, who tolerates it, and whom it keeps out.
type TaintExplanation struct {
	Answer
	// Taint is the question: KEY[=VALUE][:EFFECT].
	Taint     string      `json:"taint"`
	Key       string      `json:"key"`
	Class     taint.Class `json:"class"`
	RemovedBy string      `json:"removedBy"`
	// ReservedFor has the namespaces that the configuration lets tolerate it, or is empty.
	ReservedFor []string `json:"reservedFor"`
	// Summary says in a sentence or two where it is and who tolerates it.
	Summary string `json:"summary"`
	// FindingList has the report's findings about its key, but for those that only repeat the verdict on a pod.
	FindingList []Finding `json:"findingList"`

	// Nodes has the one that has had it longest first.
	Nodes            []TaintedNode     `json:"nodes"`
	Pools            []TaintedPool     `json:"pools"`
	DeviceTaints     []DeviceTaint     `json:"deviceTaints"`
	DeviceTaintRules []DeviceTaintRule `json:"deviceTaintRules"`

	// Tolerating has the unexpected first, and those that tolerate everything last.
	Tolerating []ToleratingWorkload `json:"toleratingWorkloads"`
	// Claims are the device claims that tolerate it on a device.
	Claims []ToleratingClaim `json:"toleratingClaims"`
	// Residents run on its nodes without tolerating it, mostly because they were there first.
	Residents []WorkloadPods `json:"residents"`
	// KeptOut are the pending pods that it is blamed for.
	KeptOut            []SummaryPending   `json:"keptOutPods"`
	ExcludedDaemonSets []SummaryExclusion `json:"excludedDaemonSets"`
	NearMisses         []WorkloadNearMiss `json:"nearMisses"`
	Notes              []string           `json:"notes"`
}

// TaintedNode is a taint on one node.
type TaintedNode struct {
	Node string `json:"node"`
	Place
	AgedTaint
}

// TaintedPool is a taint that a pool gives its nodes.
type TaintedPool struct {
	Name  string      `json:"name"`
	Kind  string      `json:"kind"`
	Taint taint.Taint `json:"taint"`
	// Startup says that the taint is removed once a node has started.
	Startup bool `json:"startup"`
}

// WorkloadPods is some unfinished pods of a workload, or one bare pod.
type WorkloadPods struct {
	WorkloadRef
	// ExamplePod is empty for a DaemonSet that has no pod.
	ExamplePod string `json:"examplePod"`
	Pods       int    `json:"pods"`
	// PodsThere counts those on the taint's nodes.
	PodsThere int `json:"podsThere"`
}

// ToleratingWorkload is the pods of a workload that tolerate a taint by one toleration.
type ToleratingWorkload struct {
	WorkloadPods
	// Toleration is the first that matches, which is the one that counts. Its tolerationSeconds say for how long.
	Toleration corev1.Toleration `json:"toleration"`
	// Unexpected says that the configuration reserves the taint for other namespaces.
	Unexpected bool `json:"unexpected"`
}

// ToleratingClaim is a ResourceClaim or a ResourceClaimTemplate that tolerates a device's taint.
type ToleratingClaim struct {
	Namespace  string            `json:"namespace"`
	Name       string            `json:"name"`
	Kind       string            `json:"kind"`
	Toleration corev1.Toleration `json:"toleration"`
}

// WorkloadNearMiss is the pods of a workload with a toleration that looks meant for a taint, and does not count.
type WorkloadNearMiss struct {
	WorkloadPods
	NearMiss
}
