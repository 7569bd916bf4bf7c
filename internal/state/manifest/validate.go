package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
)

const required = "requiredDuringSchedulingIgnoredDuringExecution"

var (
	effects             = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
	tolerationOperators = []string{"Equal", "Exists", "Lt", "Gt"}
	selectorOperators   = []string{"In", "NotIn", "Exists", "DoesNotExist", "Lt", "Gt"}
	phases              = []string{"Pending", "Running", "Succeeded", "Failed", "Unknown"}
	standardResources   = []string{"cpu", "memory", "ephemeral-storage"}
)

// ValidateSaved covers only what is read of an object, and only with rules that the API server has too.
func ValidateSaved(o metav1.Object) error {
	switch o := o.(type) {
	case *corev1.Node:
		return checkNode(o)
	case *corev1.Pod:
		return cmp.Or(checkPhase(o.Status.Phase), Within("spec", checkPodSpec(&o.Spec)))
	case *appsv1.DaemonSet:
		return Within("spec.template.spec", checkPodSpec(&o.Spec.Template.Spec))
	case *policyv1.PodDisruptionBudget:
		return Within("spec", checkBudget(&o.Spec))
	}
	return nil
}

func checkNode(node *corev1.Node) error {
	first := map[corev1.Taint]int{}
	for i, taint := range node.Spec.Taints {
		pair := corev1.Taint{Key: taint.Key, Effect: taint.Effect}
		if j, ok := first[pair]; ok {
			return Invalid(fmt.Sprintf("spec.taints[%d]", i), "has the same key and effect as spec.taints[%d], %s",
				j, quote.ASCII(pair.ToString()))
		}
		first[pair] = i
	}
	return cmp.Or(
		each("spec.taints", node.Spec.Taints, checkTaint),
		Within("status.capacity", checkNotNegative(node.Status.Capacity)),
		Within("status.allocatable", checkNotNegative(node.Status.Allocatable)),
	)
}

func checkTaint(taint *corev1.Taint) error {
	if taint.Key == "" {
		return Invalid("key", "missing")
	}
	return OneOf("effect", taint.Effect, effects)
}

// checkPhase refuses only a likely slip, since the API server stores any phase.
func checkPhase(phase corev1.PodPhase) error {
	if _, isSlip := suggest.Misspelling(string(phase), phases); isSlip {
		return OneOf("status.phase", phase, phases)
	}
	return nil
}

func checkPodSpec(spec *corev1.PodSpec) error {
	checkContainer := func(c *corev1.Container) error { return checkRequirements(&c.Resources) }
	return cmp.Or(
		each("tolerations", spec.Tolerations, checkToleration),
		checkNodeAffinity(spec.Affinity),
		each("containers", spec.Containers, checkContainer),
		each("initContainers", spec.InitContainers, checkContainer),
		checkRequirements(spec.Resources),
		Within("overhead", checkPodResources(spec.Overhead)),
	)
}

func checkToleration(t *corev1.Toleration) error {
	operator := cmp.Or(t.Operator, corev1.TolerationOpEqual)
	if err := cmp.Or(OneOf("operator", operator, tolerationOperators), oneOfIfSet("effect", t.Effect, effects)); err != nil {
		return err
	}
	switch {
	case t.Key == "" && operator != corev1.TolerationOpExists:
		return Invalid("operator", `must be "Exists" when key is empty`)
	case t.Value != "" && operator == corev1.TolerationOpExists:
		return Invalid("value", `must be empty when operator is "Exists"`)
	case t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute:
		return Invalid("effect", `must be "NoExecute" when tolerationSeconds is set`)
	case comparesNumbers(t):
		if _, err := strconv.ParseInt(t.Value, 10, 64); err != nil {
			return Invalid("value", "must be a whole number when operator is %q", operator)
		}
	}
	return nil
}

func comparesNumbers(t *corev1.Toleration) bool {
	return t.Operator == corev1.TolerationOpLt || t.Operator == corev1.TolerationOpGt
}

func checkNodeAffinity(affinity *corev1.Affinity) error {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	selector := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if selector == nil {
		return nil
	}
	const path = "affinity.nodeAffinity." + required + ".nodeSelectorTerms"
	if len(selector.NodeSelectorTerms) == 0 {
		return Invalid(path, "needs at least one term")
	}
	return each(path, selector.NodeSelectorTerms, func(term *corev1.NodeSelectorTerm) error {
		return cmp.Or(
			each("matchExpressions", term.MatchExpressions, checkMatchExpression),
			each("matchFields", term.MatchFields, checkMatchField),
		)
	})
}

