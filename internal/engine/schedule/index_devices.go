package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// deviceIndex has each node's devices and who holds them. It is built for the first pod that asks for one.
type deviceIndex struct {
	*device.Allocator
	byNode [][]int
	kinds  []intern.Digest // of each node's devices; zero until it is asked for

	fits     map[intern.Digest]*deviceFit
	extended map[record.Amount]*record.DeviceClaim
	// These two have what has been bound and removed here.
	byClaim map[*record.ResourceClaim]*holding
	byPod   map[*record.Pod][]*holding
}

// holding is the devices of an allocated claim. They are free again once its last consumer has gone.
type holding struct {
	record.Reach
	claim     *record.ResourceClaim // nil if it is made for one pod
	devices   []int
	consumers int
	released  bool
}

func (s *Scheduler) deviceIndex() *deviceIndex {
	if s.devices != nil {
		return s.devices
	}
	x := &deviceIndex{
		Allocator: s.Devices.NewAllocator(), byNode: make([][]int, len(s.Nodes)), kinds: make([]intern.Digest, len(s.Nodes)),
		fits: map[intern.Digest]*deviceFit{}, extended: map[record.Amount]*record.DeviceClaim{},
		byClaim: map[*record.ResourceClaim]*holding{}, byPod: map[*record.Pod][]*holding{},
	}
	var (
		reach record.Reach
		nodes []int
	)
	for i := range x.Devices {
		d := &x.Devices[i]
		if used := s.used; i == 0 || d.Reach() != reach {
			reach = d.Reach()
			nodes = slices.AppendSeq(nodes[:0], s.reachOf(reach).All())
			s.release(used)
		}
		for _, node := range nodes {
			x.byNode[node] = append(x.byNode[node], i)
		}
	}
	claims, _ := record.ResourceClaims.In(s.Objects)
	var held []int
	for _, c := range claims {
		held = x.appendHeld(held, c)
	}
	for _, i := range held {
		x.Users[i]++
	}
	s.devices = x
	return x
}

func (x *deviceIndex) appendHeld(held []int, c *record.ResourceClaim) []int {
	if c.Allocation != nil {
		for _, d := range c.Allocation.Devices {
			if i := x.Find(d.DeviceID); i >= 0 && !d.Admin {
				held = append(held, i)
			}
		}
	}
	return held
}

// holdingOf returns nil for a claim that has never been allocated.
func (x *deviceIndex) holdingOf(c *record.ResourceClaim) *holding {
	h := x.byClaim[c]
	if h == nil && c.Allocation != nil {
		h = &holding{Reach: c.Allocation.Reach, claim: c, devices: x.appendHeld(nil, c), consumers: c.Allocation.Consumers()}
		x.byClaim[c] = h
	}
	return h
}

// allocateDevices chooses the pod's devices on the node that it is about to be bound to. It reports whether their taints would evict it.
func (q *query) allocateDevices(node int) (evicted bool) {
	if q.demand == nil {
		return false
	}
	x, wanted := q.deviceIndex(), q.wantedOn(node)
	picks, _ := x.Allocate(claimsOf(wanted), x.byNode[node], device.Ignoring{})
	held := slice.Map(wanted, func(w wantedClaim) *holding {
		return &holding{claim: w.claim, released: true} // until the pod is bound
	})
	for _, p := range picks {
		h, picked := held[p.Claim], &x.Devices[p.Device]
		if h.Node == "" && picked.Reach() != (record.Reach{}) {
			h.Reach = picked.Reach()
		}
		if !p.Request.Admin {
			h.devices = append(h.devices, p.Device)
		}
		evicted = evicted || slices.ContainsFunc(picked.Taints, func(t *device.Taint) bool {
			_, _, evicts := eviction.DeviceGrace(p.Request.Tolerations, t)
			return evicts && t.Evicts()
		})
	}
	setEntry(q.Scheduler, x.byPod, q.pod, append(held, q.demand.allocated...))
	return evicted
}

// countHolder notes a pod that is bound (+1) or removed (-1). A claim's devices are free while no pod holds it.
func (s *Scheduler) countHolder(p *record.Pod, sign int) {
	if s.devices == nil && p.ResourceClaims() == nil {
		return
	}
	x := s.deviceIndex()
	held, known := x.byPod[p]
	if !known {
		for _, d := range device.HeldBy(p, s.Objects) {
			if h := x.holdingOf(d.Claim); !slices.Contains(held, h) {
				held = append(held, h)
			}
		}
		if held != nil {
			setEntry(s, x.byPod, p, held)
		}
	}
	for _, h := range held {
		consumers, released := h.consumers, h.released
		s.setConsumers(h, consumers+sign, consumers+sign <= 0)
		s.onRevert(func() { s.setConsumers(h, consumers, released) })
		if c := h.claim; c != nil && !h.released {
			setEntry(s, x.byClaim, c, h)
		}
	}
}

func (s *Scheduler) setConsumers(h *holding, consumers int, released bool) {
	switch {
	case released && !h.released:
		s.use(h, -1)
	case !released && h.released:
		s.use(h, +1)
	}
	h.consumers = consumers
	h.released = released
}

// use counts a user more or less for a holding's devices, and forgets what depended on them.
func (s *Scheduler) use(h *holding, users int32) {
	defer s.release(s.used)
	x, nodes := s.devices, s.none()
	for _, i := range h.devices {
		x.Users[i] += users
		nodes.Or(s.reachOf(x.Devices[i].Reach()))
	}
	for node := range nodes.All() {
		x.kinds[node] = intern.Digest{}
	}
	for _, f := range x.fits {
		f.filled.AndNot(nodes)
	}
}
