package sample

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// PodBuilder changes its pod in place.
type PodBuilder struct{ *corev1.Pod }

// Pod starts a Pending pod with no requests, from "name" or "namespace/name".
func Pod(name string) PodBuilder {
	return PodBuilder{&corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: namespaced(name),
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "registry.example/app"}}},
		Status:     corev1.PodStatus{Phase: corev1.PodPending},
	}}
}

func namespaced(name string) metav1.ObjectMeta {
	namespace, short, found := strings.Cut(name, "/")
	if !found {
		namespace, short = metav1.NamespaceDefault, name
	}
	return metav1.ObjectMeta{Namespace: namespace, Name: short, UID: types.UID(namespace + "/" + short)}
}

// On binds the pod to a node, where it runs.
func (p PodBuilder) On(node string) PodBuilder {
	p.Spec.NodeName = node
	return p.Phase(corev1.PodRunning)
}

// Phase sets status.phase.
func (p PodBuilder) Phase(phase corev1.PodPhase) PodBuilder {
	p.Status.Phase = phase
	return p
}

// Created sets the creation time, which also stands for the binding.
func (p PodBuilder) Created(at time.Time) PodBuilder {
	p.CreationTimestamp = metav1.NewTime(at)
	return p
}

// Tolerate adds tolerations written as key[=value][:Effect]. Without "=" the
// operator is Exists, so "" tolerates everything.
func (p PodBuilder) Tolerate(specs ...string) PodBuilder {
	for _, spec := range specs {
		p.Spec.Tolerations = append(p.Spec.Tolerations, Toleration(spec))
	}
	return p
}

// TolerateFor tolerates the NoExecute taint key[=value] for a period.
func (p PodBuilder) TolerateFor(spec string, seconds int64) PodBuilder {
	toleration := Toleration(spec)
	toleration.Effect, toleration.TolerationSeconds = corev1.TaintEffectNoExecute, &seconds
	p.Spec.Tolerations = append(p.Spec.Tolerations, toleration)
	return p
}

// Admitted adds the two 300 s tolerations that the API server gives every pod.
func (p PodBuilder) Admitted() PodBuilder {
	return p.TolerateFor(corev1.TaintNodeNotReady, 300).TolerateFor(corev1.TaintNodeUnreachable, 300)
}

// Select adds to the node selector.
func (p PodBuilder) Select(key, value string) PodBuilder {
	if p.Spec.NodeSelector == nil {
		p.Spec.NodeSelector = map[string]string{}
	}
	p.Spec.NodeSelector[key] = value
	return p
}

// Require sets the required node affinity.
func (p PodBuilder) Require(terms ...corev1.NodeSelectorTerm) PodBuilder {
	p.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms},
	}}
	return p
}

// Pin ties the pod to one node by name, as the DaemonSet controller does.
func (p PodBuilder) Pin(node string) PodBuilder {
	return p.Require(corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{
		{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
	}})
}

// Request asks for a resource, with the equal limit that extended resources need.
func (p PodBuilder) Request(name corev1.ResourceName, quantity string) PodBuilder {
	r := &p.Spec.Containers[0].Resources
	if r.Requests == nil {
		r.Requests, r.Limits = corev1.ResourceList{}, corev1.ResourceList{}
	}
	r.Requests[name], r.Limits[name] = resource.MustParse(quantity), resource.MustParse(quantity)
	return p
}

// OwnedBy sets the controlling owner. A Deployment owns through a ReplicaSet.
func (p PodBuilder) OwnedBy(kind, name string) PodBuilder {
	if kind == "Deployment" {
		const hash = "6d4cf56db6"
		metav1.SetMetaDataLabel(&p.ObjectMeta, "pod-template-hash", hash)
		kind, name = "ReplicaSet", name+"-"+hash
	}
	version := "apps/v1"
	if kind == "Job" {
		version = "batch/v1"
	}
	p.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: version, Kind: kind, Name: name, UID: types.UID(kind + "/" + name), Controller: new(true)},
	}
	return p
}

// Deleted begins the pod's deletion, with 30 s of grace.
func (p PodBuilder) Deleted(at time.Time) PodBuilder {
	p.DeletionTimestamp, p.DeletionGracePeriodSeconds = new(metav1.NewTime(at.Add(30*time.Second))), new(int64(30))
	return p
}

// Evicted begins the pod's deletion as the taint controller does.
func (p PodBuilder) Evicted(at time.Time) PodBuilder {
	p.Status.Conditions = append(p.Status.Conditions, corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue,
		Reason: "DeletionByTaintManager", LastTransitionTime: metav1.NewTime(at),
	})
	return p.Deleted(at)
}

// Toleration reads key[=value][:Effect].
func Toleration(spec string) corev1.Toleration {
	taint := Taint(spec)
	operator := corev1.TolerationOpExists
	if strings.Contains(spec, "=") {
		operator = corev1.TolerationOpEqual
	}
	return corev1.Toleration{Key: taint.Key, Operator: operator, Value: taint.Value, Effect: taint.Effect}
}
