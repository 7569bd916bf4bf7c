package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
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
	uses      []device.Use
	consumers int
	released  bool
}

func (s *Scheduler) deviceIndex() *deviceIndex {
	if s.devices != nil {
		return s.devices
	}
	x := &deviceIndex{
		Allocator: s.Devices.NewAllocator(),
		byNode:    s.devicesByNode(),
		kinds:     make([]intern.Digest, len(s.Nodes)),
		fits:      map[intern.Digest]*deviceFit{},
		extended:  map[record.Amount]*record.DeviceClaim{},
		byClaim:   map[*record.ResourceClaim]*holding{},
		byPod:     map[*record.Pod][]*holding{},
	}
	claims, _ := record.ResourceClaims.In(s.Objects)
	for _, c := range claims {
		for _, use := range x.UsesOf(c) {
			x.Count(use, +1)
		}
	}
	s.devices = x
	return x
}

func (s *Scheduler) devicesByNode() [][]int {
	byNode := make([][]int, len(s.Nodes))
	devices := s.Devices.Devices
	var nodes []int
	for i := range devices {
		// A slice's devices come together, and mostly have one reach.
		if reach := devices[i].Reach(); i == 0 || reach != devices[i-1].Reach() {
			mark := s.Sets.Mark()
			nodes = slices.AppendSeq(nodes[:0], s.reachOf(reach).All())
			s.Sets.Release(mark)
		}
		for _, node := range nodes {
			byNode[node] = append(byNode[node], i)
		}
	}
	return byNode
}

// reachOf returns the nodes that can use a device or an allocation.
func (s *Scheduler) reachOf(r record.Reach) bitset.Set {
	switch {
	case r.Nodes != nil:
		return s.selects(r.Nodes)
	case r.Node != "":
		return s.named(r.Node)
	}
	return s.all
}

func (x *deviceIndex) kindOf(node int) intern.Digest {
	if x.kinds[node] == (intern.Digest{}) {
		x.kinds[node] = x.Kind(x.byNode[node])
	}
	return x.kinds[node]
}

// claimFor returns the one claim that stands for so many of an extended resource.
func (x *deviceIndex) claimFor(class *record.DeviceClass, count int64) *record.DeviceClaim {
	key := record.Amount{Name: corev1.ResourceName(class.Name), Value: count}
	if x.extended[key] == nil {
		request := record.DeviceRequest{Class: class.Name, Count: record.DeviceCount(count), Tolerations: &taint.Tolerations{}}
		x.extended[key] = &record.DeviceClaim{Requests: [][]record.DeviceRequest{{request}}}
	}
	return x.extended[key]
}

// holdingOf returns nil for a claim that has never been allocated.
func (x *deviceIndex) holdingOf(c *record.ResourceClaim) *holding {
	h := x.byClaim[c]
	if h == nil && c.Allocation != nil {
		h = &holding{Reach: c.Allocation.Reach, claim: c, uses: x.UsesOf(c), consumers: c.Allocation.Consumers()}
		x.byClaim[c] = h
	}
	return h
}
