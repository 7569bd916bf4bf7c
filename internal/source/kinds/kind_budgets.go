package kinds

import (
	policyv1 "k8s.io/api/policy/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

var budgets = kept(record.Budgets,
	Resource{
		Group:      policyv1.GroupName,
		Kind:       "PodDisruptionBudget",
		Namespaced: true,
		Without:    "what-if cannot tell whether a drain completes",
	},
	schema[policyv1.PodDisruptionBudget, *record.Budget]{
		versions: v1, trim: record.NewBudget,
		mask: maskOf[policyv1.PodDisruptionBudget](
			"ObjectMeta.Generation", "Spec", "Status",
			"ObjectMeta.OwnerReferences.APIVersion", "ObjectMeta.OwnerReferences.Kind", "ObjectMeta.OwnerReferences.Name",
		),
	})
