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

func (b *builder) addWorkloads(troubled []*workload) {
	b.gatherPending(troubled)
	memories := workloadMemories{}
	for _, w := range troubled {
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
	remembered := state.Recall[workloadMemories](b.Snapshot)
	troubled := map[record.Workload]*workload{}
	for name, memory := range remembered {
		troubled[name] = &workload{Workload: name, before: memory}
	}
	var fine []*record.Template
	isSafe := b.safetyCheck()
	isUnsafe := func(p *record.Pod) bool { return !isSafe(p) }
	for _, r := range b.podsByTemplate {
		first := r.pods[0]
		switch {
		case !first.RunsForGood():
		case first.Is(record.StableName) && !slices.ContainsFunc(r.pods, isUnsafe):
		case !first.Is(record.StableName) && slices.ContainsFunc(r.pods, isSafe):
			fine = append(fine, r.Template)
		case troubled[r.Workload] == nil:
			troubled[r.Workload] = &workload{Workload: r.Workload}
		}
	}
	for _, t := range fine {
		delete(troubled, t.Workload)
	}
	if len(troubled) == 0 {
		return nil
	}
	b.gatherPods(troubled)
	return slices.SortedFunc(maps.Values(troubled), func(x, y *workload) int { return x.Compare(y.Workload) })
}

// safetyCheck returns boundPod.isSafe for any pod, without a search for the node where that is healthy.
func (b *builder) safetyCheck() func(*record.Pod) bool {
	doubtful := map[string]*state.Node{}
	for _, n := range b.Snapshot.Nodes {
		if n.IsDown() || len(n.Timers) > 0 {
			doubtful[n.Name] = n
		}
	}
	for _, n := range b.Missing {
		doubtful[n.Name] = n
	}
	healthy := &state.Node{}
	return func(p *record.Pod) bool {
		n := doubtful[p.Node()]
		if n == nil {
			n = healthy
		}
		return p.Bound() && boundPod{Pod: p, node: n}.isSafe()
	}
}

func (b *builder) gatherPods(troubled map[record.Workload]*workload) {
	byTemplate := map[*record.Template]*workload{}
	for _, r := range b.podsByTemplate {
		if !r.pods[0].RunsForGood() { // before the lookup, since each Job has a template of its own
			continue
		}
		w := troubled[r.Workload]
		if w == nil {
			continue
		}
		byTemplate[r.Template] = w
		for _, p := range r.pods {
			w.add(p, b.Snapshot)
		}
	}
	for _, c := range b.Countdowns {
		if w := byTemplate[c.Template]; w != nil {
			w.counting = append(w.counting, c)
		}
	}
	for _, w := range troubled {
		slices.SortFunc(w.bound, func(x, y boundPod) int { return x.Compare(y.Pod) })
		slices.SortFunc(w.unbound, (*record.Pod).Compare)
	}
}

// gatherPending completes the workloads, once their pending pods have been judged.
func (b *builder) gatherPending(troubled []*workload) {
	for _, p := range b.Pending {
		i, found := slices.BinarySearchFunc(troubled, p.Workload, func(w *workload, name record.Workload) int { return w.Compare(name) })
		if found && p.RunsForGood() {
			troubled[i].pending = append(troubled[i].pending, p)
		}
	}
	for _, w := range troubled {
		w.findOwnerAndLoss(b.Snapshot)
	}
}

func (w *workload) add(p *record.Pod, s *state.Snapshot) {
	if !p.Bound() {
		w.unbound = append(w.unbound, p)
		return
	}
	n := s.Node(p.Node())
	bound := boundPod{Pod: p, node: n, evictedBy: evictedBy(s, p, n)}
	w.bound = append(w.bound, bound)
	if bound.serves() {
		w.serving++
	}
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
