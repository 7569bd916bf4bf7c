package text

import (
	"cmp"
	"math"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
)

// kubectl asks for all of a node's pods at once, so their order is chance. These functions choose the worst, or for a lucky drain the best.

// raceForBudgets has a budget spent first on a pod that will not be replaced.
func (d *drain) raceForBudgets(waiting []*fate) {
	first, mixed := map[*budget]*fate{}, map[*budget]bool{}
	for _, f := range waiting {
		for _, b := range d.budgets.of(f.Pod) {
			if other := first[b]; other == nil {
				first[b] = f
			} else if other.Template != f.Template || len(f.Claims) > 0 {
				mixed[b] = true
			}
		}
	}
	lost := map[*fate]bool{}
	for _, f := range waiting {
		if budgets := d.budgets.of(f.Pod); len(budgets) > 0 && mixed[budgets[0]] {
			failed, _ := d.try(d.after, resident{f.current, f.node})
			lost[f] = f.Workload.Name == "" || len(failed) > 0
		}
	}
	d.race(waiting, func(a, b *fate) int { return order.Bools(lost[b], lost[a]) })
}

// raceForRoom gives room last to the replacements that a budget can least do without.
func (d *drain) raceForRoom(gone []*fate) {
	spare := map[*fate]int{}
	for _, f := range gone {
		spare[f] = math.MaxInt
		for _, b := range d.budgets.of(f.Pod) {
			if b.due > 0 {
				spare[f] = b.Healthy - b.Desired - b.due
			}
		}
	}
	d.race(gone, func(a, b *fate) int { return cmp.Compare(spare[b], spare[a]) })
}

func (d *drain) race(pods []*fate, worstFirst func(a, b *fate) int) {
	if slices.SortStableFunc(pods, worstFirst); d.lucky {
		slices.Reverse(pods)
	}
}
