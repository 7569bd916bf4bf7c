package harness

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// Apply creates every object of a sample cluster.
func (c *ControlPlane) Apply(t testing.TB, parts ...sample.Part) {
	t.Helper()
	c.Create(t, sample.Of(parts...).All()...)
}

// Create creates copies of the objects, and the namespaces, priority classes and custom resource definitions
// that they need. They keep their status, and one with a deletionTimestamp is then deleted gracefully.
// The server sets UIDs and creation times anew.
func (c *ControlPlane) Create(t testing.TB, objects ...Object) {
	t.Helper()
	for _, object := range objects {
		if namespace, ok := object.(*corev1.Namespace); ok {
			c.ensureNamespace(t, namespace.Name)
			existing := namespace.DeepCopy()
			c.Update(t, existing, func() { existing.Labels = namespace.Labels })
			continue
		}
		c.ensureNamespace(t, object.GetNamespace())
		c.ensurePriorityClass(t, object)
		c.ensureDefinition(t, object)
		c.post(t, object)
		c.restoreStatus(t, object)
		if pod, ok := object.(*corev1.Pod); ok && pod.Spec.NodeName != "" && pod.OwnerReferences != nil && pod.ManagedFields == nil {
			// Otherwise they would say that the workload's template names the node.
			must(t, ignoreGone(c.patch(pod, `{"metadata":{"managedFields":[{}]}}`)))
		}
		if object.GetDeletionTimestamp() != nil {
			must(t, do(c.named(http.MethodDelete, object), nil))
		}
	}
}

func (c *ControlPlane) post(t testing.TB, object Object) {
	t.Helper()
	object = object.DeepCopyObject().(Object)
	object.SetUID("")
	object.SetResourceVersion("")
	object.SetManagedFields(nil)
	Eventually(t, func() error {
		t.Helper()
		err := do(c.request(http.MethodPost, object, object.GetNamespace()).Body(object), nil)
		// The server's caches take a moment to learn of a new priority class or definition.
		if !apierrors.IsNotFound(err) && !strings.Contains(fmt.Sprint(err), "no PriorityClass") {
			must(t, err)
		}
		return err
	})
}

// restoreStatus writes the status that the server drops on creation.
func (c *ControlPlane) restoreStatus(t testing.TB, object Object) {
	t.Helper()
	status := reflect.ValueOf(object).Elem().FieldByName("Status")
	if _, keepsIt := object.(*corev1.Node); keepsIt || !status.IsValid() || status.IsZero() {
		return
	}
	patch, err := json.Marshal(map[string]any{"status": status.Interface()})
	must(t, err)
	if string(patch) != `{"status":{"phase":"Pending"}}` {
		must(t, c.patch(object, string(patch), "status"))
	}
}

func ignoreGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// ensure creates an object that others depend on, unless it is there.
func (c *ControlPlane) ensure(t testing.TB, object Object) {
	t.Helper()
	key := fmt.Sprintf("%T %s", object, object.GetName())
	if _, known := c.namespaces.Load(key); known {
		return
	}
	if err := do(c.request(http.MethodPost, object, "").Body(object), nil); !apierrors.IsAlreadyExists(err) {
		must(t, err)
	}
	c.namespaces.Store(key, true)
}

func (c *ControlPlane) ensureNamespace(t testing.TB, name string) {
	t.Helper()
	if name != "" {
		c.ensure(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
}

func (c *ControlPlane) ensurePriorityClass(t testing.TB, object Object) {
	t.Helper()
	var spec corev1.PodSpec
	switch o := object.(type) {
	case *corev1.Pod:
		spec = o.Spec
	case *appsv1.Deployment:
		spec = o.Spec.Template.Spec
	case *appsv1.StatefulSet:
		spec = o.Spec.Template.Spec
	case *appsv1.DaemonSet:
		spec = o.Spec.Template.Spec
	}
	if spec.Priority != nil && spec.PriorityClassName != "" {
		c.ensure(t, &schedulingv1.PriorityClass{
			ObjectMeta: metav1.ObjectMeta{Name: spec.PriorityClassName}, Value: *spec.Priority, PreemptionPolicy: spec.PreemptionPolicy,
		})
	}
}

// ensureDefinition defines the kind of a custom resource, with a schema that accepts any field.
func (c *ControlPlane) ensureDefinition(t testing.TB, object Object) {
	t.Helper()
	kind := object.GetObjectKind().GroupVersionKind()
	_, custom := object.(*unstructured.Unstructured)
	if !custom || !strings.Contains(kind.Group, ".") || strings.HasSuffix(kind.Group, ".k8s.io") {
		return
	}
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	scope := "Cluster"
	if object.GetNamespace() != "" {
		scope = "Namespaced"
	}
	var definition unstructured.Unstructured
	must(t, definition.UnmarshalJSON(fmt.Appendf(nil, `{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": %q},
		"spec": {"group": %q, "scope": %q, "names": {"kind": %q, "plural": %q}, "versions": [{
			"name": %q, "served": true, "storage": true,
			"schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}}`,
		resource.GroupResource(), kind.Group, scope, kind.Kind, resource.Resource, kind.Version)))
	// Not remembered as ensure would, since a test may remove the definition.
	if err := do(c.request(http.MethodPost, &definition, "").Body(&definition), nil); !apierrors.IsAlreadyExists(err) {
		must(t, err)
	}
}
