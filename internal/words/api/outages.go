package api

import (
	"time"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
)

// Outage is a workload that is down, or a set that has lost its quorum.
type Outage struct {
	WorkloadRef
	Because report.Because `json:"because"`
	Since   time.Time      `json:"since,omitzero"`
	// Serving of the Replicas that it should have.
	Serving  int `json:"serving"`
	Replicas int `json:"replicas"`
	// Pod is the one to ask about, and Node is where a pod was lost.
	Pod  string `json:"pod"`
	Node string `json:"node,omitempty"`
	// LostTo is the key of the taint that took that pod, and BlockedBy of the one that keeps a replacement Pending.
	LostTo    string `json:"lostTo,omitempty"`
	BlockedBy string `json:"blockedBy,omitempty"`
	// Budget is the disruption budget that a set without a quorum is below.
	Budget   string `json:"budget,omitempty"`
	Accepted bool   `json:"accepted"`
}

// DownZone is a zone of which two or more nodes, and over half, are unreachable or not ready.
type DownZone struct {
	Zone  string    `json:"zone"`
	Since time.Time `json:"since,omitzero"`
	// DeadNodes of Nodes. Neither counts those that are parked, are booting or went down as planned.
	DeadNodes    int      `json:"deadNodes"`
	Nodes        int      `json:"nodes"`
	ExampleNodes []string `json:"exampleNodes"`
	Accepted     bool     `json:"accepted"`
}
