package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Admission is what the API server's built-in admission plugins consult.
type Admission struct {
	PriorityClasses Objects[schedulingv1.PriorityClass]
	RuntimeClasses  Objects[nodev1.RuntimeClass]
	LimitRanges     Objects[corev1.LimitRange]
}

// Objects are those of one kind.
type Objects[T any] struct {
	Items []T `json:"items"`
	// Whole is set if the cluster has no others.
	Whole bool `json:"-"`
}

// Add takes one more.
func (o *Objects[T]) Add(item *T) { o.Items = append(o.Items, *item) }

// Over returns what a cluster has once these objects are applied to it.
func (a Admission) Over(cluster Admission) Admission {
	return Admission{
		over(a.PriorityClasses, cluster.PriorityClasses), over(a.RuntimeClasses, cluster.RuntimeClasses), over(a.LimitRanges, cluster.LimitRanges),
	}
}

type pointerTo[T any] interface {
	*T
	metav1.Object
}

func over[T any, P pointerTo[T]](applied, cluster Objects[T]) Objects[T] {
	all := Objects[T]{Items: slices.Clone(applied.Items), Whole: cluster.Whole}
	for i := range cluster.Items {
		if old := P(&cluster.Items[i]); find[T, P](applied, old.GetNamespace(), old.GetName()) == nil {
			all.Add(old)
		}
	}
	return all
}

func find[T any, P pointerTo[T]](objects Objects[T], namespace, name string) *T {
	for i := range objects.Items {
		if o := P(&objects.Items[i]); o.GetName() == name && o.GetNamespace() == namespace {
			return o
		}
	}
	return nil
}

// An Outcome is what admission has to say of a pod.
type Outcome struct {
	// Refusal is why the API server would not create it.
	Refusal string
	// Unknown names the classes that it asks for and that cannot be looked up.
	Unknown []string
	// RuntimeClassUnknown is true if one of them is a RuntimeClass, which may move the pod.
	RuntimeClassUnknown bool
}

// Admit changes a pod as the API server would on creating it.
func (a *Admission) Admit(pod *corev1.Pod) (o Outcome) {
	SetDefaults(pod)
	a.limitRanger(pod)
	a.priority(&pod.Spec, &o)
	defaultTolerationSeconds(&pod.Spec)
	a.runtimeClass(&pod.Spec, &o)
	return o
}

func (a *Admission) limitRanger(pod *corev1.Pod) {
	for i := range a.LimitRanges.Items {
		if a.LimitRanges.Items[i].Namespace != pod.Namespace {
			continue
		}
		for _, item := range a.LimitRanges.Items[i].Spec.Limits {
			if item.Type != corev1.LimitTypeContainer {
				continue
			}
			for _, c := range containers(&pod.Spec) {
				// In the order of SetDefaults_LimitRangeItem, which a LimitRange in a file has not been through.
				for _, requests := range []corev1.ResourceList{item.DefaultRequest, item.Default, item.Max, item.Min} {
					fillIn(&c.Resources.Requests, requests)
				}
			}
		}
	}
}

// systemPriorities are in every cluster.
var systemPriorities = map[string]int32{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}

func (a *Admission) priority(spec *corev1.PodSpec, o *Outcome) {
	name := spec.PriorityClassName
	class := find(a.PriorityClasses, "", name)
	if value, ok := systemPriorities[name]; ok {
		class = &schedulingv1.PriorityClass{Value: value}
	}
	for i := range a.PriorityClasses.Items {
		if c := &a.PriorityClasses.Items[i]; name == "" && c.GlobalDefault && (class == nil || c.Value < class.Value) {
			class = c
		}
	}
	switch {
	case class != nil:
		spec.Priority, spec.PreemptionPolicy = &class.Value, cmp.Or(class.PreemptionPolicy, spec.PreemptionPolicy)
	case name != "":
		o.lacks("PriorityClass", name, a.PriorityClasses.Whole)
	}
}

func (o *Outcome) lacks(kind, name string, isSure bool) {
	if isSure {
		o.Refusal = fmt.Sprintf("there is no %s %q", kind, name)
	} else {
		o.Unknown = append(o.Unknown, fmt.Sprintf("%s %q", kind, name))
	}
}

// defaultTolerationSeconds looks at key and effect alone, as the plugin does.
func defaultTolerationSeconds(spec *corev1.PodSpec) {
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}) {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
				Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300)),
			})
		}
	}
}

func (a *Admission) runtimeClass(spec *corev1.PodSpec, o *Outcome) {
	if spec.RuntimeClassName == nil || *spec.RuntimeClassName == "" {
		return
	}
	class := find(a.RuntimeClasses, "", *spec.RuntimeClassName)
	if class == nil {
		o.lacks("RuntimeClass", *spec.RuntimeClassName, a.RuntimeClasses.Whole)
		o.RuntimeClassUnknown = !a.RuntimeClasses.Whole
		return
	}
	if class.Overhead != nil {
		spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling == nil {
		return
	}
	spec.Tolerations = append(spec.Tolerations, class.Scheduling.Tolerations...)
	selector := map[string]string{}
	maps.Copy(selector, class.Scheduling.NodeSelector)
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		if value, ok := selector[key]; ok && value != spec.NodeSelector[key] {
			o.Refusal = fmt.Sprintf("its nodeSelector conflicts with that of RuntimeClass %q over %s", class.Name, key)
		}
		selector[key] = spec.NodeSelector[key]
	}
	spec.NodeSelector = selector
}
