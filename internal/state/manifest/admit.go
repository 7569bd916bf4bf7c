package manifest

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// An Admitter does to new pods what a cluster's API server would.
type Admitter struct {
	Admission
	// Assumptions has an entry for each of Plugins, in that order.
	Assumptions []Assumption
	// annotations are those that plugins read, by namespace.
	annotations map[string]map[string]string
	// taintKeys are those of the nodes and pools.
	taintKeys map[string]bool
}

// NewAdmitter returns the admission of a cluster to which the set has been applied.
func NewAdmitter(cluster *state.Snapshot, installed Admission, set *Set) *Admitter {
	a := &Admitter{Admission: set.over(installed), annotations: map[string]map[string]string{}}
	existing, _ := record.Namespaces.In(cluster.Objects)
	for _, ns := range existing {
		a.annotate(ns)
	}
	// kubectl apply leaves the annotations that a manifest does not mention.
	for _, ns := range set.Namespaces {
		a.annotate(record.NewNamespace(ns))
	}
	a.taintKeys = taintKeysOf(cluster, set)
	a.Assumptions = a.infer(cluster)
	return a
}

func taintKeysOf(cluster *state.Snapshot, set *Set) map[string]bool {
	keys := map[string]bool{}
	add := func(taints []corev1.Taint) {
		for _, t := range taints {
			keys[t.Key] = true
		}
	}
	for _, n := range cluster.Nodes {
		add(n.Record.Taints)
	}
	for _, pool := range cluster.Pools {
		add(pool.Pool.Taints)
	}
	for _, n := range set.Nodes {
		add(n.Spec.Taints)
	}
	for _, pool := range set.Pools {
		add(pool.Spec.Template.Spec.Taints)
	}
	return keys
}

func (a *Admitter) annotate(ns *record.Namespace) {
	for key, value := range ns.Annotations.All() {
		if a.annotations[ns.Name] == nil {
			a.annotations[ns.Name] = map[string]string{}
		}
		a.annotations[ns.Name][key] = value
	}
}

func (a *Admitter) isOn(plugin Plugin) bool {
	return a.Assumptions[slices.Index(Plugins, plugin)].On
}

// admission is one pod's way through the plugins.
type admission struct {
	*Admitter
	Outcome
	pod *corev1.Pod
}

// Admit changes a pod as the API server would on creating it. The plugins run in the order of AllOrderedPlugins.
func (a *Admitter) Admit(pod *corev1.Pod) Outcome {
	ad := &admission{Admitter: a, pod: pod}
	SetDefaults(pod)
	ad.checkComparisons()

	ad.setDefaultResources()
	ad.podNodeSelector()
	ad.priority()
	ad.defaultTolerationSeconds()
	ad.addNamespaceTolerations()
	ad.extendedResourceToleration()
	ad.runtimeClass()

	// Validation sees what every plugin has added.
	ad.checkLimitRanges()
	ad.LimitRangesWithheld = a.LimitRanges.Withheld && a.isOn(LimitRanger)
	ad.checkAllowedTolerations()
	return ad.Outcome
}

// dependsOn notes that the plugin decides what becomes of the pod, and reports whether it is on.
func (ad *admission) dependsOn(plugin Plugin) bool {
	ad.DependsOn = slice.AppendNew(ad.DependsOn, plugin)
	return ad.isOn(plugin)
}

// podNodeSelector mirrors the plugin of that name, and OpenShift's own, which gives way to it.
func (ad *admission) podNodeSelector() {
	annotations := ad.annotations[ad.pod.Namespace]
	key := record.NodeSelectorAnnotation
	if _, isSet := annotations[key]; !isSet {
		key = record.OpenShiftNodeSelectorAnnotation
	}
	if annotations[key] == "" || !ad.dependsOn(PodNodeSelector) {
		return
	}
	selector, err := labels.ConvertSelectorToLabelsMap(annotations[key])
	if err != nil {
		ad.refuse(Refusal{Reason: BadAnnotation, Object: ad.pod.Namespace, Key: key})
		return
	}
	ad.mergeNodeSelector(selector, Refusal{Reason: NamespaceConflict, Object: ad.pod.Namespace})
}

func (ad *admission) mergeNodeSelector(selector map[string]string, onConflict Refusal) {
	own := ad.pod.Spec.NodeSelector
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if value, isSet := own[key]; isSet && value != selector[key] {
			onConflict.Key = key
			ad.refuse(onConflict)
		}
	}
	ad.pod.Spec.NodeSelector = labels.Merge(selector, own)
}

// systemPriorities are in every cluster.
var systemPriorities = map[string]int32{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}

func (ad *admission) priority() {
	spec := &ad.pod.Spec
	class := ad.priorityClass(spec.PriorityClassName)
	switch {
	case class != nil:
		spec.Priority = &class.Value
		spec.PreemptionPolicy = cmp.Or(class.PreemptionPolicy, spec.PreemptionPolicy)
	case spec.PriorityClassName == "":
		ad.DefaultPriorityWithheld = ad.PriorityClasses.Withheld
	case ad.PriorityClasses.Whole:
		ad.refuse(Refusal{Reason: NoPriorityClass, Object: spec.PriorityClassName})
	default:
		ad.Unknown = append(ad.Unknown, Class{"PriorityClass", spec.PriorityClassName})
	}
}

// priorityClass takes no name for the default class, which of several is the lowest.
func (a *Admitter) priorityClass(name string) (class *schedulingv1.PriorityClass) {
	if value, isSystem := systemPriorities[name]; isSystem {
		return &schedulingv1.PriorityClass{Value: value}
	}
	if name != "" {
		return find(a.PriorityClasses, "", name)
	}
	for i := range a.PriorityClasses.Items {
		c := &a.PriorityClasses.Items[i]
		if c.GlobalDefault && (class == nil || c.Value < class.Value) {
			class = c
		}
	}
	return class
}

func (ad *admission) runtimeClass() {
	spec := &ad.pod.Spec
	name := ptr.Deref(spec.RuntimeClassName, "")
	class := find(ad.RuntimeClasses, "", name)
	switch {
	case name == "":
		return
	case class == nil && ad.RuntimeClasses.Whole:
		ad.refuse(Refusal{Reason: NoRuntimeClass, Object: name})
		return
	case class == nil:
		ad.Unknown = append(ad.Unknown, Class{"RuntimeClass", name})
		return
	}
	if class.Overhead != nil {
		spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling != nil {
		ad.mergeTolerations(class.Scheduling.Tolerations)
		ad.mergeNodeSelector(class.Scheduling.NodeSelector, Refusal{Reason: RuntimeClassConflict, Object: name})
	}
}
