package sample

import (
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// BudgetBuilder changes its disruption budget in place.
type BudgetBuilder struct{ *policyv1.PodDisruptionBudget }

// Budget starts a disruption budget for the selected pods, from "name" or "namespace/name".
func Budget(name, selector string) BudgetBuilder {
	b := BudgetBuilder{&policyv1.PodDisruptionBudget{
		TypeMeta:   kind("policy/v1", "PodDisruptionBudget"),
		ObjectMeta: namespaced(name),
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: Selector(selector)},
	}}
	b.Generation = 1
	return b
}

// MinAvailable sets a number or a percentage.
func (b BudgetBuilder) MinAvailable(amount string) BudgetBuilder {
	b.Spec.MinAvailable = new(intstr.Parse(amount))
	return b
}

// MaxUnavailable sets a number or a percentage.
func (b BudgetBuilder) MaxUnavailable(amount string) BudgetBuilder {
	b.Spec.MaxUnavailable = new(intstr.Parse(amount))
	return b
}

// AlwaysAllow lets pods that are not ready be evicted whatever the budget.
func (b BudgetBuilder) AlwaysAllow() BudgetBuilder {
	b.Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	return b
}

// Counted writes the status as the disruption controller does.
func (b BudgetBuilder) Counted(expected, healthy, desired int32) BudgetBuilder {
	b.Status = policyv1.PodDisruptionBudgetStatus{
		ObservedGeneration: b.Generation,
		ExpectedPods:       expected,
		CurrentHealthy:     healthy,
		DesiredHealthy:     desired,
		DisruptionsAllowed: max(0, healthy-desired),
	}
	return b
}

func (b BudgetBuilder) addTo(c *Cluster) { Objects(b.PodDisruptionBudget).addTo(c) }
