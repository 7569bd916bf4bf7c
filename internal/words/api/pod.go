package api

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// PodStatus is what will become of a pod.
type PodStatus struct {
	PodRef
	Verdict        blame.Verdict       `json:"verdict"`
	Eviction       *Eviction           `json:"eviction,omitempty"`
	StrandedReason report.StrandReason `json:"strandedReason,omitempty"`
	// Planned marks a countdown or a stranding that somebody meant.
	Planned bool `json:"planned"`
}

// PodExplanation says why a pod waits, or what the taints of its node do to it.
type PodExplanation struct {
	Answer
	PodStatus
	// Summary is the verdict in a sentence.
	Summary string `json:"summary"`
	Node    string `json:"node,omitempty"`
	// Since is when the pod was bound, or began to wait.
	Since time.Time `json:"since,omitzero"`
	// FindingList has the report's findings about it, its workload or its zone, but for those that only repeat a verdict.
	FindingList []Finding `json:"findingList"`
	// Taints are those blamed for a pending pod, or those on a bound pod's node and devices.
	Taints     []PodTaint `json:"taints"`
	NearMisses []NearMiss `json:"nearMisses"`
	// Fixes are alternatives, the most advisable first.
	Fixes []Fix    `json:"fixes"`
	Notes []string `json:"notes"`
	// LastEviction is that of this pod, if it is terminating, or else of an earlier one with its name.
	LastEviction *PastEviction `json:"lastEviction,omitempty"`

	// The rest is empty unless the pod is pending.
	NodeGroups   []NodeGroup       `json:"nodeGroups"`
	Requirements []Requirement     `json:"requirements"`
	Requests     map[string]string `json:"requests"`
	// Unchecked names its demands that could not be checked, and Unreadable the resources that this would take.
	Unchecked  []string `json:"unchecked"`
	Unreadable []string `json:"unreadable"`
	// Cures are alternatives, the likeliest first. Taints has the taints of them all.
	Cures []Cure `json:"cures"`
	// Pools are those whose requirements agree with the pod's.
	Pools []PodPool `json:"pools"`
	// WaitingFor are the pods that a preempting pod waits for, on its NominatedNode.
	WaitingFor    []PodRef `json:"waitingFor"`
	NominatedNode string   `json:"nominatedNode,omitempty"`
	// SchedulerMessage is the scheduler's own reason, which no verdict is derived from. It is left out under redaction.
	SchedulerMessage string `json:"schedulerMessage,omitempty"`
}

// Cure is a set of taints that, once tolerated, would open nodes or pools to a pod.
type Cure struct {
	Taints []taint.Taint `json:"taints"`
	Nodes  int           `json:"nodes"`
	Pools  []string      `json:"pools,omitempty"`
}

// PodPool is a pool that a pending pod could want.
type PodPool struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// State is may_add_node, at_limit, paused or not_ready. It is of no use to the pod unless Taints is empty.
	State string `json:"state"`
	// Taints are those over which it refuses the pod.
	Taints []taint.Taint `json:"taints"`
}

// PodTaint is a taint that bears on a pod.
type PodTaint struct {
	AgedTaint
	Nodes int      `json:"nodes"`
	Pools []string `json:"pools,omitempty"`
	// Device is the one of a bound pod that has the taint. Then Toleration is its claim's.
	Device    string `json:"device,omitempty"`
	Tolerated bool   `json:"tolerated"`
	// Toleration is the first that matches, which is the one that counts.
	Toleration *corev1.Toleration `json:"toleration,omitempty"`
}

// NodeGroup is the nodes that are ruled out for a pod in the same way.
type NodeGroup struct {
	Obstacle schedule.Obstacle `json:"obstacle"`
	// Reason puts the obstacle in words.
	Reason string `json:"reason"`
	// Parked nodes are shut down on purpose, and are never blamed.
	Parked bool `json:"parked,omitempty"`
	// Taints are the untolerated ones, for tainted nodes.
	Taints []taint.Taint `json:"taints"`
	// Lacks are the resources that the nodes have too little of, or too little left.
	Lacks        []string `json:"lacks"`
	Blamed       bool     `json:"blamed"`
	Nodes        int      `json:"nodes"`
	ExampleNodes []string `json:"exampleNodes"`
}

// Requirement is one entry of a pod's node selector, or its required node affinity.
type Requirement struct {
	Text string `json:"text"`
	// Nodes is how many meet this requirement, whatever the others.
	Nodes int `json:"nodes"`
}

// NearMiss is a toleration that looks meant for a taint, and does not count for it.
type NearMiss struct {
	Kind       taint.MissKind    `json:"kind"`
	Taint      taint.Taint       `json:"taint"`
	Toleration corev1.Toleration `json:"toleration"`
	Message    string            `json:"message"`
}

// FixKind says what a fix asks for.
type FixKind string

// The kinds of fixes.
const (
	// Tolerate: Text is YAML for the pod's spec, with the whole list. Tolerations has those that are new.
	Tolerate FixKind = "toleration"
	// TolerateDevice: Text is YAML for a request of the pod's device claim, and otherwise like Tolerate.
	TolerateDevice FixKind = "device_toleration"
	// TolerateDaemonSet: Text is YAML for the template of a DaemonSet that the pod depends on, and otherwise like Tolerate.
	TolerateDaemonSet FixKind = "daemonset_toleration"
	// EditSpread: Text is YAML for each of the pod's topology spread constraints.
	EditSpread FixKind = "spread"
	// EditTemplate: Text is other YAML for the pod's spec.
	EditTemplate FixKind = "template"
	// RunCommand: Text is a shell command.
	RunCommand FixKind = "command"
	// Investigate: Text is a command that shows the node or the pod to look into.
	Investigate FixKind = "investigate"
)

// Fix is one way out for a pod. Nothing is ever applied.
type Fix struct {
	Kind        FixKind             `json:"kind"`
	Description string              `json:"description"`
	Text        string              `json:"text"`
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}
