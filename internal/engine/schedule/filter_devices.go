package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterDeviceOffer mirrors the scheduler's DynamicResources, as if no device were in use or tainted.
// Devices' taints close a node as its own do.
func filterDeviceOffer(q *query) outcome {
	d := q.demand
	if d == nil {
		return outcome{}
	}
	if d.refused() {
		return q.refuseAll(d.refusal)
	}
	o := outcome{pass: q.Sets.All(), unknowns: d.unknowns}
	o.asked = o.pass
	for _, h := range d.allocated {
		o.pass.And(q.reachOf(h.Reach))
	}
	if d.fit == nil {
		return o
	}
	o.pass.And(d.fit.offered)
	if o.unknowns == nil && d.fit.unsure.Intersects(q.selected) {
		o.noteUnknown(Unknown{Demand: DeviceClaims})
	}
	return o
}

// filterDeviceRoom is DynamicResources with the devices that are in use. Preemption frees none.
func filterDeviceRoom(q *query) outcome {
	if !q.allocatesDevices() {
		return outcome{}
	}
	return outcome{pass: q.demand.fit.free}
}

func (q *query) allocatesDevices() bool { return q.demand != nil && q.demand.fit != nil }

// BarredByDevices returns the nodes where taints keep the pod from the devices that it needs, or nil. The set is shared.
func (q *query) BarredByDevices() bitset.Set {
	if !q.allocatesDevices() {
		return nil
	}
	return q.demand.fit.barred
}

// HasUntaintedDevices reports whether one of the nodes has untainted devices that would do, be they in use.
func (r *Result) HasUntaintedDevices(among bitset.Set) bool {
	return r.allocatesDevices() && among.Intersects(r.demand.fit.untainted)
}

// LacksFreeDevices reports whether the devices that would do on a node, tainted or not, are in use.
func (r *Result) LacksFreeDevices(node int) bool { return !r.outcomes[deviceRoom].passes(node) }

// DevicesAllowNewNode is false if no new node could serve the pod's claims: one is refused, or is allocated on a node that exists.
func (r *Result) DevicesAllowNewNode() bool {
	if r.demand == nil {
		return true
	}
	tied := slices.ContainsFunc(r.demand.allocated, func(h *holding) bool { return h.Node != "" })
	return !tied && !r.demand.refused()
}

// Barred is a device that a request would get, and a taint that keeps it from that.
type Barred struct {
	Device  *device.Device
	Taint   *device.Taint
	Use     record.PodDeviceClaim
	Request *record.DeviceRequest
}

// BarredDevices returns the tainted devices that a pending pod would need on a node.
func (s *Scheduler) BarredDevices(p *record.Pod, node int) []Barred {
	defer s.Sets.Release(s.Sets.Mark())
	q := s.query(p)
	return q.BarredOn(node)
}

// BarredOn is BarredDevices for the pod that was checked.
func (q *query) BarredOn(node int) (all []Barred) {
	if !q.allocatesDevices() || !q.demand.fit.barred.Has(node) {
		return nil
	}
	x := q.devices
	wanted := q.wantedOn(node)
	ignoring := device.Ignoring{Taints: true, Use: !q.demand.fit.free.Has(node)}
	picks, _ := x.Allocate(claimsOf(wanted), x.byNode[node], ignoring)
	for _, p := range picks {
		for _, t := range x.Barring(p.Request, p.Device) {
			all = append(all, Barred{Device: &x.Devices[p.Device], Taint: t, Use: wanted[p.Claim].use, Request: p.Request})
		}
	}
	return all
}

// DeviceDoubt says why a pending pod's device claims cannot be judged, on the first node where that is so. It is zero if they can.
func (s *Scheduler) DeviceDoubt(p *record.Pod) device.Doubt {
	defer s.Sets.Release(s.Sets.Mark())
	q := s.query(p)
	if !q.allocatesDevices() {
		return device.Doubt{}
	}
	return q.deviceDoubt()
}

// strictestFirst lists the ways to try an allocation.
var strictestFirst = []device.Ignoring{{}, {Taints: true}, {Use: true}, {Use: true, Taints: true}}

func (q *query) deviceDoubt() device.Doubt {
	for node := range q.Sets.Copy(q.selected).And(q.demand.fit.unsure).All() {
		claims := claimsOf(q.wantedOn(node))
		for _, ignoring := range strictestFirst {
			doubt := q.devices.Doubt(claims, q.devices.byNode[node], ignoring)
			if doubt.Kind != device.NoDoubt {
				return doubt
			}
		}
	}
	return device.Doubt{}
}
