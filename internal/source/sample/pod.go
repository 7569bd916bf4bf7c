package sample

import (
	"slices"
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
		TypeMeta:   kind("v1", "Pod"),
		ObjectMeta: namespaced(name),
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "registry.example/app"}}},
		Status:     corev1.PodStatus{Phase: corev1.PodPending},
	}}
}

// On binds the pod to a node, where it runs.
func (p PodBuilder) On(node string) PodBuilder {
	p.Spec.NodeName = node
	return p.Phase(corev1.PodRunning)
}

// NamesNode is On for a pod whose template has the nodeName, as managedFields then show.
func (p PodBuilder) NamesNode(node string) PodBuilder {
	p.ManagedFields = append(p.ManagedFields, managedFields("kube-controller-manager", `{"f:spec":{"f:nodeName":{}}}`))
	return p.On(node)
}

// Label sets a label.
func (p PodBuilder) Label(key, value string) PodBuilder {
	metav1.SetMetaDataLabel(&p.ObjectMeta, key, value)
	return p
}

// Annotate sets an annotation.
func (p PodBuilder) Annotate(key, value string) PodBuilder {
	metav1.SetMetaDataAnnotation(&p.ObjectMeta, key, value)
	return p
}

// Finalizer adds a finalizer.
func (p PodBuilder) Finalizer(name string) PodBuilder {
	p.Finalizers = append(p.Finalizers, name)
	return p
}

// Scheduler sets spec.schedulerName.
func (p PodBuilder) Scheduler(name string) PodBuilder {
	p.Spec.SchedulerName = name
	return p
}

// Unschedulable records that the scheduler found no node, at the pod's creation time, and what it said.
func (p PodBuilder) Unschedulable(message string) PodBuilder {
	return p.condition(corev1.PodCondition{
		Type:               corev1.PodScheduled,
		Status:             corev1.ConditionFalse,
		Reason:             corev1.PodReasonUnschedulable,
		Message:            message,
		LastTransitionTime: p.CreationTimestamp,
	})
}

// Nominated records the node on which the scheduler has preempted pods for this one.
func (p PodBuilder) Nominated(node string) PodBuilder {
	p.Status.NominatedNodeName = node
	return p
}

// RejectedBy binds the pod to a node whose kubelet refuses it over a taint.
func (p PodBuilder) RejectedBy(node string) PodBuilder {
	p.Status.Reason = "TaintToleration"
	p.Status.Message = "Pod was rejected: Predicate TaintToleration failed"
	return p.On(node).Phase(corev1.PodFailed)
}

// Ready records that the pod is ready.
func (p PodBuilder) Ready() PodBuilder {
	return p.condition(corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue})
}

// ReadySince records when the pod became ready.
func (p PodBuilder) ReadySince(at time.Time) PodBuilder {
	return p.condition(corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(at)})
}

// NotReadySince records when the pod ceased to be ready, or was first said not to be.
func (p PodBuilder) NotReadySince(at time.Time) PodBuilder {
	return p.condition(corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(at)})
}

// Starting binds the pod to a node at a given time, where it has yet to run.
func (p PodBuilder) Starting(node string, bound time.Time) PodBuilder {
	p.Spec.NodeName = node
	return p.condition(corev1.PodCondition{
		Type:               corev1.PodScheduled,
		Status:             corev1.ConditionTrue,
		LastTransitionTime: metav1.NewTime(bound),
	})
}

// OwnedByOperator sets a custom resource as the controlling owner.
func (p PodBuilder) OwnedByOperator(kind, name string) PodBuilder {
	p.OwnedBy(kind, name).OwnerReferences[0].APIVersion = "example.com/v1"
	return p
}

// NotReady records that the pod is not ready.
func (p PodBuilder) NotReady() PodBuilder {
	return p.condition(corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse})
}

func (p PodBuilder) condition(c corev1.PodCondition) PodBuilder {
	p.Status.Conditions = slices.DeleteFunc(p.Status.Conditions, func(old corev1.PodCondition) bool { return old.Type == c.Type })
	p.Status.Conditions = append(p.Status.Conditions, c)
	return p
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
	toleration.Effect = corev1.TaintEffectNoExecute
	toleration.TolerationSeconds = &seconds
	p.Spec.Tolerations = append(p.Spec.Tolerations, toleration)
	return p
}

// Admitted adds the two 300 s tolerations that the API server gives every pod.
func (p PodBuilder) Admitted() PodBuilder {
	return p.TolerateFor(corev1.TaintNodeNotReady, 300).TolerateFor(corev1.TaintNodeUnreachable, 300)
}

// Request asks for a resource, with the equal limit that extended resources need.
func (p PodBuilder) Request(name corev1.ResourceName, quantity string) PodBuilder {
	r := &p.Spec.Containers[0].Resources
	if r.Requests == nil {
		r.Requests = corev1.ResourceList{}
		r.Limits = corev1.ResourceList{}
	}
	r.Requests[name] = resource.MustParse(quantity)
	r.Limits[name] = resource.MustParse(quantity)
	return p
}

// OwnedBy sets the controlling owner. A Deployment owns through a ReplicaSet.
func (p PodBuilder) OwnedBy(kind, name string) PodBuilder {
	if kind == "Deployment" {
		const hash = "6d4cf56db6"
		p.Label("pod-template-hash", hash)
		kind = "ReplicaSet"
		name += "-" + hash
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
	const grace = 30 * time.Second
	p.DeletionTimestamp = new(metav1.NewTime(at.Add(grace)))
	p.DeletionGracePeriodSeconds = new(int64(grace.Seconds()))
	return p
}

// Evicted begins the pod's deletion as the taint controller does.
func (p PodBuilder) Evicted(at time.Time) PodBuilder {
	return p.disrupted("DeletionByTaintManager", at)
}

func (p PodBuilder) disrupted(reason string, at time.Time) PodBuilder {
	p.condition(corev1.PodCondition{
		Type:               corev1.DisruptionTarget,
		Status:             corev1.ConditionTrue,
		Reason:             reason,
		LastTransitionTime: metav1.NewTime(at),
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
