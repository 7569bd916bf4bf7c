package files

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// A manifest has not been through the API server, so it is held to more of that server's rules
// than a saved object: to those whose breach would otherwise be taken for a matter of scheduling.

func checkDeployment(d *appsv1.Deployment) error {
	return within("spec", cmp.Or(notNegative("replicas", d.Spec.Replicas), checkTemplate(d.Spec.Selector, &d.Spec.Template)))
}

func checkReplicaSet(r *appsv1.ReplicaSet) error {
	return within("spec", cmp.Or(notNegative("replicas", r.Spec.Replicas), checkTemplate(r.Spec.Selector, &r.Spec.Template)))
}

func checkStatefulSet(s *appsv1.StatefulSet) error {
	return within("spec", cmp.Or(
		notNegative("replicas", s.Spec.Replicas), checkTemplate(s.Spec.Selector, &s.Spec.Template),
		oneOf("podManagementPolicy", cmp.Or(string(s.Spec.PodManagementPolicy), "Parallel"), []string{"OrderedReady", "Parallel"})))
}

func checkNewDaemonSet(d *appsv1.DaemonSet) error {
	return within("spec", checkTemplate(d.Spec.Selector, &d.Spec.Template))
}

func checkJob(j *batchv1.Job) error { return within("spec", checkJobSpec(&j.Spec)) }

func checkCronJob(c *batchv1.CronJob) error {
	return within("spec.jobTemplate.spec", checkJobSpec(&c.Spec.JobTemplate.Spec))
}

func checkJobSpec(spec *batchv1.JobSpec) error {
	return cmp.Or(notNegative("parallelism", spec.Parallelism), notNegative("completions", spec.Completions), checkTemplate(nil, &spec.Template))
}

func checkRuntimeClass(class *nodev1.RuntimeClass) error {
	if class.Scheduling == nil {
		return nil
	}
	return each("scheduling.tolerations", class.Scheduling.Tolerations, checkToleration)
}

func checkNodePool(pool *record.NodePool) error {
	return each("spec.template.spec.taints", pool.Spec.Template.Spec.Taints, checkTaint)
}

func notNegative(field string, count *int32) error {
	if count != nil && *count < 0 {
		return fmt.Errorf("%s: must not be negative", field)
	}
	return nil
}

func checkTemplate(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) error {
	if err := within("template", checkNewPod(&corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec})); err != nil {
		return err
	}
	switch s, err := metav1.LabelSelectorAsSelector(selector); {
	case err != nil:
		return fmt.Errorf("selector: %s", printable(err.Error()))
	case selector != nil && !s.Matches(labels.Set(template.Labels)):
		return errors.New("selector: does not match the template's labels")
	}
	return nil
}

func checkNewPod(pod *corev1.Pod) error {
	spec := &pod.Spec
	if len(spec.Containers) == 0 {
		return errors.New("spec.containers: missing")
	}
	return cmp.Or(checkLabels("metadata.labels", pod.Labels), within("spec", cmp.Or(
		checkPodSpec(spec),
		checkLabels("nodeSelector", spec.NodeSelector),
		each("tolerations", spec.Tolerations, checkTolerationText),
		each("topologySpreadConstraints", spec.TopologySpreadConstraints, checkSpread),
		checkPodAffinity(spec.Affinity),
		each("containers", spec.Containers, checkNewContainer),
		each("initContainers", spec.InitContainers, checkNewContainer),
	)))
}

// checkName lets pass the lack of one, for which generateName may make up.
func checkName(name string) error {
	if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		return errors.New("metadata.name: must be lower-case letters and digits, with - or . between them")
	}
	return nil
}

func checkLabels(path string, set map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(set)) {
		field := path + "." + printable(key)
		if err := cmp.Or(checkKey(field, key), checkValue(field, set[key])); err != nil {
			return err
		}
	}
	return nil
}

func checkKey(field, key string) error {
	if len(validation.IsQualifiedName(key)) > 0 {
		return fmt.Errorf("%s: %+.100q is no valid key, such as gpu or example.com/gpu", field, key)
	}
	return nil
}

func checkValue(field, value string) error {
	if len(validation.IsValidLabelValue(value)) > 0 {
		return fmt.Errorf("%s: %+.100q is no valid value: up to 63 letters and digits, with -, _ or . between them", field, value)
	}
	return nil
}

func checkTolerationText(t *corev1.Toleration) error {
	if t.Key == "" {
		return nil
	}
	if err := checkKey("key", t.Key); err != nil || t.Operator == corev1.TolerationOpLt || t.Operator == corev1.TolerationOpGt {
		return err
	}
	return checkValue("value", t.Value)
}

func checkSpread(c *corev1.TopologySpreadConstraint) error {
	if c.MaxSkew < 1 {
		return errors.New("maxSkew: must be 1 or more")
	}
	policy := func(field string, p *corev1.NodeInclusionPolicy) error {
		return oneOf(field, string(*cmp.Or(p, new(corev1.NodeInclusionPolicyHonor))), []string{"Honor", "Ignore"})
	}
	return cmp.Or(
		checkKey("topologyKey", c.TopologyKey), checkSelector("labelSelector", c.LabelSelector),
		oneOf("whenUnsatisfiable", string(c.WhenUnsatisfiable), []string{"DoNotSchedule", "ScheduleAnyway"}),
		policy("nodeTaintsPolicy", c.NodeTaintsPolicy), policy("nodeAffinityPolicy", c.NodeAffinityPolicy))
}

func checkPodAffinity(a *corev1.Affinity) error {
	if a == nil {
		return nil
	}
	checkTerm := func(t *corev1.PodAffinityTerm) error {
		return cmp.Or(checkKey("topologyKey", t.TopologyKey),
			checkSelector("labelSelector", t.LabelSelector), checkSelector("namespaceSelector", t.NamespaceSelector))
	}
	near, apart := cmp.Or(a.PodAffinity, &corev1.PodAffinity{}), cmp.Or(a.PodAntiAffinity, &corev1.PodAntiAffinity{})
	return cmp.Or(
		each("affinity.podAffinity."+required, near.RequiredDuringSchedulingIgnoredDuringExecution, checkTerm),
		each("affinity.podAntiAffinity."+required, apart.RequiredDuringSchedulingIgnoredDuringExecution, checkTerm))
}

func checkSelector(field string, selector *metav1.LabelSelector) error {
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		return fmt.Errorf("%s: %s", field, printable(err.Error()))
	}
	return nil
}

func checkNewContainer(c *corev1.Container) error {
	for _, name := range slices.Sorted(maps.Keys(c.Resources.Limits)) {
		if request, limit := c.Resources.Requests[name], c.Resources.Limits[name]; request.Cmp(limit) > 0 {
			return fmt.Errorf("resources.requests.%s: must not be above its limit of %s", printable(string(name)), &limit)
		}
	}
	return each("ports", c.Ports, func(p *corev1.ContainerPort) error {
		return oneOf("protocol", string(cmp.Or(p.Protocol, corev1.ProtocolTCP)), []string{"TCP", "UDP", "SCTP"})
	})
}
