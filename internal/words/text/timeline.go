package text

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// timelineLength is how many taint changes and how many evictions a timeline has at most.
const timelineLength = 1000

// Timeline returns the latest taint changes and evictions, newest first.
func Timeline(v state.View, limit int) (*api.Timeline, error) {
	q, err := begin(v, limit)
	if err != nil {
		return nil, err
	}
	changes := state.Chronological(q.TaintChanges, q.Evictions[max(len(q.Evictions)-timelineLength, 0):])
	slices.Reverse(changes)
	entries := slice.Map(cut(q, "changes", changes), func(c state.Change) api.TimelineEntry {
		return api.TimelineEntry{
			At:           stamp(c.Happened),
			Late:         c.Late,
			Kind:         c.Kind,
			Node:         c.Node,
			Key:          c.Taint.Key,
			Value:        c.Taint.Value,
			Effect:       c.Taint.Effect,
			Class:        c.Taint.Class,
			Namespace:    c.Workload.Namespace,
			Pod:          c.Pod,
			Workload:     c.Workload.Name,
			WorkloadType: c.Workload.Type,
			Manager:      c.Manager,
			Planned:      c.Planned,
		}
	})
	gaps := slice.Map(q.Gaps, gap)
	slices.Reverse(gaps)
	return &api.Timeline{Answer: q.head, Changes: entries, Gaps: gaps, Dropped: q.Recorded - len(changes)}, nil
}

func gap(g state.Gap) api.Gap { return api.Gap{From: stamp(g.From), To: stamp(g.To)} }

func recentGap(s *state.Snapshot, now time.Time) *api.Gap {
	if last := len(s.Gaps) - 1; last >= 0 && now.Sub(s.Gaps[last].To) < s.Thresholds.Evicted {
		return new(gap(s.Gaps[last]))
	}
	return nil
}
