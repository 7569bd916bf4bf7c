package api

import "github.com/taint-exporter/taint-exporter/internal/facts/simulate"

// Drain is how a drain would go.
type Drain struct {
	Outcome simulate.DrainOutcome `json:"outcome"`
	Summary string                `json:"summary"`
	// ByChance says that it hangs only if the wrong pod is the first to be evicted or to get room. The answer shows that case.
	ByChance bool `json:"byChance,omitempty"`
	// Provided are the assumptions that the outcome rests on.
	Provided []string `json:"provided"`
	// Command is the one that the answer stands for.
	Command string `json:"command"`
	// StopsAt is the node on which kubectl would wait for ever.
	StopsAt string `json:"stopsAt,omitempty"`
	// HeldBy has what holds the drain, and then what would on the nodes that it leaves.
	HeldBy []HeldBy `json:"heldBy"`
	// SlowedBy has the budgets that make it wait for replacements to be ready.
	SlowedBy []BudgetRef `json:"slowedBy"`
}

// BudgetRef names a PodDisruptionBudget.
type BudgetRef struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// HeldBy is a budget, a pod or a node that holds a drain.
type HeldBy struct {
	// Kind says what the namespace and the name are those of.
	Kind simulate.HolderKind `json:"kind"`
	BudgetRef
	Reason  simulate.HoldReason `json:"reason"`
	Message string              `json:"message"`
	// Operator is the custom resource that manages a budget, or owns its pods.
	Operator *WorkloadRef `json:"operator,omitempty"`
	// Fix says what would let the drain go on.
	Fix string `json:"fix"`
	// Node is the first on which it holds a pod, and Pods counts those that it holds on all.
	Node string `json:"node"`
	Pods int    `json:"pods"`
}
