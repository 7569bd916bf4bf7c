package record

import (
	schedulingv1beta1 "k8s.io/api/scheduling/v1beta1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// PodGroups is the kind.
const PodGroups Kind[*PodGroup] = "podgroups"

// PodGroup says how the pods that name it in spec.schedulingGroup are scheduled.
type PodGroup struct {
	Key
	// MinCount is how many pods must get a node before any is bound. It is 0 unless they are a gang.
	MinCount int
}

// NewPodGroup trims a PodGroup.
func NewPodGroup(group *schedulingv1beta1.PodGroup) *PodGroup {
	return &PodGroup{
		Key:      Key{Namespace: intern.String(group.Namespace), Name: group.Name},
		MinCount: int(valueOf(group.Spec.SchedulingPolicy.Gang).MinCount),
	}
}
