package files

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
)

// These checks cover only what the analysis reads, and only with rules that
// the API server has too. An error starts with the path of its field.

var (
	effects             = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
	tolerationOperators = []string{"Equal", "Exists", "Lt", "Gt"}
	selectorOperators   = []string{"In", "NotIn", "Exists", "DoesNotExist", "Lt", "Gt"}
	phases              = []string{"Pending", "Running", "Succeeded", "Failed", "Unknown"}
)

func checkNode(node *corev1.Node) error {
	taints := node.Spec.Taints
	first := map[corev1.Taint]int{}
	for i, taint := range taints {
		pair := corev1.Taint{Key: taint.Key, Effect: taint.Effect}
		if j, ok := first[pair]; ok {
			return fmt.Errorf("spec.taints[%d]: has the same key and effect as spec.taints[%d], %s", i, j, printable(pair.ToString()))
		}
		first[pair] = i
	}
	return cmp.Or(
		each("spec.taints", taints, checkTaint),
		checkResources("status.capacity", node.Status.Capacity),
		checkResources("status.allocatable", node.Status.Allocatable),
	)
}

func checkTaint(taint *corev1.Taint) error {
	if taint.Key == "" {
		return errors.New("key: missing")
	}
	return oneOf("effect", string(taint.Effect), effects)
}

func checkPod(pod *corev1.Pod) error {
	// The API server stores any phase, so only a likely slip is refused.
	if _, ok := misspelling(string(pod.Status.Phase), phases); ok {
		return oneOf("status.phase", string(pod.Status.Phase), phases)
	}
	return within("spec", checkPodSpec(&pod.Spec))
}

func checkDaemonSet(ds *appsv1.DaemonSet) error {
	return within("spec.template.spec", checkPodSpec(&ds.Spec.Template.Spec))
}

func checkPodSpec(spec *corev1.PodSpec) error {
	checkContainer := func(c *corev1.Container) error { return checkRequirements(&c.Resources) }
	return cmp.Or(
		each("tolerations", spec.Tolerations, checkToleration),
		checkAffinity(spec.Affinity),
		each("containers", spec.Containers, checkContainer),
		each("initContainers", spec.InitContainers, checkContainer),
		checkRequirements(spec.Resources),
		checkResources("overhead", spec.Overhead),
	)
}

func checkToleration(t *corev1.Toleration) error {
	operator := cmp.Or(t.Operator, corev1.TolerationOpEqual)
	if err := cmp.Or(
		oneOf("operator", string(operator), tolerationOperators),
		oneOf("effect", string(cmp.Or(t.Effect, corev1.TaintEffectNoExecute)), effects),
	); err != nil {
		return err
	}
	switch {
	case t.Key == "" && operator != corev1.TolerationOpExists:
		return errors.New(`operator: must be "Exists" when key is empty`)
	case t.Value != "" && operator == corev1.TolerationOpExists:
		return errors.New(`value: must be empty when operator is "Exists"`)
	case t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute:
		return errors.New(`effect: must be "NoExecute" when tolerationSeconds is set`)
	case operator == corev1.TolerationOpLt || operator == corev1.TolerationOpGt:
		if _, err := strconv.ParseInt(t.Value, 10, 64); err != nil {
			return fmt.Errorf("value: must be a whole number when operator is %q", operator)
		}
	}
	return nil
}

func checkAffinity(affinity *corev1.Affinity) error {
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	const path = "affinity.nodeAffinity." + required + ".nodeSelectorTerms"
	terms := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	if len(terms) == 0 {
		return errors.New(path + ": needs at least one term")
	}
	return each(path, terms, func(term *corev1.NodeSelectorTerm) error {
		return cmp.Or(each("matchExpressions", term.MatchExpressions, checkExpression), each("matchFields", term.MatchFields, checkField))
	})
}

func checkExpression(r *corev1.NodeSelectorRequirement) error {
	if r.Key == "" {
		return errors.New("key: missing")
	}
	switch count := len(r.Values); {
	case (r.Operator == corev1.NodeSelectorOpIn || r.Operator == corev1.NodeSelectorOpNotIn) && count == 0:
		return fmt.Errorf("values: needs at least one when operator is %q", r.Operator)
	case (r.Operator == corev1.NodeSelectorOpExists || r.Operator == corev1.NodeSelectorOpDoesNotExist) && count > 0:
		return fmt.Errorf("values: must be empty when operator is %q", r.Operator)
	case (r.Operator == corev1.NodeSelectorOpLt || r.Operator == corev1.NodeSelectorOpGt) && count != 1:
		return fmt.Errorf("values: needs exactly one when operator is %q", r.Operator)
	}
	return oneOf("operator", string(r.Operator), selectorOperators)
}

func checkField(r *corev1.NodeSelectorRequirement) error {
	err := cmp.Or(oneOf("key", r.Key, []string{metav1.ObjectNameField}), oneOf("operator", string(r.Operator), []string{"In", "NotIn"}))
	if err == nil && len(r.Values) != 1 {
		return errors.New("values: needs exactly one node name")
	}
	return err
}

func checkRequirements(r *corev1.ResourceRequirements) error {
	if r == nil {
		return nil
	}
	return cmp.Or(checkResources("resources.requests", r.Requests), checkResources("resources.limits", r.Limits))
}

func checkResources(path string, list corev1.ResourceList) error {
	for _, name := range slices.Sorted(maps.Keys(list)) {
		if quantity := list[name]; quantity.Sign() < 0 {
			return fmt.Errorf("%s.%s: must not be negative", path, printable(string(name)))
		}
		// Only a node may have any resource name it likes.
		if meant, ok := misspelling(string(name), []string{"cpu", "memory", "ephemeral-storage"}); ok && !strings.HasPrefix(path, "status.") {
			return fmt.Errorf("%s.%s: unknown resource; did you mean %q?", path, printable(string(name)), meant)
		}
	}
	return nil
}

func oneOf(field, value string, allowed []string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	choices := strings.Join(allowed, ", ")
	if value == "" {
		return fmt.Errorf("%s: missing; use one of %s", field, choices)
	}
	if meant, ok := suggest.Nearest(value, allowed); ok {
		return fmt.Errorf("%s: unknown value %.100q; did you mean %q?", field, value, meant)
	}
	return fmt.Errorf("%s: unknown value %.100q; use one of %s", field, value, choices)
}

func each[T any](path string, items []T, check func(*T) error) error {
	for i := range items {
		if err := check(&items[i]); err != nil {
			return fmt.Errorf("%s[%d].%w", path, i, err)
		}
	}
	return nil
}

func within(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s.%w", path, err)
}
