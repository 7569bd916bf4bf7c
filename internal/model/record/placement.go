package record

import (
	"encoding/binary"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// Placement is an interned choice of nodes: a node selector and a required node affinity.
type Placement struct {
	// Selector must hold whole, and so must one of the Terms, unless they are nil.
	Selector []Requirement
	Terms    []Term
}

// NamesItsNodes reports a placement that only nodes with given names can meet, and so no new one.
func (p *Placement) NamesItsNodes() bool {
	listsNames := func(r Requirement) bool {
		return r.Operator == corev1.NodeSelectorOpIn && (r.OnName || r.Key == corev1.LabelHostname)
	}
	allowsAnyName := func(t Term) bool { return !slices.ContainsFunc(t.Requirements, listsNames) }
	return slices.ContainsFunc(p.Selector, listsNames) || p.Terms != nil && !slices.ContainsFunc(p.Terms, allowsAnyName)
}

// Term is requirements that must all hold.
type Term struct {
	Requirements []Requirement
	// Invalid marks one that is empty or does not parse. As in the scheduler, it matches nothing.
	Invalid bool
}

// Requirement is a condition on a node's label, or on its name.
type Requirement struct {
	corev1.NodeSelectorRequirement
	OnName bool
}

func requirement(key string, operator corev1.NodeSelectorOperator, values ...string) Requirement {
	r := corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: values}
	return Requirement{NodeSelectorRequirement: r}
}

// Karpenter's pools have two operators more than a pod.
const (
	opGte corev1.NodeSelectorOperator = "Gte"
	opLte corev1.NodeSelectorOperator = "Lte"
)

// AcceptsAbsence reports whether a node without the label meets the requirement.
func (r Requirement) AcceptsAbsence() bool {
	return r.Operator == corev1.NodeSelectorOpNotIn || r.Operator == corev1.NodeSelectorOpDoesNotExist
}

// Accepts reports whether a node whose label has this value meets the requirement.
func (r Requirement) Accepts(value string) bool {
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpNotIn:
		return !slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpExists:
		return true
	}
	bound, isNumeric := r.Bound()
	number, err := strconv.ParseInt(value, 10, 64)
	switch {
	case !isNumeric || err != nil:
		return false
	case number == bound:
		return r.Operator == opGte || r.Operator == opLte
	case number > bound:
		return r.Operator == corev1.NodeSelectorOpGt || r.Operator == opGte
	}
	return r.Operator == corev1.NodeSelectorOpLt || r.Operator == opLte
}

// Bound returns the requirement's one value as a number, if it is one.
func (r Requirement) Bound() (int64, bool) {
	if len(r.Values) != 1 {
		return 0, false
	}
	bound, err := strconv.ParseInt(r.Values[0], 10, 64)
	return bound, err == nil
}

var placements intern.Table[Placement]

// NewPlacement returns the shared form of a selector and an affinity. Either may be nil.
func NewPlacement(selector map[string]string, required *corev1.NodeSelector) *Placement {
	key := binary.AppendUvarint(make([]byte, 0, 256), uint64(len(selector)))
	key = appendLabels(key, selector, anyKey)
	if required != nil {
		encoded, _ := required.Marshal() // strings always encode
		key = intern.Append(key, string(encoded))
	}
	return placements.Get(intern.Bytes(key), func() *Placement {
		p := &Placement{Selector: equalities(selector)}
		if required != nil {
			p.Terms = make([]Term, len(required.NodeSelectorTerms))
			for i, term := range required.DeepCopy().NodeSelectorTerms {
				p.Terms[i] = newTerm(term)
			}
		}
		return p
	})
}

// equalities turns labels into requirements, in the order of their keys.
func equalities(set map[string]string) (all []Requirement) {
	for key, value := range NewLabels(set).All() {
		all = append(all, requirement(key, corev1.NodeSelectorOpIn, value))
	}
	return all
}

func newTerm(term corev1.NodeSelectorTerm) (t Term) {
	for _, r := range term.MatchExpressions {
		t.Requirements = append(t.Requirements, Requirement{NodeSelectorRequirement: r})
	}
	for _, r := range term.MatchFields {
		t.Requirements = append(t.Requirements, Requirement{NodeSelectorRequirement: r, OnName: true})
		if r.Key != metav1.ObjectNameField {
			t.Invalid = true
		}
	}
	_, err := nodeaffinity.NewNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}})
	if err != nil || len(t.Requirements) == 0 {
		t.Invalid = true
	}
	return t
}

// anyOf is the placement that holds where all the requirements of one list do.
func anyOf(terms ...[]Requirement) *Placement {
	var required corev1.NodeSelector
	for _, requirements := range terms {
		var term corev1.NodeSelectorTerm
		for _, r := range requirements {
			term.MatchExpressions = append(term.MatchExpressions, r.NodeSelectorRequirement)
		}
		required.NodeSelectorTerms = append(required.NodeSelectorTerms, term)
	}
	return NewPlacement(nil, &required)
}

func requiredNodeAffinity(affinity *corev1.Affinity) *corev1.NodeSelector {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	return affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}
