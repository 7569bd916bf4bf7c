package api

import (
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// WorkloadExplanation says how a workload's pods fare, and why.
type WorkloadExplanation struct {
	Answer
	WorkloadRef
	// Pods counts them all, and Verdicts counts them by verdict, whatever the limit.
	Pods     int                   `json:"pods"`
	Verdicts map[blame.Verdict]int `json:"verdicts"`
	// FindingList has the report's findings about it, but for those that only repeat a verdict.
	FindingList []Finding `json:"findingList"`
	// Causes has each pod once, the most urgent cause first.
	Causes []Cause `json:"causes"`
	// Coverage is a DaemonSet's, if its object can be read.
	Coverage *Coverage `json:"coverage,omitempty"`
	Notes    []string  `json:"notes"`
}

// Cause is the pods of a workload that have one verdict for one reason.
type Cause struct {
	Verdict blame.Verdict `json:"verdict"`
	Pods    int           `json:"pods"`
	// ExamplePods are the first few. The rest of the cause is about the first.
	ExamplePods []string  `json:"examplePods"`
	Eviction    *Eviction `json:"eviction,omitempty"`
	Why
}

// Why is the part of a pod's explanation that holds for the other replicas too. No limit cuts its lists.
type Why struct {
	// Summary is the verdict in a sentence.
	Summary string `json:"summary"`
	// Taints are those blamed for a pending pod, or those on a bound pod's node.
	Taints     []PodTaint `json:"taints"`
	NearMisses []NearMiss `json:"nearMisses"`
	// Fixes are alternatives, the most advisable first.
	Fixes []Fix    `json:"fixes"`
	Notes []string `json:"notes"`
	// NodeGroups, Requirements and Requests are empty unless the pod is pending.
	NodeGroups   []NodeGroup       `json:"nodeGroups"`
	Requirements []Requirement     `json:"requirements"`
	Requests     map[string]string `json:"requests"`
}

// Coverage is where a DaemonSet's controller would start its pods, and where taints keep it from that.
type Coverage struct {
	// Selected counts the nodes that its selector and affinity pick, and Covered those whose taints it tolerates too.
	Selected int `json:"selected"`
	Covered  int `json:"covered"`
	// Missed has the lasting taints first.
	Missed     []Missed   `json:"missed"`
	NearMisses []NearMiss `json:"nearMisses"`
	// Fixes has the tolerations that it needs, but for taints that nothing should tolerate.
	Fixes []Fix `json:"fixes"`
}

// Missed is the nodes and the pools that the same taints keep a DaemonSet off.
type Missed struct {
	Taints []taint.Taint `json:"taints"`
	Nodes  []string      `json:"nodes"`
	// Pools are those whose next nodes it would miss.
	Pools []string `json:"pools"`
}
