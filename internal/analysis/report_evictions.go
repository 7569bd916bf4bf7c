package analysis

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unique"
)

// Countdown is a pod that the taint controller will delete.
type Countdown struct {
	PodID
	Node     string
	Key      string // of the taint that set the deadline
	Basis    Basis
	Deadline time.Time
	Planned  bool
}

// NodeDeadline is the earliest deadline on a node.
type NodeDeadline struct {
	Node     string
	Planned  bool
	Deadline time.Time
}

// LastReplica is a workload whose replicas, two or more, are all counting down.
type LastReplica struct {
	Workload Workload
	Replicas int
	Planned  bool // on every one of their nodes
	Deadline time.Time
}

// due is the deadline for the purpose of alerts. An estimate can be far too
// early, so a pod is overdue only for as long as it has been watched being so.
func (t *timer) due() time.Time { return later(t.deadline(), t.known) }

func (s *State) countdowns(hosts []*host, now time.Time) (pods []Countdown, nodes []NodeDeadline, workloads []LastReplica) {
	doomed := map[unique.Handle[Workload]]LastReplica{}
	var timed []timedPod
	for _, h := range hosts {
		if h.node != nil && len(h.taints) == 0 {
			continue
		}
		next := NodeDeadline{Node: h.name, Planned: h.planned(now)}
		for _, p := range h.pods {
			if p.timer == nil || !s.reports(p) {
				continue
			}
			timed = append(timed, timedPod{p.timer.deadline().UnixMilli(), p.namespace(), p, next.Planned})
			next.Deadline = earlier(next.Deadline, p.timer.due())
			if s.replicas[p.workload] >= 2 {
				w := doomed[p.workload]
				doomed[p.workload] = LastReplica{
					Replicas: w.Replicas + 1, Planned: next.Planned && (w.Planned || w.Replicas == 0),
					Deadline: later(w.Deadline, p.timer.due()),
				}
			}
		}
		if !next.Deadline.IsZero() {
			nodes = append(nodes, next)
		}
	}
	for workload, w := range doomed {
		if w.Workload = workload.Value(); w.Replicas == s.replicas[workload] {
			workloads = append(workloads, w)
		}
	}
	slices.SortFunc(workloads, func(a, b LastReplica) int { return a.Workload.Compare(b.Workload) })

	slices.SortFunc(timed, timedPod.compare)
	pods = mapped(timed, func(p timedPod) Countdown {
		return Countdown{p.id(), p.node.Value(), p.timer.key, p.timer.basis, p.timer.deadline(), p.planned}
	})
	return pods, nodes, workloads
}

// timedPod has its sort key at hand: when a zone is lost, there are tens of thousands to order.
type timedPod struct {
	deadline  int64
	namespace string
	*Pod
	planned bool
}

func (a timedPod) compare(b timedPod) int {
	switch {
	case a.deadline != b.deadline:
		return cmp.Compare(a.deadline, b.deadline)
	case a.namespace != b.namespace:
		return strings.Compare(a.namespace, b.namespace)
	}
	return strings.Compare(a.name, b.name)
}
