package live

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// item carries records through an informer: the one of an event, or all of a list's page.
// An item for each object of a list would have the informer index them, at a third of the records' size.
type item struct {
	records         kinds.Batch
	resourceVersion string
	endsList        bool
	seen            state.Seen
}

// GetObjectMeta implements metav1.ObjectMetaAccessor.
func (i *item) GetObjectMeta() metav1.Object {
	meta := &metav1.ObjectMeta{ResourceVersion: i.resourceVersion}
	if i.endsList {
		meta.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: "true"}
	}
	return meta
}

// GetObjectKind implements runtime.Object.
func (i *item) GetObjectKind() runtimeschema.ObjectKind { return runtimeschema.EmptyObjectKind }

// DeepCopyObject implements runtime.Object. Nothing changes an item, so it can stand for its copy.
func (i *item) DeepCopyObject() runtime.Object { return i }

// itemList is a list as an informer expects it.
type itemList struct {
	metav1.TypeMeta
	metav1.ListMeta
	Items []runtime.Object
}

// DeepCopyObject implements runtime.Object, as an item does.
func (l *itemList) DeepCopyObject() runtime.Object { return l }
