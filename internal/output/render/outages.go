package render

import (
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func (p *printer) outages(s *api.Summary) {
	section(p, "Zones down", s.DownZones, s.Totals["downZones"], "ZONE|DEAD NODES|FOR|SUCH AS", func(z api.DownZone) []cell {
		dead := outOf(z.DeadNodes, z.Nodes)
		return []cell{{z.Zone, alarm}, textCell(dead), textCell(ago(z.Since, s.At)), textCell(text.ListOf(z.ExampleNodes, z.DeadNodes))}
	})
	row := func(o api.Outage) []cell {
		serving := outOf(o.Serving, o.Replicas)
		return []cell{workloadName(o.WorkloadRef), {serving, alarm}, textCell(ago(o.Since, s.At)), textCell(outageCause(o))}
	}
	section(p, "Workloads down", s.DownWorkloads, s.Totals["downWorkloads"], "WORKLOAD|SERVING|FOR|CAUSE", row)
	section(p, "Workloads without a quorum", s.LostQuorums, s.Totals["lostQuorums"], "WORKLOAD|SERVING|FOR|CAUSE", row)
}

func outageCause(o api.Outage) string {
	cause := terms.Becauses.Of(o.Because).Phrase()
	switch {
	case o.BlockedBy != "":
		return cause + " by " + o.BlockedBy
	case o.Node != "":
		return cause + " (" + o.Node + ")"
	}
	return cause
}
