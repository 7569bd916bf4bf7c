package record

import (
	"slices"
	"strconv"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// Allows reports whether the pool can make a node that all the placements select.
func (p *Pool) Allows(placements []*Placement) bool {
	// Trying each choice of terms would be exponential. Only the terms of different placements go unjoined.
	var common []Requirement
	for _, placement := range placements {
		common = append(common, placement.Selector...)
		if len(placement.Terms) == 1 {
			common = append(common, placement.Terms[0].Requirements...)
		}
	}
	if !p.Meets(common) {
		return false
	}
	meetsTerm := func(t Term) bool { return !t.Invalid && p.Meets(slices.Concat(common, t.Requirements)) }
	for _, placement := range placements {
		if placement.Terms != nil && !slices.ContainsFunc(placement.Terms, meetsTerm) {
			return false
		}
	}
	return true
}

// Meets mirrors Karpenter's Requirements.Compatible: for each key, one value must meet both sides.
func (p *Pool) Meets(wanted []Requirement) bool {
	for _, r := range wanted {
		key := CanonicalLabel(r.Key)
		offered := onKey(p.Requirements, key)
		undefined := r.OnName || len(offered) == 0 && !p.decidedByInstanceType(key)
		if undefined && !r.AcceptsAbsence() {
			return false
		}
		if !undefined && !satisfiable(append(offered, onKey(wanted, key)...)) {
			return false
		}
	}
	return true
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

// unnamedValue stands for all the values that no requirement names. No label can have it.
const unnamedValue = "\x00"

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
