package api

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Timeline is the latest taint changes and evictions, newest first.
type Timeline struct {
	Answer
	Changes []TimelineEntry `json:"changes"`
	// Gaps are the times from which changes may be missing, newest first.
	Gaps []Gap `json:"gaps"`
	// Dropped counts the older changes that are not kept, whatever the limit.
	Dropped int `json:"dropped"`
}

// Gap is a time that the watches did not cover, after which the cluster was listed again.
// Evictions of pods that were gone by then, and taints that came and went, were missed.
type Gap struct {
	// From is the last contact before it.
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// TimelineEntry is one change. An eviction has a pod, and its taint may be known only by the key, or not at all.
type TimelineEntry struct {
	// At is when it happened: after a gap, by the object's own time where it has one.
	At time.Time `json:"at"`
	// Late says that it was noticed after a gap, and happened at some time up to At.
	Late         bool               `json:"late,omitempty"`
	Kind         state.ChangeKind   `json:"kind"`
	Node         string             `json:"node"`
	Key          string             `json:"key"`
	Value        string             `json:"value,omitempty"`
	Effect       corev1.TaintEffect `json:"effect,omitempty"`
	Class        taint.Class        `json:"class,omitempty"`
	Namespace    string             `json:"namespace,omitempty"`
	Pod          string             `json:"pod,omitempty"`
	Workload     string             `json:"workload,omitempty"`
	WorkloadType string             `json:"workloadType,omitempty"`
	// Manager is the field manager that made the change, or that added an eviction's taint, where that is known.
	Manager string `json:"manager,omitempty"`
	Planned bool   `json:"planned"`
}
