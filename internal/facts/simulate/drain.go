package simulate

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// DrainResult is how a drain would go, and what it would do to the pods.
type DrainResult struct {
	*Result
	DrainEnd
}

// Drain mirrors kubectl drain --ignore-daemonsets --delete-emptydir-data: it cordons all the nodes, and then empties one after another.
func Drain(ctx context.Context, c Cluster, nodes []*state.Node, force bool) (*DrainResult, error) {
	before := newSimulator(ctx, c)
	w, d := playDrain(before, nodes, drainOptions{force: force})
	if d.stopsAt != "" {
		_, best := playDrain(before, nodes, drainOptions{force: force, bestCase: true})
		d.byChance = best.stopsAt == ""
	}
	d.finish(w.pods)

	out := &DrainResult{DrainEnd: d.end()}
	found := newFindingSet(c.Snapshot)
	d.addObstacles(found, out.Outcome)
	w.finished = append(w.finished, d.finished...)
	var err error
	if out.Result, err = w.result(byDrain, found); err != nil {
		return nil, err
	}
	return out, nil
}

func playDrain(before *simulator, nodes []*state.Node, options drainOptions) (*whatIf, *drain) {
	cordoned := slice.Map(nodes, before.cordoned)
	w := newWhatIf(before, before.Fork(cordoned...), cordoned, before.newTaint(cordon))
	d := newDrain(w.simulator, newBudgets(before.Snapshot), options)
	d.expect(w.pods)
	w.queuePendingPods()
	w.startDaemonSets()
	w.scheduleQueue()
	for _, n := range cordoned {
		d.drainNode(n)
	}
	return w, d
}

var cordon = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

func (c Cluster) cordoned(n *state.Node) *state.Node {
	if slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.IsCordon() }) {
		return n
	}
	return n.WithTaints(append(slices.Clip(n.Taints), c.newTaint(cordon)), c.Now)
}

type drainOptions struct {
	force bool
	// bestCase has the races between pods go well. Otherwise a drain that can hang does.
	bestCase bool
}

// drain is kubectl at work on nodes that are cordoned.
type drain struct {
	*simulator
	drainOptions
	budgets *budgets

	// finished are the finished pods that it has deleted.
	finished []*record.Pod
	// held are the pods that budgets refuse, and unmanaged those over which kubectl refuses a node.
	held      []heldPod
	unmanaged []PodOnNode
	// stopsAt is the node on which kubectl waits for ever.
	stopsAt string
	// awaitsKubelet is true if what it waits for there are Terminating pods on an unreachable node.
	awaitsKubelet bool
	// fails is true if it could not evict a pod.
	fails bool
	// byChance is true if it stops, and would not in the best case.
	byChance bool
}

func newDrain(s *simulator, budgets *budgets, options drainOptions) *drain {
	s.onHealthChange = func(o *Outcome, change int) {
		for _, b := range budgets.of(o.Pod) {
			b.Healthy += change
		}
	}
	return &drain{simulator: s, drainOptions: options, budgets: budgets}
}

// expect tells the budgets which pods the drain will ask for.
func (d *drain) expect(pods []*Outcome) {
	for _, o := range pods {
		if o.PerNode() {
			continue
		}
		for _, b := range d.budgets.of(o.Pod) {
			b.toEvict++
		}
	}
}

// PodOnNode is a pod, and the node on which a drain meets it. That is not its own if it was pending, or has been replaced.
type PodOnNode struct {
	*Outcome
	NodeName string
}

type heldPod struct {
	PodOnNode
	budgets []*budget
}

// kubectlDeletes mirrors kubectl's mirrorPodFilter and daemonSetFilter.
func kubectlDeletes(p *record.Pod) bool {
	return !p.Is(record.Mirror) && (!p.PerNode() || p.Is(record.Finished))
}

func (d *drain) drainNode(n *state.Node) {
	if d.stopped() {
		return
	}
	node := d.nodeIndex(n.Name)
	pods := slice.Filter(d.scheduler.PodsOn(node), kubectlDeletes)
	var live, unmanaged []*Outcome
	for _, p := range slice.Filter(pods, (*record.Pod).Live) {
		live = append(live, d.follow(p, node))
	}
	slices.SortFunc(live, byAge)
	if !d.force {
		unmanaged = slice.Filter(live, func(o *Outcome) bool { return o.Workload.Name == "" })
	}

	switch {
	case d.stopsAt != "":
		d.leave(n, live, NotReached)
	case len(unmanaged) > 0:
		d.leave(n, live, NodeRefused)
	default:
		d.deleteEndedPods(pods, node)
		d.emptyNode(n, live)
	}
	for _, o := range unmanaged {
		o.Stays = NeedsForce
		d.unmanaged = append(d.unmanaged, PodOnNode{o, n.Name})
	}
}

