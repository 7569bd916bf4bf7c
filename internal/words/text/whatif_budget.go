package text

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// budget is a disruption budget, as it stands in the course of a drain.
type budget struct {
	*record.Budget
	record.BudgetCount
	// shown is how many healthy pods the snapshot has, whatever the status says.
	shown int
	// allowance is what it allowed at first, less the evictions since. Past that each waits for a replacement.
	allowance int
	// due counts its pods that have yet to leave the drained nodes.
	due       int
	consulted bool
	// holdsUnready says that it has refused a pod that is not ready.
	holdsUnready bool
}

func (b *budget) slows() bool { return b.allowance < 0 }

// ledger finds the budgets that cover a pod.
type ledger struct {
	all []*budget // in order
	// anchored has each budget under the labels that its pods must have, or under none.
	anchored map[anchor][]*budget
	covering map[labelled][]*budget
}

type anchor struct{ namespace, key, value string }

type labelled struct {
	*record.Template
	own record.Labels
}

func newLedger(s *state.Snapshot, records record.Table[*record.Budget]) *ledger {
	l := &ledger{anchored: map[anchor][]*budget{}, covering: map[labelled][]*budget{}}
	for _, key := range slices.SortedFunc(maps.Keys(records), record.Key.Compare) {
		b := &budget{Budget: records[key]}
		label, values := b.Selector.Anchor()
		if l.all = append(l.all, b); label == "" {
			values = []string{""}
		}
		for _, value := range values {
			at := anchor{key.Namespace, label, value}
			l.anchored[at] = append(l.anchored[at], b)
		}
	}
	for p, n := range s.Pods() {
		for _, b := range l.of(p) {
			b.tally(p, n)
		}
	}
	for _, b := range l.all {
		if b.Count != nil {
			b.BudgetCount = *b.Count
		} else {
			b.derive()
		}
		b.allowance = max(0, b.Healthy-b.Desired)
	}
	return l
}

func (l *ledger) of(p *record.Pod) []*budget {
	if len(l.all) == 0 {
		return nil
	}
	key := labelled{p.Template, p.OwnLabels}
	found, known := l.covering[key]
	if !known {
		candidates := slices.Clone(l.anchored[anchor{namespace: p.Namespace()}])
		for label, value := range p.Labels.All() {
			candidates = append(candidates, l.anchored[anchor{p.Namespace(), label, value}]...)
		}
		found = slice.Filter(candidates, func(b *budget) bool { return b.Selector.Picks(p) })
		l.covering[key] = found
	}
	return found
}

// tally and derive stand in for the disruption controller where the status cannot be used.
// The pods that exist stand for the replicas that their controllers want.
func (b *budget) tally(p *record.Pod, n *state.Node) {
	if serves(p, n) {
		b.shown++
	}
	scaled := b.MaxUnavailable != nil || b.MinAvailable != nil && b.MinAvailable.Type == intstr.String
	if p.Live() && (scaled && p.Workload.Name != "" || !scaled && b.MinAvailable != nil) {
		b.Expected++
	}
	b.Failed = b.Failed || scaled && slices.Contains([]string{"daemonset", "job", "cronjob", "node"}, p.Workload.Type)
}

func (b *budget) derive() {
	b.Healthy = b.shown
	// Amounts that do not parse were refused on reading.
	if b.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(b.MaxUnavailable, b.Expected, true)
		b.Desired = max(0, b.Expected-unavailable)
	} else if b.MinAvailable != nil {
		b.Desired, _ = intstr.GetScaledValueFromIntOrPercent(b.MinAvailable, b.Expected, true)
	}
	if b.Failed {
		b.Healthy, b.Desired = 0, 0
	}
}

// refusing mirrors the API server's eviction handler. It returns the budgets that refuse, and the one that an eviction spends.
func (l *ledger) refusing(f *fate) (refusing []*budget, spends *budget) {
	budgets := l.of(f.Pod)
	if len(budgets) == 0 || f.current.Is(record.Unready) && !f.current.Is(record.Started) {
		return nil, nil
	}
	for _, b := range budgets {
		b.consulted = true
	}
	switch b := budgets[0]; {
	case len(budgets) > 1:
		return budgets, nil
	case f.unready && (b.AlwaysAllows || b.Desired > 0 && b.Healthy >= b.Desired):
		return nil, nil
	case !b.Failed && b.Expected > 0 && b.Healthy > b.Desired:
		return nil, b
	}
	budgets[0].holdsUnready = budgets[0].holdsUnready || f.unready
	return budgets, nil
}
