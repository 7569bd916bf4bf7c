package record

import (
	"slices"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	// Operator is the custom resource that owns it. Its Name is empty if none does.
	Operator Workload
	// ShutSince is since when its status has allowed no eviction, or zero.
	ShutSince time.Time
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
	if i := slices.IndexFunc(pdb.OwnerReferences, isCustom); i >= 0 {
		b.Operator = namedBy(b.Namespace, &pdb.OwnerReferences[i])
	}
	if spec.MinAvailable != nil {
		b.MinAvailable = new(*spec.MinAvailable)
	}
	if spec.MaxUnavailable != nil {
		b.MaxUnavailable = new(*spec.MaxUnavailable)
	}
	allowed := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition)
	failed := allowed != nil && allowed.Reason == policyv1.SyncFailedReason
	if allowed != nil && allowed.Status == metav1.ConditionFalse {
		b.ShutSince = allowed.LastTransitionTime.Time
	}
	isWritten := status.ObservedGeneration > 0 || status.ExpectedPods > 0
	isCurrent := isWritten && status.ObservedGeneration >= pdb.Generation
	if failed || isCurrent {
		// An eviction lowers disruptionsAllowed before the controller has counted again.
		healthy := min(int(status.CurrentHealthy), int(status.DesiredHealthy)+int(status.DisruptionsAllowed))
		b.Count = &BudgetCount{int(status.ExpectedPods), healthy, int(status.DesiredHealthy), failed}
	}
	return b
}

// Wanted returns how many of the expected pods must be healthy. Amounts that do not parse were refused on reading.
func (b *Budget) Wanted(expected int) int {
	if b.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(b.MaxUnavailable, expected, true)
		return max(expected-unavailable, 0)
	}
	available, _ := intstr.GetScaledValueFromIntOrPercent(b.MinAvailable, expected, true) // 0 if it has neither
	return available
}

// unscalable are the types of workload that have no scale subresource.
var unscalable = []string{"daemonset", "job", "cronjob", "node"}

// Add counts a live pod that the budget covers. It mirrors the disruption controller's getExpectedPodCount.
func (c *BudgetCount) Add(b *Budget, p *Pod, isHealthy bool) {
	if isHealthy {
		c.Healthy++
	}
	hasPercentage := b.MinAvailable != nil && b.MinAvailable.Type == intstr.String
	isExpected := b.MinAvailable != nil
	if needsScale := b.MaxUnavailable != nil || hasPercentage; needsScale {
		isExpected = p.Workload.Name != ""
		c.Failed = c.Failed || slices.Contains(unscalable, p.Workload.Type)
	}
	if isExpected {
		c.Expected++
	}
}

// Allows reports whether the budget, standing so, lets a running pod be evicted.
func (c BudgetCount) Allows(b *Budget, p *Pod) bool {
	return p.Is(Unready) && c.LetsUnreadyGo(b) || c.HasSpare()
}

// LetsUnreadyGo reports whether a pod that is not ready may be evicted without counting against the budget.
func (c BudgetCount) LetsUnreadyGo(b *Budget) bool {
	isMet := !c.Failed && c.Desired > 0 && c.Healthy >= c.Desired
	return b.AlwaysAllows || isMet
}

// HasSpare reports whether more pods are healthy than the budget needs.
func (c BudgetCount) HasSpare() bool { return !c.Failed && c.Expected > 0 && c.Healthy > c.Desired }

// NeverAllows reports a budget that would let no healthy pod go even if all were healthy.
func (c BudgetCount) NeverAllows() bool { return c.Failed || c.Desired >= c.Expected }
