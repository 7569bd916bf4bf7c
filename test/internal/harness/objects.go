package harness

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
