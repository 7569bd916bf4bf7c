package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// deviceDemand is what a pod asks of devices.
type deviceDemand struct {
	// wanted are the claims that are yet to be allocated.
	wanted    []wantedClaim
	allocated []*holding
	refusal   Reason
	unknowns  []Unknown
	fit       *deviceFit // nil if there is nothing to allocate
}

// refused reports a demand that no node can meet, such as a claim that does not exist.
func (d *deviceDemand) refused() bool { return d.refusal.Code != NoReason }

type wantedClaim struct {
	*record.DeviceClaim
	use   record.PodDeviceClaim
	claim *record.ResourceClaim // nil if it is yet to be made
	// resource is the extended one that it stands for, on the nodes that have no device plugin for it.
	resource corev1.ResourceName
}

// deviceDemand mirrors the PreFilter of the scheduler's DynamicResources. It returns nil for a pod that asks for no device.
func (s *Scheduler) deviceDemand(p *record.Pod) *deviceDemand {
	extended := s.extendedClaims(p)
	if !p.DeviceClaims && extended == nil {
		return nil
	}
	d := &deviceDemand{wanted: extended}
	for _, use := range p.ResourceClaims() {
		if use.Extended {
			continue
		}
		d.refusal = s.addClaim(d, p, use)
		if d.refused() {
			return d
		}
	}
	if len(d.wanted) == 0 {
		return d
	}

	_, slicesKnown := deviceKind(s, d, record.ResourceSlices)
	classes, classesKnown := deviceKind(s, d, record.DeviceClasses)
	// Without these two there may be more in the way, but not less.
	deviceKind(s, d, record.ResourceClaims)
	deviceKind(s, d, record.DeviceTaintRules)
	if !slicesKnown || !classesKnown {
		d.wanted = nil
	}
	d.refusal = missingClass(d.wanted, classes)
	return d
}

// extendedClaims returns a claim for each of the pod's extended resources that a DeviceClass serves.
func (s *Scheduler) extendedClaims(p *record.Pod) (claims []wantedClaim) {
	for _, a := range p.Requests.Amounts {
		if class := s.deviceClassFor(a.Name); class != nil {
			claims = append(claims, wantedClaim{
				DeviceClaim: s.deviceIndex().claimFor(class, a.Value),
				use:         record.PodDeviceClaim{Extended: true},
				resource:    a.Name,
			})
		}
	}
	return claims
}

// deviceClassFor returns the class that serves an extended resource, or nil.
func (s *Scheduler) deviceClassFor(resource corev1.ResourceName) *record.DeviceClass {
	if !(record.Amount{Name: resource}).Extended() {
		return nil
	}
	return s.Devices.ClassFor(resource)
}

func missingClass(wanted []wantedClaim, classes record.Table[*record.DeviceClass]) Reason {
	for _, w := range wanted {
		for _, alternatives := range w.Requests {
			for _, request := range alternatives {
				if classes[record.Key{Name: request.Class}] == nil {
					return Reason{Code: DeviceClassMissing, Name: request.Class}
				}
			}
		}
	}
	return Reason{}
}

// deviceKind returns a kind's records, and notes in the demand the first kind that cannot be read.
func deviceKind[R record.Object](s *Scheduler, d *deviceDemand, kind record.Kind[R]) (record.Table[R], bool) {
	records, known := kind.In(s.Objects)
	if !known && d.unknowns == nil {
		d.unknowns = []Unknown{{Demand: DeviceClaims, Resource: string(kind)}}
	}
	return records, known
}

// addClaim returns why the pod cannot use the claim, if it cannot.
func (s *Scheduler) addClaim(d *deviceDemand, p *record.Pod, use record.PodDeviceClaim) (refusal Reason) {
	fromTemplate := use.Template != ""
	if fromTemplate && (use.Name == "" || p.Is(record.Proposed)) {
		return s.addClaimTemplate(d, p, use)
	}
	claims, known := deviceKind(s, d, record.ResourceClaims)
	c := claims[record.Key{Namespace: p.Namespace(), Name: use.Name}]
	switch {
	case !known:
		return Reason{}
	case c == nil:
		return Reason{Code: DeviceClaimMissing, Name: use.Name}
	case c.Deleted:
		return Reason{Code: DeviceClaimDeleted, Name: use.Name}
	case fromTemplate && c.MadeForAnother(p):
		return Reason{Code: DeviceClaimOfAnotherPod, Name: use.Name}
	}
	if h := s.deviceIndex().holdingOf(c); h != nil && !h.released {
		d.allocated = append(d.allocated, h)
	} else if !slices.ContainsFunc(d.wanted, func(w wantedClaim) bool { return w.claim == c }) {
		d.wanted = append(d.wanted, wantedClaim{DeviceClaim: c.DeviceClaim, use: use, claim: c})
	}
	return Reason{}
}

// addClaimTemplate adds a claim that is yet to be made. If templates cannot be read, a replacement's is taken to be like its predecessor's.
func (s *Scheduler) addClaimTemplate(d *deviceDemand, p *record.Pod, use record.PodDeviceClaim) (refusal Reason) {
	templates, known := record.ResourceClaimTemplates.In(s.Objects)
	template := templates[record.Key{Namespace: p.Namespace(), Name: use.Template}]
	claims, _ := record.ResourceClaims.In(s.Objects)
	former := claims[record.Key{Namespace: p.Namespace(), Name: use.Name}]
	switch {
	case template != nil:
		d.wanted = append(d.wanted, wantedClaim{DeviceClaim: template.DeviceClaim, use: use})
	case known:
		return Reason{Code: DeviceTemplateMissing, Name: use.Template}
	case former != nil:
		d.wanted = append(d.wanted, wantedClaim{DeviceClaim: former.DeviceClaim, use: use})
	default:
		deviceKind(s, d, record.ResourceClaimTemplates)
	}
	return Reason{}
}

// wantedDigest stands for what the wanted claims ask, whatever their names.
func (d *deviceDemand) wantedDigest() (sum intern.Digest) {
	type link struct {
		before   intern.Digest
		claim    *record.DeviceClaim
		resource corev1.ResourceName
	}
	for _, w := range d.wanted {
		sum = intern.Of(link{sum, w.DeviceClaim, w.resource})
	}
	return sum
}

// DeviceShape is equal for two pods of one template if the filters say the same of their devices.
func (s *Scheduler) DeviceShape(p *record.Pod) (sum intern.Digest) {
	d := s.deviceDemand(p)
	if d == nil {
		return sum
	}
	type link struct {
		before           intern.Digest
		reach            record.Reach
		refused, unknown bool
	}
	sum = intern.Of(link{before: d.wantedDigest(), refused: d.refused(), unknown: d.unknowns != nil})
	for _, h := range d.allocated {
		sum = intern.Of(link{before: sum, reach: h.Reach})
	}
	return sum
}

// wantedOn leaves out the extended resources that a device plugin serves on the node.
func (q *query) wantedOn(node int) []wantedClaim {
	wanted := q.demand.wanted
	byPlugin := func(w wantedClaim) bool {
		return w.resource != "" && q.Nodes[node].Record.Allocatable.Of(w.resource) > 0
	}
	if !slices.ContainsFunc(wanted, byPlugin) {
		return wanted
	}
	return slices.DeleteFunc(slices.Clone(wanted), byPlugin)
}

func claimsOf(wanted []wantedClaim) []*record.DeviceClaim {
	return slice.Map(wanted, func(w wantedClaim) *record.DeviceClaim { return w.DeviceClaim })
}
