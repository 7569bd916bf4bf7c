package device

import (
	"math"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Use is one claim's hold on a device, which is given by its place in the inventory.
type Use struct {
	Device int
	// Shared is true if the claim holds only a Share of the device's capacity.
	Shared bool
	Share  record.Measures
}

// usage is what claims hold: whole devices, shares of their capacity, and the counters that those devices consume.
type usage struct {
	// owners counts the claims that hold each device whole, and sharers those that hold a share.
	owners  []int32
	sharers map[int]int32

	capacityUsed map[deviceCapacity]float64
	countersUsed map[poolCounter]float64
}

type deviceCapacity struct {
	device int
	name   string
}

type poolCounter struct {
	pool *counterPool
	name string
}

func newUsage(devices int) usage {
	return usage{
		owners:       make([]int32, devices),
		sharers:      map[int]int32{},
		capacityUsed: map[deviceCapacity]float64{},
		countersUsed: map[poolCounter]float64{},
	}
}

func (u *usage) inUse(device int) bool { return u.owners[device] > 0 || u.sharers[device] > 0 }

// UsesOf returns what an allocated claim holds of the published devices. Admin access holds nothing.
func (a *Allocator) UsesOf(c *record.ResourceClaim) (uses []Use) {
	if c.Allocation == nil {
		return nil
	}
	for _, d := range c.Allocation.Devices {
		if i := a.Find(d.DeviceID); i >= 0 && !d.Admin {
			uses = append(uses, Use{Device: i, Shared: d.Shared, Share: d.Share})
		}
	}
	return uses
}

// Count adds a use if sign is 1, and takes it away if it is -1.
func (a *Allocator) Count(use Use, sign int) {
	wasInUse := a.inUse(use.Device)
	if use.Shared {
		a.sharers[use.Device] += int32(sign)
	} else {
		a.owners[use.Device] += int32(sign)
	}
	for _, m := range use.Share {
		a.capacityUsed[deviceCapacity{use.Device, m.Name}] += float64(sign) * m.Value
	}
	// A partition consumes its counters once, however many claims share it.
	if d := &a.Devices[use.Device]; d.counters != nil && a.inUse(use.Device) != wasInUse {
		for _, m := range d.Consumes {
			a.countersUsed[poolCounter{d.counters, m.Name}] += float64(sign) * m.Value
		}
	}
}

// Overlapping returns the device itself, or if it is a partition all that may share its counters.
func (v *Inventory) Overlapping(device int) []Device {
	d := &v.Devices[device]
	if d.counters == nil || len(d.Consumes) == 0 {
		return v.Devices[device : device+1]
	}
	pool := v.pools[d.Slice.DevicePool]
	return v.Devices[pool.start:pool.end]
}

// shareFor mirrors the scheduler's CmpRequestOverCapacity for an unused device. It returns
// what the request would take of each capacity, and whether the device can give that.
func shareFor(r *record.DeviceRequest, size *record.DeviceSize) (share record.Measures, possible bool) {
	found := 0
	for _, c := range size.Capacities {
		amount := c.Default
		if requested, named := r.Capacity.Of(c.Name); named {
			found++
			amount = roundUp(requested, c)
		}
		if amount > c.Max {
			return nil, false
		}
		share = append(share, record.Measure{Name: c.Name, Value: amount})
	}
	return share, found == len(r.Capacity)
}

// roundUp mirrors calculateConsumedCapacity. The result is infinite if no valid value is large enough.
func roundUp(requested float64, c record.Capacity) float64 {
	switch {
	case len(c.ValidValues) > 0:
		i := slices.IndexFunc(c.ValidValues, func(valid float64) bool { return valid >= requested })
		if i < 0 {
			return math.Inf(1)
		}
		return c.ValidValues[i]
	case requested <= c.Min:
		return c.Min
	case c.Step > 0:
		return c.Min + math.Ceil((requested-c.Min)/c.Step)*c.Step
	}
	return requested
}

// isFree mirrors deviceInUse.
func (s *search) isFree(r *record.DeviceRequest, device int) bool {
	if r.Admin {
		return true
	}
	if s.owners[device] > 0 && !s.ignoring.Use {
		return false
	}
	return !slices.ContainsFunc(s.picks, func(p Pick) bool { return p.Device == device && !p.Shared && !p.Request.Admin })
}

// hasCapacity reports whether a share fits beside the others of its device.
func (s *search) hasCapacity(use Use) bool {
	for i, m := range use.Share {
		used := m.Value
		if !s.ignoring.Use {
			used += s.capacityUsed[deviceCapacity{use.Device, m.Name}]
		}
		for _, p := range s.picks {
			if p.Device == use.Device {
				used += p.Share[i].Value
			}
		}
		if used > s.Devices[use.Device].Capacities[i].Value {
			return false
		}
	}
	return true
}

// needsCounters is false for a further share of a partition, whose counters are consumed already.
func (s *search) needsCounters(use Use) bool {
	if s.Devices[use.Device].counters == nil {
		return false
	}
	if !use.Shared {
		return true
	}
	sharedBefore := s.sharers[use.Device] > 0 && !s.ignoring.Use
	return !sharedBefore && !slices.ContainsFunc(s.picks, func(p Pick) bool { return p.Device == use.Device })
}

// hasCounters mirrors checkAvailableCounters. A counter that is not published is left to doubtAbout.
func (s *search) hasCounters(device int) bool {
	d := &s.Devices[device]
	for _, m := range d.Consumes {
		used := m.Value
		if !s.ignoring.Use {
			used += s.countersUsed[poolCounter{d.counters, m.Name}]
		}
		for _, p := range s.picks {
			if other := &s.Devices[p.Device]; p.consumesCounters && other.counters == d.counters {
				theirs, _ := other.Consumes.Of(m.Name)
				used += theirs
			}
		}
		if total, published := d.counters.Of(m.Name); published && used > total {
			return false
		}
	}
	return true
}

// lacksCounters reports a partition that consumes a counter which its pool does not publish.
func (d *Device) lacksCounters() bool {
	if d.counters == nil {
		return len(d.Consumes) > 0
	}
	return slices.ContainsFunc(d.Consumes, func(m record.Measure) bool {
		_, published := d.counters.Of(m.Name)
		return !published
	})
}
