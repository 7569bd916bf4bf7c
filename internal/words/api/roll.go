package api

import "github.com/taint-exporter/taint-exporter/internal/facts/simulate"

// Roll is how the replacement of some nodes would go. What it says of a drain is about all of its drains together.
type Roll struct {
	Drain
	Surge          int  `json:"surge"`
	MaxUnavailable int  `json:"maxUnavailable"`
	CordonAll      bool `json:"cordonAll"`
	// StallsAt is the first node that would not get empty.
	StallsAt string `json:"stallsAt,omitempty"`
	// Steps end with the one at which it stalls, if it does.
	Steps []RollStep `json:"steps"`
}

// RollStep is the nodes that a roll drains together.
type RollStep struct {
	Nodes []string              `json:"nodes"`
	Drain simulate.DrainOutcome `json:"drain"`
	DrainEffects
}

// DrainEffects is what draining some nodes does to the pods.
type DrainEffects struct {
	EvictedPods int `json:"evictedPods"`
	// PendingPods counts the replacements that have no node afterwards. In a roll those of earlier steps are among them.
	PendingPods int `json:"pendingPods"`
	// WithoutReplica are the workloads that have none until a replacement is ready.
	WithoutReplica []WorkloadRef `json:"workloadsWithoutReplica"`
	// FailedJobs are those that an eviction fails for good.
	FailedJobs []WorkloadRef `json:"failedJobs"`
}
