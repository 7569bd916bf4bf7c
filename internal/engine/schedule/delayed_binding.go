package schedule

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// binding is the ways in which a delayed claim could get its volume.
type binding struct {
	delayedClaim
	// volumes are those that exist and match, the smallest first.
	volumes []*freeVolume
	// provisioned has the nodes where it needs none of them.
	provisioned bitset.Set
}

// keepBindable mirrors FindPodVolumes: it keeps the nodes where each claim finds a volume, or can have one made.
func (q *query) keepBindable(o *outcome, claims []delayedClaim) {
	bindings := q.bindings(o, claims)
	competing := 0
	for _, b := range bindings {
		nodes := q.Sets.Copy(b.provisioned)
		for _, v := range b.volumes {
			if !v.taken {
				v.nodes.addTo(nodes)
			}
		}
		reason := Reason{Code: ClaimBindsElsewhere, Name: b.Name}
		if !nodes.Any() {
			reason.Code = ClaimFindsNoVolume
		}
		q.require(o, nodes, reason)
		if len(b.volumes) > 0 {
			competing++
		}
	}
	if competing > 1 {
		q.assign(bindings, o.pass)
	}
}

// bindings has the smallest claim first, which is the order in which the scheduler serves them.
func (q *query) bindings(o *outcome, claims []delayedClaim) (all []binding) {
	for _, claim := range claims {
		b := binding{delayedClaim: claim}
		if v := q.storage.assumed[claim.Claim]; v != nil {
			b.provisioned = q.reach(v.Volume)
		} else {
			b.provisioned = q.provisionable(o, claim)
			b.volumes = q.matchingVolumes(o, claim.Claim)
		}
		if name := claim.Unbound.SelectedNode; name != "" {
			b.provisioned.And(q.named(name))
			b.volumes = nil
		}
		all = append(all, b)
	}
	slices.SortStableFunc(all, func(a, b binding) int { return cmp.Compare(a.Unbound.Bytes, b.Unbound.Bytes) })
	return all
}

// assign gives each claim in turn a volume of its own, on each of the nodes, and takes from the set those where that fails.
// It returns the volumes by binding and node. Nil is one that is to be made.
func (s *Scheduler) assign(bindings []binding, nodes bitset.Set) (chosen [][]*freeVolume) {
	defer s.Sets.Release(s.Sets.Mark())
	for _, b := range bindings {
		byNode := make([]*freeVolume, len(s.Nodes))
		unserved := s.Sets.Copy(nodes)
		for _, v := range b.volumes {
			if v.taken || !v.nodes.intersects(unserved) {
				continue
			}
			for _, node := range v.nodes.nodes {
				isChosen := func(earlier []*freeVolume) bool { return earlier[node] == v }
				if unserved.Has(node) && !slices.ContainsFunc(chosen, isChosen) {
					byNode[node] = v
					unserved.Remove(node)
				}
			}
		}
		nodes.AndNot(unserved.AndNot(b.provisioned))
		chosen = append(chosen, byNode)
	}
	return chosen
}

// provisionable returns the nodes for which the claim's class can make a volume.
func (q *query) provisionable(o *outcome, claim delayedClaim) bitset.Set {
	class := claim.class
	if class.Provisioner == "" {
		if _, known := storageKind(q.Scheduler, o, record.Volumes); known {
			return q.Sets.None()
		}
		return q.Sets.All()
	}
	nodes := q.Sets.All()
	if class.Topology != nil {
		nodes.And(q.selects(class.Topology))
	}
	drivers := storageLimits(q.Scheduler, o, record.CSIDrivers)
	if driver := drivers[record.Key{Name: class.Provisioner}]; driver == nil || !driver.TracksCapacity {
		return nodes
	}
	if _, known := storageKind(q.Scheduler, o, record.CSICapacities); known {
		q.capacityOf(class.Name).keepAtLeast(nodes, claim.Unbound.Bytes)
	}
	return nodes
}

// bindClaims mirrors AssumePodVolumes: the claims that waited for the pod get their volumes on its node.
func (q *query) bindClaims(node int) {
	claims, _ := q.podClaims(q.pod)
	bindings := q.bindings(&outcome{}, claims.delayed)
	if !slices.ContainsFunc(bindings, func(b binding) bool { return len(b.volumes) > 0 }) {
		return
	}
	for i, byNode := range q.assign(bindings, q.Sets.Of(node)) {
		v := byNode[node]
		if v == nil {
			continue
		}
		q.setTaken(v, true)
		if bindings[i].ephemeral {
			setEntry(q.Scheduler, q.storage.ephemeral, q.pod, append(q.storage.ephemeral[q.pod], v))
		} else {
			setEntry(q.Scheduler, q.storage.assumed, bindings[i].Claim, v)
		}
	}
}

// releaseVolumes frees the volumes of a pod's ephemeral claims, which are deleted with it. Any other claim keeps its volume.
func (s *Scheduler) releaseVolumes(p *record.Pod) {
	volumes := s.storage.ephemeral[p]
	if volumes == nil {
		return
	}
	for _, v := range volumes {
		s.setTaken(v, false)
	}
	setEntry(s, s.storage.ephemeral, p, nil)
}

func (s *Scheduler) setTaken(v *freeVolume, taken bool) {
	v.taken = taken
	s.onRevert(func() { v.taken = !taken })
}
