package schedule

import (
	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// volumeBinding mirrors the scheduler's VolumeBinding and VolumeZone.
var volumeBinding = filter{Volume, TooFewVolumes, func(q *query) (o outcome) {
	if len(q.pod.Claims) == 0 {
		return o
	}
	o.pass = q.copy(q.all)
	o.asked = o.pass
	var waiting []*record.Claim
	for _, mounted := range q.pod.Claims {
		claim, refusal := q.claim(&o, mounted)
		switch {
		case claim == nil:
		case claim.Unbound == nil:
			refusal = q.keepReachable(&o, claim)
		default:
			if refusal = q.refuseUnbound(&o, claim); refusal == NoReason && o.unknown == nil {
				waiting = append(waiting, claim)
			}
		}
		if refusal != NoReason {
			return outcome{pass: q.none(), reason: Reason{Code: refusal, Name: mounted.Name}}
		}
	}
	q.keepBindable(&o, waiting)
	return o
}}

// lookUp returns a kind's records, and notes in the outcome if they cannot be read.
func lookUp[R record.Object](q *query, o *outcome, kind record.Kind[R]) (record.Table[R], bool) {
	records, known := kind.In(q.Objects)
	if !known && o.unknown == nil {
		o.unknown = &Unknown{Demand: VolumeClaims, Resource: string(kind)}
	}
	return records, known
}

// lookUpLimits is lookUp for a kind that only sets limits. A hand-written cluster that states none has none.
func lookUpLimits[R record.Object](q *query, o *outcome, kind record.Kind[R]) record.Table[R] {
	if q.handWritten {
		o = &outcome{}
	}
	records, _ := lookUp(q, o, kind)
	return records
}

// claim returns a claim that the pod can use, or why it cannot, or neither if that is unknown.
func (q *query) claim(o *outcome, mounted record.PodClaim) (_ *record.Claim, refusal ReasonCode) {
	if mounted.Template != nil && q.pod.Is(record.Proposed) {
		return mounted.Template, NoReason
	}
	claims, known := lookUp(q, o, record.Claims)
	switch claim := claims[record.Key{Namespace: q.pod.Namespace(), Name: mounted.Name}]; {
	case !known:
		return nil, NoReason
	case claim == nil:
		return nil, ClaimMissing
	case claim.Deleted:
		return nil, ClaimDeleted
	case claim.Lost:
		return nil, ClaimLost
	case mounted.Template != nil && !claim.BelongsTo(q.pod):
		return nil, ClaimOfAnotherPod
	default:
		return claim, NoReason
	}
}

func (q *query) keepReachable(o *outcome, claim *record.Claim) (refusal ReasonCode) {
	volumes, known := lookUp(q, o, record.Volumes)
	if volume := volumes[record.Key{Name: claim.Volume}]; volume != nil {
		q.require(o, q.reach(volume), Reason{Code: ClaimVolumeElsewhere, Name: claim.Name, Volume: volume})
	} else if known {
		return ClaimVolumeMissing
	}
	return NoReason
}

func (s *Scheduler) reach(volume *record.Volume) bitset.Set {
	nodes := s.copy(s.all)
	defer s.release(s.used)
	for _, p := range volume.Topology {
		nodes.And(s.selects(p))
	}
	return nodes
}

// refuseUnbound says why the scheduler will not choose a node for an unbound claim.
func (q *query) refuseUnbound(o *outcome, claim *record.Claim) ReasonCode {
	if claim.Unbound.Class != "" && claim.Volume == "" {
		classes, known := lookUp(q, o, record.StorageClasses)
		class := classes[record.Key{Name: claim.Unbound.Class}]
		switch {
		case !known || class != nil && class.WaitsForConsumer:
			return NoReason
		case class == nil:
			return ClaimClassMissing
		}
	}
	if q.pod.Is(record.Proposed) && claim.Unbound.UID == "" {
		// It would be bound before the pod is scheduled, to a volume that may be anywhere.
		o.unknown = &Unknown{Demand: VolumeClaims}
		return NoReason
	}
	return ClaimNotBound
}

// topology returns what the pod's volumes ask of a node that does not exist yet. It is false if no new node could do.
func (q *query) topology() (all []*record.Placement, possible bool) {
	var ignored outcome
	volumes, _ := record.Volumes.In(q.Objects)
	for _, mounted := range q.pod.Claims {
		switch claim, refusal := q.claim(&ignored, mounted); {
		case refusal != NoReason:
			return nil, false
		case claim == nil:
		case claim.Unbound == nil:
			if volume := volumes[record.Key{Name: claim.Volume}]; volume != nil {
				all = append(all, volume.Topology...)
			}
		case q.refuseUnbound(&ignored, claim) != NoReason:
			return nil, false
		case q.classOf(claim) != nil && q.classOf(claim).Topology != nil:
			all = append(all, q.classOf(claim).Topology)
		}
	}
	return all, true
}
