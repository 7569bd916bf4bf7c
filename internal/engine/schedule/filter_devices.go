package schedule

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// These two are the scheduler's DynamicResources: first as if no device were in use, then as they are.
// Devices' taints close a node as its own do. Preemption frees no device.
var (
	deviceOffer = filter{Device, NoSuchDevices, func(q *query) outcome {
		d := q.demand
		switch {
		case d == nil:
			return outcome{}
		case d.refused():
			return outcome{pass: q.none(), reason: d.refusal}
		}
		o := outcome{pass: q.copy(q.all), unknown: d.unknown}
		for _, h := range d.allocated {
			o.pass.And(q.reachOf(h.Reach))
		}
		if d.fit != nil {
			if o.pass.And(d.fit.offered); o.unknown == nil && d.fit.unsure.Intersects(q.selected) {
				o.unknown = &Unknown{Demand: DeviceClaims}
			}
		}
		o.asked = o.pass
		return o
	}}

	deviceRoom = filter{Device, DevicesInUse, func(q *query) outcome {
		if q.barred() == nil {
			return outcome{}
		}
		return outcome{pass: q.demand.fit.free}
	}}
)

// deviceFit is the nodes whose devices could meet a demand. It is filled in for the nodes that pods select.
type deviceFit struct {
	// offered overlooks use and taints, free only taints, and untainted only use.
	offered, free, untainted bitset.Set
	// barred has the nodes where the pod would need a tainted device, and unsure those where the answer is not certain.
	barred, unsure bitset.Set

	filled bitset.Set
	byKind map[intern.Digest]nodeDevices // nil if the demand tells devices of one model apart
}

type nodeDevices struct{ offered, free, untainted, usable device.Truth }

// fitDevices gives the demand its fit, if there is anything to allocate.
func (q *query) fitDevices() {
	d := q.demand
	if d == nil || len(d.wanted) == 0 || d.refused() {
		return
	}
	x := q.deviceIndex()
	f := x.fits[d.digest()]
	if f == nil {
		set := func() bitset.Set { return bitset.New(len(q.Nodes)) }
		f = &deviceFit{offered: set(), free: set(), untainted: set(), barred: set(), unsure: set(), filled: set()}
		if !x.TellApart(claimsOf(d.wanted)) {
			f.byKind = map[intern.Digest]nodeDevices{}
		}
		x.fits[d.digest()] = f
	}
	d.fit = f
	for node := range q.copy(q.selected).AndNot(f.filled).All() {
		n := q.nodeDevices(node)
		unsure := cmp.Or(n.usable, n.free, n.untainted, n.offered) == device.Maybe
		f.filled.Add(node)
		f.offered.Put(node, n.offered != device.No)
		f.free.Put(node, n.free != device.No)
		f.untainted.Put(node, n.untainted == device.Yes)
		f.unsure.Put(node, unsure)
		f.barred.Put(node, !unsure && n.usable == device.No && (n.free == device.Yes || n.offered == device.Yes && n.untainted == device.No))
	}
}

func (q *query) nodeDevices(node int) nodeDevices {
	x, f, wanted := q.devices, q.demand.fit, q.wantedOn(node)
	if x.kinds[node] == (intern.Digest{}) {
		x.kinds[node] = x.Kind(x.byNode[node])
	}
	shared := f.byKind != nil && len(wanted) == len(q.demand.wanted)
	if n, known := f.byKind[x.kinds[node]]; known && shared {
		return n
	}
	claims := claimsOf(wanted)
	try := func(ignoring device.Ignoring) device.Truth {
		_, truth := x.Allocate(claims, x.byNode[node], ignoring)
		return truth
	}
	usable := try(device.Ignoring{})
	n := nodeDevices{usable, usable, usable, usable}
	if usable == device.No {
		n.offered, n.free, n.untainted = try(device.Ignoring{Use: true, Taints: true}), try(device.Ignoring{Taints: true}), try(device.Ignoring{Use: true})
	}
	if shared {
		f.byKind[x.kinds[node]] = n
	}
	return n
}

// wantedOn leaves out the extended resources that a device plugin serves on the node.
func (q *query) wantedOn(node int) []wantedClaim {
	d := q.demand
	byPlugin := func(w wantedClaim) bool {
		return w.resource != "" && q.Nodes[node].Record.Allocatable.Of(w.resource) > 0
	}
	if !slices.ContainsFunc(d.wanted, byPlugin) {
		return d.wanted
	}
	return slices.DeleteFunc(slices.Clone(d.wanted), byPlugin)
}

func claimsOf(wanted []wantedClaim) []*record.DeviceClaim {
	claims := make([]*record.DeviceClaim, len(wanted))
	for i := range wanted {
		claims[i] = wanted[i].DeviceClaim
	}
	return claims
}

// DeviceDoubt says why a pending pod's device claims cannot be judged on the first node where that is so, or is empty.
func (s *Scheduler) DeviceDoubt(p *record.Pod) string {
	defer s.release(s.used)
	q := s.query(p)
	if q.barred() == nil {
		return ""
	}
	for node := range q.copy(q.selected).And(q.demand.fit.unsure).All() {
		for _, ignoring := range []device.Ignoring{{}, {Taints: true}, {Use: true}, {Use: true, Taints: true}} {
			if why := q.devices.Doubt(claimsOf(q.wantedOn(node)), q.devices.byNode[node], ignoring); why != "" {
				return why
			}
		}
	}
	return ""
}
