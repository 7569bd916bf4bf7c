package simulate

import (
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// budgetCensus is what the snapshot's pods say about its disruption budgets. The drains of one question share it.
type budgetCensus struct {
	*report.Budgets
	// serving counts the healthy pods, whatever the status says.
	serving map[*record.Budget]int
	// pending has the oldest pod that waits for a node.
	pending map[*record.Budget]*record.Pod
}

func newBudgetCensus(s *state.Snapshot) *budgetCensus {
	c := &budgetCensus{Budgets: report.BudgetsOf(s), serving: map[*record.Budget]int{}, pending: map[*record.Budget]*record.Pod{}}
	all := c.start()
	for p, n := range s.Pods() {
		for _, b := range all.of(p) {
			if state.Serves(p, n) {
				c.serving[b.Budget]++
			}
			if oldest := c.pending[b.Budget]; p.Pending() && (oldest == nil || oldestFirst(p, oldest) < 0) {
				c.pending[b.Budget] = p
			}
		}
	}
	return c
}

// start returns the budgets as they stand before a drain.
func (c *budgetCensus) start() *budgets {
	return &budgets{census: c, met: map[*record.Budget]*budget{}, covering: map[podLabels][]*budget{}}
}

// budgets are those of one drain.
type budgets struct {
	census   *budgetCensus
	met      map[*record.Budget]*budget
	covering map[podLabels][]*budget
}

// podLabels is all that a selector reads of a pod.
type podLabels struct {
	template *record.Template
	own      record.Labels
}

// budget is a disruption budget, as it stands in the course of a drain.
type budget struct {
	*record.Budget
	record.BudgetCount
	// allowance is what it allowed at first, less the evictions since. Below zero, each eviction has waited for a replacement.
	allowance int
	// toEvict counts its pods that have yet to leave the drained nodes.
	toEvict int
	// consulted is true once an eviction has depended on it.
	consulted bool
	// holdsUnready is true once it has refused a pod that is not ready.
	holdsUnready bool
}

func (b *budget) slowsDrain() bool { return b.allowance < 0 }

// of returns the budgets that cover a pod.
func (bs *budgets) of(p *record.Pod) []*budget {
	key := podLabels{p.Template, p.OwnLabels}
	found, known := bs.covering[key]
	if !known {
		found = slice.Map(bs.census.Covering(p), bs.standing)
		bs.covering[key] = found
	}
	return found
}

func (bs *budgets) standing(r *record.Budget) *budget {
	if bs.met[r] == nil {
		count := bs.census.Count(r)
		bs.met[r] = &budget{Budget: r, BudgetCount: count, allowance: max(0, count.Healthy-count.Desired)}
	}
	return bs.met[r]
}

// consulted returns the budgets that an eviction has depended on, by namespace and name.
func (bs *budgets) consulted() []*budget {
	all := slice.Filter(slices.Collect(maps.Values(bs.met)), func(b *budget) bool { return b.consulted })
	slices.SortFunc(all, func(a, b *budget) int { return a.Compare(b.Key) })
	return all
}

// evictionAnswer is what becomes of a request to evict a pod. It is zero if no budget has a say.
type evictionAnswer struct {
	// refusing are the budgets that refuse, and spends is the one that the eviction counts against.
	refusing []*budget
	spends   *budget
	// operated is a budget that refuses on purpose, while its operator moves the pod.
	operated *budget
}

// ask mirrors the API server's EvictionREST.Create.
func (bs *budgets) ask(o *Outcome) evictionAnswer {
	covering := bs.of(o.Pod)
	if len(covering) == 0 || o.current.InPendingPhase() {
		return evictionAnswer{}
	}
	for _, b := range covering {
		b.consulted = true
	}
	if len(covering) > 1 {
		return evictionAnswer{refusing: covering}
	}
	b := covering[0]
	switch {
	case o.unready && b.LetsUnreadyGo(b.Budget):
		return evictionAnswer{}
	case b.HasSpare():
		return evictionAnswer{spends: b}
	case b.NeverAllows() && report.OperatorOf(b.Budget, o.Pod).Name != "":
		return evictionAnswer{operated: b}
	}
	b.holdsUnready = b.holdsUnready || o.unready
	return evictionAnswer{refusing: covering}
}
