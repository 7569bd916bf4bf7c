package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// behindEachCure checks the pod with each cure in place, since under nodeTaintsPolicy: Honor that changes the domains.
func (f *fit) behindEachCure(closed bitset.Set) (suitable, roomy bitset.Set) {
	suitable, roomy = f.none(), f.none()
	cures := f.cures(f.copy(closed).And(f.selected), behindDedicated)
	for _, c := range cures[:min(len(cures), shortlist)] {
		used := f.used
		twin, nodes := f.cured(c), f.setOf(c.Nodes)
		some, withRoom := twin.within(nodes)
		if twin.takenBy(f.open) && !f.takenBy(f.open) { // their domains make up minDomains
			some, withRoom = nodes, nodes
		}
		suitable.Or(some)
		roomy.Or(withRoom)
		f.release(used)
	}
	return suitable, roomy
}

// behindSeveralCures returns the nodes of a few cures that only together make up minDomains, or nil.
func (f *fit) behindSeveralCures(closed bitset.Set) bitset.Set {
	if !slices.ContainsFunc(f.pod.Constraints.Spread, func(c record.Spread) bool { return c.HonorsTaints && c.MinDomains > 1 }) {
		return nil
	}
	helps := func(cures []Cure) bool {
		defer f.release(f.used)
		twin := f.cured(joined(cures))
		return twin.takenBy(twin.open)
	}
	cures := f.cures(f.copy(closed).And(f.selected), behindCustom)
	if cures = cures[:min(len(cures), shortlist)]; len(cures) < 2 || !helps(cures) {
		return nil
	}
	for i := len(cures) - 1; i >= 0 && len(cures) > 1; i-- {
		if fewer := slices.Concat(cures[:i], cures[i+1:]); helps(fewer) {
			cures = fewer
		}
	}
	return f.setOf(joined(cures).Nodes)
}

// joined returns the cure that is all of these at once.
func joined(cures []Cure) Cure {
	all := Cure{Taints: TaintsOf(cures)}
	for _, c := range cures {
		all.Nodes = append(all.Nodes, c.Nodes...)
	}
	return all
}

// cured checks the pod with a cure's tolerations.
func (f *fit) cured(c Cure) *fit {
	q := f.query
	q.tolerations = c.added(f.pod.Tolerations)
	q.tolerate(f.OpenTo(q.tolerations))
	return q.check()
}

// takenBy reports whether one of these open nodes would take the pod, if need be by preemption.
func (f *fit) takenBy(nodes bitset.Set) bool {
	return f.feasible().Intersects(nodes) || f.preemptable(nodes).Any()
}

func (s *Scheduler) setOf(nodes []int) bitset.Set {
	set := s.none()
	for _, node := range nodes {
		set.Add(node)
	}
	return set
}

// honorHelps reports whether an open node would take the pod, were nodeTaintsPolicy: Honor set where it is not.
func (f *fit) honorHelps() bool {
	return slices.ContainsFunc(f.pod.Constraints.Spread, func(c record.Spread) bool { return !c.HonorsTaints }) &&
		f.honoring(f.tolerated).feasible().Any()
}

// honoring checks the pod as if only some nodes took part in its spread.
func (f *fit) honoring(nodes bitset.Set) *fit {
	if len(f.pod.Constraints.Spread) == 0 {
		return f
	}
	q := f.query
	q.honorTaints = true
	q.tolerate(nodes)
	return q.check()
}
