package simulate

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
	// serving is how many healthy pods the snapshot has, whatever the status says.
	serving int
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

// budgets finds the budgets that cover a pod.
type budgets struct {
	all []*budget // by namespace and name
	// byLabel has each budget under the labels that its pods must have, or under no label.
	byLabel  map[namespacedLabel][]*budget
	covering map[podLabels][]*budget
}

type namespacedLabel struct{ namespace, key, value string }

// podLabels is all that a selector reads of a pod.
type podLabels struct {
	template *record.Template
	own      record.Labels
}

func newBudgets(s *state.Snapshot) *budgets {
	bs := &budgets{byLabel: map[namespacedLabel][]*budget{}, covering: map[podLabels][]*budget{}}
	records, _ := record.Budgets.In(s.Objects)
	for _, key := range slices.SortedFunc(maps.Keys(records), record.Key.Compare) {
		bs.add(&budget{Budget: records[key]})
	}
	for p, n := range s.Pods() {
		for _, b := range bs.of(p) {
			b.countPod(p, n)
		}
	}
	for _, b := range bs.all {
		if b.Count != nil {
			b.BudgetCount = *b.Count
		} else {
			b.deriveStatus()
		}
		b.allowance = max(0, b.Healthy-b.Desired)
	}
	return bs
}

func (bs *budgets) add(b *budget) {
	bs.all = append(bs.all, b)
	key, values := b.Selector.Anchor()
	if key == "" {
		values = []string{""}
	}
	for _, value := range values {
		label := namespacedLabel{b.Namespace, key, value}
		bs.byLabel[label] = append(bs.byLabel[label], b)
	}
}

// of returns the budgets that cover a pod.
func (bs *budgets) of(p *record.Pod) []*budget {
	if len(bs.all) == 0 {
		return nil
	}
	labels := podLabels{p.Template, p.OwnLabels}
	found, known := bs.covering[labels]
	if !known {
		candidates := slices.Clone(bs.byLabel[namespacedLabel{namespace: p.Namespace()}])
		for key, value := range p.Labels.All() {
			candidates = append(candidates, bs.byLabel[namespacedLabel{p.Namespace(), key, value}]...)
		}
		found = slice.Filter(candidates, func(b *budget) bool { return b.Selector.Picks(p) })
		bs.covering[labels] = found
	}
	return found
}

// unscalable are the types of workload that have no scale subresource.
var unscalable = []string{"daemonset", "job", "cronjob", "node"}

// countPod and deriveStatus mirror the disruption controller's getExpectedPodCount, for a budget whose status cannot be used.
// The pods that exist stand for the replicas that their controllers want.
func (b *budget) countPod(p *record.Pod, n *state.Node) {
	if state.Serves(p, n) {
		b.serving++
	}
	hasPercentage := b.MinAvailable != nil && b.MinAvailable.Type == intstr.String
	needsScale := b.MaxUnavailable != nil || hasPercentage
	expected := b.MinAvailable != nil
	if needsScale {
		expected = p.Workload.Name != ""
		b.Failed = b.Failed || slices.Contains(unscalable, p.Workload.Type)
	}
	if expected && p.Live() {
		b.Expected++
	}
}

func (b *budget) deriveStatus() {
	if b.Failed {
		return
	}
	b.Healthy = b.serving
	// Amounts that do not parse were refused on reading.
	if b.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(b.MaxUnavailable, b.Expected, true)
		b.Desired = max(0, b.Expected-unavailable)
	} else if b.MinAvailable != nil {
		b.Desired, _ = intstr.GetScaledValueFromIntOrPercent(b.MinAvailable, b.Expected, true)
	}
}

// ask mirrors the API server's EvictionREST.Create. It returns the budgets that refuse, and the one that the eviction would spend.
func (bs *budgets) ask(o *Outcome) (refusing []*budget, spends *budget) {
	covering := bs.of(o.Pod)
	isPending := o.current.Is(record.Unready) && !o.current.Is(record.Started)
	if len(covering) == 0 || isPending {
		return nil, nil
	}
	for _, b := range covering {
		b.consulted = true
	}
	if len(covering) > 1 {
		return covering, nil
	}
	b := covering[0]
	isMet := b.Desired > 0 && b.Healthy >= b.Desired
	if o.unready && (b.AlwaysAllows || isMet) {
		return nil, nil
	}
	if !b.Failed && b.Expected > 0 && b.Healthy > b.Desired {
		return nil, b
	}
	b.holdsUnready = b.holdsUnready || o.unready
	return covering, nil
}
