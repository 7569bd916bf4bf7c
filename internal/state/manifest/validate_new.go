package manifest

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// ValidateNew holds an object that has not been through the API server to more of that server's rules than a saved one:
// to those whose breach would be taken for a matter of scheduling, or shows that the object is only a patch.
func ValidateNew(o metav1.Object) error {
	switch o := o.(type) {
	case *corev1.Pod:
		return cmp.Or(checkName(o.Name), checkNewPod(&o.ObjectMeta, &o.Spec))
	case *appsv1.Deployment:
		return checkController(o.Name, o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template)
	case *appsv1.ReplicaSet:
		return checkController(o.Name, o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template)
	case *appsv1.DaemonSet:
		return checkController(o.Name, nil, o.Spec.Selector, &o.Spec.Template)
	case *appsv1.StatefulSet:
		return cmp.Or(
			checkController(o.Name, o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template),
			oneOfIfSet("spec.podManagementPolicy", o.Spec.PodManagementPolicy, []string{"OrderedReady", "Parallel"}),
		)
	case *batchv1.Job:
		return cmp.Or(checkName(o.Name), Within("spec", checkJobSpec(&o.Spec)))
	case *batchv1.CronJob:
		return cmp.Or(checkName(o.Name), Within("spec.jobTemplate.spec", checkJobSpec(&o.Spec.JobTemplate.Spec)))
	case *corev1.PodTemplateSpec:
		// It is a custom kind's, whose controller may fill in the images.
		return checkAllButImages(&o.ObjectMeta, &o.Spec)
	case *nodev1.RuntimeClass:
		return each("scheduling.tolerations", ptr.Deref(o.Scheduling, nodev1.Scheduling{}).Tolerations, checkToleration)
	case *record.NodePool:
		return each("spec.template.spec.taints", o.Spec.Template.Spec.Taints, checkTaint)
	}
	return ValidateSaved(o)
}

func checkController(name string, replicas *int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) error {
	return cmp.Or(
		checkName(name),
		checkCount("spec.replicas", replicas),
		Within("spec.template", checkNewPod(&template.ObjectMeta, &template.Spec)),
		checkOwnSelector("spec.selector", selector, template.Labels),
	)
}

func checkOwnSelector(field string, selector *metav1.LabelSelector, templateLabels labels.Set) error {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	switch {
	case selector == nil:
		return Invalid(field, "missing")
	case err != nil:
		return Invalid(field, "%s", quote.ASCII(err.Error()))
	case !parsed.Matches(templateLabels):
		return Invalid(field, "does not match the template's labels")
	}
	return nil
}

func checkJobSpec(spec *batchv1.JobSpec) error {
	return cmp.Or(
		checkCount("parallelism", spec.Parallelism),
		checkCount("completions", spec.Completions),
		Within("template", checkNewPod(&spec.Template.ObjectMeta, &spec.Template.Spec)),
	)
}

func checkCount(field string, count *int32) error {
	if count != nil && *count < 0 {
		return Invalid(field, "must not be negative")
	}
	return nil
}

func checkNewPod(meta *metav1.ObjectMeta, spec *corev1.PodSpec) error {
	return cmp.Or(checkAllButImages(meta, spec), checkImages(spec))
}

func checkAllButImages(meta *metav1.ObjectMeta, spec *corev1.PodSpec) error {
	if len(spec.Containers) == 0 {
		return Invalid("spec.containers", "missing")
	}
	return cmp.Or(
		checkLabels("metadata.labels", meta.Labels),
		Within("spec", checkPodSpec(spec)),
		checkLabels("spec.nodeSelector", spec.NodeSelector),
		each("spec.tolerations", spec.Tolerations, checkTolerationText),
		each("spec.topologySpreadConstraints", spec.TopologySpreadConstraints, checkSpread),
		Within("spec.affinity", checkPodAffinity(spec.Affinity)),
		each("spec.containers", spec.Containers, checkNewContainer),
		each("spec.initContainers", spec.InitContainers, checkNewContainer),
	)
}

