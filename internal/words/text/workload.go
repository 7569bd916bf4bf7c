package text

import (
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// ExplainWorkload explains a workload's pods by cause. One with no type is found by its name.
func ExplainWorkload(v state.View, w record.Workload, limit int) (*api.WorkloadExplanation, error) {
	q, err := begin(v, limit)
	if err != nil {
		return nil, err
	}
	x := q.explainer()
	if w.Type == "" {
		w, err = q.findWorkload(w.Namespace, w.Name)
		if err != nil {
			return nil, err
		}
	}
	facts := x.Workload(w)
	if facts == nil {
		return nil, q.noSuchWorkload(w)
	}
	e := &api.WorkloadExplanation{
		WorkloadRef: workloadRef(facts.Workload),
		FindingList: q.presentFindings(facts.Findings),
		Verdicts:    map[blame.Verdict]int{},
		Notes:       slice.Map(facts.Notes, q.noteText),
	}
	for _, g := range facts.Groups {
		e.Pods += len(g.Pods)
		e.Verdicts[g.Verdict] += len(g.Pods)
	}
	e.Causes = slice.Map(cut(q, "causes", facts.Groups), func(g explain.PodGroup) api.Cause {
		first := x.Pod(g.Pods[0])
		return api.Cause{
			Verdict:     g.Verdict,
			Pods:        len(g.Pods),
			ExamplePods: slice.Map(explain.FirstFew(g.Pods), func(p *record.Pod) string { return p.Name }),
			Eviction:    q.podStatus(first.Status).Eviction,
			Why:         q.whyOf(first),
		}
	})
	if facts.Coverage != nil {
		e.Coverage = q.coverageOf(facts.Coverage)
	}
	e.Answer = q.head
	return e, nil
}

func (q *question) coverageOf(c *explain.Coverage) *api.Coverage {
	missed := func(m explain.Missed) api.Missed {
		return api.Missed{Taints: m.Taints, Nodes: orEmpty(m.Nodes), Pools: orEmpty(m.Pools)}
	}
	return &api.Coverage{
		Selected:   c.Selected,
		Covered:    c.Covered,
		Missed:     slice.Map(c.Missed, missed),
		NearMisses: slice.Map(c.NearMisses, nearMiss),
		Fixes:      slice.Map(c.Fixes, fixOf),
	}
}
