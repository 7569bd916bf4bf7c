package record

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// The kinds of owners that are read.
const (
	Deployments  Kind[*Owner] = "deployments"
	StatefulSets Kind[*Owner] = "statefulsets"
)

// Replacing is how long a controller may take to make a pod, or to write its status.
const Replacing = 30 * time.Second

// Owner is what a Deployment or a StatefulSet tells that its pods cannot: how many are wanted, and whether any has run.
type Owner struct {
	Key
	// Replicas is 0 for one that is being deleted.
	Replicas int32

	created      seconds
	wasAvailable bool
	// oneRevision marks a StatefulSet that is not in a rollout.
	oneRevision bool
}

func newOwner(meta *metav1.ObjectMeta, replicas *int32) *Owner {
	o := &Owner{Key: Key{intern.String(meta.Namespace), meta.Name}, Replicas: 1, created: secondsOf(meta.CreationTimestamp.Time)}
	if replicas != nil {
		o.Replicas = *replicas
	}
	if meta.DeletionTimestamp != nil {
		o.Replicas = 0
	}
	return o
}

// NewDeployment trims a Deployment.
func NewDeployment(d *appsv1.Deployment) *Owner {
	o := newOwner(&d.ObjectMeta, d.Spec.Replicas)
	if isFirstScaledFromZero(d) {
		return o
	}
	for _, c := range d.Status.Conditions {
		// A new Deployment is unavailable from its creation. A later transition is from being available.
		becameUnavailable := c.Type == appsv1.DeploymentAvailable && c.Status == corev1.ConditionFalse &&
			o.createdWellBefore(c.LastTransitionTime.Time)
		o.wasAvailable = o.wasAvailable || isRolledOut(c) || becameUnavailable
	}
	return o
}

// isFirstScaledFromZero reports a Deployment that was created with no replicas, and has been changed once since.
// Its rollout was complete at once and it was available without a pod, so its status says nothing of having run.
func isFirstScaledFromZero(d *appsv1.Deployment) bool {
	rolledOutAtOnce := func(c appsv1.DeploymentCondition) bool {
		return isRolledOut(c) && !c.LastUpdateTime.IsZero() && c.LastUpdateTime.Sub(d.CreationTimestamp.Time) <= time.Second
	}
	return d.Generation == 2 && slices.ContainsFunc(d.Status.Conditions, rolledOutAtOnce)
}

func isRolledOut(c appsv1.DeploymentCondition) bool {
	return c.Type == appsv1.DeploymentProgressing && c.Reason == "NewReplicaSetAvailable"
}

// NewStatefulSet trims a StatefulSet.
func NewStatefulSet(s *appsv1.StatefulSet) *Owner {
	o := newOwner(&s.ObjectMeta, s.Spec.Replicas)
	o.oneRevision = s.Status.CurrentRevision == s.Status.UpdateRevision
	return o
}

// HasRun reports whether the owner had pods that ran before those that it has now, the oldest of which is given.
//
// A StatefulSet's status keeps no past. But it makes its first pod at once, so a much younger one is a replacement.
// One whose template was changed because it never ran stays between two revisions.
func (o *Owner) HasRun(oldestPod time.Time) bool {
	return o.wasAvailable || o.oneRevision && o.createdWellBefore(oldestPod)
}

// Created returns when the owner was made, or zero.
func (o *Owner) Created() time.Time { return o.created.time() }

func (o *Owner) createdWellBefore(t time.Time) bool {
	return o.created != 0 && t.Sub(o.created.time()) > Replacing
}

// OwnerKindOf returns the kind of the owner of a pod's workload, or "" if that kind is not read.
func OwnerKindOf(p *Pod) Kind[*Owner] {
	switch {
	case p.Is(CustomOwner):
		return ""
	case p.Workload.Type == "deployment":
		return Deployments
	case p.Workload.Type == "statefulset":
		return StatefulSets
	}
	return ""
}

// OwnerOf returns the owner of a pod's workload. If there is none, known tells one that is gone from one that is not read.
func OwnerOf(p *Pod, objects Objects) (owner *Owner, known bool) {
	kind := OwnerKindOf(p)
	if kind == "" {
		return nil, false
	}
	owners, known := kind.In(objects)
	return owners[Key{p.Namespace(), p.Workload.Name}], known
}
