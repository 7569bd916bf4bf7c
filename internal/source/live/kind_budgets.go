package live

import (
	policyv1 "k8s.io/api/policy/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/files"
)

var budgets = kept(record.Budgets,
	Resource{Group: policyv1.GroupName, Kind: "PodDisruptionBudget", Namespaced: true, Without: "what-if cannot tell whether a drain completes"},
	schemas(schema[policyv1.PodDisruptionBudget, *record.Budget]{
		versions: v1, trim: record.NewBudget, form: files.BudgetForm,
		mask: maskOf[policyv1.PodDisruptionBudget]("ObjectMeta.Generation", "Spec", "Status"),
	}))
