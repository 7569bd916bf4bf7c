package api

import (
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// Check says whether some manifests would run on the cluster.
type Check struct {
	Answer
	// Findings counts the workloads that would not run or could not be checked, and are not accepted.
	Findings int `json:"findings"`
	// Kinds counts workloads by what could fail a check: the verdict of each finding, preempted, rollout_stalls,
	// not_read and each risk, unless accepted.
	Kinds map[report.Kind]int `json:"kinds"`
	// Workloads has the findings first, and is otherwise in the order of the files.
	Workloads []CheckedWorkload `json:"workloads"`
	// AddedNodes are those that the files add to the cluster, or change.
	AddedNodes []string `json:"addedNodes"`
	// NotRead are the objects of custom kinds that hold no pod template, and those in a version that is not read.
	NotRead []ObjectRef `json:"notRead"`
	// Admission says which of the API server's plugins were taken to be on.
	Admission []AdmissionPlugin `json:"admission"`
	Notes     []string          `json:"notes"`
}

// ObjectRef names an object of any kind.
type ObjectRef struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Namespace is there if the manifest names one.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// AdmissionPlugin is what was assumed of a plugin or a feature gate of the API server.
type AdmissionPlugin struct {
	Name string `json:"name"`
	On   bool   `json:"on"`
	// Evidence is what that rests on: flag, pods, provider, annotation or default.
	Evidence string `json:"evidence"`
}

// CheckedWorkload is what would become of one workload. A bare pod has the type pod.
type CheckedWorkload struct {
	WorkloadRef
	// Template is the path of its pod template, if its object has several. Each is checked as a workload.
	Template string `json:"template,omitempty"`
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
	// Suspended says that it makes no pod for now.
	Suspended bool `json:"suspended,omitempty"`
	// InWaves says that only some pods of a Job have room, and that the rest follow as those end.
	InWaves bool `json:"inWaves,omitempty"`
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
