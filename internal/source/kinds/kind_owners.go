package kinds

import (
	appsv1 "k8s.io/api/apps/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

var deployments = kept(record.Deployments,
	Resource{
		Group: appsv1.GroupName, Kind: "Deployment", Namespaced: true,
		Without: "a Deployment whose pods are all Pending counts as down only if it was seen to run",
	},
	schema[appsv1.Deployment, *record.Owner]{
		versions: v1, trim: record.NewDeployment,
		mask: maskOf[appsv1.Deployment](
			"ObjectMeta.CreationTimestamp", "ObjectMeta.DeletionTimestamp", "Spec.Replicas",
			"ObjectMeta.Generation", "Status.Conditions.LastUpdateTime",
			"Status.Conditions.Type", "Status.Conditions.Status", "Status.Conditions.Reason", "Status.Conditions.LastTransitionTime",
		),
	})

var statefulSets = kept(record.StatefulSets,
	Resource{
		Group: appsv1.GroupName, Kind: "StatefulSet", Namespaced: true,
		Without: "a StatefulSet whose pods are all Pending counts as down only if it was seen to run",
	},
	schema[appsv1.StatefulSet, *record.Owner]{
		versions: v1, trim: record.NewStatefulSet,
		mask: maskOf[appsv1.StatefulSet](
			"ObjectMeta.CreationTimestamp", "ObjectMeta.DeletionTimestamp", "Spec.Replicas",
			"Status.CurrentRevision", "Status.UpdateRevision",
		),
	})
