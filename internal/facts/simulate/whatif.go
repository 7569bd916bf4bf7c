package simulate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Result is the difference that a change makes. Its lists are by name, and leave out the namespaces that are filtered out.
type Result struct {
	// Nodes are the changed ones, as they would be.
	Nodes []*state.Node
	// Pods are the live pods on those nodes. Preempted are pods on other nodes, in the order in which they go.
	Pods, Preempted []*Outcome
	// Freed and Blocked are pending pods. Freed also has the Terminating pods that an out-of-service taint removes.
	Freed, Blocked []*Outcome
	// Finished are the finished pods that are deleted.
	Finished []*record.Pod
	// Emptied have all their replicas evicted. Down have none that serves, for a time or for good.
	Emptied       []EmptiedWorkload
	Down          []DownWorkload
	Unschedulable []UnschedulableWorkload
	DaemonSets    []DaemonSetChange
	// Unreadable are the kinds that the result depends on, and that cannot be read.
	Unreadable []string
	Findings   Findings

	// Fork is the cluster with the change applied, before any pod has moved.
	Fork *state.Snapshot
	closing
}

// closing is what a change adds that keeps pods out.
type closing struct {
	nodeTaints []taint.Applied
	// deviceKeys has, for each pod that a new taint on devices keeps out, that taint's key.
	deviceKeys map[*record.Pod]string
}

// ClosingKey returns that of the first added taint which keeps the pod out, or "".
func (c *closing) ClosingKey(p *record.Pod) string {
	if untolerated := p.Tolerations.Untolerated(c.nodeTaints); len(untolerated) > 0 {
		return untolerated[0].Key
	}
	return c.deviceKeys[p]
}

// WaitsForOldPod reports an evicted pod that stays Terminating on an unreachable node, and whose replacement does not start.
func (r *Result) WaitsForOldPod(o *Outcome) bool {
	lingers := o.Evicted && o.Bound() && unreachable(r.Fork.Node(o.Node()))
	return lingers && o.Then != Unmanaged && o.Then.neverStarts()
}

// Touched returns the pods on the nodes, the freed and the preempted.
func (r *Result) Touched() []*Outcome { return slices.Concat(r.Pods, r.Freed, r.Preempted) }

// NeededPools names the pools that the result counts on to add nodes, in order.
func (r *Result) NeededPools() []string {
	refusals := refusalsOf(r.Touched())
	for _, w := range r.Unschedulable {
		refusals[w.NoNode] = true
	}
	return willingPools(refusals)
}

