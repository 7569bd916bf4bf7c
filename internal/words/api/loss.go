package api

import "github.com/taint-exporter/taint-exporter/internal/facts/simulate"

// Loss is what follows if nodes stop answering, with the controller manager's default settings.
type Loss struct {
	Summary string `json:"summary"`
	// NoticedAfterSeconds is when the nodes are marked unreachable.
	NoticedAfterSeconds int64      `json:"noticedAfterSeconds"`
	Zones               []LostZone `json:"zones"`
	// Down are the workloads that are left with no replica that serves.
	Down []DownWorkload `json:"down"`
}

// LostZone is a zone that loses nodes. Zone is empty for the nodes that have none.
type LostZone struct {
	Zone  string `json:"zone"`
	Nodes int    `json:"nodes"`
	// Down counts the lost nodes, and those that are down already.
	Down int           `json:"down"`
	Pace simulate.Pace `json:"pace"`
	// IntervalSeconds is the time from one node's NoExecute taint to the next.
	IntervalSeconds int64 `json:"intervalSeconds,omitempty"`
}

// DownWorkload is a workload whose ready replicas are all on lost nodes.
type DownWorkload struct {
	WorkloadRef
	Replicas int `json:"replicas"`
	// ComesBack says that a replacement is known to get a node, AfterSeconds at the earliest.
	ComesBack    bool  `json:"comesBack"`
	AfterSeconds int64 `json:"afterSeconds,omitempty"`
	// Replacement is the best that becomes of any replica. It is empty if none is evicted.
	Replacement simulate.Replacement `json:"replacement,omitempty"`
}
