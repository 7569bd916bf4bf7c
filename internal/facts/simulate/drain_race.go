package simulate

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
)

// kubectl asks for all of a node's pods at once, so their order is chance. These functions choose the worst order, or the best.

// raceForBudgets has a budget spent first on a pod that will not be replaced.
func (d *drain) raceForBudgets(waiting []*Outcome) {
	// The order matters only to a budget whose pods differ.
	first := map[*budget]*Outcome{}
	mixed := map[*budget]bool{}
	for _, o := range waiting {
		for _, b := range d.budgets.of(o.Pod) {
			if other := first[b]; other == nil {
				first[b] = o
			} else if other.Template != o.Template || len(o.Claims) > 0 {
				mixed[b] = true
			}
		}
	}
	lost := map[*Outcome]bool{}
	for _, o := range waiting {
		if covering := d.budgets.of(o.Pod); len(covering) > 0 && mixed[covering[0]] {
			tried := d.tryReplacing(boundPod{o.current, o.node})[0]
			lost[o] = tried.NoNode != nil || tried.Then.neverStarts()
		}
	}
	d.race(waiting, func(a, b *Outcome) int { return order.Bools(lost[b], lost[a]) })
}

// raceForRoom gives room last to the replacements that a budget can least do without.
func (d *drain) raceForRoom(gone []*Outcome) {
	spare := map[*Outcome]int{}
	contested := false
	for _, o := range gone {
		spare[o] = math.MaxInt
		for _, b := range d.budgets.of(o.Pod) {
			if b.toEvict > 0 {
				spare[o] = b.Healthy - b.Desired - b.toEvict
				contested = true
			}
		}
	}
	d.race(gone, func(a, b *Outcome) int {
		if spare[a] != spare[b] || !contested {
			return cmp.Compare(spare[b], spare[a])
		}
		// A small pod that comes first can keep a large one out, and so leave room that the large one would have used up.
		return largerFirst(a, b)
	})
}

func largerFirst(a, b *Outcome) int {
	by := func(resource corev1.ResourceName) int {
		return cmp.Compare(b.Requests.Of(resource), a.Requests.Of(resource))
	}
	return cmp.Or(by(corev1.ResourceCPU), by(corev1.ResourceMemory))
}

func (d *drain) race(pods []*Outcome, worstFirst func(a, b *Outcome) int) {
	slices.SortStableFunc(pods, worstFirst)
	if d.bestCase {
		slices.Reverse(pods)
	}
}
