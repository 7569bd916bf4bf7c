package text

import (
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *question) addOutages(m *api.Summary, r *report.Report) {
	zones := putLast(r.DownZones, func(z report.DownZone) bool { return z.Accepted })
	m.DownZones = slice.Map(cut(q, "downZones", zones), downZone)

	down := findingsOn(r, report.WorkloadDown)
	outages := slice.Map(r.Outages, func(o report.Outage) api.Outage {
		described := outage(o)
		described.Accepted = down[o.Workload].Accepted
		return described
	})
	withoutQuorum := findingsOn(r, report.QuorumLost)
	quorums := slice.Map(r.LostQuorums, func(lost report.LostQuorum) api.Outage {
		described := outage(lost.Outage)
		described.Budget = lost.Budget.Name
		described.Accepted = withoutQuorum[lost.Workload].Accepted
		return described
	})
	accepted := func(o api.Outage) bool { return o.Accepted }
	m.DownWorkloads = cut(q, "downWorkloads", putLast(outages, accepted))
	m.LostQuorums = cut(q, "lostQuorums", putLast(quorums, accepted))
}

func downZone(z report.DownZone) api.DownZone {
	return api.DownZone{
		Zone:         z.Name,
		Since:        stamp(z.Since),
		DeadNodes:    len(z.Dead),
		Nodes:        z.Nodes,
		Accepted:     z.Accepted,
		ExampleNodes: slice.Map(explain.FirstFew(z.Dead), nodeName),
	}
}

// outage describes a workload that is down.
func outage(o report.Outage) api.Outage {
	return api.Outage{
		WorkloadRef: workloadRef(o.Workload),
		Because:     o.Because,
		Since:       stamp(o.Since),
		Serving:     o.Of - o.Affected,
		Replicas:    o.Of,
		Pod:         o.Pod.Name,
		Node:        o.Node,
		LostTo:      o.LostTo,
		BlockedBy:   o.BlockedBy,
	}
}
