package kinds

import (
	schedulingv1beta1 "k8s.io/api/scheduling/v1beta1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

var podGroups = kept(record.PodGroups,
	Resource{
		Group: schedulingv1beta1.GroupName, Kind: "PodGroup", Namespaced: true, Discovered: true,
		Without: "pods in a scheduling group are undetermined",
	},
	schema[schedulingv1beta1.PodGroup, *record.PodGroup]{
		versions: []string{"v1beta1"},
		trim:     record.NewPodGroup,
		mask:     maskOf[schedulingv1beta1.PodGroup]("Spec.SchedulingPolicy"),
	})
