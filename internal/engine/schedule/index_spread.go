package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// spreadCounts has the pods that one spread constraint counts, by domain.
type spreadCounts struct {
	constraint *record.Spread
	namespace  string
	eligible   bitset.Set

	labels   *labelIndex
	byDomain map[*domain]int
}

// keptSpreadCounts is enough for the constraints of one pod, so that its replicas are placed without counting them all again.
const keptSpreadCounts = 4

// countSpread mirrors the scheduler's calPreFilterState. The latest counts are kept, and follow each binding.
func (q *query) countSpread(c *record.Spread, eligible bitset.Set) *spreadCounts {
	namespace := q.pod.Namespace()
	for _, kept := range q.spreadCounts {
		if kept.constraint == c && kept.namespace == namespace && slices.Equal(kept.eligible, eligible) {
			return kept
		}
	}
	counts := &spreadCounts{
		constraint: c,
		namespace:  namespace,
		eligible:   slices.Clone(eligible),
		labels:     q.label(c.TopologyKey),
		byDomain:   map[*domain]int{},
	}
	for b := range q.picked(namespace, c.Selector) {
		if countsInSpread(b) && eligible.Has(b.node) {
			counts.byDomain[counts.labels.of(b.node)]++
		}
	}
	if len(q.spreadCounts) == keptSpreadCounts {
		q.spreadCounts = slices.Delete(q.spreadCounts, 0, 1)
	}
	q.spreadCounts = append(q.spreadCounts, counts)
	return counts
}

func countsInSpread(b boundPod) bool { return !b.nominated && !b.Is(record.Terminating) }

// matches reports whether the constraint picks a pod on a node that takes part in it.
func (c *spreadCounts) matches(p *record.Pod, node int) bool {
	return c.eligible.Has(node) && p.Namespace() == c.namespace && c.constraint.Selector.Picks(p)
}

// update notes a pod that has been bound (+1) or removed (-1).
func (c *spreadCounts) update(b boundPod, change int) {
	if countsInSpread(b) && c.matches(b.Pod, b.node) {
		c.byDomain[c.labels.of(b.node)] += change
	}
}
