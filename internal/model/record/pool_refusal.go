package record

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Refusal says why a pool adds no node for a pod, taints and limits aside. Its zero value is no refusal.
type Refusal struct {
	Code RefusalCode
	// Name is that of the label or the resource that the code is about.
	Name string
	// MinValues is set for TooFewValues.
	MinValues int
}

// RefusalCode is a kind of Refusal. The greater it is, the nearer the pool comes to suiting the pod.
type RefusalCode uint8

// The codes. A comment says what the refusal's Name is.
const (
	NoRefusal      RefusalCode = iota
	LabelConflict              // a label of which the pool allows no value that the pod does
	LabelUndefined             // a label that the pod needs and the pool does not define
	ResourceAbsent             // an extended resource that its nodes do not have
	NodesTooSmall              // the resource
	NoDevices
	OutsideSpread
	// LabelNotInTemplate is one that its nodes would have, but cluster-autoscaler's template for a pool at zero lacks.
	LabelNotInTemplate // the label
	TooFewValues       // the label with minValues
	OnlyLastTerm       // the key of the PreferNoSchedule taint
	// RestrictedLabel and DeviceClaimsIgnored make Karpenter ignore the pod.
	RestrictedLabel // the label, or metadata.name for matchFields
	DeviceClaimsIgnored

	// RefusalCodes is how many codes there are.
	RefusalCodes
)

// Refuses is false for the zero value.
func (r Refusal) Refuses() bool { return r.Code != NoRefusal }

// Allows reports whether a node of the pool, once it is there, could be one that all the placements select.
func (p *Pool) Allows(placements ...*Placement) bool {
	return !refusalOfAll(placements, p.labelRefusal).Refuses()
}

// PlacementRefusal says why the pool's autoscaler would not add a node that all the placements select.
func (p *Pool) PlacementRefusal(placements ...*Placement) Refusal {
	return refusalOfAll(placements, p.launchRefusal)
}

// PodRefusal is PlacementRefusal for a pod and its volumes. It reads only the pod's placement and tolerations.
func (p *Pool) PodRefusal(pod *Template, volumes []*Placement) Refusal {
	refusal := p.PlacementRefusal(append(slices.Clip(volumes), pod.Placement)...)
	if refusal.Refuses() || p.karpenter == nil {
		return refusal
	}
	return cmp.Or(restrictedLabelIn(pod.Placement), p.relaxationRefusal(pod, volumes))
}

func (p *Pool) launchRefusal(wanted []Requirement) Refusal {
	refusal := p.labelRefusal(wanted)
	switch {
	case refusal.Refuses():
		return refusal
	case p.karpenter != nil:
		return p.minValuesRefusal(wanted)
	}
	return p.templateRefusal(wanted)
}

// SizeRefusal says which request is more than a node of the pool is known to have.
func (p *Pool) SizeRefusal(requests Amounts) Refusal {
	if p.group == nil {
		return Refusal{} // Karpenter's instance types are not in the cluster
	}
	size := p.group.size
	// A size that gives the CPU is taken to be complete.
	isComplete := size.Of(corev1.ResourceCPU) > 0
	for _, a := range requests {
		switch has := size.Of(a.Name); {
		case has == 0 && isComplete && a.Extended():
			return Refusal{Code: ResourceAbsent, Name: string(a.Name)}
		case has > 0 && has < a.Value:
			return Refusal{Code: NodesTooSmall, Name: string(a.Name)}
		}
	}
	return Refusal{}
}

// DeviceRefusal says why the pool is not known to add a node for a pod with device claims.
func (p *Pool) DeviceRefusal() Refusal {
	switch {
	case p.karpenter != nil:
		return Refusal{Code: DeviceClaimsIgnored} // as it does unless --ignore-dra-requests is turned off
	case !p.group.publishesDevices:
		return Refusal{Code: NoDevices}
	}
	return Refusal{}
}