// deleteEndedPods deletes the finished pods, and waits for those that are Terminating already.
func (d *drain) deleteEndedPods(pods []*record.Pod, node int) {
	for _, p := range pods {
		if p.Is(record.Terminating) {
			if !unreachable(d.Nodes[node]) {
				d.scheduler.Remove(p, node)
			}
		} else if p.Is(record.Finished) {
			d.finished = append(d.finished, p)
		}
	}
}

func (d *drain) emptyNode(n *state.Node, pods []*Outcome) {
	held := d.evictAll(pods)
	d.leave(n, held, Held)
	d.fails = d.fails || len(held) > 0

	// kubectl asks again and again for a pod that one budget refuses. It gives up on a pod under two, and goes on.
	asksForEver := slices.ContainsFunc(held, func(o *Outcome) bool { return len(d.budgets.of(o.Pod)) == 1 })
	isTerminating := func(p *record.Pod) bool { return p.Is(record.Terminating) && !p.PerNode() }
	d.awaitsKubelet = unreachable(n) && slices.ContainsFunc(d.scheduler.PodsOn(d.nodeIndex(n.Name)), isTerminating)
	if asksForEver || d.awaitsKubelet {
		d.stopsAt = n.Name
	}
}

// evictAll asks for each pod, and again whenever replacements have started. It returns those that are refused for good.
func (d *drain) evictAll(waiting []*Outcome) []*Outcome {
	d.raceForBudgets(waiting)
	for len(waiting) > 0 && !d.stopped() {
		var gone, refused []*Outcome
		for _, o := range waiting {
			if d.tryEvicting(o) {
				gone = append(gone, o)
			} else {
				refused = append(refused, o)
			}
		}
		waiting = refused
		d.raceForRoom(gone)
		for _, o := range gone {
			d.replace(o)
		}
		d.scheduleQueue()
		// A pod that has left may be what an earlier replacement's spread or anti-affinity waited for.
		if len(gone) == 0 && !d.retry(d.sharesBudgetWith(waiting)) {
			break
		}
	}
	return waiting
}

// tryEvicting reports whether the pod goes. One that a budget holds still goes when its timer ends.
func (d *drain) tryEvicting(o *Outcome) bool {
	refusing, spends := d.budgets.ask(o)
	if len(refusing) == 0 {
		o.Timer = nil
		o.Changed = true
	} else if o.Timer == nil {
		return false
	}
	if spends != nil {
		o.guarded = spends.Desired > 0
		spends.allowance--
		if spends.slowsDrain() {
			o.Budget = spends.Budget
		}
	}
	for _, b := range d.budgets.of(o.Pod) {
		b.toEvict--
	}
	d.evict(o)
	return true
}

func (d *drain) sharesBudgetWith(refused []*Outcome) func(*Outcome) bool {
	holding := map[*budget]bool{}
	for _, o := range refused {
		holding[d.budgets.of(o.Pod)[0]] = true
	}
	return func(o *Outcome) bool {
		return slices.ContainsFunc(d.budgets.of(o.Pod), func(b *budget) bool { return holding[b] })
	}
}

// leave notes the pods that stay, and the budgets that would refuse them: whoever mends one obstacle wants to know the next.
func (d *drain) leave(n *state.Node, staying []*Outcome, reason StayReason) {
	for _, o := range staying {
		if o.Timer != nil {
			continue
		}
		o.Stays = reason
		o.Changed = true
		if refusing, _ := d.budgets.ask(o); len(refusing) > 0 {
			o.Budget = refusing[0].Budget
			d.held = append(d.held, heldPod{PodOnNode{o, n.Name}, refusing})
		}
	}
}

// finish lets the timers run out, and the scheduler try once more.
func (d *drain) finish(pods []*Outcome) {
	for _, o := range countingDown(pods) {
		d.evict(o)
		d.replace(o)
	}
	d.retry(func(*Outcome) bool { return true })
	for _, o := range pods {
		// The node that it has just left is likely to be the emptiest.
		if o.Then == Fits && d.scheduler.OpenTo(o.Tolerations).Has(d.nodeIndex(o.Node())) {
			o.Then = Returns
		}
	}
}
