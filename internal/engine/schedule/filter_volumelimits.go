package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// volumeLimits mirrors the scheduler's NodeVolumeLimits, for CSI volumes that pods mount.
var volumeLimits = filter{Volume, VolumeLimitReached, func(q *query) (o outcome) {
	wanted := q.attachments(q.pod, nil)
	if len(wanted) == 0 {
		return o
	}
	if lookUpLimits(q, &o, record.CSINodes) == nil {
		return o
	}
	o.pass, o.resolvable = q.copy(q.all), q.all
	// A volume that is attached already takes no new slot, and victims give up theirs.
	special := q.none()
	for _, a := range wanted {
		key := columnKey{resource: a.driver, volumes: count(wanted, a.driver), recovered: q.recovered}
		q.column(key, q.freeSlots).keepAtLeast(o.pass, key.volumes)
		for _, b := range q.users(a.claim) {
			special.Add(b.node)
		}
	}
	if len(q.victims) > 0 {
		special.Add(q.victimsOn)
	}
	for node := range special.All() {
		before := q.attached(node, q.sees)
		after := q.attachments(q.pod, slices.Clone(before))
		o.pass.Put(node, !slices.ContainsFunc(after[len(before):], func(a attachment) bool {
			return count(after, a.driver) > q.slots(a.driver, node)
		}))
	}
	return o
}}

type attachment struct {
	driver string
	claim  record.Key
}

func count(attachments []attachment, driver string) (n int64) {
	for _, a := range attachments {
		if a.driver == driver {
			n++
		}
	}
	return n
}

// attachments appends those of a pod's CSI volumes that the list lacks.
func (s *Scheduler) attachments(p *record.Pod, to []attachment) []attachment {
	if len(p.Claims) == 0 {
		return to
	}
	q := query{Scheduler: s, pod: p}
	volumes, _ := record.Volumes.In(s.Objects)
	for _, mounted := range p.Claims {
		claim, _ := q.claim(&outcome{}, mounted)
		if claim == nil {
			continue
		}
		a := attachment{claim: claim.Key}
		if volume := volumes[record.Key{Name: claim.Volume}]; volume != nil {
			a.driver = volume.Driver
		} else if claim.Unbound != nil && q.classOf(claim) != nil {
			a.driver = q.classOf(claim).Provisioner
		}
		if a.driver != "" && !slices.Contains(to, a) {
			to = append(to, a)
		}
	}
	return to
}

func (s *Scheduler) attached(node int, counts func(bound) bool) (all []attachment) {
	for _, p := range s.pods[node] {
		if !p.Is(record.Finished) && counts(bound{p, node}) {
			all = s.attachments(p, all)
		}
	}
	return all
}

func (s *Scheduler) slots(driver string, node int) int64 {
	csiNodes, _ := record.CSINodes.In(s.Objects)
	if n := csiNodes[record.Key{Name: s.Nodes[node].Name}]; n != nil {
		if i := slices.IndexFunc(n.Limits, func(a record.Amount) bool { return string(a.Name) == driver }); i >= 0 {
			return n.Limits[i].Value
		}
	}
	return unlimited
}

// freeSlots may say too few, as long as those are enough. Most nodes are far from their limit, and this spares a visit to their pods.
func (s *Scheduler) freeSlots(key columnKey, node int) int64 {
	slots := s.slots(key.resource, node)
	if slots == unlimited {
		return slots
	}
	if least := slots - int64(s.Nodes[node].Mounts); least >= key.volumes && !s.touched.Has(node) {
		return least
	}
	return slots - count(s.attached(node, func(b bound) bool { return !key.recovered || !s.lingers(b) }), key.resource)
}
