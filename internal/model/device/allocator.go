package device

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// maxSteps bounds the search on one node, which constraints can make exponential.
const maxSteps = 2000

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
	return &Allocator{v, make([]int32, len(v.Devices)), v.NewMatcher()}
}

// Kind digests all that an allocation among some devices depends on, unless the claims TellApart.
func (a *Allocator) Kind(among []int) (kind intern.Digest) {
	type link struct {
		before          intern.Digest
		model           *record.DeviceModel
		inUse, doubtful bool
	}
	type taintLink struct {
		before intern.Digest
		taint  corev1.Taint
	}
	for _, i := range among {
		d := &a.Devices[i]
		kind = intern.Of(link{kind, d.DeviceModel, a.Users[i] > 0, d.doubtful})
		for _, t := range d.Taints {
			kind = intern.Of(taintLink{kind, t.Actual})
		}
	}
	return kind
}

// TellApart reports whether the claims can tell two devices of one model apart.
func (a *Allocator) TellApart(claims []*record.DeviceClaim) bool {
	readsSerials := func(r record.DeviceRequest) bool {
		class := a.classes[record.Key{Name: r.Class}]
		return a.matcher.readSerials(r.Selectors) || class != nil && a.matcher.readSerials(class.Selectors)
	}
	return slices.ContainsFunc(claims, func(c *record.DeviceClaim) bool {
		return slices.ContainsFunc(slices.Concat(c.Requests...), readsSerials) ||
			slices.ContainsFunc(c.Constraints, func(c record.DeviceConstraint) bool { return record.IsSerial(c.Attribute) })
	})
}

// Ignoring says what an allocation overlooks.
type Ignoring struct{ Use, Taints bool }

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

// Doubt says why Allocate answers Maybe, and is empty if it does not.
func (a *Allocator) Doubt(claims []*record.DeviceClaim, among []int, ignoring Ignoring) string {
	if s := (search{Allocator: a, claims: claims, among: among, ignoring: ignoring}); s.run() == Maybe {
		return s.doubt
	}
	return ""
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

// search backtracks over requests, their alternatives and their devices.
type search struct {
	*Allocator
	claims   []*record.DeviceClaim
	among    []int
	ignoring Ignoring

	picks []Pick
	steps int
	doubt string // the first thing that was passed over
}

func (s *search) passOver(why string) { s.doubt = cmp.Or(s.doubt, why) }

func (s *search) run() Truth {
	switch found := s.from(0, 0); {
	case s.steps > maxSteps:
		s.passOver("its constraints leave too many combinations to try")
	case !found:
		return No
	}
	for _, p := range s.picks {
		switch d := &s.Devices[p.Device]; {
		case d.doubtful:
			s.passOver("a device's pool is not published whole, or a DeviceTaintRule may select it")
		case d.Partitioned:
			s.passOver("partitions of a device share counters, which are not added up here")
		case d.Shareable:
			s.passOver("a device serves several claims, whose shares are not added up here")
		case p.Request.Unchecked:
			s.passOver("a request has a capacity, a derived attribute or a mode that is not checked here")
		}
	}
	if s.doubt != "" {
		return Maybe
	}
	return Yes
}

// match doubts the whole search over one device, chosen or not: at an error in a selector the scheduler gives up.
func (s *search) match(r *record.DeviceRequest, device int) Truth {
	truth, why := s.matcher.matchInClass(r.Class, r.Selectors, s.Devices[device].Device)
	if truth == Maybe {
		s.passOver("a selector " + string(why))
	}
	return truth
}

// from serves a request, and all that follow it.
func (s *search) from(claim, request int) bool {
	switch {
	case claim == len(s.claims):
		return true
	case request == len(s.claims[claim].Requests):
		return s.from(claim+1, 0)
	}
	alternatives := s.claims[claim].Requests[request]
	if len(alternatives) == 0 {
		s.passOver("a request is of a kind that came after this release")
		return s.from(claim, request+1)
	}
	for i := range alternatives {
		r := &alternatives[i]
		if candidates, count := s.candidates(r); s.choose(Pick{Request: r, Claim: claim}, candidates, count, request) {
			return true
		}
	}
	return false
}

// candidates returns the devices that a request could have, the best first, and how many it needs.
func (s *search) candidates(r *record.DeviceRequest) (candidates []int, count int) {
	certain, ordered := 0, true
	for _, device := range s.among {
		match := s.match(r, device)
		if match == No {
			continue
		}
		barred := len(s.Barring(r, device)) > 0
		if (s.ignoring.Taints || !barred) && s.isFree(r, device) {
			candidates, ordered = append(candidates, device), ordered && !barred && match == Yes
		}
		if match == Yes {
			certain++
		}
	}
	if !ordered {
		cost := func(device int) int { return 100*int(Yes-s.match(r, device)) + len(s.Barring(r, device)) }
		slices.SortStableFunc(candidates, func(x, y int) int { return cost(x) - cost(y) })
	}
	if r.Count == 0 {
		if certain > 0 { // each of those must be had
			candidates = slices.DeleteFunc(candidates, func(device int) bool { return s.match(r, device) == Maybe })
		}
		return candidates, max(certain, 1)
	}
	return candidates, r.Count
}

func (s *search) isFree(r *record.DeviceRequest, device int) bool {
	if r.Admin || s.Devices[device].Shareable {
		return true
	}
	return (s.ignoring.Use || s.Users[device] <= 0) && !slices.ContainsFunc(s.picks, func(p Pick) bool { return p.Device == device && !p.Request.Admin })
}

func (s *search) choose(p Pick, candidates []int, count, request int) bool {
	if s.steps++; s.steps > maxSteps {
		return false
	}
	if count == 0 {
		return s.from(p.Claim, request+1)
	}
	for i := 0; i <= len(candidates)-count; i++ {
		if p.Device = candidates[i]; s.meetsConstraints(p) {
			if s.picks = append(s.picks, p); s.choose(p, candidates[i+1:], count-1, request) {
				return true
			}
			s.picks = s.picks[:len(s.picks)-1]
		}
	}
	return false
}

func (s *search) meetsConstraints(p Pick) bool {
	for _, c := range s.claims[p.Claim].Constraints {
		binds := func(other Pick) bool {
			parent, _, _ := strings.Cut(other.Request.Name, "/")
			return other.Claim == p.Claim && (len(c.Requests) == 0 || slices.Contains(c.Requests, other.Request.Name) || slices.Contains(c.Requests, parent))
		}
		value := s.Devices[p.Device].Property(c.Attribute)
		switch {
		case !binds(p):
		case c.Attribute == "" || value == record.OtherProperty || p.Request.Unchecked:
			s.passOver("a constraint is of a kind that is not checked here")
		case value == "" || slices.ContainsFunc(s.picks, func(other Pick) bool {
			theirs := s.Devices[other.Device].Property(c.Attribute)
			return binds(other) && !other.Request.Unchecked && theirs != record.OtherProperty && (theirs == value) == c.Distinct
		}):
			return false
		}
	}
	return true
}
