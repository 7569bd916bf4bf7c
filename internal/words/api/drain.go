package api

// Drain is how a drain would go.
type Drain struct {
	Outcome DrainOutcome `json:"outcome"`
	Summary string       `json:"summary"`
	// ByChance says that it hangs only if the wrong pod is the first to be evicted or to get room. The answer shows that case.
	ByChance bool `json:"byChance,omitempty"`
	// Provided are the assumptions that the outcome rests on.
	Provided []string `json:"provided"`
	// StopsAt is the node on which kubectl would wait for ever.
	StopsAt string `json:"stopsAt,omitempty"`
	// HeldBy has the budgets that hold the drain, and then those that would on the nodes that it leaves.
	HeldBy []HeldBy `json:"heldBy"`
	// SlowedBy has the budgets that make it wait for replacements to be ready.
	SlowedBy []BudgetRef `json:"slowedBy"`
}

// DrainOutcome says how kubectl drain would end.
type DrainOutcome string

// The outcomes of a drain.
const (
	// DrainCompletes: every pod that kubectl evicts goes, be there room for its replacement or not.
	DrainCompletes DrainOutcome = "completes"
	// DrainHangs: a budget or an unreachable node keeps it from finishing.
	DrainHangs DrainOutcome = "hangs"
	// DrainRefused: kubectl would want --force, and leaves a node's pods alone.
	DrainRefused DrainOutcome = "refused"
	// DrainUnknown: nothing else holds it, and the cluster's budgets cannot be read.
	DrainUnknown DrainOutcome = "unknown"
)

// BudgetRef names a PodDisruptionBudget.
type BudgetRef struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// HeldBy is a budget that refuses evictions.
type HeldBy struct {
	BudgetRef
	Reason  HoldReason `json:"reason"`
	Message string     `json:"message"`
	// Fix says what would let the drain go on.
	Fix string `json:"fix"`
	// Node is the first on which it holds a pod, and Pods counts those that it holds on all.
	Node string `json:"node"`
	Pods int    `json:"pods"`
}

// HoldReason says why a budget refuses.
type HoldReason string

// The reasons.
const (
	// AllowsNone: it allows no eviction even with every pod healthy.
	AllowsNone HoldReason = "allows_none"
	// ReplacementPending: it is spent on pods whose replacements do not start.
	ReplacementPending HoldReason = "replacement_pending"
	// PodsNotReady: it is spent on pods that are not ready now.
	PodsNotReady HoldReason = "pods_not_ready"
	// Overlapping: a pod is under two budgets. The API server refuses it, and kubectl ends with an error.
	Overlapping HoldReason = "overlapping"
	// SyncFailed: its controller cannot tell how many pods there should be.
	SyncFailed HoldReason = "sync_failed"
)
