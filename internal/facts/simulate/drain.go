package simulate

import (
	"context"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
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
	census := newBudgetCensus(c.Snapshot)
	w, d := playDrain(before, census, nodes, drainOptions{force: force})
	if d.mayDependOnOrder() {
		_, best := playDrain(before, census, nodes, drainOptions{force: force, bestCase: true})
		d.byChance = best.stopsAt == ""
	}
	d.finish(w.pods)

	end := d.end(w.found)
	result, err := w.result(byDrain)
	return &DrainResult{result, end}, err
}

func playDrain(before *simulator, census *budgetCensus, nodes []*state.Node, options drainOptions) (*whatIf, *drain) {
	cordoned := slice.Map(nodes, before.cordoned)
	w := newWhatIf(before, before.Fork(cordoned...), cordoned, before.newTaint(taint.Unschedulable))
	d := newDrain(w.simulator, census, options)
	d.expect(w.pods)
	w.queuePendingPods()
	w.startDaemonSets()
	w.scheduleQueue()
	for _, n := range cordoned {
		d.drainNode(n)
	}
	return w, d
}

func (c Cluster) cordoned(n *state.Node) *state.Node {
	if slices.ContainsFunc(n.Taints, taint.Applied.IsCordon) {
		return n
	}
	return n.WithTaints(append(slices.Clip(n.Taints), c.newTaint(taint.Unschedulable)), c.Now)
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

	// held has each pod that stands in its way, or that it waits on somebody for.
	held []heldPod
	// stopsAt is the node on which kubectl waits for ever.
	stopsAt string
	// byChance is true if it stops, and would not in the best case.
	byChance bool
}

func newDrain(s *simulator, census *budgetCensus, options drainOptions) *drain {
	d := &drain{simulator: s, drainOptions: options, budgets: census.start()}
	s.healthWatchers = append(s.healthWatchers, func(o *Outcome, change int) {
		for _, b := range d.budgets.of(o.Pod) {
			b.Healthy += change
		}
	})
	return d
}

// expect tells the budgets which pods the drain will ask for.
func (d *drain) expect(pods []*Outcome) {
	for _, o := range pods {
		if !d.deletes(o.Pod) {
			continue
		}
		for _, b := range d.budgets.of(o.Pod) {
			b.toEvict++
		}
	}
}

// deletes mirrors kubectl's mirrorPodFilter and daemonSetFilter, which spare only the pods of an apps/v1 DaemonSet that exists.
func (d *drain) deletes(p *record.Pod) bool {
	switch {
	case p.Is(record.Mirror):
		return false
	case p.PerNode():
		return p.Is(record.Finished|record.CustomOwner) || d.isOrphan(p)
	default:
		return true
	}
}

// isOrphan reports a pod whose DaemonSet is known to be gone.
func (s *simulator) isOrphan(p *record.Pod) bool {
	if p.Workload.Type != "daemonset" || p.Is(record.CustomOwner|record.Proposed) {
		return false
	}
	daemonSets, known := record.DaemonSets.In(s.Objects)
	return known && daemonSets[record.Key{Namespace: p.Namespace(), Name: p.Workload.Name}] == nil
}

// refusal mirrors kubectl's unreplicatedFilter and daemonSetFilter. It is empty unless the pod needs --force.
func (d *drain) refusal(p *record.Pod) HoldReason {
	switch {
	case d.force || p.Is(record.Finished):
		return ""
	case p.Workload.Name == "":
		return NoController
	case d.isOrphan(p):
		return Orphaned
	default:
		return ""
	}
}

// drainNode is kubectl's turn on one node. Once the drain has stopped, it only notes what it would have met there.
func (d *drain) drainNode(n *state.Node) {
	if d.stopped() {
		return
	}
	node := d.nodeIndex(n.Name)
	pods := slice.Filter(d.scheduler.PodsOn(node), d.deletes)
	slices.SortFunc(pods, oldestFirst)
	var live []*Outcome
	for _, p := range slice.Filter(pods, (*record.Pod).Live) {
		live = append(live, d.follow(p, node))
	}
	slices.SortFunc(live, byAge)
	unmanaged := slice.Filter(pods, func(p *record.Pod) bool { return d.refusal(p) != "" })
	isReached := d.stopsAt == ""
	isEmptied := isReached && len(unmanaged) == 0

	for _, p := range unmanaged {
		d.held = append(d.held, heldPod{Pod: p, node: n.Name, reason: d.refusal(p), isMet: isReached})
	}
	for _, p := range pods {
		if p.Is(record.Terminating) && d.isStuckOnFinalizer(p) {
			d.hold(heldPod{Pod: p, node: n.Name, reason: StuckFinalizer, isMet: isEmptied})
		}
	}
	switch {
	case isEmptied:
		d.deleteEndedPods(pods, node)
		d.emptyNode(n, live)
	case isReached:
		d.leave(n, live, NodeRefused)
	default:
		d.leave(n, live, NotReached)
	}
	for _, o := range live {
		if d.refusal(o.Pod) != "" {
			o.Stays = NeedsForce
		}
	}
}

