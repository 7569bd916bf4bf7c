package record

import (
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// refusalOfAll judges each way of meeting all the placements, and returns the nearest refusal if none will do.
func refusalOfAll(placements []*Placement, judge func([]Requirement) Refusal) Refusal {
	// Trying each choice of terms would be exponential. Only the terms of different placements go unjoined.
	var common []Requirement
	for _, placement := range placements {
		common = append(common, placement.Selector...)
		if len(placement.Terms) == 1 {
			common = append(common, placement.Terms[0].Requirements...)
		}
	}
	if refusal := judge(common); refusal.Refuses() {
		return refusal
	}
	for _, placement := range placements {
		if placement.Terms == nil {
			continue
		}
		if refusal := refusalOfEach(placement.Terms, common, judge); refusal.Refuses() {
			return refusal
		}
	}
	return Refusal{}
}

// refusalOfEach returns the nearest refusal of the terms, unless one of them will do.
func refusalOfEach(terms []Term, common []Requirement, judge func([]Requirement) Refusal) Refusal {
	nearest := Refusal{Code: LabelConflict}
	for _, t := range terms {
		if t.Invalid {
			continue
		}
		refusal := judge(slices.Concat(common, t.Requirements))
		if !refusal.Refuses() {
			return refusal
		}
		if refusal.Code >= nearest.Code {
			nearest = refusal
		}
	}
	return nearest
}

// labelRefusal mirrors Karpenter's Requirements.Compatible: for each key, one value must meet both sides.
func (p *Pool) labelRefusal(wanted []Requirement) (refusal Refusal) {
	for _, r := range wanted {
		key := CanonicalLabel(r.Key)
		offered := p.offered(key, r.OnName)
		switch {
		case len(offered) == 0 && !p.decidedByInstanceType(key):
			if !r.AcceptsAbsence() && !refusal.Refuses() {
				refusal = Refusal{Code: LabelUndefined, Name: r.Key}
			}
		case !satisfiable(append(offered, onKey(wanted, key)...)):
			return Refusal{Code: LabelConflict, Name: r.Key}
		}
	}
	return refusal
}

// unnamedValue stands for all the values that no requirement names. No label can have it.
const unnamedValue = "\x00"

// offered returns what holds for one label of the pool's nodes, or for their name.
func (p *Pool) offered(key string, onName bool) []Requirement {
	if onName || key == corev1.LabelHostname {
		return []Requirement{requirement(key, corev1.NodeSelectorOpIn, unnamedValue)}
	}
	offered := onKey(p.Requirements, key)
	if p.karpenter != nil {
		offered = append(offered, onKey(karpenterRequirements, key)...)
	}
	return offered
}

func onKey(all []Requirement, key string) []Requirement {
	return slice.Filter(all, func(r Requirement) bool { return CanonicalLabel(r.Key) == key })
}

// satisfiable reports whether one value of a label, or its absence, meets all the requirements on it.
func satisfiable(all []Requirement) bool {
	if !slices.ContainsFunc(all, func(r Requirement) bool { return !r.AcceptsAbsence() }) {
		return true
	}
	return slices.ContainsFunc(valuesToTry(all), func(value string) bool { return allAccept(all, value) })
}

func allAccept(all []Requirement, value string) bool {
	return !slices.ContainsFunc(all, func(r Requirement) bool { return !r.Accepts(value) })
}

// valuesToTry returns the values that the requirements name, those next to their bounds, and one that none names.
func valuesToTry(all []Requirement) []string {
	values := []string{unnamedValue}
	for _, r := range all {
		values = append(values, r.Values...)
		if bound, isNumber := r.Bound(); isNumber {
			values = append(values, strconv.FormatInt(bound-1, 10), strconv.FormatInt(bound+1, 10))
		}
	}
	return values
}

// countValues returns how many values meet all the requirements on a label, or math.MaxInt if none lists them.
func countValues(all []Requirement) int {
	i := slices.IndexFunc(all, func(r Requirement) bool { return r.Operator == corev1.NodeSelectorOpIn })
	if i < 0 {
		return math.MaxInt
	}
	values := slice.Filter(all[i].Values, func(value string) bool { return allAccept(all, value) })
	return len(slice.SortedSet(values))
}
