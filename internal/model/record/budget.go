package record

import (
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// Budgets is the kind.
const Budgets Kind[*Budget] = "poddisruptionbudgets"

// Budget is a PodDisruptionBudget.
type Budget struct {
	Key
	Selector                     Selector
	MinAvailable, MaxUnavailable *intstr.IntOrString
	// AlwaysAllows lets a running pod go that is not ready, whatever the count.
	AlwaysAllows bool
	// Count is nil if the status is missing, or older than the spec.
	Count *BudgetCount
}

// BudgetCount is how a budget stands.
type BudgetCount struct {
	Expected, Healthy, Desired int
	// Failed says that the controller cannot count the pods, and so allows nothing.
	Failed bool
}

// NewBudget trims a budget.
func NewBudget(pdb *policyv1.PodDisruptionBudget) *Budget {
	spec := &pdb.Spec
	status := &pdb.Status
	b := &Budget{
		Key: Key{intern.String(pdb.Namespace), pdb.Name}, Selector: NewSelector(spec.Selector),
		AlwaysAllows: valueOf(spec.UnhealthyPodEvictionPolicy) == policyv1.AlwaysAllow,
	}
	if spec.MinAvailable != nil {
		b.MinAvailable = new(*spec.MinAvailable)
	}
	if spec.MaxUnavailable != nil {
		b.MaxUnavailable = new(*spec.MaxUnavailable)
	}
	allowed := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition)
	failed := allowed != nil && allowed.Reason == policyv1.SyncFailedReason
	isWritten := status.ObservedGeneration > 0 || status.ExpectedPods > 0
	isCurrent := isWritten && status.ObservedGeneration >= pdb.Generation
	if failed || isCurrent {
		// An eviction lowers disruptionsAllowed before the controller has counted again.
		healthy := min(int(status.CurrentHealthy), int(status.DesiredHealthy)+int(status.DisruptionsAllowed))
		b.Count = &BudgetCount{int(status.ExpectedPods), healthy, int(status.DesiredHealthy), failed}
	}
	return b
}
