package text

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// drain mirrors kubectl drain: it cordons all the nodes, and then empties one after another.
type drain struct {
	*rehearsal
	force bool
	// lucky has the races between pods go well. Otherwise a drain that can hang does.
	lucky   bool
	budgets *ledger
	// budgetsKnown is false if they cannot be read, or the files hold none.
	budgetsKnown bool

	holds []*hold
	// stopsAt is the node on which kubectl waits for ever, and lingers says that it waits for pods that no kubelet ends.
	stopsAt string
	lingers bool
	// fails says that kubectl gives up on a pod, and goes on to the next node.
	fails     bool
	unmanaged []*fate
}

// hold is a budget's refusal of a pod.
type hold struct {
	*fate
	node    string
	budgets []*budget
}

func (d *drain) rehearse(q *Question, targets []*state.Node) (*api.WhatIf, error) {
	d.play(q, targets)
	byChance := false
	if d.stopsAt != "" {
		other := &drain{force: d.force, lucky: true}
		other.play(q, targets)
		byChance = other.stopsAt == ""
	}
	d.finish()
	outcome := d.outcome(byChance)
	w := d.answer(api.DrainNodes)
	w.Drain = outcome
	return w, nil
}

func (d *drain) play(q *Question, targets []*state.Node) {
	cordon := arriving(q, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	cordoned := slice.Map(targets, func(n *state.Node) *state.Node {
		if slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.IsCordon() }) {
			return n
		}
		return n.WithTaints(append(slices.Clip(n.Taints), cordon), q.Now)
	})
	records, known := record.Budgets.In(q.Objects)
	d.rehearsal, d.budgets, d.budgetsKnown = begin(q, q.Fork(cordoned...), cordoned, cordon), newLedger(q.Snapshot, records), known
	d.onHealth = func(f *fate, change int) {
		for _, b := range d.budgets.of(f.Pod) {
			b.Healthy += change
		}
	}
	for _, f := range slice.Filter(d.fates, func(f *fate) bool { return !f.PerNode() }) {
		for _, b := range d.budgets.of(f.Pod) {
			b.due++
		}
	}
	d.rejudge()
	d.startDaemons()
	d.pack()
	for _, n := range cordoned {
		d.empty(n)
	}
}

func (d *drain) empty(n *state.Node) {
	node, _ := d.after.Index(n.Name)
	pods := slice.Filter(d.after.PodsOn(node), func(p *record.Pod) bool { return !p.Is(record.Mirror) && (!p.PerNode() || p.Is(record.Finished)) })
	waiting := slice.Map(slice.Filter(pods, (*record.Pod).Live), func(p *record.Pod) *fate { return d.fateOf[p] })
	slices.SortFunc(waiting, func(a, b *fate) int { return a.Compare(b.Pod) })
	unmanaged := slice.Filter(waiting, func(f *fate) bool { return f.Workload.Name == "" && !d.force })
	switch d.unmanaged = append(d.unmanaged, unmanaged...); {
	case d.stopsAt != "":
		d.leave(n, waiting, api.NotReached)
	case len(unmanaged) > 0:
		d.leave(n, waiting, api.NodeRefused)
	default:
		for _, p := range pods {
			if p.Is(record.Finished) && !p.Is(record.Terminating) {
				d.finished = append(d.finished, p)
			} else if p.Is(record.Terminating) && !unreachable(n) {
				d.after.Remove(p, node)
			}
		}
		held := d.evictAll(waiting)
		d.leave(n, held, api.Held)
		retried := slices.ContainsFunc(held, func(f *fate) bool { return len(d.budgets.of(f.Pod)) == 1 })
		d.lingers = unreachable(n) && slices.ContainsFunc(d.after.PodsOn(node), func(p *record.Pod) bool { return p.Is(record.Terminating) && !p.PerNode() })
		if d.fails = d.fails || len(held) > 0; retried || d.lingers {
			d.stopsAt = n.Name
		}
	}
	for _, f := range unmanaged {
		f.reason = api.NeedsForce
	}
}

// evictAll asks for each pod, and again whenever replacements have started. It returns those that are refused for good.
func (d *drain) evictAll(waiting []*fate) []*fate {
	d.raceForBudgets(waiting)
	for len(waiting) > 0 {
		var gone []*fate
		waiting = slices.DeleteFunc(waiting, func(f *fate) bool {
			if !d.evict(f) {
				return false
			}
			gone = append(gone, f)
			return true
		})
		d.raceForRoom(gone)
		for _, f := range gone {
			d.replace(f)
		}
		// A pod that has left may be what an earlier replacement's spread or anti-affinity waited for.
		if d.pack(); len(gone) == 0 && !d.retry(d.sharingBudgets(waiting)) {
			break
		}
	}
	return waiting
}

// evict reports whether the pod goes. One that a budget holds still goes when its timer ends.
func (d *drain) evict(f *fate) bool {
	refusing, spends := d.budgets.refusing(f)
	switch {
	case len(refusing) == 0:
		f.timer, f.changed = nil, true
	case f.timer == nil:
		return false
	}
	if spends != nil {
		f.guarded = spends.Desired > 0
		if spends.allowance--; spends.slows() {
			f.budget = spends.String()
		}
	}
	for _, b := range d.budgets.of(f.Pod) {
		b.due--
	}
	d.remove(f)
	return true
}

func (d *drain) sharingBudgets(waiting []*fate) func(*fate) bool {
	holding := map[*budget]bool{}
	for _, f := range waiting {
		holding[d.budgets.of(f.Pod)[0]] = true
	}
	return func(f *fate) bool {
		return slices.ContainsFunc(d.budgets.of(f.Pod), func(b *budget) bool { return holding[b] })
	}
}

// leave notes the pods that stay, and the budgets that would refuse them: whoever mends one obstacle wants to know the next.
func (d *drain) leave(n *state.Node, staying []*fate, reason api.StayReason) {
	for _, f := range staying {
		if f.timer != nil {
			continue
		}
		f.reason, f.changed = reason, true
		if refusing, _ := d.budgets.refusing(f); len(refusing) > 0 {
			f.budget, d.holds = refusing[0].String(), append(d.holds, &hold{f, n.Name, refusing})
		}
	}
}

// finish lets the timers run out, and the scheduler try once more.
func (d *drain) finish() {
	for _, f := range d.due() {
		d.remove(f)
		d.replace(f)
	}
	d.retry(func(*fate) bool { return true })
	for _, f := range d.fates {
		// The node that it has just left is likely to be the emptiest.
		if own, _ := d.after.Index(f.Node()); f.then == api.Fits && d.after.OpenTo(f.Tolerations).Has(own) {
			f.then = api.Returns
		}
	}
	returns := func(f *fate) bool {
		return f.then == api.Returns && !f.Is(record.Pinned) && hasTaint(d.fork.Nodes[f.node], corev1.TaintNodeUnschedulable)
	}
	if slices.ContainsFunc(d.fates, returns) && slices.ContainsFunc(d.fates, func(f *fate) bool { return f.then == api.Fits }) {
		d.notes = append(d.notes, "A replacement that tolerates the cordon is counted on a drained node. If the scheduler puts it elsewhere, the others have less room.")
	}
}
