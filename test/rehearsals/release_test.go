package rehearsals

import (
	"fmt"
	"hash/crc32"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// A release is a workload as someone would apply it.
type release struct {
	kind     string
	replicas int32
	template sample.PodBuilder
	version  int

	recreates, inOrder, suspended bool
	// storageClass is that of a StatefulSet's claim template, if it has one.
	storageClass string
}

// renewable reports a kind whose controller replaces the pods when the template changes.
func (r *release) renewable() bool {
	return r.kind == "Deployment" || r.kind == "StatefulSet" || r.kind == "DaemonSet"
}

func (r *release) object() sample.Object {
	pod := sample.PodBuilder{Pod: r.template.DeepCopy()}.Label("version", fmt.Sprint(r.version))
	d := sample.Deployment(r.replicas, pod).Others[0].(*appsv1.Deployment)
	meta := metav1.ObjectMeta{Namespace: d.Namespace, Name: d.Name}
	job := batchv1.JobSpec{Parallelism: d.Spec.Replicas, Suspend: &r.suspended, Template: d.Spec.Template}
	job.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	apps := metav1.TypeMeta{APIVersion: "apps/v1", Kind: r.kind}
	batch := metav1.TypeMeta{APIVersion: "batch/v1", Kind: r.kind}
	switch r.kind {
	case "Pod":
		meta.Labels = pod.Labels
		return &corev1.Pod{TypeMeta: pod.TypeMeta, ObjectMeta: meta, Spec: pod.Spec}
	case "ReplicaSet":
		return &appsv1.ReplicaSet{
			TypeMeta:   apps,
			ObjectMeta: meta,
			Spec:       appsv1.ReplicaSetSpec{Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template},
		}
	case "DaemonSet":
		return &appsv1.DaemonSet{
			TypeMeta:   apps,
			ObjectMeta: meta,
			Spec:       appsv1.DaemonSetSpec{Selector: d.Spec.Selector, Template: d.Spec.Template},
		}
	case "Job":
		return &batchv1.Job{TypeMeta: batch, ObjectMeta: meta, Spec: job}
	case "CronJob":
		return &batchv1.CronJob{
			TypeMeta:   batch,
			ObjectMeta: meta,
			Spec:       batchv1.CronJobSpec{Schedule: "@daily", JobTemplate: batchv1.JobTemplateSpec{Spec: job}},
		}
	case "StatefulSet":
		var claims []sample.ClaimBuilder
		if r.storageClass != "" {
			claims = append(claims, sample.Claim("data").Class(r.storageClass))
		}
		set := sample.StatefulSet(r.replicas, pod, claims...).Others[0].(*appsv1.StatefulSet)
		set.ObjectMeta = meta
		if r.inOrder {
			set.Spec.PodManagementPolicy = appsv1.OrderedReadyPodManagement
		}
		return set
	}
	d.ObjectMeta = meta
	if r.recreates {
		d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	}
	return d
}

// randomCluster has tainted and cordoned nodes, local volumes, and a PriorityClass, a RuntimeClass and a StorageClass of the scene's name.
func randomCluster(d dice, name string, roomy bool) *scene {
	s := newScene(name)
	own := metav1.ObjectMeta{Name: name}
	for _, node := range []string{"a1", "b1", "c1", "a2", "b2", "c2"}[:3+d.IntN(4)] {
		cpus := 3 + d.IntN(5)
		if roomy {
			cpus = 200
		}
		n := sample.NodeBuilder{Node: s.nodes(cpus, node).start.Nodes[len(s.start.Nodes)-1]}
		n.Label("kubernetes.azure.com/cluster", name)
		switch d.IntN(9) {
		case 0, 1:
			n.Label("pool", "ml").Taint("pool=ml:NoSchedule")
		case 2:
			n.Taint("repair:" + oneOf(d, "NoExecute", "NoSchedule", "PreferNoSchedule"))
		case 3:
			n.Cordon()
		case 4, 5:
			n.Has(gpu, "2").Taint(gpu + "=present:NoSchedule")
		}
		for i := range d.IntN(3) {
			s.start = sample.Of(s.start, sample.Volume(fmt.Sprint(n.Name, "-", i)).Class(name).LocalTo(n.Name))
		}
	}
	s.start = sample.Of(s.start, sample.StorageClass(name).Static(), sample.Objects(
		&schedulingv1.PriorityClass{
			TypeMeta:   metav1.TypeMeta{APIVersion: "scheduling.k8s.io/v1", Kind: "PriorityClass"},
			ObjectMeta: own,
			Value:      100,
		},
		&nodev1.RuntimeClass{
			TypeMeta:   metav1.TypeMeta{APIVersion: "node.k8s.io/v1", Kind: "RuntimeClass"},
			ObjectMeta: own,
			Handler:    "sandbox",
			Overhead:   &nodev1.Overhead{PodFixed: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m")}},
			Scheduling: &nodev1.Scheduling{
				NodeSelector: map[string]string{"pool": "ml"},
				Tolerations:  []corev1.Toleration{sample.Toleration("pool=ml")},
			},
		},
	))
	return s
}

const gpu = "example.com/gpu"

// randomAdmission gives the scene's namespace some of what admission plugins read.
func (s *scene) randomAdmission(t *testing.T, d dice) {
	annotate := func(key, value string) { s.Kubectl(t, "annotate", "namespace", s.name, key+"="+value) }
	if d.oneIn(3) {
		annotate(record.NodeSelectorAnnotation, oneOf(d, "pool=ml", zone+"="+s.named("a")))
	}
	if d.oneIn(2) {
		annotate(record.DefaultTolerationsAnnotation, `[{"key":"pool","operator":"Equal","value":"ml"}]`)
	}
	if d.oneIn(2) {
		s.Apply(t, sample.Objects(&corev1.LimitRange{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "LimitRange"},
			ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "small"},
			Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{
				{Type: corev1.LimitTypeContainer, Max: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("3")}},
			}},
		}))
	}
}

