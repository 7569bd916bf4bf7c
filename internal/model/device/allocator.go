package device

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Allocator finds devices for claims, as the scheduler's does, and errs towards yes: it says Maybe where
// it has passed over something, and No only where the scheduler would. It is not safe for concurrent use.
type Allocator struct {
	*Inventory
	usage
	matcher *Matcher
}

// NewAllocator returns one for which no device is in use.
func (v *Inventory) NewAllocator() *Allocator {
	return &Allocator{Inventory: v, usage: newUsage(len(v.Devices)), matcher: v.NewMatcher()}
}

// Kind digests all that an allocation among some devices depends on, but for their serials.
func (a *Allocator) Kind(among []int) (kind intern.Digest) {
	type deviceKind struct {
		model                    *record.DeviceModel
		owned, shared, uncertain bool
		// pool numbers the pools with counters, in the order in which they come.
		pool int
	}
	var pools []*counterPool
	for _, i := range among {
		d := &a.Devices[i]
		if d.counters != nil && !slices.Contains(pools, d.counters) {
			pools = append(pools, d.counters)
		}
		kind = intern.Chain(kind, deviceKind{
			model:     d.DeviceModel,
			owned:     a.owners[i] > 0,
			shared:    a.sharers[i] > 0,
			uncertain: d.uncertain,
			pool:      slices.Index(pools, d.counters),
		})
		for _, t := range d.Taints {
			kind = intern.Chain(kind, t.Actual)
		}
		if a.sharers[i] > 0 {
			for _, c := range d.Capacities {
				kind = intern.Chain(kind, a.capacityUsed[deviceCapacity{i, c.Name}])
			}
		}
	}
	for number, pool := range pools {
		kind = intern.Chain(kind, number)
		for _, counter := range pool.Measures {
			kind = intern.Chain(kind, counter)
			kind = intern.Chain(kind, a.countersUsed[poolCounter{pool, counter.Name}])
		}
	}
	return kind
}

// SerialsReadBy says which devices the claims can tell from the others of their model.
func (a *Allocator) SerialsReadBy(claims []*record.DeviceClaim) (read Serials) {
	addSelectors := func(expressions []string) {
		for _, expression := range expressions {
			read.add(a.matcher.resultsOf(expression).serials)
		}
	}
	for _, claim := range claims {
		for _, r := range slices.Concat(claim.Requests...) {
			addSelectors(r.Selectors)
			if class := a.classes[record.Key{Name: r.Class}]; class != nil {
				addSelectors(class.Selectors)
			}
		}
		for _, c := range claim.Constraints {
			read.add(Serials{all: record.IsSerial(c.Attribute)})
		}
	}
	return read
}

// SinglesOutAny reports whether an allocation among some devices may differ from another of the same Kind.
func (a *Allocator) SinglesOutAny(read Serials, among []int) bool {
	return slices.ContainsFunc(among, func(i int) bool { return read.SinglesOut(a.Devices[i].Device) })
}

// Ignoring says what an allocation overlooks.
type Ignoring struct {
	Use, Taints bool
	// Errors takes a device on which a selector fails for one that does not match.
	Errors bool
}

// Pick is a use of a device, and the request that it would serve.
type Pick struct {
	Use
	// Claim is the request's, by its place among those to allocate.
	Claim   int
	Request *record.DeviceRequest

	consumesCounters bool
}

// Allocate chooses among the devices that one node can use. If it may ignore taints, it takes the least tainted that will do.
func (a *Allocator) Allocate(claims []*record.DeviceClaim, among []int, ignoring Ignoring) ([]Pick, Truth) {
	s := search{Allocator: a, claims: claims, among: among, ignoring: ignoring}
	truth := s.run()
	return s.picks, truth
}

// Doubt says why Allocate answers Maybe, and is zero if it does not.
func (a *Allocator) Doubt(claims []*record.DeviceClaim, among []int, ignoring Ignoring) Doubt {
	s := search{Allocator: a, claims: claims, among: among, ignoring: ignoring}
	if s.run() != Maybe {
		return Doubt{}
	}
	return s.doubt
}

// Barring returns the taints that keep a request from a device.
func (a *Allocator) Barring(r *record.DeviceRequest, device int) (taints []*Taint) {
	for _, t := range a.Devices[device].Taints {
		if t.Bars(r.Tolerations) {
			taints = append(taints, t)
		}
	}
	return taints
}
