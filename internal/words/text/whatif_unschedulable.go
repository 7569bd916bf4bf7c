package text

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// resident is a bound pod, and its node's index.
type resident struct {
	*record.Pod
	node int
}

// unschedulable replaces each workload's running pods as a rollout would, by itself and with
// nothing changed but the taints. It returns those that fare worse than before.
func (r *rehearsal) unschedulable() (all []api.UnschedulableWorkload) {
	trials, after := r.trials(), r.fork.Scheduler()
	for _, w := range slices.SortedFunc(maps.Keys(trials), record.Workload.Compare) {
		for _, pods := range trials[w] {
			slices.SortFunc(pods, func(a, b resident) int { return a.Compare(b.Pod) })
			failed, why := r.try(after, pods...)
			if len(failed) == 0 {
				continue
			}
			if before, _ := r.try(r.before, pods...); len(before) >= len(failed) {
				continue
			}
			all = append(all, api.UnschedulableWorkload{WorkloadRef: WorkloadRef(w), Pod: failed[0].Name, Pods: len(failed), NoNode: why})
			if len(why.Pools) == 0 {
				r.find(report.CannotReschedule, failed[0], r.closingKey(failed[0]))
			}
			break
		}
	}
	return all
}

// trials returns, for each workload, first its pods on closed nodes. A pod on an open node has its own
// room to return to, unless its spread forbids, so one of those is tried for each domain.
func (r *rehearsal) trials() map[record.Workload][][]resident {
	type place struct {
		*record.Template
		domain string
	}
	trials, closes, tried := map[record.Workload][][]resident{}, map[*taint.Tolerations]bool{}, map[place]bool{}
	for node, n := range r.fork.Nodes {
		for _, p := range n.Pods {
			if _, known := closes[p.Tolerations]; !known {
				closes[p.Tolerations] = slices.Clone(r.before.OpenTo(p.Tolerations)).AndNot(r.after.OpenTo(p.Tolerations)).Any()
			}
			runsOn := p.Live() && n.Timers[p] == nil && n.Down.IsZero() && (r.fateOf[p] == nil || !r.fateOf[p].evicted)
			if !closes[p.Tolerations] || !runsOn || p.PerNode() || p.Workload.Name == "" || p.Is(record.Pinned) || !r.Reports(p.Namespace()) {
				continue
			}
			open, at := r.after.OpenTo(p.Tolerations).Has(node), place{Template: p.Template}
			if i := slices.IndexFunc(p.Constraints.Spread, func(c record.Spread) bool { return c.TopologyKey != corev1.LabelHostname }); i >= 0 {
				at.domain = n.Record.Labels.Get(p.Constraints.Spread[i].TopologyKey)
			}
			if open && (len(p.Constraints.Spread) == 0 || tried[at]) {
				continue
			}
			own := trials[p.Workload]
			if own == nil {
				own = make([][]resident, 1)
			}
			if open {
				own, tried[at] = append(own, []resident{{p, node}}), true
			} else {
				own[0] = append(own[0], resident{p, node})
			}
			trials[p.Workload] = own
		}
	}
	return trials
}

// try returns the pods whose successors get no node, and why the first does not. It puts back what it moves.
func (r *rehearsal) try(s *schedule.Scheduler, pods ...resident) (failed []*record.Pod, why api.NoNode) {
	successors := slice.Map(pods, func(p resident) *record.Pod { return p.Replacement(r.Now) })
	for _, p := range pods {
		s.Remove(p.Pod, p.node)
		defer s.Bind(p.Pod, p.node)
	}
	if len(pods) == 1 && s.CanPlace(successors[0]) {
		return nil, why
	}
	for i, a := range s.Pack(successors) {
		if a.Node == nil {
			if failed = append(failed, pods[i].Pod); len(failed) == 1 {
				why = noNode(s, successors[i])
			}
			continue
		}
		node, _ := s.Index(a.Node.Name)
		defer s.Remove(successors[i], node)
		for _, victim := range slice.Filter(a.Victims, (*record.Pod).Bound) {
			defer s.Bind(victim, node)
		}
	}
	return failed, why
}
