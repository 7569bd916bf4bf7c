package api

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
	Down int  `json:"down"`
	Pace Pace `json:"pace"`
	// IntervalSeconds is the time from one node's NoExecute taint to the next.
	IntervalSeconds int64 `json:"intervalSeconds,omitempty"`
}

// Pace is how fast the node controller lets evictions begin in a zone.
type Pace string

// The paces.
const (
	NormalPace Pace = "normal"
	// Slowed: most of a large zone is down.
	Slowed Pace = "slowed"
	// Stopped: most of a small zone is down, or all of the cluster.
	Stopped Pace = "stopped"
)

// DownWorkload is a workload whose ready replicas are all on lost nodes.
type DownWorkload struct {
	WorkloadRef
	Replicas int `json:"replicas"`
	// ComesBack says that a replacement is known to get a node, AfterSeconds at the earliest.
	ComesBack    bool  `json:"comesBack"`
	AfterSeconds int64 `json:"afterSeconds,omitempty"`
	// Replacement is the best that becomes of any replica. It is empty if none is evicted.
	Replacement Replacement `json:"replacement,omitempty"`
}
