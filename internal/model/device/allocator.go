package device

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Allocator finds devices for claims, as the scheduler's does, and errs towards yes: it says Maybe where
// it has passed over something, and No only where the scheduler would. It is not safe for concurrent use.
type Allocator struct {
	*Inventory
	// Users counts the claims that hold each device.
	Users []int32

	matcher *Matcher
}

// NewAllocator returns one for which no device is in use.
func (v *Inventory) NewAllocator() *Allocator {
	return &Allocator{Inventory: v, Users: make([]int32, len(v.Devices)), matcher: v.NewMatcher()}
}

// Kind digests all that an allocation among some devices depends on, but for their serials.
func (a *Allocator) Kind(among []int) (kind intern.Digest) {
	type deviceLink struct {
		before           intern.Digest
		model            *record.DeviceModel
		inUse, uncertain bool
	}
	type taintLink struct {
		before intern.Digest
		taint  corev1.Taint
	}
	for _, i := range among {
		d := &a.Devices[i]
		kind = intern.Of(deviceLink{kind, d.DeviceModel, a.Users[i] > 0, d.uncertain})
		for _, t := range d.Taints {
			kind = intern.Of(taintLink{kind, t.Actual})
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

// Pick is a device, by its place in the inventory, and the request that it would serve.
type Pick struct {
	Device, Claim int
	Request       *record.DeviceRequest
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
