package schedule

import (
	"fmt"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

var nodePorts = filter{HostPort, UnmetHostPort, "", func(q *query) (o outcome) {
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
		q.refuse(&o, taken, func() string { return fmt.Sprintf("host port %d/%s is taken", wanted.Port, wanted.Protocol) })
	}
	return o
}}

// clash mirrors HostPortInfo.CheckConflict.
func clash(a, b record.HostPort) bool {
	return a.Port == b.Port && a.Protocol == b.Protocol && (a.IP == b.IP || a.IP == "" || b.IP == "")
}
