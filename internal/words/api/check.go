package api

import (
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// Check says whether some manifests would run on the cluster.
type Check struct {
	Answer
	// Findings counts the workloads that would not run, and are not accepted.
	Findings int `json:"findings"`
	// Kinds counts workloads by what could fail a check: the verdict of each finding, undetermined, rollout_stalls and each risk, unless accepted.
	Kinds map[report.Kind]int `json:"kinds"`
	// Workloads has the findings first, and is otherwise in the order of the files.
	Workloads []CheckedWorkload `json:"workloads"`
	// AddedNodes are those that the files add to the cluster, or change.
	AddedNodes []string `json:"addedNodes"`
	Notes      []string `json:"notes"`
}

// CheckedWorkload is what would become of one workload. A bare pod has the type pod.
type CheckedWorkload struct {
	WorkloadRef
	// Replicas is how many pods it would have at once, and Placed how many of them would be bound.
	Replicas int `json:"replicas"`
	Placed   int `json:"placed"`
	// Verdict is that on the first pod that would not be bound. Else it is fits, or undetermined if something could not be checked.
	Verdict blame.Verdict `json:"verdict"`
	// Finding says that it fails the check. Accepted says that it would, but for the configuration.
	Finding  bool `json:"finding"`
	Accepted bool `json:"accepted"`
	// Replaces counts the pods of its installed self, whose room it may take.
	Replaces int `json:"replaces"`
	// RolloutStalls says that a changed template may not roll out, for want of a node for one pod more than the replicas.
	RolloutStalls bool `json:"rolloutStalls,omitempty"`
	Why
	// Pools may add nodes for the pods that are not placed, in which case it is no finding.
	Pools []string `json:"pools"`
	// Victims are the pods that it would preempt.
	Victims []PodRef `json:"victims"`
	// Risks are those of its tolerations. AcceptedRisks are among them.
	Risks         []report.Kind `json:"risks"`
	AcceptedRisks []report.Kind `json:"acceptedRisks"`
	// Coverage is a DaemonSet's.
	Coverage *Coverage `json:"coverage,omitempty"`
}
