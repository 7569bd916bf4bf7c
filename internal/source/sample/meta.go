package sample

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Namespace makes a namespace with labels written as "team=shop,tier=gold", and the one that the API server adds.
func Namespace(name, withLabels string) Cluster {
	set, err := labels.ConvertSelectorToLabelsMap(withLabels)
	utilruntime.Must(err)
	namespace := &corev1.Namespace{TypeMeta: kind("v1", "Namespace"), ObjectMeta: named("namespace", name)}
	namespace.Labels = labels.Merge(set, labels.Set{corev1.LabelMetadataName: name})
	return Objects(namespace)
}

// Selector reads a label selector as kubectl -l does, but for "!=". An empty one selects everything.
func Selector(spec string) *metav1.LabelSelector {
	selector, err := metav1.ParseToLabelSelector(spec)
	utilruntime.Must(err)
	return selector
}

func kind(apiVersion, name string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: apiVersion, Kind: name}
}

func named(resource, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, UID: types.UID(resource + "/" + name)}
}

func namespaced(name string) metav1.ObjectMeta {
	namespace, short, found := strings.Cut(name, "/")
	if !found {
		namespace = metav1.NamespaceDefault
		short = name
	}
	return metav1.ObjectMeta{Namespace: namespace, Name: short, UID: types.UID(namespace + "/" + short)}
}

func managedFields(manager, fields string) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{
		Manager:    manager,
		Operation:  metav1.ManagedFieldsOperationUpdate,
		APIVersion: "v1",
		FieldsType: "FieldsV1",
		FieldsV1:   metav1.NewFieldsV1(fields),
	}
}
