package text

import (
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *Question) addOutages(m *api.Summary, r *report.Report) {
	m.DownZones = slice.Map(Cut(q, "downZones", r.DownZones), downZone)
	m.DownWorkloads = slice.Map(Cut(q, "downWorkloads", r.Outages), Outage)
	m.LostQuorums = slice.Map(Cut(q, "lostQuorums", r.LostQuorums), func(lost report.LostQuorum) api.Outage {
		described := Outage(lost.Outage)
		described.Budget = lost.Budget.Name
		return described
	})
}

func downZone(z report.DownZone) api.DownZone {
	return api.DownZone{
		Zone:         z.Name,
		Since:        Stamp(z.Since),
		DeadNodes:    len(z.Dead),
		Nodes:        z.Nodes,
		ExampleNodes: slice.Map(explain.FirstFew(z.Dead), func(n *state.Node) string { return n.Name }),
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
