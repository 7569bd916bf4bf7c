package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// allocateDevices chooses the pod's devices on the node that it is about to be bound to. It reports whether their taints would evict it.
func (q *query) allocateDevices(node int) (evicted bool) {
	if q.demand == nil {
		return false
	}
	x := q.deviceIndex()
	wanted := q.wantedOn(node)
	picks, _ := x.Allocate(claimsOf(wanted), x.byNode[node], device.Ignoring{})
	held := slice.Map(wanted, func(w wantedClaim) *holding {
		return &holding{claim: w.claim, released: true} // until the pod is bound
	})
	for _, p := range picks {
		h := held[p.Claim]
		picked := &x.Devices[p.Device]
		if h.Node == "" && picked.Reach() != (record.Reach{}) {
			h.Reach = picked.Reach()
		}
		if !p.Request.Admin {
			h.uses = append(h.uses, p.Use)
		}
		evicted = evicted || evictsUserOf(picked, p.Request)
	}
	setEntry(q.Scheduler, x.byPod, q.pod, append(held, q.demand.allocated...))
	return evicted
}

func evictsUserOf(d *device.Device, request *record.DeviceRequest) bool {
	return slices.ContainsFunc(d.Taints, func(t *device.Taint) bool {
		_, _, evicts := eviction.DeviceGrace(request.Tolerations, t)
		return evicts && t.Evicts()
	})
}

// countDeviceHolder notes a pod that is bound (+1) or removed (-1). A claim's devices are free while no pod holds it.
func (s *Scheduler) countDeviceHolder(p *record.Pod, change int) {
	if s.devices == nil && p.ResourceClaims() == nil {
		return
	}
	for _, h := range s.holdingsOf(p) {
		before := *h
		consumers := h.consumers + change
		s.setConsumers(h, consumers, consumers <= 0)
		s.onRevert(func() { s.setConsumers(h, before.consumers, before.released) })
		if h.claim != nil && !h.released {
			setEntry(s, s.devices.byClaim, h.claim, h)
		}
	}
}

// holdingsOf returns what a pod was allocated here, or else in the cluster.
func (s *Scheduler) holdingsOf(p *record.Pod) []*holding {
	x := s.deviceIndex()
	held, known := x.byPod[p]
	if known {
		return held
	}
	for _, d := range device.HeldBy(p, s.Objects) {
		if h := x.holdingOf(d.Claim); !slices.Contains(held, h) {
			held = append(held, h)
		}
	}
	if held != nil {
		setEntry(s, x.byPod, p, held)
	}
	return held
}

func (s *Scheduler) setConsumers(h *holding, consumers int, released bool) {
	switch {
	case released && !h.released:
		s.countDeviceUsers(h, -1)
	case !released && h.released:
		s.countDeviceUsers(h, +1)
	}
	h.consumers = consumers
	h.released = released
}

// countDeviceUsers counts a user more or less for a holding's devices, and forgets what depended on them.
func (s *Scheduler) countDeviceUsers(h *holding, change int) {
	defer s.Sets.Release(s.Sets.Mark())
	x := s.devices
	nodes := s.Sets.None()
	for _, use := range h.uses {
		x.Count(use, change)
		overlapping := x.Overlapping(use.Device)
		for i := range overlapping {
			if reach := overlapping[i].Reach(); i == 0 || reach != overlapping[i-1].Reach() {
				nodes.Or(s.reachOf(reach))
			}
		}
	}
	for node := range nodes.All() {
		x.kinds[node] = intern.Digest{}
	}
	for _, f := range x.fits {
		f.filled.AndNot(nodes)
	}
	s.generation++
}
