package files

import (
	"cmp"
	"errors"
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// BudgetForm refuses a slip that would make a drain look free.
var BudgetForm = Form[policyv1.PodDisruptionBudget]{Check: checkBudget, fields: fieldSet{
	"":              {"metadata", "spec", "status"},
	"metadata":      {"name", "namespace"},
	"spec":          {"selector", "minAvailable", "maxUnavailable", "unhealthyPodEvictionPolicy"},
	"spec.selector": {"matchLabels", "matchExpressions"},
}}

func checkBudget(pdb *policyv1.PodDisruptionBudget) error {
	spec := &pdb.Spec
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		return errors.New("spec: minAvailable and maxUnavailable cannot both be set")
	}
	return within("spec", cmp.Or(
		checkAmount("minAvailable", spec.MinAvailable), checkAmount("maxUnavailable", spec.MaxUnavailable), checkSelector("selector", spec.Selector),
	))
}

func checkAmount(field string, amount *intstr.IntOrString) error {
	if amount == nil {
		return nil
	}
	if n, err := intstr.GetScaledValueFromIntOrPercent(amount, 100, true); err != nil || n < 0 || amount.Type == intstr.String && n > 100 {
		return fmt.Errorf("%s: must be a number of pods, or a percentage up to 100%%", field)
	}
	return nil
}
