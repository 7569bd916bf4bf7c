// Package api has the JSON types of the answers, and nothing else. They are
// public: a field may be added, and never renamed or removed.
package api

import (
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Answer is what every answer to a question starts with.
//
// Each question takes a limit on the length of its answer's lists, which are
// ordered with the most urgent first. Zero is no limit.
type Answer struct {
	Source state.SourceKind `json:"source"`
	At     time.Time        `json:"at"`
	Synced bool             `json:"synced"`
	// Problem says why the answer is not synced.
	Problem string `json:"problem,omitempty"`
	// LastContact is when an answer that is not synced was last known to be right.
	LastContact time.Time `json:"lastContact,omitzero"`
	Redacted    bool      `json:"redacted"`
	// Filtered says that the pods of some namespaces are left out. Namespaces, if any, are the only ones covered.
	Filtered   bool     `json:"filtered"`
	Namespaces []string `json:"namespaces"`
	// RecentGap is a gap so recent that evictions in it would still be findings. They may have been missed.
	RecentGap *Gap `json:"recentGap,omitempty"`
	// Totals holds the full length of each list that a limit can cut, by its JSON name.
	Totals map[string]int `json:"totals"`
	// Truncated says that the limit has cut a list.
	Truncated bool `json:"truncated,omitempty"`
	// Gate is set only by a command.
	Gate *Gate `json:"gate,omitempty"`
}

// PodRef names a pod. Workload and WorkloadType are empty for a bare pod.
type PodRef struct {
	Namespace    string `json:"namespace"`
	Name         string `json:"name"`
	Workload     string `json:"workload"`
	WorkloadType string `json:"workloadType"`
}

// WorkloadRef names a workload.
type WorkloadRef struct {
	Namespace    string `json:"namespace"`
	Workload     string `json:"workload"`
	WorkloadType string `json:"workloadType"`
}

// AgedTaint is a taint, who should remove it, and since when it is there.
type AgedTaint struct {
	taint.Taint
	RemovedBy string `json:"removedBy"`
	// SetBy is the field manager that added the taint, where that is known.
	SetBy string    `json:"setBy,omitempty"`
	Since time.Time `json:"since"`
	// AgeSource is empty, and Since zero, for a taint that only a pool has.
	AgeSource taint.AgeSource `json:"ageSource"`
}

// Eviction is when the taint controller will delete a pod.
type Eviction struct {
	Deadline     time.Time      `json:"deadline"`
	AfterSeconds int64          `json:"afterSeconds"`
	Key          string         `json:"key"` // of the taint that set the deadline
	Basis        eviction.Basis `json:"basis"`
	// Device has that taint, unless the node does.
	Device string `json:"device,omitempty"`
}

// PastEviction is one that this exporter has seen happen.
type PastEviction struct {
	PodRef
	At   time.Time `json:"at"`
	Node string    `json:"node"`
	// Key is that of the taint that caused it, or empty if that is not known.
	Key     string `json:"key"`
	Planned bool   `json:"planned"`
	// Accepted is set only in a report.
	Accepted bool `json:"accepted,omitempty"`
	// Earlier says that the pod that was asked about is another, which has the same name.
	Earlier bool `json:"earlier,omitempty"`
}

// EvictedWorkload is a workload whose replicas are all evicted.
type EvictedWorkload struct {
	WorkloadRef
	Replicas int `json:"replicas"`
	// AfterSeconds is when the last one goes.
	AfterSeconds int64 `json:"afterSeconds"`
	// StaysDown says, in a what-if, that no replacement would start without help.
	StaysDown bool `json:"staysDown,omitempty"`
}
