package text

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// Coverage says which nodes and pools a DaemonSet is kept off, and what it would take to get there.
// It also returns the taints, each with the number of its nodes.
func (q *Question) Coverage(s *schedule.Scheduler, ds *record.DaemonSet) (*api.Coverage, []api.PodTaint) {
	covered, keptOff := s.Coverage(ds)
	c := &api.Coverage{Selected: covered.Len() + keptOff.Len(), Covered: covered.Len(), Missed: []api.Missed{}, NearMisses: []api.NearMiss{}}
	var (
		places  = map[string]int{}
		counted = map[taint.Taint]int{}
		taints  []*taint.Applied
		counts  []api.PodTaint
	)
	note := func(untolerated []*taint.Applied, nodes, pools []string) {
		for _, t := range untolerated {
			if _, known := counted[t.Taint]; !known {
				counted[t.Taint], taints, counts = len(taints), append(taints, t), append(counts, api.PodTaint{AgedTaint: aged(t)})
				c.NearMisses = append(c.NearMisses, q.nearMisses(taint.NewTolerations(ds.Written()), t)...)
			}
			count := &counts[counted[t.Taint]]
			count.Nodes, count.Pools = count.Nodes+len(nodes), append(count.Pools, pools...)
		}
		set := slices.SortedFunc(slices.Values(shown(untolerated)), taint.Taint.Compare)
		id := fmt.Sprint(set)
		if _, known := places[id]; !known {
			places[id], c.Missed = len(c.Missed), append(c.Missed, api.Missed{Taints: set, Nodes: []string{}, Pools: []string{}})
		}
		m := &c.Missed[places[id]]
		m.Nodes, m.Pools = append(m.Nodes, nodes...), append(m.Pools, pools...)
	}
	for node := range keptOff.All() {
		note(slice.Map(ds.Pod.Tolerations.Untolerated(s.Nodes[node].Taints), func(t *taint.Applied) *taint.Applied {
			folded := *t
			folded.Taint = s.Taints.Folded[s.Taints.FoldedOf[s.Taints.ID(t)]]
			return &folded
		}), []string{s.Nodes[node].Name}, nil)
	}
	for _, pool := range s.MissedPools(ds) {
		note(pool.Untolerated, nil, []string{pool.String()})
	}
	passes := func(m api.Missed) bool {
		return slices.ContainsFunc(m.Taints, func(t taint.Taint) bool { return t.Class.Passing() })
	}
	slices.SortStableFunc(c.Missed, func(a, b api.Missed) int { return order.Bools(passes(a), passes(b)) })
	c.Fixes = q.coverageFixes(ds, taints)
	return c, OrEmpty(counts)
}

func (q *Question) coverageFixes(ds *record.DaemonSet, taints []*taint.Applied) []api.Fix {
	fixes := []api.Fix{}
	offer := func(taints []*taint.Applied, description string) {
		if len(taints) > 0 {
			fixes = append(fixes, q.ForTemplate(q.TolerationFix(ds.Pod, taints, description), ds.Written()))
		}
	}
	offer(slice.Filter(taints, func(t *taint.Applied) bool { return !t.Class.Passing() }),
		"If it belongs on these nodes too, give its template these tolerations.")
	offer(slice.Filter(taints, func(t *taint.Applied) bool { return t.Class == taint.Startup }),
		"If it is the agent that a startup taint waits for, give its template these tolerations.")
	return fixes
}

// ForTemplate has a fix list the tolerations that a template has, without those that its pods get on top.
func (q *Question) ForTemplate(fix api.Fix, written []corev1.Toleration) api.Fix {
	const key = "tolerations:"
	if fix.Kind != api.Tolerate || !strings.HasPrefix(fix.Text, key) {
		return fix
	}
	fix.Text = key
	for _, t := range fix.Tolerations {
		fix.Text += tolerationYAML(t)
	}
	for _, t := range written {
		if t.Value != "" {
			t.Value = q.showValue(t.Value)
		}
		fix.Text += tolerationYAML(t)
	}
	return fix
}
