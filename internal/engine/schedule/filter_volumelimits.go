package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterVolumeLimits mirrors the scheduler's NodeVolumeLimits, for CSI volumes that pods mount.
func filterVolumeLimits(q *query) (o outcome) {
	wanted := q.appendAttachments(nil, q.pod)
	if len(wanted) == 0 || storageLimits(q.Scheduler, &o, record.CSINodes) == nil {
		return o
	}
	o.pass = q.Sets.All()
	// A volume that is attached already takes no new slot, so those nodes need a closer look.
	sharing := q.Sets.None()
	for _, a := range wanted {
		key := columnKey{driver: a.driver, volumes: countOf(wanted, a.driver)}
		key.ignoreTerminating = q.ignoreTerminating
		q.column(key, (*Scheduler).freeSlots).keepAtLeast(o.pass, key.volumes)
		for _, b := range q.usersOf(a.claim) {
			sharing.Add(b.node)
		}
	}
	for node := range sharing.All() {
		o.pass.Put(node, q.canAttach(node, nil))
	}
	o.resolvable = q.Sets.All
	o.passesWithout = q.canAttach
	return o
}

// canAttach reports whether a node has a slot for each of the pod's volumes, once the victims have given up theirs.
func (q *query) canAttach(node int, victims []*record.Pod) bool {
	var before []attachment
	for b := range q.podsLeft(node, victims) {
		if !b.nominated {
			before = q.appendAttachments(before, b.Pod)
		}
	}
	after := q.appendAttachments(before, q.pod)
	for _, added := range after[len(before):] {
		if countOf(after, added.driver) > q.slots(added.driver, node) {
			return false
		}
	}
	return true
}

type attachment struct {
	driver string
	claim  record.Key
}

func countOf(attachments []attachment, driver string) (n int64) {
	for _, a := range attachments {
		if a.driver == driver {
			n++
		}
	}
	return n
}

// appendAttachments appends those of a pod's CSI volumes that the list lacks.
func (s *Scheduler) appendAttachments(list []attachment, p *record.Pod) []attachment {
	for _, mounted := range p.Claims {
		claim, _ := s.claimOf(p, mounted)
		if claim == nil {
			continue
		}
		a := attachment{driver: s.driverOf(claim), claim: claim.Key}
		if a.driver != "" && !slices.Contains(list, a) {
			list = append(list, a)
		}
	}
	return list
}

// driverOf mirrors getCSIDriverInfo. It is empty for a volume that is not CSI's.
func (s *Scheduler) driverOf(claim *record.Claim) string {
	volumes, _ := record.Volumes.In(s.Objects)
	if volume := volumes[record.Key{Name: claim.Volume}]; volume != nil {
		return volume.Driver
	}
	if claim.Unbound == nil {
		return ""
	}
	classes, _ := record.StorageClasses.In(s.Objects)
	if class := classes[record.Key{Name: claim.Unbound.Class}]; class != nil {
		return class.Provisioner
	}
	return ""
}

// slots returns how many volumes of a driver a node can attach.
func (s *Scheduler) slots(driver string, node int) int64 {
	csiNodes, _ := record.CSINodes.In(s.Objects)
	n := csiNodes[record.Key{Name: s.Nodes[node].Name}]
	if n == nil {
		return unlimited
	}
	for _, limit := range n.Limits {
		if string(limit.Name) == driver {
			return limit.Value
		}
	}
	return unlimited
}

// freeSlots may say too few, as long as those are enough. Most nodes are far from their limit, and this spares a visit to their pods.
func (s *Scheduler) freeSlots(key columnKey, node int) int64 {
	slots := s.slots(key.driver, node)
	if slots == unlimited {
		return slots
	}
	n := s.current[node]
	if atLeast := slots - int64(n.Mounts); atLeast >= key.volumes {
		return atLeast
	}
	var attached []attachment
	for _, p := range n.Pods {
		ignored := key.ignoreTerminating && s.terminatingOnTainted(boundPod{Pod: p, node: node})
		if !p.Is(record.Finished) && !ignored {
			attached = s.appendAttachments(attached, p)
		}
	}
	return slots - countOf(attached, key.driver)
}
