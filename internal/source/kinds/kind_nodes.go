package kinds

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

var nodes = newKind(state.Nodes,
	Resource{Plural: "nodes", Kind: "Node"},
	schema[corev1.Node, *record.Node]{
		versions: v1, trim: record.NewNode,
		mask: maskOf[corev1.Node](
			"ObjectMeta.CreationTimestamp", "ObjectMeta.Labels", "Spec.Taints", "Spec.Unschedulable",
			"Status.Allocatable", "Status.DeclaredFeatures", "Status.Conditions.Type", "Status.Conditions.Status",
		).
			Mentioning("ObjectMeta.Annotations", record.KarpenterDoNotDisrupt, record.ScaleDownDisabled).
			Mentioning("ObjectMeta.Annotations", record.NodeMachineAnnotations...).
			Mentioning("ObjectMeta.ManagedFields", "f:taints", "f:unschedulable"),
	})
