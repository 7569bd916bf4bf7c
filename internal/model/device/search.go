package device

import (
	"cmp"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// maxSteps bounds the search on one node, which constraints can make exponential.
const maxSteps = 2000

// search mirrors the scheduler's allocateOne: it backtracks over requests, their alternatives and their devices.
type search struct {
	*Allocator
	claims   []*record.DeviceClaim
	among    []int
	ignoring Ignoring

	picks []Pick
	steps int
	// doubt is the gravest thing that was passed over.
	doubt Doubt
}

// candidate is a device that a request could have.
type candidate struct {
	Use
	match   Truth
	barring int // how many of its taints the request does not tolerate
}

func (s *search) passOver(doubt Doubt) {
	if doubt.Kind == NoDoubt {
		return
	}
	if s.doubt.Kind == NoDoubt || doubt.Kind < s.doubt.Kind {
		s.doubt = doubt
	}
}

func (s *search) run() Truth {
	found := s.serveFrom(0, 0)
	switch {
	case s.doubt.Kind == SelectorFails:
		// An error ends the scheduler's attempt on every node, if it comes to that device at all.
		// That depends on the order of pools and of nodes, which is not defined.
		return Maybe
	case s.steps > maxSteps:
		s.passOver(Doubt{Kind: TooManyCombinations})
	case !found:
		return No
	}
	for _, p := range s.picks {
		s.passOver(Doubt{Kind: s.doubtAbout(p)})
	}
	if s.doubt.Kind != NoDoubt {
		return Maybe
	}
	return Yes
}

func (s *search) doubtAbout(p Pick) DoubtKind {
	d := &s.Devices[p.Device]
	switch {
	case d.uncertain:
		return UncertainDevice
	case d.Grouped || d.lacksCounters():
		return PartitionedDevice
	case p.Request.Unchecked:
		return UncheckedRequest
	}
	return NoDoubt
}

// serveFrom serves one request of one claim, and all that follow it.
func (s *search) serveFrom(claim, request int) bool {
	switch {
	case claim == len(s.claims):
		return true
	case request == len(s.claims[claim].Requests):
		return s.serveFrom(claim+1, 0)
	}
	alternatives := s.claims[claim].Requests[request]
	if len(alternatives) == 0 {
		s.passOver(Doubt{Kind: UncheckedRequest})
		return s.serveFrom(claim, request+1)
	}
	for i := range alternatives {
		r := &alternatives[i]
		candidates, count := s.candidates(r)
		fitsInClaim := count <= resourcev1.AllocationResultsMaxSize-s.pickedFor(claim)
		if fitsInClaim && s.choose(Pick{Request: r, Claim: claim}, candidates, count, request) {
			return true
		}
	}
	return false
}

func (s *search) pickedFor(claim int) int {
	return slice.Count(s.picks, func(p Pick) bool { return p.Claim == claim })
}

// candidates returns the devices that a request could have, the best first, and how many it needs.
func (s *search) candidates(r *record.DeviceRequest) (candidates []candidate, count int) {
	wantsAll := r.Count == 0
	matching := 0
	for _, device := range s.among {
		free := s.isFree(r, device)
		if !free && !wantsAll {
			continue // the scheduler does not run the selectors on it, so they cannot fail on it
		}
		c := s.candidate(r, device)
		if c.match == No {
			continue
		}
		if c.match == Yes {
			matching++
		}
		tolerated := c.barring == 0 || s.ignoring.Taints
		if free && tolerated && s.hasCapacity(c.Use) {
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(y.match, x.match), cmp.Compare(x.barring, y.barring))
	})
	switch {
	case !wantsAll:
		return candidates, r.Count
	case matching == 0:
		return candidates, 1
	}
	// Each device that is known to match must be had, and no other can stand in for it.
	return slices.DeleteFunc(candidates, func(c candidate) bool { return c.match == Maybe }), matching
}

// candidate does not match if the device is too small for the request, even when unused.
func (s *search) candidate(r *record.DeviceRequest, device int) candidate {
	d := &s.Devices[device]
	c := candidate{Use: Use{Device: device, Shared: d.Shareable}, match: s.match(r, device)}
	if c.match == No {
		return c
	}
	c.barring = len(s.Barring(r, device))
	if d.Shareable || len(r.Capacity) > 0 {
		share, possible := shareFor(r, d.DeviceSize)
		switch {
		case !possible:
			c.match = No
		case d.Shareable:
			c.Share = share
		}
	}
	return c
}

// match puts the whole search in doubt over one device, whether that one is chosen or not.
func (s *search) match(r *record.DeviceRequest, device int) Truth {
	truth, doubt := s.matcher.matchInClass(r.Class, r.Selectors, s.Devices[device].Device)
	if doubt.Kind == SelectorFails && s.ignoring.Errors {
		return No
	}
	s.passOver(doubt)
	return truth
}

// choose picks count of the candidates for the request of p, and then serves the requests that follow.
func (s *search) choose(p Pick, candidates []candidate, count, request int) bool {
	s.steps++
	if s.steps > maxSteps {
		return false
	}
	if count == 0 {
		return s.serveFrom(p.Claim, request+1)
	}
	for i := 0; i <= len(candidates)-count; i++ {
		p.Use = candidates[i].Use
		p.consumesCounters = s.needsCounters(p.Use)
		if p.consumesCounters && !s.hasCounters(p.Device) {
			continue
		}
		if !s.meetsConstraints(p) {
			continue
		}
		s.picks = append(s.picks, p)
		if s.choose(p, candidates[i+1:], count-1, request) {
			return true
		}
		s.picks = s.picks[:len(s.picks)-1]
	}
	return false
}

func (s *search) meetsConstraints(p Pick) bool {
	for _, c := range s.claims[p.Claim].Constraints {
		if appliesTo(c, p.Request) && !s.meets(c, p) {
			return false
		}
	}
	return true
}

func appliesTo(c record.DeviceConstraint, r *record.DeviceRequest) bool {
	parent, _, _ := strings.Cut(r.Name, "/")
	return len(c.Requests) == 0 || slices.Contains(c.Requests, r.Name) || slices.Contains(c.Requests, parent)
}

// meets mirrors the add methods of the scheduler's matchAttributeConstraint and distinctAttributeConstraint.
func (s *search) meets(c record.DeviceConstraint, p Pick) bool {
	value, checkable := s.constrainedValue(c, p)
	if !checkable {
		s.passOver(Doubt{Kind: UncheckedConstraint})
		return true
	}
	if value == "" {
		return false
	}
	for _, earlier := range s.picks {
		if earlier.Claim != p.Claim || !appliesTo(c, earlier.Request) {
			continue
		}
		theirs, checkable := s.constrainedValue(c, earlier)
		same := theirs == value
		if checkable && same == c.Distinct {
			return false
		}
	}
	return true
}

// constrainedValue is empty if the device lacks the attribute.
func (s *search) constrainedValue(c record.DeviceConstraint, p Pick) (value record.Attribute, checkable bool) {
	value = s.Devices[p.Device].Attribute(c.Attribute)
	return value, c.Attribute != "" && !value.IsComposite() && !p.Request.Unchecked
}
