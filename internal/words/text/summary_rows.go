package text

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// findingsOn returns the findings of a kind that has one for each workload, by that workload.
func findingsOn(r *report.Report, kind report.Kind) map[record.Workload]report.Finding {
	byWorkload := map[record.Workload]report.Finding{}
	for _, f := range r.Findings {
		if f.Kind == kind {
			byWorkload[f.Workload] = f
		}
	}
	return byWorkload
}

func (q *question) losingAllReplicas(r *report.Report) []api.SummaryWorkload {
	findings := findingsOn(r, report.LosingAllReplicas)
	rows := slice.Map(r.LastReplicas, func(w report.LastReplica) api.SummaryWorkload {
		basis := eviction.Observed
		if slices.ContainsFunc(w.Replicas, func(c report.Countdown) bool { return c.Basis == eviction.Estimated }) {
			basis = eviction.Estimated
		}
		return api.SummaryWorkload{
			EvictedWorkload: api.EvictedWorkload{
				WorkloadRef:  workloadRef(w.Workload),
				Replicas:     len(w.Replicas),
				AfterSeconds: q.secondsUntil(w.Deadline),
			},
			Deadline: stamp(w.Deadline),
			Basis:    basis,
			Planned:  w.Planned,
			Accepted: findings[w.Workload].Accepted,
			Severity: cmp.Or(findings[w.Workload].Severity, report.Info),
		}
	})
	slices.SortStableFunc(rows, func(a, b api.SummaryWorkload) int { return a.Deadline.Compare(b.Deadline) })
	return putLast(rows, func(w api.SummaryWorkload) bool { return w.Planned || w.Accepted })
}

func (q *question) evictedPods(r *report.Report) []api.PastEviction {
	rows := slice.Map(r.Evicted, func(c *state.Change) api.PastEviction {
		row := pastEviction(c)
		row.Accepted = q.accepts(report.PodsEvicted, report.Subject{Workload: c.Workload, Pod: c.Pod, Node: c.Node, Key: c.Taint.Key})
		return row
	})
	return putLast(rows, func(e api.PastEviction) bool { return e.Planned || e.Accepted })
}

func (q *question) strandedPods(r *report.Report) []api.SummaryStranded {
	var rows []api.SummaryStranded
	for _, s := range r.Strandings {
		for _, p := range s.Pods {
			rows = append(rows, api.SummaryStranded{
				PodRef:   podRef(p.Pod),
				Node:     s.Node.Name,
				Reason:   p.Reason,
				Planned:  s.Planned,
				Accepted: q.accepts(report.PodsStranded, report.PodSubject(p.Pod, s.Key)),
			})
		}
	}
	return putLast(rows, func(p api.SummaryStranded) bool { return p.Planned || p.Accepted })
}
