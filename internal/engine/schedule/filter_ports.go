package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

var nodePorts = filter{HostPort, HostPortTaken, func(q *query) (o outcome) {
	for _, wanted := range q.pod.Constraints.Ports {
		taken := q.none()
		for _, t := range q.index().byPort[wanted.Port] {
			if !slices.ContainsFunc(t.Constraints.Ports, func(held record.HostPort) bool { return clash(wanted, held) }) {
				continue
			}
			for _, b := range q.podsOf(t) {
				if q.sees(b) {
					taken.Add(b.node)
					q.conflict(&o, b)
				}
			}
		}
		q.refuse(&o, taken, Reason{Code: HostPortTaken, Port: wanted})
	}
	return o
}}

// clash mirrors HostPortInfo.CheckConflict.
func clash(a, b record.HostPort) bool {
	return a.Port == b.Port && a.Protocol == b.Protocol && (a.IP == b.IP || a.IP == "" || b.IP == "")
}
