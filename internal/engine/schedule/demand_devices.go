package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// deviceDemand is what a pod asks of devices.
type deviceDemand struct {
	// wanted are the claims that are yet to be allocated.
	wanted    []wantedClaim
	allocated []*holding
	refusal   Reason
	unknown   *Unknown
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

// deviceDemand returns nil for a pod that asks for no device.
func (s *Scheduler) deviceDemand(p *record.Pod) *deviceDemand {
	q := &query{Scheduler: s, pod: p}
	var extended []wantedClaim
	for _, a := range q.pod.Requests.Amounts {
		if class := q.classFor(a.Name); class != nil {
			extended = append(extended, wantedClaim{DeviceClaim: q.deviceIndex().claimFor(class, a.Value), use: record.PodDeviceClaim{Extended: true}, resource: a.Name})
		}
	}
	if !q.pod.DeviceClaims && extended == nil {
		return nil
	}
	d := &deviceDemand{wanted: extended}
	for _, use := range q.pod.ResourceClaims() {
		if !use.Extended && !d.refused() {
			d.refusal = q.addClaim(d, use)
		}
	}
	if len(d.wanted) == 0 || d.refused() {
		return d
	}
	if _, known := need(q, d, record.ResourceSlices); !known {
		d.wanted = nil
	}
	classes, known := need(q, d, record.DeviceClasses)
	if !known {
		d.wanted = nil
	}
	// Without these two there may be more in the way, but not less.
	need(q, d, record.ResourceClaims)
	need(q, d, record.DeviceTaintRules)
	for _, w := range d.wanted {
		for _, alternatives := range w.Requests {
			if i := slices.IndexFunc(alternatives, func(r record.DeviceRequest) bool { return classes[record.Key{Name: r.Class}] == nil }); i >= 0 {
				d.refusal = Reason{Code: DeviceClassMissing, Name: alternatives[i].Class}
			}
		}
	}
	return d
}

// need returns a kind's records, and notes in the demand if they cannot be read.
func need[R record.Object](q *query, d *deviceDemand, kind record.Kind[R]) (record.Table[R], bool) {
	records, known := kind.In(q.Objects)
	if !known && d.unknown == nil {
		d.unknown = &Unknown{Demand: DeviceClaims, Resource: string(kind)}
	}
	return records, known
}

// addClaim returns why the pod cannot use the claim, if it cannot.
func (q *query) addClaim(d *deviceDemand, use record.PodDeviceClaim) (refusal Reason) {
	if use.Template != "" && (use.Name == "" || q.pod.Is(record.Proposed)) {
		return q.addTemplate(d, use)
	}
	claims, known := need(q, d, record.ResourceClaims)
	switch c := claims[record.Key{Namespace: q.pod.Namespace(), Name: use.Name}]; {
	case !known:
	case c == nil:
		return Reason{Code: DeviceClaimMissing, Name: use.Name}
	case c.Deleted:
		return Reason{Code: DeviceClaimDeleted, Name: use.Name}
	case use.Template != "" && c.MadeForAnother(q.pod):
		return Reason{Code: DeviceClaimOfAnotherPod, Name: use.Name}
	default:
		if h := q.deviceIndex().holdingOf(c); h != nil && !h.released {
			d.allocated = append(d.allocated, h)
		} else if !slices.ContainsFunc(d.wanted, func(w wantedClaim) bool { return w.claim == c }) {
			d.wanted = append(d.wanted, wantedClaim{DeviceClaim: c.DeviceClaim, use: use, claim: c})
		}
	}
	return Reason{}
}

// addTemplate adds a claim that is yet to be made. If templates cannot be read, a replacement's is taken to be like its predecessor's.
func (q *query) addTemplate(d *deviceDemand, use record.PodDeviceClaim) (refusal Reason) {
	templates, known := record.ResourceClaimTemplates.In(q.Objects)
	claims, _ := record.ResourceClaims.In(q.Objects)
	template, former := templates[record.Key{Namespace: q.pod.Namespace(), Name: use.Template}], claims[record.Key{Namespace: q.pod.Namespace(), Name: use.Name}]
	switch {
	case template != nil:
		d.wanted = append(d.wanted, wantedClaim{DeviceClaim: template.DeviceClaim, use: use})
	case known:
		return Reason{Code: DeviceTemplateMissing, Name: use.Template}
	case former != nil:
		d.wanted = append(d.wanted, wantedClaim{DeviceClaim: former.DeviceClaim, use: use})
	default:
		need(q, d, record.ResourceClaimTemplates)
	}
	return Reason{}
}

// classFor returns the class that serves an extended resource, or nil.
func (s *Scheduler) classFor(resource corev1.ResourceName) *record.DeviceClass {
	if !(record.Amount{Name: resource}).Extended() {
		return nil
	}
	return s.Devices.ClassFor(resource)
}

func (x *deviceIndex) claimFor(class *record.DeviceClass, count int64) *record.DeviceClaim {
	key := record.Amount{Name: corev1.ResourceName(class.Name), Value: count}
	if x.extended[key] == nil {
		x.extended[key] = &record.DeviceClaim{Requests: [][]record.DeviceRequest{{{Class: class.Name, Count: record.DeviceCount(count), Tolerations: &taint.Tolerations{}}}}}
	}
	return x.extended[key]
}

func (s *Scheduler) reachOf(r record.Reach) bitset.Set {
	switch {
	case r.Nodes != nil:
		return s.selects(r.Nodes)
	case r.Node == "":
		return s.all
	}
	only := s.none()
	if node, found := s.Index(r.Node); found {
		only.Add(node)
	}
	return only
}

// digest stands for what the wanted claims ask, whatever their names.
func (d *deviceDemand) digest() (sum intern.Digest) {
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

// shape digests what the verdict on a pod depends on beyond its template.
func (d *deviceDemand) shape() (sum intern.Digest) {
	if d == nil {
		return sum
	}
	type link struct {
		before intern.Digest
		record.Reach
		refused, unknown bool
	}
	sum = intern.Of(link{before: d.digest(), refused: d.refused(), unknown: d.unknown != nil})
	for _, h := range d.allocated {
		sum = intern.Of(link{before: sum, Reach: h.Reach})
	}
	return sum
}
