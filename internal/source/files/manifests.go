package files

import (
	"cmp"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// Manifests reads objects that are yet to be applied, as kubectl apply -n namespace would.
// Files that hold no workload are an error, unless they hold a node or a pool.
func (f Files) Manifests(namespace string) (*manifest.Set, error) {
	var set manifest.Set
	all := sinks{
		workloads(&set, "apps", "Deployment", "spec.template", checkDeployment, manifest.OfDeployment),
		workloads(&set, "apps", "StatefulSet", "spec.template", checkStatefulSet, manifest.OfStatefulSet),
		workloads(&set, "apps", "DaemonSet", "spec.template", checkNewDaemonSet, manifest.OfDaemonSet),
		workloads(&set, "apps", "ReplicaSet", "spec.template", checkReplicaSet, manifest.OfReplicaSet),
		workloads(&set, "batch", "Job", "spec.template", checkJob, manifest.OfJob),
		workloads(&set, "batch", "CronJob", "spec.jobTemplate.spec.template", checkCronJob, manifest.OfCronJob),
		workloads(&set, "", "Pod", "", checkNewPod, manifest.OfPod),
		NewSink(Kind{Name: "Node"}, NodeForm, appendTo(&set.Nodes)),
		NewSink(Kind{Name: "Namespace"}, Form[corev1.Namespace]{}, appendTo(&set.Namespaces)),
		NewSink(Kind{Name: "PersistentVolume"}, Form[corev1.PersistentVolume]{}, appendTo(&set.Volumes)),
		NewSink(Kind{Name: "PersistentVolumeClaim", Namespaced: true}, Form[corev1.PersistentVolumeClaim]{}, appendTo(&set.Claims)),
		NewSink(Kind{Group: storagev1.GroupName, Name: "StorageClass"}, Form[storagev1.StorageClass]{}, appendTo(&set.StorageClasses)),
		NewSink(Kind{Group: autoscalingv2.GroupName, Name: "HorizontalPodAutoscaler", Namespaced: true, Custom: true},
			Form[manifest.Autoscaler]{isPartial: true}, appendTo(&set.Autoscalers)),
		NewSink(Kind{Group: "karpenter.sh", Name: "NodePool", Versions: []string{"v1"}, Custom: true},
			Form[record.NodePool]{essential: "NodePools", isPartial: true, Check: checkNodePool}, appendTo(&set.Pools)),
		NewSink(deviceKind("ResourceClaim"), Form[resourcev1.ResourceClaim]{}, appendTo(&set.DeviceClaims)),
		NewSink(deviceKind("ResourceClaimTemplate"), Form[resourcev1.ResourceClaimTemplate]{}, appendTo(&set.DeviceClaimTemplates)),
	}
	var admission Admission
	err := (&loader{sinks: append(all, admission.Sinks()...), isManifests: true, namespace: namespace}).readAll(f)
	set.Admission = admission.objects
	return &set, err
}

func deviceKind(name string) Kind {
	return Kind{Group: resourcev1.GroupName, Name: name, Versions: []string{"v1", "v1beta2"}, Namespaced: true}
}

// Admission gathers the objects that the API server's admission consults.
type Admission struct {
	objects                         manifest.Admission
	priorityClasses, runtimeClasses *Sink
}

// Sinks returns what files are to be read into.
func (a *Admission) Sinks() []*Sink {
	a.priorityClasses = NewSink(Kind{Group: schedulingv1.GroupName, Name: "PriorityClass"}, Form[schedulingv1.PriorityClass]{}, a.objects.PriorityClasses.Add)
	a.runtimeClasses = NewSink(Kind{Group: nodev1.GroupName, Name: "RuntimeClass"}, Form[nodev1.RuntimeClass]{Check: checkRuntimeClass}, a.objects.RuntimeClasses.Add)
	limitRanges := NewSink(Kind{Name: "LimitRange", Namespaced: true}, Form[corev1.LimitRange]{}, a.objects.LimitRanges.Add)
	return []*Sink{a.priorityClasses, a.runtimeClasses, limitRanges}
}

// Read returns what a cluster's files held. They are taken to have all of a kind if they speak of it.
func (a *Admission) Read() manifest.Admission {
	all := a.objects
	all.PriorityClasses.Whole, all.RuntimeClasses.Whole = a.priorityClasses.Found(), a.runtimeClasses.Found()
	return all
}

func appendTo[T any](list *[]T) func(T) { return func(item T) { *list = append(*list, item) } }

// workloads is the sink of a kind that has its pod template at the path.
func workloads[T any, P interface {
	*T
	metav1.Object
}](set *manifest.Set, group, kind, template string, check func(*T) error, of func(P) *manifest.Workload) *Sink {
	form := Form[T]{essential: kind + "s", fields: templateFields(template), Check: func(object *T) error {
		return cmp.Or(checkName(P(object).GetName()), check(object))
	}}
	return NewSink(Kind{Group: group, Name: kind, Versions: []string{"v1"}, Namespaced: true}, form, func(object P) {
		set.Workloads = append(set.Workloads, of(object))
	})
}
