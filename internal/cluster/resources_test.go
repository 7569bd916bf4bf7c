package cluster

import (
	"reflect"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/sample"
)

type marshaler interface {
	Marshal() ([]byte, error)
	Size() int
}

func encoded(t testing.TB, m marshaler) []byte {
	t.Helper()
	raw, err := m.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

// checkMask compares the record of the pruned bytes with that of the generated decoder alone.
func checkMask[O interface {
	object
	marshaler
}, R any](t *testing.T, r kind[O, R], raw []byte) {
	_, _ = r.mask.Prune(nil, raw) // any bytes may be refused, but none may crash it
	whole, pruned := r.blank(), r.blank()
	if whole.Unmarshal(raw) != nil {
		return
	}
	// As a server would send it: the generated decoder also takes much that no encoder writes.
	raw = encoded(t, whole)
	if whole.Reset(); whole.Unmarshal(raw) != nil {
		return
	}
	// It has held another object before, as in a list.
	if err := pruned.Unmarshal(raw); err != nil {
		t.Fatal(err)
	}
	pruned.Reset()
	if pruned.Size() != r.blank().Size() {
		t.Fatalf("a reset leaves %v", pruned)
	}
	kept, err := r.mask.Prune(nil, raw)
	if err == nil {
		err = pruned.Unmarshal(kept)
	}
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(r.trim(whole), r.trim(pruned)) || whole.GetResourceVersion() != pruned.GetResourceVersion() {
		t.Errorf("pruning changes the record:\nwhole  %v\npruned %v", whole, pruned)
	}
}

// podVariants each use a field that the sample cluster does not.
func podVariants() (all []*corev1.Pod) {
	cpu := func(n string) corev1.ResourceList { return corev1.ResourceList{"cpu": resource.MustParse(n)} }
	asks := func(n string) corev1.ResourceRequirements { return corev1.ResourceRequirements{Requests: cpu(n)} }
	terms := []corev1.PodAffinityTerm{{TopologyKey: "zone"}}
	sidecar := []corev1.Container{{Name: "proxy", Resources: asks("2"), RestartPolicy: new(corev1.ContainerRestartPolicyAlways)}}
	for _, change := range []func(*corev1.Pod){
		func(p *corev1.Pod) {
			p.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "", "other": "x"}
		},
		func(p *corev1.Pod) { p.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "quota"}} },
		func(p *corev1.Pod) { sample.PodBuilder{Pod: p}.Pin("n").Phase(corev1.PodFailed) },
		func(p *corev1.Pod) { p.Spec.InitContainers, p.Spec.Overhead = sidecar, cpu("1") },
		func(p *corev1.Pod) { p.Spec.Resources = new(asks("4")) },
		func(p *corev1.Pod) {
			p.Spec.Resources, p.Status.Resources, p.Status.AllocatedResources = new(asks("4")), new(asks("5")), cpu("6")
		},
		func(p *corev1.Pod) {
			p.Spec.InitContainers = sidecar
			p.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", Resources: new(asks("3")), AllocatedResources: cpu("4")}}
			p.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "proxy", Resources: new(asks("5"))}}
		},
		func(p *corev1.Pod) {
			p.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", Resources: new(asks("100m"))}}
			p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodResizePending, Reason: corev1.PodReasonInfeasible}}
		},
		func(p *corev1.Pod) {
			p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Unix(99, 0)}}
		},
		func(p *corev1.Pod) {
			p.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{}}}}
		},
		func(p *corev1.Pod) {
			p.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{}}}}
		},
		func(p *corev1.Pod) {
			p.Spec.ResourceClaims, p.Spec.SchedulerName = []corev1.PodResourceClaim{{Name: "gpu"}}, "other"
		},
		func(p *corev1.Pod) {
			p.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
		},
		func(p *corev1.Pod) {
			p.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
		},
		func(p *corev1.Pod) {
			p.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{WhenUnsatisfiable: corev1.DoNotSchedule}}
		},
		func(p *corev1.Pod) {
			p.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 1}, {HostPort: 80}}
		},
		func(p *corev1.Pod) {
			p.Spec.InitContainers = []corev1.Container{{Ports: []corev1.ContainerPort{{HostPort: 80}}}}
		},
	} {
		pod := sample.Pod("p").Request("cpu", "1").Pod
		change(pod)
		all = append(all, pod)
	}
	return all
}

func FuzzPodMask(f *testing.F) {
	for _, pod := range append(podVariants(), sample.Incidents(time.Unix(1.8e9, 0)).Pods...) {
		f.Add(encoded(f, pod))
	}
	f.Fuzz(func(t *testing.T, raw []byte) { checkMask(t, pods, raw) })
}

func FuzzNodeMask(f *testing.F) {
	cordoned := sample.Node("n").Cordon().TaintsWritten(time.Unix(99, 0)).TaintsWritten(time.Unix(77, 0))
	cordoned.ManagedFields[1].FieldsV1 = metav1.NewFieldsV1(`{"f:spec":{"f:unschedulable":{}}}`)
	for _, node := range append(sample.Incidents(time.Unix(1.8e9, 0)).Nodes, cordoned.Node) {
		f.Add(encoded(f, node))
	}
	f.Fuzz(func(t *testing.T, raw []byte) { checkMask(t, nodes, raw) })
}
