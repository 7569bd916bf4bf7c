package harness

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"

	"github.com/taint-exporter/taint-exporter/internal/sample"
)

// Object is a pointer to an object of the core, apps, coordination or rbac group. For others use Kubectl.
type Object interface {
	metav1.Object
	runtime.Object
}

// The clientset's scheme would bring every API group, and double the build time.
var scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, coordinationv1.AddToScheme,
		rbacv1.AddToScheme, authenticationv1.AddToScheme, authorizationv1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(s))
	return s
}()

func newClient(config *rest.Config) (*rest.RESTClient, error) {
	config = rest.CopyConfig(config)
	config.GroupVersion = &corev1.SchemeGroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	return rest.RESTClientFor(config)
}

// request addresses the collection of the object's kind, or of a list's items.
func (c *ControlPlane) request(verb string, object runtime.Object, namespace string) *rest.Request {
	kinds, _, err := scheme.ObjectKinds(object)
	utilruntime.Must(err)
	kind := kinds[0]
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	prefix := "/apis/" + kind.GroupVersion().String()
	if kind.Group == "" {
		prefix = "/api/v1"
	}
	return c.client.Verb(verb).AbsPath(prefix).NamespaceIfScoped(namespace, namespace != "").Resource(resource.Resource)
}

func (c *ControlPlane) named(verb string, object Object) *rest.Request {
	return c.request(verb, object, object.GetNamespace()).Name(object.GetName())
}

// do sends the request, and overwrites into with the answer.
func do(request *rest.Request, into runtime.Object) error {
	result := request.Timeout(Patience).Do(context.Background())
	if err := result.Error(); err != nil || into == nil {
		return err
	}
	reflect.ValueOf(into).Elem().SetZero() // Decoding would merge with what is there.
	return result.Into(into)
}

// Apply creates the nodes, pods and DaemonSets of a sample cluster, in that order.
func (c *ControlPlane) Apply(t testing.TB, parts ...sample.Part) {
	t.Helper()
	cluster := sample.Of(parts...)
	for _, node := range cluster.Nodes {
		c.Create(t, node)
	}
	for _, pod := range cluster.Pods {
		c.Create(t, pod)
	}
	for _, set := range cluster.DaemonSets {
		c.Create(t, set)
	}
}

// Create creates copies of the objects, and their namespaces. Nodes and pods keep their status, and one
// with a deletionTimestamp is then deleted gracefully. The server sets UIDs and creation times anew.
func (c *ControlPlane) Create(t testing.TB, objects ...Object) {
	t.Helper()
	for _, object := range objects {
		c.ensureNamespace(t, object.GetNamespace())
		created := object.DeepCopyObject().(Object)
		created.SetUID("")
		created.SetResourceVersion("")
		created.SetManagedFields(nil)
		must(t, do(c.request(http.MethodPost, created, created.GetNamespace()).Body(created), created))

		if want, ok := object.(*corev1.Pod); ok && !isNew(want.Status) {
			pod := created.(*corev1.Pod)
			c.UpdateStatus(t, pod, func() {
				class := pod.Status.QOSClass // Immutable.
				pod.Status = *want.Status.DeepCopy()
				pod.Status.QOSClass = class
			})
		}
		if object.GetDeletionTimestamp() != nil {
			must(t, do(c.named(http.MethodDelete, created), nil))
		}
	}
}

func isNew(status corev1.PodStatus) bool {
	return reflect.DeepEqual(status, corev1.PodStatus{}) || reflect.DeepEqual(status, corev1.PodStatus{Phase: corev1.PodPending})
}

func (c *ControlPlane) ensureNamespace(t testing.TB, name string) {
	t.Helper()
	if _, known := c.namespaces.Load(name); known || name == "" {
		return
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := do(c.request(http.MethodPost, namespace, "").Body(namespace), nil); !apierrors.IsAlreadyExists(err) {
		must(t, err)
	}
	c.namespaces.Store(name, true)
}

// Get overwrites the object, of which only the name and namespace need be set, and reports whether it exists.
func (c *ControlPlane) Get(t testing.TB, object Object) bool {
	t.Helper()
	err := do(c.named(http.MethodGet, object), object)
	if apierrors.IsNotFound(err) {
		return false
	}
	must(t, err)
	return true
}

// List fills a list, such as a *corev1.PodList, from one namespace or, given "", from all.
func (c *ControlPlane) List(t testing.TB, list runtime.Object, namespace string) {
	t.Helper()
	must(t, do(c.request(http.MethodGet, list, namespace), list))
}

// Update reads the object, lets change edit it, and writes it back; on a conflict, again.
func (c *ControlPlane) Update(t testing.TB, object Object, change func()) {
	t.Helper()
	c.update(t, object, change)
}

// UpdateStatus is Update for the status.
func (c *ControlPlane) UpdateStatus(t testing.TB, object Object, change func()) {
	t.Helper()
	c.update(t, object, change, "status")
}

func (c *ControlPlane) update(t testing.TB, object Object, change func(), subresource ...string) {
	t.Helper()
	Eventually(t, func() error {
		t.Helper()
		must(t, do(c.named(http.MethodGet, object), object))
		change()
		err := do(c.named(http.MethodPut, object).SubResource(subresource...).Body(object), object)
		if !apierrors.IsConflict(err) {
			must(t, err)
		}
		return err
	})
}

// Delete removes the objects at once, with no grace period. One that is gone already is no error.
func (c *ControlPlane) Delete(t testing.TB, objects ...Object) {
	t.Helper()
	for _, object := range objects {
		if err := do(c.named(http.MethodDelete, object).Param("gracePeriodSeconds", "0"), nil); !apierrors.IsNotFound(err) {
			must(t, err)
		}
	}
}

// Clear removes every DaemonSet, pod and node.
func (c *ControlPlane) Clear(t testing.TB) {
	t.Helper()
	for _, list := range []runtime.Object{&appsv1.DaemonSetList{}, &corev1.PodList{}, &corev1.NodeList{}} {
		c.List(t, list, "")
		must(t, meta.EachListItem(list, func(item runtime.Object) error {
			c.Delete(t, item.(Object))
			return nil
		}))
	}
}