func checkMatchExpression(r *corev1.NodeSelectorRequirement) error {
	if r.Key == "" {
		return Invalid("key", "missing")
	}
	switch r.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		if len(r.Values) == 0 {
			return Invalid("values", "needs at least one when operator is %q", r.Operator)
		}
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		if len(r.Values) > 0 {
			return Invalid("values", "must be empty when operator is %q", r.Operator)
		}
	case corev1.NodeSelectorOpLt, corev1.NodeSelectorOpGt:
		if len(r.Values) != 1 {
			return Invalid("values", "needs exactly one when operator is %q", r.Operator)
		}
	}
	return OneOf("operator", r.Operator, selectorOperators)
}

func checkMatchField(r *corev1.NodeSelectorRequirement) error {
	err := cmp.Or(
		OneOf("key", r.Key, []string{metav1.ObjectNameField}),
		OneOf("operator", r.Operator, []string{"In", "NotIn"}),
	)
	if err == nil && len(r.Values) != 1 {
		return Invalid("values", "needs exactly one node name")
	}
	return err
}

func checkRequirements(r *corev1.ResourceRequirements) error {
	if r == nil {
		return nil
	}
	return cmp.Or(
		Within("resources.requests", checkPodResources(r.Requests)),
		Within("resources.limits", checkPodResources(r.Limits)),
	)
}

// checkPodResources also checks the names. Only a node may have any that it likes.
func checkPodResources(list corev1.ResourceList) error {
	for _, name := range slices.Sorted(maps.Keys(list)) {
		if meant, ok := suggest.Misspelling(string(name), standardResources); ok {
			return Invalid(string(name), "unknown resource; did you mean %q?", meant)
		}
	}
	return checkNotNegative(list)
}

func checkNotNegative(list corev1.ResourceList) error {
	for _, name := range slices.Sorted(maps.Keys(list)) {
		if quantity := list[name]; quantity.Sign() < 0 {
			return Invalid(string(name), "must not be negative")
		}
	}
	return nil
}

// checkBudget refuses a slip that would make a drain look free.
func checkBudget(spec *policyv1.PodDisruptionBudgetSpec) error {
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		return Invalid("", "minAvailable and maxUnavailable cannot both be set")
	}
	return cmp.Or(
		checkAmount("minAvailable", spec.MinAvailable),
		checkAmount("maxUnavailable", spec.MaxUnavailable),
		checkSelector("selector", spec.Selector),
	)
}

func checkAmount(field string, amount *intstr.IntOrString) error {
	if amount == nil {
		return nil
	}
	ofHundred, err := intstr.GetScaledValueFromIntOrPercent(amount, 100, true)
	isPercentage := amount.Type == intstr.String
	if err != nil || ofHundred < 0 || isPercentage && ofHundred > 100 {
		return Invalid(field, "must be a number of pods, or a percentage up to 100%%")
	}
	return nil
}

func checkSelector(field string, selector *metav1.LabelSelector) error {
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		return Invalid(field, "%s", quote.ASCII(err.Error()))
	}
	return nil
}

// OneOf refuses any other value, and suggests the nearest.
func OneOf[S ~string](field string, value S, allowed []string) error {
	if slices.Contains(allowed, string(value)) {
		return nil
	}
	choices := strings.Join(allowed, ", ")
	if value == "" {
		return Invalid(field, "missing; use one of %s", choices)
	}
	if meant, ok := suggest.Nearest(string(value), allowed); ok {
		return Invalid(field, "unknown value %.100q; did you mean %q?", value, meant)
	}
	return Invalid(field, "unknown value %.100q; use one of %s", value, choices)
}

func oneOfIfSet[S ~string](field string, value S, allowed []string) error {
	if value == "" {
		return nil
	}
	return OneOf(field, value, allowed)
}

func each[T any](path string, items []T, check func(*T) error) error {
	for i := range items {
		if err := check(&items[i]); err != nil {
			return Within(fmt.Sprintf("%s[%d]", path, i), err)
		}
	}
	return nil
}
