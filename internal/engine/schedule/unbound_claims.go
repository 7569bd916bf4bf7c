package schedule

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// storageIndex is what is known of the volumes that no claim is bound to.
type storageIndex struct {
	offers map[string][]*offer // by class, the smallest first
	// chosen has the nodes that the claims of the pods bound here are now tied to.
	chosen map[*record.Claim]bitset.Set
	// ephemeral has the volumes that were taken here for the ephemeral claims of each pod.
	ephemeral map[*record.Pod][]*offer
}

type offer struct {
	*record.Volume
	nodes bitset.Set
	taken bool
}

// binding is the ways in which an unbound claim could get its volume.
type binding struct {
	claim       *record.Claim
	offers      []*offer
	provisioned bitset.Set
}

// keepBindable keeps the nodes where each claim finds a volume, or can have one made.
func (q *query) keepBindable(o *outcome, claims []*record.Claim) {
	bindings := q.bindings(o, claims)
	for _, b := range bindings {
		nodes := q.copy(b.provisioned)
		for _, offer := range b.offers {
			nodes.Or(offer.nodes)
		}
		reason := Reason{Code: ClaimBindsElsewhere, Name: b.claim.Name}
		if !nodes.Any() {
			reason.Code = ClaimFindsNoVolume
		}
		q.require(o, nodes, reason)
	}
	if len(bindings) > 1 {
		for node := range o.pass.All() {
			o.pass.Put(node, assign(bindings, node) != nil)
		}
	}
}

// bindings has the smallest claim first, which is the order in which the scheduler serves them.
func (q *query) bindings(o *outcome, claims []*record.Claim) (all []binding) {
	for _, claim := range claims {
		b := binding{claim: claim, provisioned: q.storage.chosen[claim]}
		if b.provisioned == nil {
			b.provisioned, b.offers = q.provisionable(o, claim), q.offersFor(o, claim)
		}
		if name := claim.Unbound.SelectedNode; name != "" {
			only := q.named(name)
			b.provisioned, b.offers = only.And(b.provisioned), nil
		}
		all = append(all, b)
	}
	slices.SortStableFunc(all, func(a, b binding) int { return cmp.Compare(a.claim.Unbound.Bytes, b.claim.Unbound.Bytes) })
	return all
}

// assign gives each claim a volume of its own on a node, or nil to have one made. It returns nil if that fails.
func assign(bindings []binding, node int) (chosen []*offer) {
	for _, b := range bindings {
		i := slices.IndexFunc(b.offers, func(o *offer) bool { return o.nodes.Has(node) && !slices.Contains(chosen, o) })
		switch {
		case i >= 0:
			chosen = append(chosen, b.offers[i])
		case b.provisioned.Has(node):
			chosen = append(chosen, nil)
		default:
			return nil
		}
	}
	return chosen
}

// offersFor mirrors FindMatchingVolume, whose package would bring every API group into the build.
func (q *query) offersFor(o *outcome, claim *record.Claim) (matching []*offer) {
	volumes, _ := lookUp(q, o, record.Volumes)
	if q.storage.offers == nil {
		q.indexOffers(volumes)
	}
	want := claim.Unbound
	for _, candidate := range q.storage.offers[want.Class] {
		has := candidate.Offer
		reserved := has.ReservedFor == claim.Key && (has.ReservedUID == "" || has.ReservedUID == want.UID)
		switch {
		case candidate.taken || has.Bytes < want.Bytes || has.Block != want.Block || has.AttributesClass != want.AttributesClass:
		case reserved:
			return []*offer{candidate}
		case has.ReservedFor.Name == "" && (want.Selector == nil || want.Selector.Matches(has.Labels)) && containsAll(has.AccessModes, want.AccessModes):
			matching = append(matching, candidate)
		}
	}
	return matching
}

func containsAll[T comparable](list, items []T) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !slices.Contains(list, item) })
}

func (s *Scheduler) indexOffers(volumes record.Table[*record.Volume]) {
	s.storage.offers = map[string][]*offer{}
	for _, v := range volumes {
		if v.Offer != nil {
			used := s.used
			s.storage.offers[v.Offer.Class] = append(s.storage.offers[v.Offer.Class], &offer{Volume: v, nodes: slices.Clone(s.reach(v))})
			s.release(used)
		}
	}
	for _, offers := range s.storage.offers {
		slices.SortFunc(offers, func(a, b *offer) int {
			return cmp.Or(cmp.Compare(a.Offer.Bytes, b.Offer.Bytes), cmp.Compare(a.Name, b.Name))
		})
	}
}

func (q *query) classOf(claim *record.Claim) *record.StorageClass {
	classes, _ := record.StorageClasses.In(q.Objects)
	return classes[record.Key{Name: claim.Unbound.Class}]
}

// provisionable returns the nodes for which the claim's class can make a volume.
func (q *query) provisionable(o *outcome, claim *record.Claim) bitset.Set {
	class, nodes := q.classOf(claim), q.copy(q.all)
	if class.Provisioner == "" {
		if _, known := lookUp(q, o, record.Volumes); known {
			clear(nodes)
		}
		return nodes
	}
	if class.Topology != nil {
		nodes.And(q.selects(class.Topology))
	}
	drivers := lookUpLimits(q, o, record.CSIDrivers)
	if driver := drivers[record.Key{Name: class.Provisioner}]; driver == nil || !driver.TracksCapacity {
		return nodes
	}
	capacities, known := lookUp(q, o, record.CSICapacities)
	if !known {
		return nodes
	}
	roomy := q.none()
	for _, c := range capacities {
		if used := q.used; c.Class == class.Name && c.Bytes >= claim.Unbound.Bytes {
			roomy.Or(q.selects(c.Nodes))
			q.release(used)
		}
	}
	return nodes.And(roomy)
}

// bindClaims gives the claims that waited for the pod their volumes on its node.
func (q *query) bindClaims(node int) {
	var ignored outcome
	var waiting []*record.Claim
	for _, mounted := range q.pod.Claims {
		if claim, _ := q.claim(&ignored, mounted); claim != nil && claim.Unbound != nil && q.classOf(claim) != nil {
			waiting = append(waiting, claim)
		}
	}
	bindings := q.bindings(&ignored, waiting)
	for i, volume := range assign(bindings, node) {
		if volume == nil {
			continue
		}
		q.setTaken(volume, true)
		claim := bindings[i].claim
		if slices.ContainsFunc(q.pod.Claims, func(c record.PodClaim) bool { return c.Template == claim }) {
			setEntry(q.Scheduler, q.storage.ephemeral, q.pod, append(q.storage.ephemeral[q.pod], volume))
		} else {
			setEntry(q.Scheduler, q.storage.chosen, claim, volume.nodes)
		}
	}
}

// releaseVolumes frees the volumes of a pod's ephemeral claims, which are deleted with it. Any other claim keeps its volume.
func (s *Scheduler) releaseVolumes(p *record.Pod) {
	volumes := s.storage.ephemeral[p]
	if volumes == nil {
		return
	}
	for _, volume := range volumes {
		s.setTaken(volume, false)
	}
	setEntry(s, s.storage.ephemeral, p, nil)
}

func (s *Scheduler) setTaken(volume *offer, taken bool) {
	volume.taken = taken
	s.onRevert(func() { volume.taken = !taken })
}
