package kinds

import (
	appsv1 "k8s.io/api/apps/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

var daemonSets = kept(record.DaemonSets,
	Resource{Group: appsv1.GroupName, Kind: "DaemonSet", Namespaced: true, Without: "DaemonSets that taints exclude are not reported"},
	schema[appsv1.DaemonSet, *record.DaemonSet]{
		versions: v1, trim: record.NewDaemonSet,
		mask: maskOf[appsv1.DaemonSet](append(podMask.Paths("Spec", "Spec.Template.Spec"), "Spec.Template.ObjectMeta.Labels")...),
	})
