package files

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// Manifests reads objects that are yet to be applied, as kubectl apply -n namespace would.
func (f Files) Manifests(namespace string) (*manifest.Set, error) {
	var set manifest.Set
	addNode := func(node *corev1.Node) {
		setDefaults(node)
		set.Nodes = append(set.Nodes, node)
	}
	all := sinks{
		workloadSink(&set, appsv1.GroupName, "Deployment", manifest.OfDeployment),
		workloadSink(&set, appsv1.GroupName, "StatefulSet", manifest.OfStatefulSet),
		workloadSink(&set, appsv1.GroupName, "DaemonSet", manifest.OfDaemonSet),
		workloadSink(&set, appsv1.GroupName, "ReplicaSet", manifest.OfReplicaSet),
		workloadSink(&set, batchv1.GroupName, "Job", manifest.OfJob),
		workloadSink(&set, batchv1.GroupName, "CronJob", manifest.OfCronJob),
		workloadSink(&set, corev1.GroupName, "Pod", manifest.OfPod),
		sinkFor(clusterWide(corev1.GroupName, "Node"), addNode).asEssential(),
		sinkFor(custom(clusterWide("karpenter.sh", "NodePool")), appendTo(&set.Pools)).in("v1").asEssential(),
		sinkFor(clusterWide(corev1.GroupName, "Namespace"), appendTo(&set.Namespaces)),
		sinkFor(clusterWide(corev1.GroupName, "PersistentVolume"), appendTo(&set.Volumes)),
		sinkFor(namespaced(corev1.GroupName, "PersistentVolumeClaim"), appendTo(&set.Claims)),
		sinkFor(clusterWide(storagev1.GroupName, "StorageClass"), appendTo(&set.StorageClasses)),
		sinkFor(namespaced(policyv1.GroupName, "PodDisruptionBudget"), appendTo(&set.Budgets)),
		sinkFor(custom(namespaced(autoscalingv2.GroupName, "HorizontalPodAutoscaler")), appendTo(&set.Autoscalers)),
		sinkFor(namespaced(resourcev1.GroupName, "ResourceClaim"), appendTo(&set.DeviceClaims)).in(kinds.DeviceVersions...),
		sinkFor(namespaced(resourcev1.GroupName, "ResourceClaimTemplate"), appendTo(&set.DeviceClaimTemplates)).in(kinds.DeviceVersions...),
		betaClaimSink(&set),
		betaClaimTemplateSink(&set),
	}
	admission := newAdmissionReader()
	l := &loader{Files: f, sinks: append(all, admission.sinks()...), isManifests: true, namespace: namespace}
	others := customReader{loader: l, set: &set, sinks: map[metav1.TypeMeta]*sink{}}
	l.readOther = others.read
	if err := l.readAll(); err != nil {
		return nil, err
	}
	set.Admission = admission.objects
	set.SkippedFolders = l.remarks.subfolders
	return &set, nil
}

// DeviceTaintRules reads rules that are yet to be applied. Files that hold none are an error.
func (f Files) DeviceTaintRules() ([]*record.DeviceTaintRule, error) {
	var rules []*record.DeviceTaintRule
	add := func(rule *kinds.DeviceTaintRule) { rules = append(rules, rule.Record()) }
	s := sinkFor(clusterWide(resourcev1.GroupName, "DeviceTaintRule"), add).in(kinds.RuleVersions...).asEssential()
	l := &loader{Files: f, sinks: sinks{s}, isManifests: true}
	err := l.readAll()
	return rules, err
}

func workloadSink[P metav1.Object](set *manifest.Set, group, kind string, workloadOf func(P) *manifest.Workload) *sink {
	add := func(o P) { set.Workloads = append(set.Workloads, workloadOf(o)) }
	return sinkFor(namespaced(group, kind), add).in("v1").asEssential()
}

func clusterWide(group, kind string) kinds.Resource {
	return kinds.Resource{Group: group, Kind: kind}
}

func namespaced(group, kind string) kinds.Resource {
	return kinds.Resource{Group: group, Kind: kind, Namespaced: true}
}

// custom marks a kind whose Go type is ours, and has only the fields that are read.
func custom(r kinds.Resource) kinds.Resource {
	r.Custom = true
	return r
}

func appendTo[T any](list *[]T) func(T) {
	return func(item T) { *list = append(*list, item) }
}

// An admissionReader gathers the objects that the API server's admission consults.
type admissionReader struct {
	objects                                      manifest.Admission
	priorityClasses, runtimeClasses, limitRanges *sink
}

func newAdmissionReader() *admissionReader {
	a := &admissionReader{}
	a.priorityClasses = sinkFor(clusterWide(schedulingv1.GroupName, "PriorityClass"), a.objects.PriorityClasses.Add)
	a.runtimeClasses = sinkFor(clusterWide(nodev1.GroupName, "RuntimeClass"), a.objects.RuntimeClasses.Add)
	a.limitRanges = sinkFor(namespaced(corev1.GroupName, "LimitRange"), a.objects.LimitRanges.Add)
	return a
}

func (a *admissionReader) sinks() sinks {
	return sinks{a.priorityClasses, a.runtimeClasses, a.limitRanges}
}

// ofCluster returns what a cluster's files held. They are taken to have all of a kind if they speak of it.
// A dump speaks of every kind that the cluster let it read.
func (a *admissionReader) ofCluster(isDump bool) manifest.Admission {
	all := a.objects
	all.PriorityClasses.Whole = a.priorityClasses.found()
	all.RuntimeClasses.Whole = a.runtimeClasses.found()
	all.LimitRanges.Whole = a.limitRanges.found()
	all.PriorityClasses.Withheld = isDump && !all.PriorityClasses.Whole
	all.LimitRanges.Withheld = isDump && !all.LimitRanges.Whole
	return all
}

// validateNew adds the one type that the package manifest cannot know.
func validateNew(o metav1.Object) error {
	rule, isRule := o.(*kinds.DeviceTaintRule)
	if !isRule {
		return manifest.ValidateNew(o)
	}
	if rule.Spec.Taint.Key == "" {
		return manifest.Invalid("spec.taint.key", "missing")
	}
	return manifest.OneOf("spec.taint.effect", rule.Spec.Taint.Effect, []string{"None", "NoSchedule", "NoExecute"})
}