// UndatedKeys returns the keys of the taints that have no date, and that pods on the nodes are counting down for.
func (r *Result) UndatedKeys() []string {
	keys := map[string]bool{}
	for _, n := range r.Nodes {
		for _, t := range n.Taints {
			if t.Source == taint.Undated && t.Evicts() && len(n.Timers) > 0 {
				keys[t.Key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// whatIf is a change to some nodes, played out. Its own simulator has the change, and before has the cluster as it is.
type whatIf struct {
	*simulator
	before *simulator
	closing

	nodes []*state.Node
	// pods are the live pods on the nodes, and freed and blocked are pending. Each list is by name.
	pods, freed, blocked []*Outcome
	daemonSets           []DaemonSetChange
	// found starts with the findings that only the driver knows.
	found *findingSet
}

// newWhatIf follows the pods on the changed nodes of a fork. No pod has left yet.
func newWhatIf(before *simulator, fork *state.Snapshot, nodes []*state.Node, added ...taint.Applied) *whatIf {
	w := &whatIf{
		simulator: before.on(fork),
		before:    before,
		closing:   closing{nodeTaints: added},
		nodes:     nodes,
		found:     newFindingSet(fork),
	}
	for _, n := range nodes {
		was := before.Node(n.Name)
		node := w.nodeIndex(n.Name)
		for _, p := range n.Pods {
			switch {
			case p.Live():
				o := w.follow(p, node)
				o.served = state.Serves(p, was)
				o.Changed = o.Timer != was.Timers[p]
				w.pods = append(w.pods, o)
			case !p.Is(record.Terminating) && taintsEvict(n, p) && !taintsEvict(was, p):
				w.finished = append(w.finished, p)
			}
		}
	}
	slices.SortFunc(w.pods, byName)
	return w
}

func taintsEvict(n *state.Node, p *record.Pod) bool {
	return eviction.GraceOf(p.Tolerations, n.Taints).Taint != nil
}

// newTaint describes a taint that is added to a running node now.
func (c Cluster) newTaint(t corev1.Taint) taint.Applied {
	applied := c.Describe(t)
	applied.Since = c.Now
	applied.Source = taint.FromObservation
	applied.OnRunningNode = true
	return applied
}

// evictByTimers plays a change in which only taints evict. The pending pods are queued first, and then the replacements.
func (w *whatIf) evictByTimers() {
	due := countingDown(w.pods)
	for _, o := range due {
		w.evict(o)
	}
	w.freeTerminatingPods()
	w.queuePendingPods()
	w.startDaemonSets()
	for _, o := range due {
		w.replace(o)
	}
	w.scheduleQueue()
}

// freeTerminatingPods deletes by force what is Terminating on a dead node that the change marks as out of service.
func (w *whatIf) freeTerminatingPods() {
	for _, n := range w.nodes {
		if !outOfService(n) || outOfService(w.before.Node(n.Name)) {
			continue
		}
		lingering := slice.Filter(n.Pods, func(p *record.Pod) bool { return p.Is(record.Terminating) && len(p.Finalizers()) == 0 })
		slices.SortFunc(lingering, oldestFirst)
		for _, p := range lingering {
			o := w.endTerminating(p, w.nodeIndex(n.Name))
			o.Before = explain.Terminating
			w.freed = append(w.freed, o)
		}
	}
}

// countingDown returns the pods that are still there and have a timer, by deadline.
func countingDown(pods []*Outcome) []*Outcome {
	due := slice.Filter(pods, func(o *Outcome) bool { return o.Timer != nil && !o.Evicted })
	slices.SortFunc(due, func(a, b *Outcome) int {
		if byDeadline := a.Deadline().Compare(b.Deadline()); byDeadline != 0 {
			return byDeadline
		}
		return byAge(a, b)
	})
	return due
}

// result sums up a change that has been played.
func (w *whatIf) result(cause cause) (*Result, error) {
	return w.summarise(cause, w.emptiedWorkloads(), w.unschedulableWorkloads())
}

func (w *whatIf) summarise(cause cause, emptied []EmptiedWorkload, unschedulable []UnschedulableWorkload) (*Result, error) {
	w.markCausedPreemptions(w.pods)
	for _, o := range w.freed {
		w.markVictims(o, true)
	}
	if err := w.ctx.Err(); err != nil {
		return nil, err
	}
	slices.SortFunc(w.finished, (*record.Pod).Compare)
	r := &Result{
		Nodes:         w.nodes,
		Pods:          state.Reported(w.Snapshot, w.pods),
		Preempted:     slice.Filter(state.Reported(w.Snapshot, w.preempted), func(o *Outcome) bool { return o.Changed }),
		Freed:         state.Reported(w.Snapshot, w.freed),
		Blocked:       state.Reported(w.Snapshot, w.blocked),
		Finished:      state.Reported(w.Snapshot, w.finished),
		Emptied:       emptied,
		Down:          w.downWorkloads(),
		Unschedulable: unschedulable,
		DaemonSets:    state.ReportedBy(w.Snapshot, w.daemonSets, func(ds DaemonSetChange) string { return ds.Namespace }),
		Unreadable:    slices.Sorted(maps.Keys(w.unreadable)),
		Fork:          w.Snapshot,
		closing:       w.closing,
	}
	addFindings(r, cause, w.found)
	r.Findings = w.found.result()
	return r, nil
}

// markCausedPreemptions tells the preemptions that the change causes from those that would happen anyway.
func (s *simulator) markCausedPreemptions(pods []*Outcome) {
	for _, o := range pods {
		s.markVictims(o, o.Changed)
	}
}

// markVictims follows a chain of preemptions. It ends, since each victim has a lower priority than the last.
func (s *simulator) markVictims(o *Outcome, caused bool) {
	for _, p := range o.Victims {
		if victim := s.outcomes[p]; victim != nil {
			victim.Changed = caused
			victim.preemptedByChange = caused
			s.markVictims(victim, caused)
		}
	}
}
