package report

import (
	"maps"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// This file gathers the workloads that may be in trouble. Outages, quorums and last replicas are each judged in a file of their own.

// Undecided is a finding that the objects neither show nor rule out: the workload has not recovered since
// the exporter first looked, and what took it down may have left no trace. It keeps an alert firing, and starts none.
type Undecided struct {
	Kind     Kind
	Workload record.Workload
}

// workload is the unfinished pods of one workload. Each list is in a stable order.
type workload struct {
	record.Workload
	bound    []boundPod
	unbound  []*record.Pod
	pending  []PendingPod // the unbound that wait for the scheduler
	counting []Countdown  // soonest first
	serving  int

	// owner is nil if it is gone or is not read. ownerKnown tells which.
	owner      *record.Owner
	ownerKnown bool
	// seenLoss is nil unless the exporter has seen the workload serve.
	seenLoss *state.Loss
	before   workloadMemory
}

// workloadMemory is what one report hands on to the next. It keeps a finding open, and never starts one.
type workloadMemory struct {
	outage *Outage
	quorum *LostQuorum
	notice *LosingAll
	// example is one of its pods, for the time in which it has none.
	example *record.Pod
	// lossAt tells by changing that a pod has served between two reports.
	lossAt time.Time
	// emptySince is since when it has had no pod, or zero.
	emptySince time.Time
}

type workloadMemories map[record.Workload]workloadMemory

func (b *builder) addWorkloads() {
	memories := workloadMemories{}
	for _, w := range b.troubledWorkloads() {
		memory := workloadMemory{example: w.example(), lossAt: w.seenLossAt()}
		if !w.hasPods() {
			memory.emptySince = order.Earlier(w.before.emptySince, b.clock.now)
		}
		if b.isWanted(w, memory.emptySince) {
			memory.outage = b.addOutage(w)
			memory.quorum = b.addLostQuorum(w)
			memory.notice = b.addLosingAll(w)
		} else if len(w.bound) == 0 {
			continue
		}
		if w.serving == 0 || memory.quorum != nil || memory.notice != nil {
			memories[w.Workload] = memory
		}
	}
	state.Remember(b.Snapshot, memories)
}

// troubledWorkloads returns those that have no safe pod, and the sets with stable names that lack any. They are in order.
func (b *builder) troubledWorkloads() []*workload {
	unsafe := b.unsafePods()
	remembered := state.Recall[workloadMemories](b.Snapshot)
	troubled := map[record.Workload]*workload{}
	consider := func(name record.Workload) {
		if troubled[name] == nil && !b.hasSafeReplica(name, unsafe) {
			troubled[name] = b.newWorkload(name, remembered[name])
		}
	}
	for name := range remembered {
		consider(name)
	}
	for p := range unsafe {
		consider(p.Workload)
	}
	for r := range b.unbound.All() {
		if r.Pods[0].RunsForGood() {
			consider(r.Workload)
		}
	}

	for _, c := range b.Countdowns {
		if w := troubled[c.Workload]; w != nil && c.RunsForGood() {
			w.counting = append(w.counting, c)
		}
	}
	for _, p := range b.Pending {
		if w := troubled[p.Workload]; w != nil && p.RunsForGood() {
			w.pending = append(w.pending, p)
		}
	}
	for _, w := range troubled {
		w.findOwnerAndLoss(b.Snapshot)
	}
	return slices.SortedFunc(maps.Values(troubled), func(x, y *workload) int { return x.Compare(y.Workload) })
}

// unsafePods returns the bound pods of workloads that do not serve, or are counting down.
func (b *builder) unsafePods() map[*record.Pod]bool {
	unsafe := map[*record.Pod]bool{}
	for n := range b.AllNodes() {
		if n.AllPodsServe() && len(n.Timers) == 0 {
			continue
		}
		for _, p := range state.Reported(b.Snapshot, n.Pods) {
			isSafe := boundPod{Pod: p, node: n}.isSafe()
			if !isSafe && !p.Is(record.Finished) && p.RunsForGood() {
				unsafe[p] = true
			}
		}
	}
	return unsafe
}

// hasSafeReplica reports a safe pod that can stand in for the others, as one with a stable name cannot.
func (b *builder) hasSafeReplica(name record.Workload, unsafe map[*record.Pod]bool) bool {
	standsIn := func(p *record.Pod) bool { return !unsafe[p] && p.RunsForGood() && !p.Is(record.StableName) }
	for _, r := range b.bound.OfWorkload(name) {
		if slices.ContainsFunc(r.Pods, standsIn) {
			return true
		}
	}
	return false
}

func (b *builder) newWorkload(name record.Workload, before workloadMemory) *workload {
	w := &workload{Workload: name, before: before}
	w.unbound = podsOfWorkload(b.unbound, name)
	w.bound = slice.Map(podsOfWorkload(b.bound, name), func(p *record.Pod) boundPod {
		n := b.Node(p.Node())
		return boundPod{Pod: p, node: n, evictedBy: evictedBy(b.Snapshot, p, n)}
	})
	w.serving = slice.Count(w.bound, boundPod.serves)
	return w
}

// podsOfWorkload returns those that run for good, in order.
func podsOfWorkload(all record.PodsByTemplate, name record.Workload) (pods []*record.Pod) {
	for _, r := range all.OfWorkload(name) {
		pods = append(pods, r.Pods...)
	}
	pods = slices.DeleteFunc(pods, func(p *record.Pod) bool { return !p.RunsForGood() })
	slices.SortFunc(pods, (*record.Pod).Compare)
	return pods
}

// findOwnerAndLoss finds the owner and the last loss. What is known of an earlier workload of the same name does not count.
func (w *workload) findOwnerAndLoss(s *state.Snapshot) {
	w.owner, w.ownerKnown = record.OwnerOf(w.example(), s.Objects)
	var created time.Time
	if w.owner != nil {
		created = w.owner.Created()
	}
	if loss, seen := s.Losses[w.Workload]; seen && !loss.At.Before(created) {
		w.seenLoss = &loss
	}
	if pod := w.before.example; pod != nil && !pod.Created().IsZero() && pod.Created().Before(created) && !w.has(pod) {
		w.before = workloadMemory{example: w.example()}
	}
}

func (w *workload) has(pod *record.Pod) bool {
	return slices.ContainsFunc(w.pods(), pod.SameUID)
}

func (w *workload) pods() []*record.Pod {
	pods := make([]*record.Pod, 0, len(w.bound)+len(w.unbound))
	for _, p := range w.bound {
		pods = append(pods, p.Pod)
	}
	return append(pods, w.unbound...)
}

// example returns the pod that tells most about why the workload does not serve.
func (w *workload) example() *record.Pod {
	if len(w.pending) > 0 {
		return w.pending[0].Pod
	}
	for _, p := range w.bound {
		if p.Live() && !p.isSafe() {
			return p.Pod
		}
	}
	for _, p := range w.bound {
		if !p.isSafe() {
			return p.Pod
		}
	}
	if pods := w.pods(); len(pods) > 0 {
		return pods[0]
	}
	return w.before.example
}

func (w *workload) livePods() int { return slice.Count(w.pods(), (*record.Pod).Live) }

// hasPods leaves out those that are being deleted and whose owner would have replaced them by now, if it wanted to.
func (w *workload) hasPods() bool {
	return w.livePods() > 0 || len(w.bound) > 0 && !w.ReplacesAtOnce()
}

// size returns how many pods the workload should have.
func (w *workload) size() int {
	switch {
	case w.owner != nil:
		return int(w.owner.Replicas)
	case w.example().Is(record.StableName):
		return len(w.bound) + len(w.unbound)
	}
	return w.livePods()
}

// isWanted is false for a workload that has been deleted, or scaled to zero.
func (b *builder) isWanted(w *workload, emptySince time.Time) bool {
	switch {
	case w.owner != nil:
		return w.owner.Replicas > 0
	case w.ownerKnown:
		return w.livePods() > 0
	}
	return emptySince.IsZero() || !b.clock.passed(emptySince.Add(record.Replacing))
}

func (w *workload) seenLossAt() time.Time {
	if w.seenLoss == nil {
		return w.before.lossAt
	}
	return w.seenLoss.At
}

// hasRun reports whether the workload has ever been of use.
func (w *workload) hasRun() bool {
	if w.seenLoss != nil || slices.ContainsFunc(w.bound, boundPod.hasRun) {
		return true
	}
	return w.owner != nil && w.owner.HasRun(w.oldestPod())
}

// oldestPod returns when the oldest of its pods was made.
func (w *workload) oldestPod() (created time.Time) {
	for _, p := range w.pods() {
		created = order.Earlier(created, p.Created())
	}
	return created
}

// lastLoss returns when and why the last of its pods stopped serving. It is zero if nothing tells.
func (w *workload) lastLoss() state.Loss {
	var last state.Loss
	for _, p := range w.bound {
		if !p.hasRun() {
			continue
		}
		if loss := p.loss(); last.Node == "" || loss.At.After(last.At) {
			last = loss
		}
	}
	// The objects date a loss alike for every exporter, so they decide unless a later pod has come and gone.
	seen := w.seenLoss
	switch {
	case seen == nil:
		return last
	case seen.Late && last.Node == "":
		return state.Loss{Node: seen.Node, Key: seen.Key, Planned: seen.Planned}
	case !seen.Late && seen.At.Sub(last.At) > record.Replacing:
		return *seen
	case !seen.Late && last.Key == "" && seen.Node == last.Node:
		return *seen // the taint has gone, perhaps with its node
	}
	return last
}

// undecided notes that nothing can be said of a finding on the workload.
func (b *builder) undecided(kind Kind, w *workload) {
	b.Undecided = append(b.Undecided, Undecided{Kind: kind, Workload: w.Workload})
}
