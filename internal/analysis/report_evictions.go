package analysis

import (
	"slices"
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
	var timed []*Pod
	for _, h := range hosts {
		if h.node != nil && len(h.taints) == 0 {
			continue
		}
		next := NodeDeadline{Node: h.name, Planned: h.planned(now)}
		for _, p := range h.pods {
			if p.timer == nil || !s.reports(p) {
				continue
			}
			timed = append(timed, p)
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

	slices.SortFunc(timed, func(a, b *Pod) int {
		if c := a.timer.deadline().Compare(b.timer.deadline()); c != 0 {
			return c
		}
		return a.id().Compare(b.id())
	})
	pods = mapped(timed, func(p *Pod) Countdown {
		node := p.node.Value()
		return Countdown{p.id(), node, p.timer.key, p.timer.basis, p.timer.deadline(), s.hosts[node].planned(now)}
	})
	return pods, nodes, workloads
}
