package analysis

import "slices"

// SetPod adds or updates a pod.
func (s *State) SetPod(p *Pod, seen Seen) {
	defer s.lock(seen.At)()
	s.setPod(p, seen)
}

// DeletePod removes a pod, given in its final state.
func (s *State) DeletePod(last *Pod, seen Seen) {
	defer s.lock(seen.At)()
	if old := s.pods[last.namespace()][last.name]; old != nil {
		s.deletePod(old, last.uid == old.uid && last.is(condemned), seen)
	}
}

// ReplacePods takes a whole list.
func (s *State) ReplacePods(all []*Pod, seen Seen) {
	defer s.lock(seen.At)()
	for _, named := range s.pods {
		for _, p := range named {
			p.traits |= unlisted
		}
	}
	for _, p := range all {
		s.setPod(p, seen)
	}
	for _, named := range s.pods {
		for _, p := range named {
			if p.is(unlisted) {
				s.deletePod(p, false, seen)
			}
		}
	}
}

func (s *State) deletePod(p *Pod, condemnedAtLast bool, seen Seen) {
	if p.live() && (condemnedAtLast || p.is(condemned)) {
		s.noteEviction(p, seen.At)
	}
	h := s.detach(p)
	s.release(h)
	named := s.pods[p.namespace()]
	if delete(named, p.name); len(named) == 0 {
		delete(s.pods, p.namespace())
	}
}

func (s *State) setPod(p *Pod, seen Seen) {
	namespace := p.namespace()
	old := s.pods[namespace][p.name]
	if old != nil && (old.uid != p.uid || old.bound() && old.node != p.node) {
		s.deletePod(old, false, seen) // another pod under the same name
		old = nil
	}
	if old != nil {
		if old.live() && p.is(terminating) && p.is(condemned) {
			s.noteEviction(old, seen.At)
		}
		p.inherit(old, seen)
		defer s.release(s.detach(old))
	}
	if s.pods[namespace] == nil {
		s.pods[namespace] = map[string]*Pod{}
	}
	s.pods[namespace][p.name] = p
	s.retime(p, s.attach(p), seen)
}

// inherit carries over what the pod's own fields do not tell.
func (p *Pod) inherit(old *Pod, seen Seen) {
	p.name, p.timer = old.name, old.timer
	switch {
	case p.bound():
	case old.is(gated) && !p.is(gated):
		// Its PodScheduled condition has been false, and unmoved, since the gate went up.
		p.since, p.traits = unixTime(seen.At.Unix()), p.traits|ungated
	case old.is(ungated):
		p.since, p.traits = old.since, p.traits|ungated
	}
}

func (s *State) attach(p *Pod) *host {
	h := s.host(p.node.Value())
	p.slot = int32(len(h.pods))
	h.pods = append(h.pods, p)
	s.account(p, h, +1)
	return h
}

func (s *State) detach(p *Pod) *host {
	h := s.hosts[p.node.Value()]
	last := len(h.pods) - 1
	h.pods[p.slot], h.pods[last].slot = h.pods[last], p.slot
	h.pods[last] = nil
	h.pods = h.pods[:last]
	s.account(p, h, -1)
	return h
}

func (s *State) account(p *Pod, h *host, sign int) {
	if p.is(finished) {
		return
	}
	workload := p.workload.Value()
	reported := s.options.reports(workload.Namespace)
	if reported {
		count(s.tolerating, cohort{workload.Namespace, p.tolerations}, sign)
	}
	if !p.bound() {
		return
	}
	h.used.add(p.requests.amounts, int64(sign))
	if reported {
		h.countTolerators(p.tolerations, sign)
	}
	if p.live() && workload.replicated() {
		count(s.replicas, p.workload, sign)
	}
}

func (h *host) countTolerators(ts *tolerations, sign int) {
	i := slices.IndexFunc(h.tolerating, func(t tolerators) bool { return t.tolerations == ts })
	if i < 0 {
		i, h.tolerating = len(h.tolerating), append(h.tolerating, tolerators{tolerations: ts})
	}
	if h.tolerating[i].pods += sign; h.tolerating[i].pods == 0 {
		h.tolerating = slices.Delete(h.tolerating, i, i+1)
	}
}
