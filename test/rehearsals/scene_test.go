package rehearsals

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// A scene is a namespace, and the nodes and zones that only its pods select. Its pods start on
// the nodes that it chooses and are adopted by their controllers, so that a seed gives the same scene each time.
type scene struct {
	stage
	name string
	// start is what is there at first. The controllers follow, and then the budgets.
	start, controllers, budgets sample.Cluster
	// replicas is what each app's controller wants.
	replicas map[string]int
	// targets are the nodes to drain or to lose.
	targets []string
	force   bool
	lost    bool
	// evictFirst is an app whose pods are drained before the others, to decide a race.
	evictFirst string
	// jobs are the apps that are Jobs.
	jobs []string
	// keepsFinalizers is true if nobody removes them. Otherwise the test does, as their controller would, and counts them.
	keepsFinalizers   bool
	removedFinalizers int
	// deleteFirst is a pod that is Terminating before the drain, and an hour before the question.
	deleteFirst string

	mixedSizes, lacksRoom, countsOnReturn bool
}

func newScene(name string) *scene { return &scene{name: name, replicas: map[string]int{}} }

func (s *scene) named(name string) string { return s.name + "-" + name }

// nodes adds some with so many CPUs, each in the zone that its name starts with.
func (s *scene) nodes(cpus int, names ...string) *scene {
	for _, name := range names {
		node := sample.Node(s.named(name)).Label("scene", s.name).InZone(s.named(name[:1])).Has("cpu", fmt.Sprint(cpus))
		s.start = sample.Of(s.start, node)
	}
	return s
}

func (s *scene) target(names ...string) *scene {
	for _, name := range names {
		s.targets = append(s.targets, s.named(name))
	}
	return s
}

func (s *scene) pod(app string) sample.PodBuilder {
	return sample.Pod(s.name+"/"+app).Label("app", app).Select("scene", s.name).Request("cpu", "1")
}

// place starts a copy of a template on a node.
func (s *scene) place(template sample.PodBuilder, name, node string) sample.PodBuilder {
	p := sample.PodBuilder{Pod: template.DeepCopy()}
	p.Name = name
	p.Spec.NodeName = s.named(node)
	s.start = sample.Of(s.start, p)
	return p
}

func (s *scene) replicaSet(template sample.PodBuilder, nodes ...string) *scene {
	for i, node := range nodes {
		s.place(template, fmt.Sprint(template.Name, "-", i), node)
	}
	d := sample.Deployment(int32(len(nodes)), template).Others[0].(*appsv1.Deployment)
	s.replicas[template.Name] = len(nodes)
	s.controllers = sample.Of(s.controllers, sample.Objects(&appsv1.ReplicaSet{
		ObjectMeta: d.ObjectMeta,
		Spec:       appsv1.ReplicaSetSpec{Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template},
	}))
	return s
}

// statefulSet gives each replica a disk in its zone.
func (s *scene) statefulSet(template sample.PodBuilder, nodes ...string) *scene {
	for i, node := range nodes {
		name := fmt.Sprint(template.Name, "-", i)
		s.place(template, name, node).Mount("data-" + name).Spec.Volumes[0].Name = "data"
		s.start = sample.Of(s.start, sample.Disk(s.name+"/data-"+name, s.named(node[:1])))
	}
	set := sample.StatefulSet(int32(len(nodes)), template, sample.Claim("data"))
	// Otherwise the controller would replace the pods that it adopts.
	set.Others[0].(*appsv1.StatefulSet).Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	s.replicas[template.Name] = len(nodes)
	s.controllers = sample.Of(s.controllers, set)
	return s
}

func (s *scene) daemonSet() *scene {
	agent := s.pod("agent").Request("cpu", "0")
	s.replicas[agent.Name] = len(s.start.Nodes)
	s.controllers = sample.Of(s.controllers, sample.DaemonSet(agent))
	return s
}

