package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterVolumeDrivers mirrors the part of NodeVolumeLimits that heeds a CSIDriver's preventPodSchedulingIfMissing.
func filterVolumeDrivers(q *query) (o outcome) {
	if len(q.pod.Claims) == 0 {
		return o
	}
	drivers, driversKnown := record.CSIDrivers.In(q.Objects)
	_, nodesKnown := record.CSINodes.In(q.Objects)
	for _, a := range q.appendAttachments(nil, q.pod) {
		driver := drivers[record.Key{Name: a.driver}]
		required := driver != nil && driver.RequiredOnNode
		switch {
		case required && nodesKnown:
			q.require(&o, q.withDriver(a.driver), Reason{Code: DriverMissing, Name: a.driver})
		case required:
			o.noteUnknown(Unknown{Demand: VolumeClaims, Resource: string(record.CSINodes)})
		case !driversKnown && !q.FromFiles && nodesKnown && q.lacksDriver(a.driver):
			o.noteUnknown(Unknown{Demand: VolumeClaims, Resource: string(record.CSIDrivers)})
		}
	}
	return o
}

// lacksDriver reports whether any node that the pod selects is without a driver.
func (q *query) lacksDriver(driver string) bool {
	return q.Sets.Copy(q.selected).AndNot(q.withDriver(driver)).Any()
}

// withDriver returns the nodes on which a CSI driver has registered. The set is shared.
func (s *Scheduler) withDriver(driver string) bitset.Set {
	if s.byDriver[driver] == nil {
		csiNodes, _ := record.CSINodes.In(s.Objects)
		s.byDriver[driver] = s.nodesWhere(func(n *Node) bool {
			csiNode := csiNodes[record.Key{Name: n.Name}]
			return csiNode != nil && slices.Contains(csiNode.Drivers, driver)
		})
	}
	return s.byDriver[driver]
}
