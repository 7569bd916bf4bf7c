package simulate

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// create returns the outcome of a pod that has no node yet.
func (s *simulator) create(p *record.Pod) *Outcome {
	o := &Outcome{Pod: p, current: p}
	s.outcomes[p] = o
	return o
}

// podShape is all that the filters read of a pod.
type podShape struct {
	*record.Template
	*record.Details
}

// scheduleQueue places the pods in the queue, and then the replacements of the pods that those preempt.
func (s *simulator) scheduleQueue() {
	for len(s.queue) > 0 {
		queue := s.queue
		s.queue = nil
		attempts, err := s.scheduler.PlaceAll(s.ctx, slice.Map(queue, func(o *Outcome) *record.Pod { return o.current }))
		if err != nil {
			return
		}
		refusals := map[podShape]*blame.NoNode{}
		for i, o := range queue {
			if s.stopped() {
				return
			}
			if attempts[i].Node != nil {
				s.markBound(o, attempts[i])
				continue
			}
			shape := podShape{o.Template, o.Details}
			if refusals[shape] == nil {
				refusals[shape] = s.whyNoNode(o.current)
			}
			s.markRefused(o, refusals[shape])
		}
		for _, attempt := range attempts {
			for _, victim := range s.markPreempted(attempt) {
				if victim.Bound() {
					s.replace(victim)
				} else {
					s.queue = append(s.queue, victim)
				}
			}
		}
	}
}

// placeWaitingPods gives their room to the pods that are ahead in the queue.
// Those that the scheduler has refused have a chance only if nodes were added.
func (s *simulator) placeWaitingPods(nodesAdded bool) {
	waiting := slice.Filter(s.Unbound, func(p *record.Pod) bool {
		inQueue := p.Pending() && p.Scheduler == "" && p.NominatedNode() == ""
		return inQueue && (nodesAdded || !p.Is(record.Unschedulable))
	})
	slices.SortFunc(waiting, oldestFirst)
	s.queue = slice.Map(waiting, s.create)
	s.scheduleQueue()
}

// retry gives some of the unplaced pods another turn, and reports whether any of them got further.
func (s *simulator) retry(which func(*Outcome) bool) bool {
	again := slice.Filter(s.unplaced, which)
	s.unplaced = slices.DeleteFunc(s.unplaced, which)
	s.queue = append(s.queue, again...)
	s.scheduleQueue()
	return slices.ContainsFunc(again, func(o *Outcome) bool { return o.Then != Nowhere })
}

func (s *simulator) retryAll() { s.retry(func(*Outcome) bool { return true }) }

// place schedules one pod at once, and reports whether it got a node. The pods that it preempts are not replaced.
func (s *simulator) place(o *Outcome) bool {
	if s.stopped() {
		return false
	}
	attempt := s.scheduler.Place(o.current)
	if attempt.Node == nil {
		return false
	}
	s.markBound(o, attempt)
	s.markPreempted(attempt)
	return true
}

// placeOnNodes is place for a copy of a DaemonSet's pod on each of the nodes. It returns the copies that are bound.
func (s *simulator) placeOnNodes(p *record.Pod, nodes bitset.Set) (bound []*Outcome) {
	attempts, err := s.scheduler.PlaceOnNodes(s.ctx, p, nodes)
	if err != nil {
		return nil
	}
	for _, attempt := range attempts {
		if attempt.Node != nil {
			o := s.create(attempt.Pod)
			s.markBound(o, attempt)
			s.markPreempted(attempt)
			bound = append(bound, o)
		}
	}
	return bound
}

// startDaemonPod gives a DaemonSet's pod its room on a node that has just become open to it, unless it has one there.
func (s *simulator) startDaemonPod(ds *record.DaemonSet, node int) {
	if s.Nodes[node].PodOf(ds) == nil {
		s.scheduler.Bind(new(*ds.Pod), node)
	}
}

func (s *simulator) markBound(o *Outcome, attempt schedule.Attempt) {
	o.node = s.nodeIndex(attempt.Node.Name)
	o.onNode = true
	s.outcomes[o.current] = o
	o.NoNode = nil
	existing := slice.Filter(attempt.Victims, func(p *record.Pod) bool { return !p.Is(record.Proposed) })
	o.Victims = append(o.Victims, existing...)
	o.dependsOnUnreadable = s.noteUnreadable(attempt.Unknowns)
	switch {
	case len(attempt.Unknowns) > 0:
		s.start(o, Unknown)
	case attempt.EvictedAgain:
		s.start(o, EvictedAgain)
	case len(o.Victims) > 0:
		s.start(o, Preempts)
	default:
		s.start(o, Fits)
	}
}

func (s *simulator) markRefused(o *Outcome, why *blame.NoNode) {
	o.NoNode = why
	switch {
	case len(why.Pools) > 0:
		s.start(o, NeedsNode)
	case len(why.Unknowns) > 0:
		o.dependsOnUnreadable = true
		s.start(o, Unknown)
	case o.DeviceClaims && s.newNodesLackDevices:
		s.start(o, Unknown)
	default:
		o.Then = Nowhere
		s.unplaced = append(s.unplaced, o)
	}
}

// markPreempted returns the outcomes of an attempt's victims, which the scheduler has taken off their node.
func (s *simulator) markPreempted(attempt schedule.Attempt) (victims []*Outcome) {
	for _, p := range attempt.Victims {
		o := s.outcomes[p]
		// A pod that has neither an outcome nor a node name was started by startDaemonPod, or outside this trial.
		if !p.Live() || o == nil && !p.Bound() {
			continue
		}
		if o == nil {
			o = s.follow(p, s.nodeIndex(attempt.Node.Name))
			s.preempted = append(s.preempted, o)
		}
		if !o.Evicted {
			o.Timer = nil
			o.Changed = true
		}
		s.markEvicted(o)
		victims = append(victims, o)
	}
	return victims
}

func (s *simulator) whyNoNode(p *record.Pod) *blame.NoNode {
	why := s.scheduler.Unplaced(p)
	s.noteUnreadable(why.Unknowns)
	return &why
}

// noteUnreadable reports whether any of the demands is unchecked for lack of a kind.
func (s *simulator) noteUnreadable(unknowns []schedule.Unknown) (found bool) {
	for _, u := range unknowns {
		leftOut := s.FromFiles && blame.OnlySetsLimits(u.Resource)
		if u.Resource != "" && !leftOut {
			s.unreadable[u.Resource] = true
			found = true
		}
	}
	return found
}

// boundPod is a pod, and the index of its node.
type boundPod struct {
	*record.Pod
	node int
}

// tryReplacing evicts and replaces some pods in a trial, and returns their outcomes.
func (s *simulator) tryReplacing(pods ...boundPod) (outcomes []*Outcome) {
	s.trial(func(trial *simulator) {
		trial.sparesJobs = true
		for _, p := range pods {
			o := trial.follow(p.Pod, p.node)
			trial.evict(o)
			trial.replace(o)
			outcomes = append(outcomes, o)
		}
		trial.scheduleQueue()
	})
	return outcomes
}