// randomise gives a release another template and size. It may want to be near one of the others.
func (s *scene) randomise(d dice, r *release, app string, others []*release) {
	p := s.pod(app).Request("cpu", oneOf(d, "500m", "1", "1", "2", "4"))
	if d.oneIn(4) {
		p.Request(gpu, "1")
	}
	if resources := &p.Spec.Containers[0].Resources; d.oneIn(3) {
		resources.Limits = resources.Requests
		resources.Requests = nil
	}
	if d.oneIn(2) {
		p.Tolerate(oneOf(d, "pool=ml", "pool=ML", "repair", "repair:NoSchedule", corev1.TaintNodeUnschedulable, ""))
	}
	if d.oneIn(5) {
		p.Spec.PriorityClassName = s.name
	}
	switch own := "app=" + app; d.IntN(14) {
	case 0:
		p.Select("pool", "ml")
	case 1:
		p.Select(zone, s.named(oneOf(d, "a", "b")))
	case 2:
		p.Spec.RuntimeClassName = &s.name
	case 3:
		port := corev1.ContainerPort{ContainerPort: int32(1024 + crc32.ChecksumIEEE([]byte(app))%50000)}
		p.Spec.HostNetwork = true
		p.Spec.Containers[0].Ports = []corev1.ContainerPort{port}
	case 4:
		p.Avoid(sample.Pods(host, own))
	case 5:
		p.Avoid(sample.Pods(zone, own))
	case 6:
		p.Spread(sample.Over(oneOf(d, zone, host), own))
	case 7:
		p.Spread(sample.Over(zone, own).HonorTaints())
	case 8:
		if len(others) > 0 {
			p.Near(sample.Pods(oneOf(d, zone, host), "app="+oneOf(d, others...).template.Name))
		}
	}
	r.template = p
	r.replicas = 1 + d.Int32N(5)
}
