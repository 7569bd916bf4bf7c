package kinds

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

var namespaces = kept(record.Namespaces,
	Resource{Kind: "Namespace", Without: "pod affinity that selects namespaces is undetermined, and alerts get no namespace labels"},
	schema[corev1.Namespace, *record.Namespace]{
		versions: v1, trim: record.NewNamespace,
		mask: maskOf[corev1.Namespace]("ObjectMeta.Labels").Mentioning("ObjectMeta.Annotations", record.AdmissionAnnotations...),
	})
