package harness

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// Taint changes a node's taints in one write, as kubectl taint --overwrite would but without its start-up
// time: "key=value:Effect" adds one, and "key-" or "key:Effect-" removes.
func (c *ControlPlane) Taint(t testing.TB, name string, specs ...string) {
	t.Helper()
	node := sample.Node(name).Node
	c.Update(t, node, func() {
		for _, spec := range specs {
			spec, remove := strings.CutSuffix(spec, "-")
			taint := sample.Taint(spec)
			node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(old corev1.Taint) bool {
				return old.Key == taint.Key && (taint.Effect == "" || old.Effect == taint.Effect)
			})
			if !remove {
				node.Spec.Taints = append(node.Spec.Taints, taint)
			}
		}
	})
}

// Pod returns the pod "name" or "namespace/name", or nil if there is none.
func (c *ControlPlane) Pod(t testing.TB, name string) *corev1.Pod {
	t.Helper()
	if pod := sample.Pod(name).Pod; c.Get(t, pod) {
		return pod
	}
	return nil
}

// Bind binds the pod "name" or "namespace/name" to a node, as a scheduler does.
func (c *ControlPlane) Bind(t testing.TB, name, node string) {
	t.Helper()
	pod := sample.Pod(name).Pod
	binding := &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node},
	}
	must(t, do(c.named(http.MethodPost, pod).SubResource("binding").Body(binding), nil))
}

// Deletions records when the deletion of each pod began.
type Deletions struct{ times sync.Map }

// WatchDeletions records deletions from now until the test ends or the API server does.
func (c *ControlPlane) WatchDeletions(t testing.TB) *Deletions {
	t.Helper()
	deletions := &Deletions{}
	events := c.watchPods(t)
	go func() {
		for event := range events {
			if pod, ok := event.Object.(*corev1.Pod); ok && (pod.DeletionTimestamp != nil || event.Type == watch.Deleted) {
				deletions.times.LoadOrStore(pod.Namespace+"/"+pod.Name, time.Now())
			}
		}
	}()
	return deletions
}

// At returns when the deletion of the pod "name" or "namespace/name" began, and whether it has.
func (d *Deletions) At(name string) (time.Time, bool) {
	pod := sample.Pod(name)
	value, _ := d.times.Load(pod.Namespace + "/" + pod.Name)
	at, deleted := value.(time.Time)
	return at, deleted
}
