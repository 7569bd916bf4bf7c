package cluster

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
	"github.com/taint-exporter/taint-exporter/internal/cluster/wire"
)

// endpoint is where a resource is read.
type endpoint struct {
	name          string
	path          string
	fieldSelector string
	// without says what is lost if it cannot be read. It is empty for the resources that nothing works without.
	without string
}

func (e endpoint) where() endpoint { return e }
func (e endpoint) optional() bool  { return e.without != "" }

func (e endpoint) workingWithout() string { return "Working on without " + e.name + ": " + e.without }

// object is a Kubernetes API type.
type object interface {
	wire.Message
	metav1.Object
}

// kind says how the objects of one resource become records, and reach the state.
type kind[O object, R any] struct {
	endpoint
	blank func() O
	// mask must hold every field that trim reads: a fuzz test compares it with decoding all.
	mask        *wire.Mask
	trim        func(O) R
	set, remove func(*analysis.State, R, analysis.Seen)
	replace     func(*analysis.State, []R, analysis.Seen)
}

// maskOf adds what the informer itself reads.
func maskOf[T any](paths ...string) *wire.Mask {
	return wire.MaskOf[T](append(paths, "ObjectMeta.Name", "ObjectMeta.Namespace", "ObjectMeta.UID", "ObjectMeta.ResourceVersion")...).
		Mentioning("ObjectMeta.Annotations", metav1.InitialEventsAnnotationKey)
}

var nodes = kind[*corev1.Node, *analysis.Node]{
	endpoint: endpoint{name: "nodes", path: "/api/v1/nodes"},
	blank:    func() *corev1.Node { return &corev1.Node{} },
	mask: maskOf[corev1.Node]("ObjectMeta.Labels", "Spec.Taints", "Spec.Unschedulable", "Status.Allocatable").
		Mentioning("ObjectMeta.ManagedFields", "f:taints", "f:unschedulable"),
	trim: analysis.NewNode,
	set:  (*analysis.State).SetNode, remove: (*analysis.State).DeleteNode, replace: (*analysis.State).ReplaceNodes,
}

// reusedPod keeps the space of its largest lists from one pod to the next.
type reusedPod struct{ corev1.Pod }

func (p *reusedPod) Reset() {
	p.Pod = corev1.Pod{
		Spec: corev1.PodSpec{
			Containers: emptied(p.Spec.Containers), InitContainers: emptied(p.Spec.InitContainers), Tolerations: emptied(p.Spec.Tolerations),
		},
		Status: corev1.PodStatus{Conditions: emptied(p.Status.Conditions), ContainerStatuses: emptied(p.Status.ContainerStatuses)},
	}
}

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

var pods = kind[*reusedPod, *analysis.Pod]{
	endpoint: endpoint{name: "pods", path: "/api/v1/pods"},
	blank:    func() *reusedPod { return &reusedPod{} },
	mask: maskOf[corev1.Pod](
		"ObjectMeta.CreationTimestamp", "ObjectMeta.DeletionTimestamp", "ObjectMeta.DeletionGracePeriodSeconds",
		"ObjectMeta.OwnerReferences.Kind", "ObjectMeta.OwnerReferences.Name", "ObjectMeta.OwnerReferences.Controller",
		"Spec.NodeName", "Spec.Tolerations", "Spec.NodeSelector", "Spec.SchedulingGates", "Status.Phase",
		"Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution",
		// Requests, which during a resize the status has a say in.
		"Spec.Containers.Name", "Spec.Containers.Resources.Requests",
		"Spec.InitContainers.Name", "Spec.InitContainers.Resources.Requests", "Spec.InitContainers.RestartPolicy",
		"Spec.Overhead", "Spec.Resources", "Status.Resources", "Status.AllocatedResources",
		"Status.ContainerStatuses.Name", "Status.ContainerStatuses.Resources", "Status.ContainerStatuses.AllocatedResources",
		"Status.InitContainerStatuses.Name", "Status.InitContainerStatuses.Resources", "Status.InitContainerStatuses.AllocatedResources",
		// Constraints that are noted and not checked.
		"Spec.Volumes.VolumeSource.PersistentVolumeClaim", "Spec.Volumes.VolumeSource.Ephemeral", "Spec.ResourceClaims",
		"Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution.TopologyKey",
		"Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution.TopologyKey",
		"Spec.TopologySpreadConstraints.WhenUnsatisfiable", "Spec.SchedulerName",
		"Spec.Containers.Ports.HostPort", "Spec.InitContainers.Ports.HostPort",
	).
		Mentioning("ObjectMeta.Labels", appsv1.DefaultDeploymentUniqueLabelKey).
		Mentioning("ObjectMeta.Annotations", corev1.MirrorPodAnnotationKey).
		Mentioning("Status.Conditions", string(corev1.PodScheduled), string(corev1.DisruptionTarget), string(corev1.PodResizePending)),
	trim: func(p *reusedPod) *analysis.Pod { return analysis.NewPod(&p.Pod) },
	set:  (*analysis.State).SetPod, remove: (*analysis.State).DeletePod, replace: (*analysis.State).ReplacePods,
}

var daemonSets = kind[*appsv1.DaemonSet, *analysis.DaemonSet]{
	endpoint: endpoint{
		name: "daemonsets", path: "/apis/apps/v1/daemonsets",
		without: "DaemonSets that taints exclude are not reported",
	},
	blank: func() *appsv1.DaemonSet { return &appsv1.DaemonSet{} },
	trim:  analysis.NewDaemonSet,
	set:   (*analysis.State).SetDaemonSet, remove: (*analysis.State).DeleteDaemonSet, replace: (*analysis.State).ReplaceDaemonSets,
}

var leases = kind[*coordinationv1.Lease, time.Time]{
	endpoint: endpoint{
		name: "leases", path: "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases",
		fieldSelector: "metadata.name=kube-controller-manager",
		without:       "countdowns do not start over when the controller manager's Lease changes hands",
	},
	blank:  func() *coordinationv1.Lease { return &coordinationv1.Lease{} },
	trim:   acquireTime,
	set:    (*analysis.State).SetLeader,
	remove: func(*analysis.State, time.Time, analysis.Seen) {}, // its successor will bring a new time
	replace: func(state *analysis.State, times []time.Time, seen analysis.Seen) {
		for _, acquired := range times {
			state.SetLeader(acquired, seen)
		}
	},
}

func acquireTime(lease *coordinationv1.Lease) time.Time {
	if lease.Spec.AcquireTime == nil {
		return time.Time{}
	}
	return lease.Spec.AcquireTime.Time
}

// reader is a kind, whatever its types.
type reader interface {
	where() endpoint
	inform(*Watcher) informer
	load(context.Context, *Client, *analysis.State, Progress) error
}

var readers = []reader{nodes, pods, daemonSets, leases}