// job adds one whose pod starts on the node, since it prefers that and needs no room.
func (s *scene) job(app, node string, backoffLimit int32) sample.JobBuilder {
	template := s.pod(app).Request("cpu", "0")
	there := corev1.NodeSelectorRequirement{Key: host, Operator: corev1.NodeSelectorOpIn, Values: []string{s.named(node)}}
	template.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{
			{Weight: 100, Preference: corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{there}}},
		},
	}}
	job := sample.Job(backoffLimit, template)
	s.jobs = append(s.jobs, app)
	s.controllers = sample.Of(s.controllers, job)
	return job
}

const finalizer = "example.com/reporter"

// removeFinalizers lets the pods go that have stopped.
func (s *scene) removeFinalizers(t *testing.T, pods []corev1.Pod) {
	for _, p := range slice.Filter(pods, awaitsFinalizer) {
		s.Update(t, &p, func() { p.Finalizers = nil })
		s.removedFinalizers++
	}
}

func awaitsFinalizer(p corev1.Pod) bool {
	return p.DeletionTimestamp != nil && p.Status.Phase == corev1.PodFailed && slices.Contains(p.Finalizers, finalizer)
}

func (s *scene) budget(name, selector string) sample.BudgetBuilder {
	b := sample.Budget(s.name+"/"+name, selector)
	s.budgets = sample.Of(s.budgets, b)
	return b
}

// open puts the scene on the stage until the test ends, and returns its pods once they are at rest.
func (s *scene) open(t *testing.T, on stage) []corev1.Pod {
	s.stage = on
	s.kubelets.Register(t, s.start.Nodes...)
	s.Apply(t, sample.Namespace(s.name, ""), sample.Objects(slice.Map(s.start.Others, unbound)...))
	harness.Eventually(t, func() error {
		var claims corev1.PersistentVolumeClaimList
		s.List(t, &claims, s.name)
		if slices.ContainsFunc(claims.Items, func(c corev1.PersistentVolumeClaim) bool { return c.Status.Phase != corev1.ClaimBound }) {
			return errors.New("a claim is not bound")
		}
		return nil
	})
	for _, p := range s.start.Pods {
		p = p.DeepCopy()
		s.Create(t, p)
		// Otherwise they would say that the template names the node.
		s.Update(t, p, func() { p.ManagedFields = []metav1.ManagedFieldsEntry{{}} })
	}
	for _, part := range []sample.Cluster{s.controllers, s.budgets} {
		s.Apply(t, part)
		harness.Eventually(t, func() error {
			_, err := s.atRest(t)
			return err
		})
	}
	t.Cleanup(func() { s.close(t) })
	if s.deleteFirst != "" {
		s.Kubectl(t, "delete", "pod", s.deleteFirst, "-n", s.name, "--wait=false")
		s.await(t, func(pods []corev1.Pod, _ time.Duration) bool { return slices.ContainsFunc(pods, awaitsFinalizer) })
	}
	return s.pods(t)
}

// unbound leaves a disk's binding to the volume controller. That calls a claim lost whose volume names another UID than the server gave it.
func unbound(object sample.Object) sample.Object {
	switch o := object.DeepCopyObject().(type) {
	case *corev1.PersistentVolumeClaim:
		o.Annotations = nil
		o.Status = corev1.PersistentVolumeClaimStatus{}
		return o
	case *corev1.PersistentVolume:
		o.Status = corev1.PersistentVolumeStatus{}
		if o.Spec.ClaimRef != nil {
			o.Spec.ClaimRef.UID = ""
			return o
		}
	}
	return object
}

// close keeps a long run's plane small.
func (s *scene) close(t *testing.T) {
	s.Delete(t, slices.Concat(s.controllers.All(), s.budgets.All())...)
	var sets appsv1.ReplicaSetList
	s.List(t, &sets, s.name)
	for i := range sets.Items {
		s.Delete(t, &sets.Items[i])
	}
	for _, p := range s.pods(t) {
		if slices.Contains(p.Finalizers, finalizer) {
			s.Update(t, &p, func() { p.Finalizers = nil })
		}
		s.Delete(t, &p)
	}
	for _, n := range s.start.Nodes {
		s.kubelets.Stop(n.Name)
		s.Delete(t, n)
	}
}

func (s *scene) pods(t *testing.T) []corev1.Pod {
	var list corev1.PodList
	s.List(t, &list, s.name)
	return list.Items
}
