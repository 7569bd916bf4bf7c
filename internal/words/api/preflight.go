package api

import (
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
)

// Preflight says which nodes can be drained, each by itself, and which nodes and zones can be lost.
type Preflight struct {
	Answer
	Summary string `json:"summary"`
	// Selector is the one that picked the nodes, as it was typed.
	Selector string `json:"selector,omitempty"`
	// Command is what each node's drain stands for, with NODE for its name.
	Command string `json:"command"`
	// Outcomes counts all of Nodes by how their drain ends, whatever the limit.
	Outcomes map[simulate.DrainOutcome]int `json:"outcomes"`
	// Nodes has the worst first.
	Nodes []PreflightNode `json:"nodes"`
	// Blockers has each thing that holds any of the drains once, with one fix.
	Blockers []Blocker `json:"blockers"`
	// Zones is empty for a cluster with fewer than two. Pools has the node of each whose loss would do most harm.
	Zones []TriedLoss `json:"zones"`
	Pools []TriedLoss `json:"pools"`
	// Findings counts those that fail a gate by default. A pod with several counts once.
	Findings int `json:"findings"`
	// FindingKinds counts them by kind, whatever the limit.
	FindingKinds map[report.Kind]int `json:"findingKinds"`
	FindingList  []Finding           `json:"findingList"`
	Notes        []string            `json:"notes"`
}

// PreflightNode is how the drain of one node would go.
type PreflightNode struct {
	Name  string                `json:"name"`
	Drain simulate.DrainOutcome `json:"drain"`
	// ByChance says that it hangs only if the wrong pod is the first to be evicted or to get room.
	ByChance bool     `json:"byChance,omitempty"`
	HeldBy   []HeldBy `json:"heldBy"`
	DrainEffects
	// NeedNode counts the replacements that have a node only if a pool adds one.
	NeedNode int `json:"podsNeedingNode"`
}

// Blocker is something that holds the drains of some nodes.
type Blocker struct {
	HeldBy
	// Nodes counts them.
	Nodes        int      `json:"nodes"`
	ExampleNodes []string `json:"exampleNodes"`
}

// TriedLoss is what the loss of a zone, or of the worst node of a pool, would do.
type TriedLoss struct {
	// Name is that of the zone or the pool. It is empty for the nodes that are in no pool.
	Name string `json:"name"`
	// Nodes counts those that are lost. Node names it if there is one.
	Nodes int    `json:"nodes"`
	Node  string `json:"node,omitempty"`
	// Survives says that every workload would serve again, with its quorum, without help, and that no replacement lacks room.
	Survives bool `json:"survives"`
	// Harms says that the cluster is known not to survive. If neither is true, something could not be checked.
	Harms   bool   `json:"harms"`
	Summary string `json:"summary"`
	// Down has the first few of the workloads that are left with no replica that serves, and DownWorkloads counts them.
	Down          []DownWorkload `json:"down"`
	DownWorkloads int            `json:"downWorkloads"`
	LostQuorums   []WorkloadRef  `json:"lostQuorums"`
	// PendingPods counts the replacements that get no node.
	PendingPods int `json:"pendingPods"`
}