// isStuckOnFinalizer tells a finalizer that nobody is going to remove from one whose owner may still be at work.
func (s *simulator) isStuckOnFinalizer(p *record.Pod) bool {
	if len(p.Finalizers()) == 0 {
		return false
	}
	// Until its containers have stopped, a pod may be within a long grace period.
	patience := 24 * time.Hour
	if p.Is(record.Finished) {
		patience = 5 * time.Minute
	}
	return s.Now.Sub(order.Later(p.Deleted(), p.ReadyChanged())) > patience
}

// hold notes a pod, and stops the drain if kubectl would wait for it for ever.
func (d *drain) hold(p heldPod) {
	d.held = append(d.held, p)
	// kubectl asks again and again for a pod that one budget refuses. It gives up on a pod under two, and goes on.
	waitsForEver := p.reason == StuckFinalizer || p.reason == NoKubelet || p.reason == "" && len(p.budgets) == 1
	if p.isMet && waitsForEver {
		d.stopsAt = p.node
	}
}

// awaitFinalizer notes that a deleted pod goes only once somebody removes its finalizer.
func (d *drain) awaitFinalizer(p *record.Pod, node int) {
	if len(p.Finalizers()) > 0 {
		d.hold(heldPod{Pod: p, node: d.Nodes[node].Name, reason: AwaitsFinalizer, isMet: true})
	}
}

// deleteEndedPods deletes the finished pods, and waits for those that are Terminating already.
func (d *drain) deleteEndedPods(pods []*record.Pod, node int) {
	for _, p := range pods {
		switch {
		case p.Live():
		case !p.Is(record.Terminating):
			d.finished = append(d.finished, p)
			d.awaitFinalizer(p, node)
		case !d.isStuckOnFinalizer(p) && !unreachable(d.Nodes[node]):
			d.awaitFinalizer(p, node)
			d.endTerminating(p, node)
		}
	}
	d.scheduleQueue()
}

func (d *drain) emptyNode(n *state.Node, pods []*Outcome) {
	d.leave(n, d.evictAll(pods), Held)
	if !unreachable(n) {
		return
	}
	for _, p := range d.scheduler.PodsOn(d.nodeIndex(n.Name)) {
		// The API server deletes a finished pod without waiting for its kubelet.
		if p.Is(record.Terminating) && !p.Is(record.Finished) && d.deletes(p) {
			d.hold(heldPod{Pod: p, node: n.Name, reason: NoKubelet, isMet: true})
		}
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
	answer := d.budgets.ask(o)
	if len(answer.refusing) == 0 {
		o.Timer = nil
		o.Changed = true
	} else if o.Timer == nil {
		return false
	}
	o.guarded = false
	if b := answer.spends; b != nil {
		o.guarded = b.Desired > 0
		b.allowance--
		if b.slowsDrain() {
			o.Budget = b.Budget
		}
	}
	// The operator is taken to do its part, so that whatever else is in the way still shows.
	if b := answer.operated; b != nil {
		o.guarded = true
		o.Budget = b.Budget
		d.hold(heldPod{Pod: o.Pod, node: d.Nodes[o.node].Name, reason: OperatorManaged, budgets: []*budget{b}, isMet: true})
	}
	for _, b := range d.budgets.of(o.Pod) {
		b.toEvict = max(0, b.toEvict-1)
	}
	d.awaitFinalizer(o.Pod, o.node)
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
		if refusing := d.budgets.ask(o).refusing; len(refusing) > 0 {
			o.Budget = refusing[0].Budget
			d.hold(heldPod{Pod: o.Pod, node: n.Name, budgets: refusing, isMet: reason == Held})
		}
	}
}

// mayDependOnOrder reports a drain that stops after a replacement has found no room, which another order might have given it.
func (d *drain) mayDependOnOrder() bool {
	return d.stopsAt != "" && slices.ContainsFunc(d.followed, func(o *Outcome) bool { return o.Evicted })
}

// finish lets the timers run out, and the scheduler try once more.
func (d *drain) finish(pods []*Outcome) {
	for _, o := range countingDown(pods) {
		d.evict(o)
		d.replace(o)
	}
	d.retryAll()
	for _, o := range pods {
		// The node that it has just left is likely to be the emptiest.
		if o.Then == Fits && d.scheduler.OpenTo(o.Tolerations).Has(d.nodeIndex(o.Node())) {
			o.Then = Returns
		}
	}
}
