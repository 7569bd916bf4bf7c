// Package manifest holds objects that are yet to be applied, and works out the
// pods that the controllers and the API server would make of them.
package manifest

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// A Set is what some files hold that bears on scheduling.
type Set struct {
	// Workloads are in the order of the files.
	Workloads []*Workload

	Nodes          []*corev1.Node
	Namespaces     []*corev1.Namespace
	Claims         []*corev1.PersistentVolumeClaim
	Volumes        []*corev1.PersistentVolume
	StorageClasses []*storagev1.StorageClass
	Autoscalers    []*Autoscaler
	Budgets        []*policyv1.PodDisruptionBudget

	Pools                []*record.NodePool
	DeviceClaims         []*resourcev1.ResourceClaim
	DeviceClaimTemplates []*resourcev1.ResourceClaimTemplate

	Admission

	// NotRead are the objects that may end in pods or bear on them, and of which nothing could be made.
	NotRead []Reference
	// SkippedFolders are the subfolders that were not read.
	SkippedFolders []string
}

// AddsNodesOrPools reports whether the set holds any.
func (s *Set) AddsNodesOrPools() bool { return len(s.Nodes)+len(s.Pools) > 0 }

// A Reference names an object of any kind.
type Reference struct {
	metav1.TypeMeta
	record.Key
}

// An Autoscaler is what every version of HorizontalPodAutoscaler has in common.
type Autoscaler struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ScaleTargetRef autoscalingv2.CrossVersionObjectReference `json:"scaleTargetRef"`
		MinReplicas    *int32                                    `json:"minReplicas"`
	} `json:"spec"`
}

// A Workload is an object of any kind that ends in pods.
type Workload struct {
	Kind string
	metav1.ObjectMeta
	// Replicas is how many pods run at once. It is nil for a DaemonSet, and where the manifest leaves it open.
	Replicas *int32
	Template corev1.PodTemplateSpec
	// Custom is true for a kind that Kubernetes does not have itself.
	Custom bool
	// TemplatePath tells apart the workloads of an object that has several templates. It is empty otherwise.
	TemplatePath string
	// Suspended is true if it makes no pod for now. Its Replicas are then 0.
	Suspended bool
	// InWaves is true if its pods end by themselves, and each can run without the others.
	InWaves bool

	// rolling is a Deployment's strategy, unless that is Recreate.
	rolling *appsv1.RollingUpdateDeployment

	// These are a StatefulSet's.
	ClaimTemplates []corev1.PersistentVolumeClaim
	FirstOrdinal   int32
	InOrder        bool
}

// OfPod is a bare pod.
func OfPod(p *corev1.Pod) *Workload {
	template := corev1.PodTemplateSpec{ObjectMeta: p.ObjectMeta, Spec: p.Spec}
	return &Workload{Kind: "Pod", ObjectMeta: p.ObjectMeta, Replicas: new(int32(1)), Template: template}
}

// OfDeployment keeps its strategy too.
func OfDeployment(d *appsv1.Deployment) *Workload {
	w := &Workload{Kind: "Deployment", ObjectMeta: d.ObjectMeta, Replicas: d.Spec.Replicas, Template: d.Spec.Template}
	if d.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType {
		w.rolling = cmp.Or(d.Spec.Strategy.RollingUpdate, &appsv1.RollingUpdateDeployment{})
	}
	return w
}

// Surges reports a rollout that ends no old pod until one more than the replicas runs. It mirrors ResolveFenceposts.
func (w *Workload) Surges(replicas int) bool {
	if w.rolling == nil {
		return false
	}
	resolve := func(amount *intstr.IntOrString, roundUp bool) int {
		// The API server refuses an amount that does not parse.
		n, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(amount, intstr.FromString("25%")), replicas, roundUp)
		return n
	}
	return resolve(w.rolling.MaxUnavailable, false) == 0 && resolve(w.rolling.MaxSurge, true) > 0
}

// OfReplicaSet is one that no Deployment owns.
func OfReplicaSet(r *appsv1.ReplicaSet) *Workload {
	return &Workload{Kind: "ReplicaSet", ObjectMeta: r.ObjectMeta, Replicas: r.Spec.Replicas, Template: r.Spec.Template}
}

// OfDaemonSet leaves the number of pods to the nodes.
func OfDaemonSet(d *appsv1.DaemonSet) *Workload {
	return &Workload{Kind: "DaemonSet", ObjectMeta: d.ObjectMeta, Template: d.Spec.Template}
}

// OfStatefulSet keeps what tells its pods apart.
func OfStatefulSet(s *appsv1.StatefulSet) *Workload {
	return &Workload{
		Kind:           "StatefulSet",
		ObjectMeta:     s.ObjectMeta,
		Replicas:       s.Spec.Replicas,
		Template:       s.Spec.Template,
		ClaimTemplates: s.Spec.VolumeClaimTemplates,
		FirstOrdinal:   ptr.Deref(s.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start,
		InOrder:        s.Spec.PodManagementPolicy != appsv1.ParallelPodManagement,
	}
}

// OfJob has as many replicas as the Job runs at once.
func OfJob(j *batchv1.Job) *Workload { return ofJob("Job", j.ObjectMeta, &j.Spec) }

// OfCronJob is one run of it.
func OfCronJob(c *batchv1.CronJob) *Workload {
	w := ofJob("CronJob", c.ObjectMeta, &c.Spec.JobTemplate.Spec)
	w.SuspendIf(ptr.Deref(c.Spec.Suspend, false))
	return w
}

func ofJob(kind string, meta metav1.ObjectMeta, spec *batchv1.JobSpec) *Workload {
	atOnce := ptr.Deref(spec.Parallelism, 1)
	if spec.Completions != nil {
		atOnce = min(atOnce, *spec.Completions)
	}
	w := &Workload{Kind: kind, ObjectMeta: meta, Replicas: &atOnce, Template: spec.Template}
	pod := &spec.Template.Spec
	// A pod that names its node does not wait for room: it fails. A gang starts only whole, and pods with a subdomain talk to each other.
	w.InWaves = pod.NodeName == "" && pod.SchedulingGroup == nil && pod.Subdomain == ""
	w.SuspendIf(ptr.Deref(spec.Suspend, false))
	return w
}

// SuspendIf takes the workload's pods away if its manifest says suspend: true.
func (w *Workload) SuspendIf(suspend bool) {
	if suspend {
		w.Suspended = true
		w.Replicas = new(int32(0))
	}
}
