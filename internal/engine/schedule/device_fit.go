package schedule

import (
	"cmp"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// deviceFit is the nodes whose devices could meet a demand. It is filled in for the nodes that pods select.
type deviceFit struct {
	// offered overlooks use and taints, free only taints, and untainted only use.
	offered, free, untainted bitset.Set
	// barred has the nodes where the pod would need a tainted device, and unsure those where the answer is not certain.
	barred, unsure bitset.Set
	// failing has the unsure nodes that would need a device on which a selector fails.
	failing bitset.Set

	filled bitset.Set
	// byKind shares an answer among nodes with alike devices, unless the claims single out one by its serials.
	byKind  map[intern.Digest]nodeDevices
	serials device.Serials
}

// nodeDevices is one node's part of a deviceFit. Its usable overlooks nothing.
type nodeDevices struct {
	offered, free, untainted, usable device.Truth
	failing                          bool
}

// unsure reports whether the strictest attempt that is not refused is in doubt.
func (n nodeDevices) unsure() bool {
	return cmp.Or(n.usable, n.free, n.untainted, n.offered) == device.Maybe
}

// barred reports whether a taint is in the way: of devices that are free, or of any that the node has.
func (n nodeDevices) barred() bool {
	if n.unsure() || n.usable != device.No {
		return false
	}
	allAreTainted := n.offered == device.Yes && n.untainted == device.No
	return n.free == device.Yes || allAreTainted
}

func (f *deviceFit) fill(node int, n nodeDevices) {
	f.filled.Add(node)
	f.offered.Put(node, n.offered != device.No)
	f.free.Put(node, n.free != device.No)
	f.untainted.Put(node, n.untainted == device.Yes)
	f.unsure.Put(node, n.unsure())
	f.barred.Put(node, n.barred())
	f.failing.Put(node, n.failing)
}

// fitOf returns the fit that all demands for the same devices share.
func (x *deviceIndex) fitOf(d *deviceDemand) *deviceFit {
	key := d.wantedDigest()
	if x.fits[key] == nil {
		nodes := len(x.byNode)
		x.fits[key] = &deviceFit{
			offered:   bitset.New(nodes),
			free:      bitset.New(nodes),
			untainted: bitset.New(nodes),
			barred:    bitset.New(nodes),
			unsure:    bitset.New(nodes),
			failing:   bitset.New(nodes),
			filled:    bitset.New(nodes),
			byKind:    map[intern.Digest]nodeDevices{},
			serials:   x.SerialsReadBy(claimsOf(d.wanted)),
		}
	}
	return x.fits[key]
}

// fitDevices gives the demand its fit, if there is anything to allocate.
func (q *query) fitDevices() {
	d := q.demand
	if d == nil || len(d.wanted) == 0 || d.refused() {
		return
	}
	d.fit = q.deviceIndex().fitOf(d)
	for node := range q.Sets.Copy(q.selected).AndNot(d.fit.filled).All() {
		d.fit.fill(node, q.nodeDevices(node))
	}
	// Whether the scheduler comes to a selector's error is open only if some node could do without that device.
	offered := q.Sets.Copy(q.selected).And(d.fit.offered)
	notFailing := q.Sets.Copy(offered).AndNot(d.fit.failing)
	if offered.Any() && !notFailing.Any() {
		d.refusal = Reason{Code: DeviceSelectorFails, Doubt: q.deviceDoubt()}
		d.fit = nil
	}
}

func (q *query) nodeDevices(node int) nodeDevices {
	x := q.devices
	fit := q.demand.fit
	wanted := q.wantedOn(node)
	among := x.byNode[node]
	if len(wanted) != len(q.demand.wanted) || x.SinglesOutAny(fit.serials, among) {
		return x.judge(claimsOf(wanted), among)
	}
	kind := x.kindOf(node)
	n, known := fit.byKind[kind]
	if !known {
		n = x.judge(claimsOf(wanted), among)
		fit.byKind[kind] = n
	}
	return n
}

// judge tries to allocate among one node's devices, and if that fails finds out what is in the way.
func (x *deviceIndex) judge(claims []*record.DeviceClaim, among []int) nodeDevices {
	try := func(ignoring device.Ignoring) device.Truth {
		_, truth := x.Allocate(claims, among, ignoring)
		return truth
	}
	usable := try(device.Ignoring{})
	n := nodeDevices{offered: usable, free: usable, untainted: usable, usable: usable}
	if usable == device.No {
		n.offered = try(device.Ignoring{Use: true, Taints: true})
		n.free = try(device.Ignoring{Taints: true})
		n.untainted = try(device.Ignoring{Use: true})
	}
	// Where every device that matches is tainted, the taint blocks, whether or not those would be enough.
	if n.untainted == device.No && n.offered == device.Maybe {
		doubt := x.Doubt(claims, among, device.Ignoring{Use: true, Taints: true})
		if doubt.Kind.KnowsWhichMatch() {
			n.offered = device.Yes
			if n.free == device.Maybe {
				n.free = device.Yes
			}
		}
	}
	n.failing = n.unsure() && try(device.Ignoring{Use: true, Taints: true, Errors: true}) == device.No
	return n
}