// checkName lets pass a dash at the end, as a generateName has.
func checkName(name string) error {
	if len(apivalidation.NameIsDNSSubdomain(name, true)) > 0 {
		return Invalid("metadata.name", "must be lower-case letters and digits, with - or . between them")
	}
	return nil
}

func checkLabels(path string, set map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(set)) {
		field := JoinPath(path, key)
		if err := cmp.Or(checkKey(field, key), checkValue(field, set[key])); err != nil {
			return err
		}
	}
	return nil
}

func checkKey(field, key string) error {
	if len(validation.IsQualifiedName(key)) > 0 {
		return Invalid(field, "%+.100q is no valid key, such as gpu or example.com/gpu", key)
	}
	return nil
}

func checkValue(field, value string) error {
	if len(validation.IsValidLabelValue(value)) > 0 {
		return Invalid(field, "%+.100q is no valid value: up to 63 letters and digits, with -, _ or . between them", value)
	}
	return nil
}

func checkTolerationText(t *corev1.Toleration) error {
	switch {
	case t.Key == "":
		return nil
	case comparesNumbers(t):
		return checkKey("key", t.Key)
	}
	return cmp.Or(checkKey("key", t.Key), checkValue("value", t.Value))
}

func checkSpread(c *corev1.TopologySpreadConstraint) error {
	if c.MaxSkew < 1 {
		return Invalid("maxSkew", "must be 1 or more")
	}
	policies := []string{"Honor", "Ignore"}
	return cmp.Or(
		checkKey("topologyKey", c.TopologyKey),
		checkSelector("labelSelector", c.LabelSelector),
		OneOf("whenUnsatisfiable", c.WhenUnsatisfiable, []string{"DoNotSchedule", "ScheduleAnyway"}),
		oneOfIfSet("nodeTaintsPolicy", ptr.Deref(c.NodeTaintsPolicy, ""), policies),
		oneOfIfSet("nodeAffinityPolicy", ptr.Deref(c.NodeAffinityPolicy, ""), policies),
	)
}

func checkPodAffinity(a *corev1.Affinity) error {
	if a == nil {
		return nil
	}
	near := ptr.Deref(a.PodAffinity, corev1.PodAffinity{})
	apart := ptr.Deref(a.PodAntiAffinity, corev1.PodAntiAffinity{})
	return cmp.Or(
		each("podAffinity."+required, near.RequiredDuringSchedulingIgnoredDuringExecution, checkPodAffinityTerm),
		each("podAntiAffinity."+required, apart.RequiredDuringSchedulingIgnoredDuringExecution, checkPodAffinityTerm),
	)
}

func checkPodAffinityTerm(term *corev1.PodAffinityTerm) error {
	return cmp.Or(
		checkKey("topologyKey", term.TopologyKey),
		checkSelector("labelSelector", term.LabelSelector),
		checkSelector("namespaceSelector", term.NamespaceSelector),
	)
}

func checkImages(spec *corev1.PodSpec) error {
	checkImage := func(c *corev1.Container) error {
		if c.Image == "" {
			return Invalid("image", "missing")
		}
		return nil
	}
	return cmp.Or(
		each("spec.containers", spec.Containers, checkImage),
		each("spec.initContainers", spec.InitContainers, checkImage),
	)
}

func requestAboveLimit(c *corev1.Container) (corev1.ResourceName, bool) {
	for _, name := range slices.Sorted(maps.Keys(c.Resources.Limits)) {
		if request := c.Resources.Requests[name]; request.Cmp(c.Resources.Limits[name]) > 0 {
			return name, true
		}
	}
	return "", false
}

func checkNewContainer(c *corev1.Container) error {
	if name, found := requestAboveLimit(c); found {
		limit := c.Resources.Limits[name]
		return Invalid(JoinPath("resources.requests", string(name)), "must not be above its limit of %s", limit.String())
	}
	return each("ports", c.Ports, func(p *corev1.ContainerPort) error {
		return oneOfIfSet("protocol", p.Protocol, []string{"TCP", "UDP", "SCTP"})
	})
}
