package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterNodePorts mirrors the scheduler's NodePorts.
func filterNodePorts(q *query) (o outcome) {
	ports := q.pod.Constraints.Ports
	if len(ports) == 0 {
		return o
	}
	resolvable := q.Sets.None()
	for _, wanted := range ports {
		taken := q.Sets.None()
		for _, t := range q.pods().byPort[wanted.Port] {
			if !holdsPort(t, wanted) {
				continue
			}
			for b := range q.seenPodsOf(t) {
				taken.Add(b.node)
				q.noteInTheWay(b, resolvable)
			}
		}
		q.refuse(&o, taken, Reason{Code: HostPortTaken, Port: wanted})
	}

	holdsAny := func(b boundPod) bool {
		return slices.ContainsFunc(ports, func(wanted record.HostPort) bool { return holdsPort(b.Template, wanted) })
	}
	o.resolvable = func() bitset.Set { return resolvable }
	o.passesWithout = func(node int, victims []*record.Pod) bool { return !q.anyPodLeft(node, victims, holdsAny) }
	return o
}

func holdsPort(t *record.Template, wanted record.HostPort) bool {
	return slices.ContainsFunc(t.Constraints.Ports, wanted.Conflicts)
}
