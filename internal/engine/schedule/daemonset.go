package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Coverage mirrors the controller's NodeShouldRunDaemonPod. It returns the nodes that a DaemonSet
// selects, split into those that it would start a pod on and those that a taint keeps it off.
func (s *Scheduler) Coverage(ds *record.DaemonSet) (covered, keptOff bitset.Set) {
	defer s.Sets.Release(s.Sets.Mark())
	wanted := s.selects(ds.Pod.Placement).And(s.present)
	if ds.NodeName != "" {
		wanted.And(s.named(ds.NodeName))
	}
	open := s.OpenTo(ds.Pod.Tolerations)
	return slices.Clone(wanted).And(open), slices.Clone(wanted).AndNot(open)
}
