package text

import (
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *Question) addOutages(m *api.Summary, r *report.Report) {
	zones := putLast(r.DownZones, func(z report.DownZone) bool { return z.Accepted })
	m.DownZones = slice.Map(Cut(q, "downZones", zones), downZone)

	down := findingsOn(r, report.WorkloadDown)
	outages := slice.Map(r.Outages, func(o report.Outage) api.Outage {
		described := Outage(o)
		described.Accepted = down[o.Workload].Accepted
		return described
	})
	withoutQuorum := findingsOn(r, report.QuorumLost)
	quorums := slice.Map(r.LostQuorums, func(lost report.LostQuorum) api.Outage {
		described := Outage(lost.Outage)
		described.Budget = lost.Budget.Name
		described.Accepted = withoutQuorum[lost.Workload].Accepted
		return described
	})
	accepted := func(o api.Outage) bool { return o.Accepted }
	m.DownWorkloads = Cut(q, "downWorkloads", putLast(outages, accepted))
	m.LostQuorums = Cut(q, "lostQuorums", putLast(quorums, accepted))
}

func downZone(z report.DownZone) api.DownZone {
	return api.DownZone{
		Zone:         z.Name,
		Since:        Stamp(z.Since),
		DeadNodes:    len(z.Dead),
		Nodes:        z.Nodes,
		Accepted:     z.Accepted,
		ExampleNodes: slice.Map(explain.FirstFew(z.Dead), nodeName),
	}
}

// Outage describes a workload that is down.
func Outage(o report.Outage) api.Outage {
	return api.Outage{
		WorkloadRef: WorkloadRef(o.Workload),
		Because:     o.Because,
		Since:       Stamp(o.Since),
		Serving:     o.Of - o.Affected,
		Replicas:    o.Of,
		Pod:         o.Pod.Name,
		Node:        o.Node,
		LostTo:      o.LostTo,
		BlockedBy:   o.BlockedBy,
	}
}
