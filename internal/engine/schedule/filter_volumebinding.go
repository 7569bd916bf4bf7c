package schedule

import (
	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterVolumeBinding mirrors the scheduler's VolumeBinding and VolumeZone.
func filterVolumeBinding(q *query) (o outcome) {
	if len(q.pod.Claims) == 0 {
		return o
	}
	claims, refusal := q.podClaims(q.pod)
	if refusal.Code != NoReason {
		return q.refuseAll(refusal)
	}
	o.pass = q.Sets.All()
	o.asked = o.pass
	o.unknowns = claims.unknowns
	for _, b := range claims.bound {
		q.require(&o, q.reach(b.volume), Reason{Code: ClaimVolumeElsewhere, Name: b.Name, Volume: b.volume})
	}
	q.keepBindable(&o, claims.delayed)
	return o
}

// podClaims mirrors the scheduler's PodVolumeClaims.
type podClaims struct {
	bound []boundClaim
	// delayed are those whose binding waits for the pod's node.
	delayed  []delayedClaim
	unknowns []Unknown
}

type boundClaim struct {
	*record.Claim
	volume *record.Volume
}

type delayedClaim struct {
	*record.Claim
	class     *record.StorageClass
	ephemeral bool
}

// podClaims sorts a pod's claims, or says why no node can take the pod.
func (s *Scheduler) podClaims(p *record.Pod) (claims podClaims, refusal Reason) {
	for _, mounted := range p.Claims {
		claim, code := s.claimOf(p, mounted)
		switch {
		case code != NoReason:
			// It is refused below.
		case claim == nil:
			claims.noteUnreadable(string(record.Claims))
		case claim.Unbound == nil:
			code = s.addBound(&claims, claim)
		default:
			code = s.addUnbound(&claims, p, claim, claim == mounted.Template)
		}
		if code != NoReason {
			return claims, Reason{Code: code, Name: mounted.Name}
		}
	}
	return claims, Reason{}
}

func (c *podClaims) noteUnreadable(resource string) {
	c.unknowns = append(c.unknowns, Unknown{Demand: VolumeClaims, Resource: resource})
}

// claimOf returns a claim that the pod can use, or why it cannot, or neither if claims cannot be read.
func (s *Scheduler) claimOf(p *record.Pod, mounted record.PodClaim) (*record.Claim, ReasonCode) {
	ephemeral := mounted.Template != nil
	if ephemeral && p.Is(record.Proposed) {
		return mounted.Template, NoReason
	}
	claims, known := record.Claims.In(s.Objects)
	claim := claims[record.Key{Namespace: p.Namespace(), Name: mounted.Name}]
	switch {
	case !known:
		return nil, NoReason
	case claim == nil:
		return nil, ClaimMissing
	case claim.Deleted:
		return nil, ClaimDeleted
	case claim.Lost:
		return nil, ClaimLost
	case ephemeral && !claim.BelongsTo(p):
		return nil, ClaimOfAnotherPod
	}
	return claim, NoReason
}

func (s *Scheduler) addBound(claims *podClaims, claim *record.Claim) (refusal ReasonCode) {
	volumes, known := record.Volumes.In(s.Objects)
	volume := volumes[record.Key{Name: claim.Volume}]
	switch {
	case !known:
		claims.noteUnreadable(string(record.Volumes))
	case volume == nil:
		return ClaimVolumeMissing
	default:
		claims.bound = append(claims.bound, boundClaim{claim, volume})
	}
	return NoReason
}

func (s *Scheduler) addUnbound(claims *podClaims, p *record.Pod, claim *record.Claim, ephemeral bool) (refusal ReasonCode) {
	if claim.Unbound.Class != "" && claim.Volume == "" {
		classes, known := record.StorageClasses.In(s.Objects)
		class := classes[record.Key{Name: claim.Unbound.Class}]
		switch {
		case !known:
			claims.noteUnreadable(string(record.StorageClasses))
			return NoReason
		case class == nil:
			return ClaimClassMissing
		case class.WaitsForConsumer:
			claims.delayed = append(claims.delayed, delayedClaim{claim, class, ephemeral})
			return NoReason
		}
	}
	if p.Is(record.Proposed) && claim.Unbound.UID == "" {
		// It would be bound before the pod is scheduled, to a volume that may be anywhere.
		claims.unknowns = append(claims.unknowns, Unknown{Demand: VolumeClaims})
		return NoReason
	}
	return ClaimNotBound
}

// reach returns the nodes that can mount a volume.
func (s *Scheduler) reach(volume *record.Volume) bitset.Set {
	nodes := s.Sets.All()
	defer s.Sets.Release(s.Sets.Mark())
	for _, p := range volume.Topology {
		nodes.And(s.selects(p))
	}
	return nodes
}

// VolumeTopology returns what a pod's volumes ask of a node that does not exist yet. It is false if no new node could do.
func (s *Scheduler) VolumeTopology(p *record.Pod) (all []*record.Placement, possible bool) {
	claims, refusal := s.podClaims(p)
	if refusal.Code != NoReason {
		return nil, false
	}
	for _, b := range claims.bound {
		all = append(all, b.volume.Topology...)
	}
	for _, d := range claims.delayed {
		if d.class.Topology != nil {
			all = append(all, d.class.Topology)
		}
	}
	return all, true
}

// storageKind returns a kind's records, and notes in the outcome if they cannot be read.
func storageKind[R record.Object](s *Scheduler, o *outcome, kind record.Kind[R]) (record.Table[R], bool) {
	records, known := kind.In(s.Objects)
	if !known {
		o.noteUnknown(Unknown{Demand: VolumeClaims, Resource: string(kind)})
	}
	return records, known
}

// storageLimits is storageKind for a kind that only sets limits. A hand-written cluster that states none has none.
func storageLimits[R record.Object](s *Scheduler, o *outcome, kind record.Kind[R]) record.Table[R] {
	if s.handWritten {
		o = &outcome{}
	}
	records, _ := storageKind(s, o, kind)
	return records
}
