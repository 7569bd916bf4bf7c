package record

import (
	"slices"
	"sync/atomic"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Template is what a workload's replicas have in common. It is interned, and so is each part that it points to.
type Template struct {
	Workload    Workload
	Labels      Labels // without those that differ from replica to replica
	Tolerations *taint.Tolerations
	Placement   *Placement
	Requests    *Requests
	Constraints *Constraints
	// Scheduler is empty for the default one.
	Scheduler string
	// Group is the PodGroup of its spec.schedulingGroup, or "".
	Group    string
	Priority int32
	// Features are those that a node must declare.
	Features      Features
	NeverPreempts bool
	MountsClaims  bool
	DeviceClaims  bool
	// InlineDisks marks a demand that the scheduler checks and the exporter does not.
	InlineDisks bool

	// serial orders the templates of one workload.
	serial uint32
}

var (
	templates  intern.Table[Template]
	lastSerial atomic.Uint32
)

func newTemplate(pod *corev1.Pod) *Template {
	spec := &pod.Spec
	t := Template{
		Workload:      workloadOf(&pod.ObjectMeta),
		Tolerations:   taint.NewTolerations(spec.Tolerations),
		Requests:      newRequests(pod),
		Constraints:   newConstraints(pod),
		Group:         valueOf(valueOf(spec.SchedulingGroup).PodGroupName),
		Features:      featuresNeededBy(spec),
		Priority:      valueOf(spec.Priority),
		NeverPreempts: valueOf(spec.PreemptionPolicy) == corev1.PreemptNever,
		MountsClaims:  slices.ContainsFunc(spec.Volumes, isClaim),
		DeviceClaims:  len(spec.ResourceClaims) > 0,
		InlineDisks:   slices.ContainsFunc(spec.Volumes, isInlineDisk),
	}
	required := requiredNodeAffinity(spec.Affinity)
	if t.Workload.Type == "daemonset" && spec.NodeName != "" {
		required = nil // it names the pod's own node, so no two could share it
	}
	t.Placement = NewPlacement(spec.NodeSelector, required)
	if spec.SchedulerName != corev1.DefaultSchedulerName {
		t.Scheduler = spec.SchedulerName
	}

	type description struct {
		Template
		labels intern.Digest
	}
	common := appendLabels(make([]byte, 0, 512), pod.Labels, func(key string) bool { return !isOwnLabel(key) })
	return templates.Get(intern.Of(description{t, intern.Bytes(common)}), func() *Template {
		shared := t
		shared.serial = lastSerial.Add(1)
		shared.Labels = Labels(common)
		shared.Workload.Namespace = intern.String(t.Workload.Namespace)
		shared.Workload.Type = intern.String(t.Workload.Type)
		return &shared
	})
}

func isClaim(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil }

// isInlineDisk knows the volumes that the scheduler's VolumeRestrictions compares.
func isInlineDisk(v corev1.Volume) bool {
	return v.GCEPersistentDisk != nil || v.AWSElasticBlockStore != nil || v.ISCSI != nil || v.RBD != nil
}

// isOwnLabel knows the labels that controllers give each replica for itself.
func isOwnLabel(key string) bool {
	return key == appsv1.StatefulSetPodNameLabel || key == appsv1.PodIndexLabel || key == batchv1.JobCompletionIndexAnnotation
}

// podLabels implements labels.Labels over a pod's own and its template's.
type podLabels struct{ *Pod }

func (p podLabels) holding(key string) Labels {
	if isOwnLabel(key) {
		return p.OwnLabels
	}
	return p.Labels
}

func (p podLabels) Lookup(key string) (string, bool) { return p.holding(key).Lookup(key) }
func (p podLabels) Get(key string) string            { return p.holding(key).Get(key) }
func (p podLabels) Has(key string) bool              { return p.holding(key).Has(key) }
