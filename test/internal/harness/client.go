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
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// Object is a pointer to an object of a group in the scheme, or to an unstructured one.
type Object = sample.Object

// The clientset's scheme would bring every API group, and double the build time.
var scheme = func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		corev1.AddToScheme,
		appsv1.AddToScheme,
		coordinationv1.AddToScheme,
		rbacv1.AddToScheme,
		authenticationv1.AddToScheme,
		authorizationv1.AddToScheme,
		storagev1.AddToScheme,
		policyv1.AddToScheme,
		schedulingv1.AddToScheme,
		resourcev1.AddToScheme,
		batchv1.AddToScheme,
		nodev1.AddToScheme,
	)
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

func (c *ControlPlane) patch(object Object, merge string, subresource ...string) error {
	return do(c.named(http.MethodPatch, object).SubResource(subresource...).
		SetHeader("Content-Type", string(types.MergePatchType)).Body([]byte(merge)), nil)
}

// do sends the request, and overwrites into with the answer.
func do(request *rest.Request, into runtime.Object) error {
	result := request.Timeout(Patience).Do(context.Background())
	if err := result.Error(); err != nil || into == nil {
		return err
	}
	if custom, ok := into.(*unstructured.Unstructured); ok {
		body, _ := result.Raw()
		return custom.UnmarshalJSON(body) // The client's decoder would drop the kind.
	}
	reflect.ValueOf(into).Elem().SetZero() // Decoding would merge with what is there.
	return result.Into(into)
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

// Delete removes the objects at once, with no grace period and no finalizer. One that is gone already is no error.
func (c *ControlPlane) Delete(t testing.TB, objects ...Object) {
	t.Helper()
	for _, object := range objects {
		err := do(c.named(http.MethodDelete, object).Param("gracePeriodSeconds", "0"), nil)
		if err == nil && isProtected(object) {
			err = c.patch(object, `{"metadata":{"finalizers":null}}`)
		}
		must(t, ignoreGone(err))
	}
}

// isProtected reports whether admission gives the object a finalizer.
func isProtected(object Object) bool {
	switch object.(type) {
	case *corev1.PersistentVolumeClaim, *corev1.PersistentVolume:
		return true
	}
	return false
}

// Clear removes every workload, pod, budget and node, and all storage. Namespaces and custom resources stay.
func (c *ControlPlane) Clear(t testing.TB) {
	t.Helper()
	for _, list := range []runtime.Object{
		&appsv1.DeploymentList{}, &appsv1.ReplicaSetList{}, &appsv1.StatefulSetList{}, &appsv1.DaemonSetList{},
		&corev1.PodList{}, &policyv1.PodDisruptionBudgetList{}, &corev1.PersistentVolumeClaimList{}, &corev1.PersistentVolumeList{},
		&storagev1.StorageClassList{}, &storagev1.CSINodeList{}, &storagev1.CSIDriverList{}, &storagev1.CSIStorageCapacityList{},
		&corev1.NodeList{},
	} {
		c.List(t, list, "")
		must(t, meta.EachListItem(list, func(item runtime.Object) error {
			c.Delete(t, item.(Object))
			return nil
		}))
	}
}
