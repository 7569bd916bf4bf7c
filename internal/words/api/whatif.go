package api

import (
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Action is the kind of change that a what-if tries out.
type Action string

// The actions.
const (
	// TaintNodes: taints are added or removed.
	TaintNodes Action = "taint"
	// DrainNodes: kubectl drain --ignore-daemonsets --delete-emptydir-data is run.
	DrainNodes Action = "drain"
	// LoseNodes: the nodes stop answering.
	LoseNodes Action = "lose"
	// RollNodes: the nodes are drained and replaced, one step after another.
	RollNodes Action = "roll"
	// TaintDevices: DeviceTaintRules are applied. Only the command offers this.
	TaintDevices Action = "taint_devices"
)

// Outcome is what a change does to a pod on the node.
type Outcome string

// The outcomes.
const (
	EvictedNow   Outcome = "evicted_now"
	EvictedLater Outcome = "evicted_later"
	NotEvicted   Outcome = "stays"
)

// WhatIf is the effect that a proposal would have.
type WhatIf struct {
	Answer
	Action Action   `json:"action"`
	Nodes  []string `json:"nodes"`
	// Selector is the one that picked the nodes, as it was typed.
	Selector string `json:"selector,omitempty"`
	// Add and Remove have the taints as they were asked for.
	Add []taint.Taint `json:"add"`
	// Remove has an empty effect where all effects of the key go.
	Remove []taint.Taint `json:"remove"`
	// Rules are those of taint_devices.
	Rules []DeviceTaintRule `json:"deviceTaintRules,omitempty"`
	// Applied is set if manifests were applied first.
	Applied *Applied `json:"applied,omitempty"`
	// Drain is set for a drain, Roll for a roll, and Loss for a loss.
	Roll  *Roll  `json:"roll,omitempty"`
	Drain *Drain `json:"drain,omitempty"`
	Loss  *Loss  `json:"loss,omitempty"`
	// Findings counts those that the change itself causes and that are neither planned nor accepted. A pod with several counts once.
	Findings int `json:"findings"`
	// FindingKinds counts them by kind, whatever the limit.
	FindingKinds map[report.Kind]int `json:"findingKinds"`
	FindingList  []Finding           `json:"findingList"`
	// Tally counts all of Pods, and Caused those that are changed, whatever the limit.
	Tally
	Caused Tally `json:"caused"`
	// Pods are those on the nodes, but for the finished and the terminating. The changed come first.
	Pods []WhatIfPod `json:"pods"`
	// Finished are the finished pods that the change deletes, and their logs with them.
	Finished []PodRef `json:"finishedPods"`
	// Preempted are the pods on other nodes that have to make room.
	Preempted []WhatIfPod       `json:"preemptedPods"`
	Workloads []EvictedWorkload `json:"workloadsLosingAllReplicas"`
	// Unschedulable are the workloads with a pod that runs on, and that could no longer be replaced.
	Unschedulable []UnschedulableWorkload `json:"unschedulableWorkloads"`
	Freed         []WhatIfPending         `json:"freedPods"`
	// FreedReplacements counts all of Freed by what becomes of them, whatever the limit.
	FreedReplacements map[simulate.Replacement]int `json:"freedReplacements"`
	Blocked           []WhatIfPending              `json:"blockedPods"`
	DaemonSets        []WhatIfDaemonSet            `json:"daemonSets"`
	Notes             []string                     `json:"notes"`
}

// Applied is what the manifests of a what-if hold.
type Applied struct {
	// Workloads are as check gives them. An installed DaemonSet is among them if a taint keeps it off an added node or pool.
	Workloads []CheckedWorkload `json:"workloads"`
	Budgets   []BudgetRef       `json:"budgets"`
	Nodes     []string          `json:"nodes"`
	// Pools counts them.
	Pools int `json:"pools"`
}

// Tally counts pods by what becomes of them, and of their replacements.
type Tally struct {
	Outcomes     map[Outcome]int              `json:"outcomes"`
	Replacements map[simulate.Replacement]int `json:"replacements"`
}

// NoNode says why a pod would get no node.
type NoNode struct {
	// Verdict is what rules out the last open nodes, or blocked if none is open.
	Verdict blame.Verdict `json:"verdict,omitempty"`
	// Why says that in words.
	Why string `json:"why,omitempty"`
	// Pools may add a node for it.
	Pools []string `json:"pools,omitempty"`
}

// UnschedulableWorkload is one with running pods that would not come back if they were deleted.
type UnschedulableWorkload struct {
	WorkloadRef
	// Pod is the first of them, and Pods counts them.
	Pod  string `json:"pod"`
	Pods int    `json:"pods"`
	NoNode
}

// WhatIfPod is a pod on one of the nodes.
type WhatIfPod struct {
	PodRef
	Node    string  `json:"node"`
	Outcome Outcome `json:"outcome"`
	// AfterSeconds is set for evicted_later by a taint.
	// On a lost node it is the earliest time, and LatestSeconds that if its node is tainted last.
	AfterSeconds  int64 `json:"afterSeconds,omitempty"`
	LatestSeconds int64 `json:"latestSeconds,omitempty"`
	// Budget is the one that makes a drain wait for it or holds it, as namespace/name.
	Budget string `json:"budget,omitempty"`
	// Reason says why it stays on a node that is drained or lost.
	Reason simulate.StayReason `json:"reason,omitempty"`
	// Changed is false where the same would happen to it without the change.
	Changed bool `json:"changed"`
	// Tolerates says whether it tolerates every blocking taint that is added.
	Tolerates bool `json:"tolerates"`
	// Key is that of the taint that evicts it.
	Key string `json:"key,omitempty"`
	// Basis is set where the deadline is that of a timer that is running already.
	Basis       eviction.Basis       `json:"basis,omitempty"`
	Replacement simulate.Replacement `json:"replacement,omitempty"`
	Victims     []PodRef             `json:"victims,omitempty"`
	NoNode
}

// WhatIfPending is a pending pod that the change affects, or a Terminating one that an out-of-service taint frees.
type WhatIfPending struct {
	PodRef
	// Before is its verdict now.
	Before blame.Verdict `json:"before"`
	// HasRoom says whether a freed pod fits, beside the others that are freed.
	HasRoom bool `json:"hasRoom"`
	// Then is what becomes of a freed pod, in the words for a replacement.
	Then    simulate.Replacement `json:"then,omitempty"`
	Victims []PodRef             `json:"victims,omitempty"`
	NoNode
}

// WhatIfDaemonSet counts the nodes that a change opens and closes to a DaemonSet.
type WhatIfDaemonSet struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Gained    int    `json:"gainedNodes"`
	Lost      int    `json:"lostNodes"`
}
