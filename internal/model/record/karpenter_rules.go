package record

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var capacityTypes = []string{"on-demand", "spot", "reserved"}

// karpenterRequirements hold for every node that Karpenter launches, whatever its pool says.
var karpenterRequirements = []Requirement{
	requirement(capacityTypeLabel, corev1.NodeSelectorOpIn, capacityTypes...),
	requirement(corev1.LabelTopologyZone, corev1.NodeSelectorOpExists),
	requirement(corev1.LabelInstanceTypeStable, corev1.NodeSelectorOpExists),
	requirement(corev1.LabelArchStable, corev1.NodeSelectorOpExists),
	requirement(corev1.LabelOSStable, corev1.NodeSelectorOpExists),
}

// restrictedLabelIn mirrors Provisioner.Validate: one such requirement, in any term, makes Karpenter ignore the pod.
func restrictedLabelIn(placement *Placement) Refusal {
	all := slices.Clone(placement.Selector)
	for _, term := range placement.Terms {
		all = append(all, term.Requirements...)
	}
	if i := slices.IndexFunc(all, isRestricted); i >= 0 {
		return Refusal{Code: RestrictedLabel, Name: all[i].Key}
	}
	return Refusal{}
}

func isRestricted(r Requirement) bool {
	switch r.Key {
	case corev1.LabelHostname:
		return true
	case nodePoolLabel:
		return false
	case capacityTypeLabel:
		// Karpenter rejects a list that has none of the capacity types.
		return r.Operator == corev1.NodeSelectorOpIn && !slices.ContainsFunc(capacityTypes, r.Accepts)
	}
	return r.OnName || strings.HasPrefix(r.Key, karpenterGroup+"/")
}

// relaxationRefusal mirrors Preferences.Relax, which drops all but the last term of a node affinity before it tolerates PreferNoSchedule.
func (p *Pool) relaxationRefusal(pod *Template, volumes []*Placement) Refusal {
	terms := pod.Placement.Terms
	i := slices.IndexFunc(p.Taints, func(t corev1.Taint) bool {
		return t.Effect == corev1.TaintEffectPreferNoSchedule && pod.Tolerations.First(&t) == nil
	})
	if len(terms) < 2 || i < 0 {
		return Refusal{}
	}
	relaxed := &Placement{Selector: pod.Placement.Selector, Terms: terms[len(terms)-1:]}
	if !p.PlacementRefusal(append(slices.Clip(volumes), relaxed)...).Refuses() {
		return Refusal{}
	}
	return Refusal{Code: OnlyLastTerm, Name: p.Taints[i].Key}
}

// severalPerInstanceType are the labels of which one instance type offers several values.
var severalPerInstanceType = []string{corev1.LabelTopologyZone, corev1.LabelOSStable, capacityTypeLabel}

// minValuesRefusal mirrors SatisfiesMinValues under the default policy, Strict, as far as the requirements show.
func (p *Pool) minValuesRefusal(wanted []Requirement) Refusal {
	valuesLeft := func(key string) int { return countValues(append(p.offered(key, false), onKey(wanted, key)...)) }
	for _, m := range p.karpenter.minValues {
		left := valuesLeft(m.key)
		if !slices.Contains(severalPerInstanceType, m.key) {
			left = min(left, valuesLeft(corev1.LabelInstanceTypeStable))
		}
		if left < m.least {
			return Refusal{Code: TooFewValues, Name: m.key, MinValues: m.least}
		}
	}
	return Refusal{}
}

// GrowthFor returns the pool's state for a pod with these requests, and the resource whose limit is in the way, if any.
func (p *Pool) GrowthFor(requests Amounts) (Growth, corev1.ResourceName) {
	if pods, limit := p.RoomFor(requests); p.Growth == MayGrow && pods == 0 {
		return AtLimit, limit
	}
	return p.Growth, ""
}

// RoomFor mirrors filterByRemainingResources. It returns how many pods with these requests
// fit in what is left of the pool's limits, at most, and the resource whose limit allows the fewest.
func (p *Pool) RoomFor(requests Amounts) (pods int64, tightest corev1.ResourceName) {
	pods = math.MaxInt32
	if p.karpenter == nil {
		return pods, ""
	}
	for _, limit := range p.karpenter.limits {
		left := limit.Value - p.karpenter.launched.Of(limit.Name)
		if slices.Contains(onEveryNode, limit.Name) {
			left-- // a limit is on capacity, and a node has more of that than its pods can request
		}
		need := requests.Of(limit.Name)
		room := pods
		switch {
		case left < 0:
			room = 0
		case need > 0:
			room = left / need
		}
		if room < pods {
			pods = room
			tightest = limit.Name
		}
	}
	return pods, tightest
}

// onEveryNode are the resources that no instance type lacks. A spent limit of any other only narrows the choice.
var onEveryNode = []corev1.ResourceName{
	corev1.ResourceCPU,
	corev1.ResourceMemory,
	corev1.ResourceEphemeralStorage,
	corev1.ResourcePods,
	resourceNodes,
}

// NeverLaunched returns an extended resource among the requests that a NodePool has launched nodes without, and has no limit for.
// Its instance types may still include one that has it.
func (p *Pool) NeverLaunched(requests Amounts) corev1.ResourceName {
	k := p.karpenter
	if k == nil || k.launched.Of(corev1.ResourceCPU) == 0 {
		return ""
	}
	for _, a := range requests {
		if a.Extended() && k.launched.Of(a.Name) == 0 && k.limits.Of(a.Name) == 0 {
			return a.Name
		}
	}
	return ""
}
