package taint

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// maxValues is how many values a key may have before they are taken for node IDs.
const maxValues = 100

// Index numbers a cluster's distinct taints, and finds those that a list
// tolerates without trying each. It is not safe for concurrent use.
type Index struct {
	// Shown has each taint as it is shown, once and in order. Folded is the same
	// without the values of keys that have very many, for lists by namespace or workload.
	Shown, Folded []Taint
	// ShownOf and FoldedOf give a taint's place in those, by its ID.
	ShownOf, FoldedOf []int
	// Fold gives a taint as it is in Folded.
	Fold func(Taint) Taint

	taints []*Applied // by ID
	ids    map[corev1.Taint]int
	byKey  map[string][]int

	byToleration map[corev1.Toleration]bitset.Set
	byList       map[*Tolerations]*Match
	matches      map[intern.Digest]*Match
	scratch      Match
	encoded      []byte
}

// Match is the IDs of the taints that a list tolerates. Lists that tolerate the same share one.
type Match struct {
	Any bitset.Set
	// Explicit are those that it tolerates by their key.
	Explicit bitset.Set
}

// NewIndex indexes the taints of some nodes.
func NewIndex(byNode [][]Applied) *Index {
	x := &Index{
		ids: map[corev1.Taint]int{}, byKey: map[string][]int{},
		byToleration: map[corev1.Toleration]bitset.Set{}, byList: map[*Tolerations]*Match{}, matches: map[intern.Digest]*Match{},
	}
	for _, taints := range byNode {
		for i := range taints {
			t := &taints[i]
			if _, known := x.ids[t.Actual]; !known {
				x.ids[t.Actual], x.byKey[t.Key] = len(x.taints), append(x.byKey[t.Key], len(x.taints))
				x.taints = append(x.taints, t)
			}
		}
	}
	x.Shown, x.ShownOf = distinct(slice.Map(x.taints, func(t *Applied) Taint { return t.Taint }))
	x.Fold = Folding(x.Shown, maxValues)
	folded, foldedOf := distinct(slice.Map(x.Shown, x.Fold))
	x.Folded, x.FoldedOf = folded, slice.Map(x.ShownOf, func(shown int) int { return foldedOf[shown] })
	x.scratch = Match{bitset.New(len(x.taints)), bitset.New(len(x.taints))}
	return x
}

func distinct(taints []Taint) (sorted []Taint, placeOf []int) {
	sorted = slices.Compact(slices.SortedFunc(slices.Values(taints), Taint.Compare))
	return sorted, slice.Map(taints, func(t Taint) int {
		i, _ := slices.BinarySearchFunc(sorted, t, Taint.Compare)
		return i
	})
}

// Folding returns a function that drops a taint's value if its key has more than most among the taints.
func Folding(taints []Taint, most int) func(Taint) Taint {
	seen, values := map[[2]string]bool{}, map[string]int{}
	for _, t := range taints {
		if pair := [2]string{t.Key, t.Value}; !seen[pair] {
			seen[pair] = true
			values[t.Key]++
		}
	}
	return func(t Taint) Taint {
		if values[t.Key] > most {
			t.Value = ""
		}
		return t
	}
}

// ID returns the number of a taint that was indexed.
func (x *Index) ID(t *Applied) int { return x.ids[t.Actual] }

// Match returns what a list tolerates.
func (x *Index) Match(ts *Tolerations) *Match {
	if m := x.byList[ts]; m != nil {
		return m
	}
	clear(x.scratch.Any)
	clear(x.scratch.Explicit)
	for _, t := range ts.List {
		if t.Key == "" {
			x.addTolerated(x.scratch.Any, t)
		} else {
			x.addTolerated(x.scratch.Explicit, t)
		}
	}
	x.encoded = x.scratch.Any.Or(x.scratch.Explicit).AppendTo(x.scratch.Explicit.AppendTo(x.encoded[:0]))
	digest := intern.Bytes(x.encoded)
	if x.matches[digest] == nil {
		x.matches[digest] = &Match{slices.Clone(x.scratch.Any), slices.Clone(x.scratch.Explicit)}
	}
	x.byList[ts] = x.matches[digest]
	return x.byList[ts]
}

func (x *Index) addTolerated(to bitset.Set, t corev1.Toleration) {
	switch {
	case t.Key != "" && x.byKey[t.Key] == nil:
	case t.Key != "" && (t.Operator == "" || t.Operator == corev1.TolerationOpEqual):
		for _, effect := range Effects {
			if id, ok := x.ids[corev1.Taint{Key: t.Key, Value: t.Value, Effect: effect}]; ok && Tolerates(&t, &x.taints[id].Actual) {
				to.Add(id)
			}
		}
	default:
		t.TolerationSeconds = nil
		if x.byToleration[t] == nil {
			x.byToleration[t] = x.tolerated(&t)
		}
		to.Or(x.byToleration[t])
	}
}

func (x *Index) tolerated(t *corev1.Toleration) bitset.Set {
	set := bitset.New(len(x.taints))
	for _, id := range x.byKey[t.Key] {
		set.Put(id, Tolerates(t, &x.taints[id].Actual))
	}
	if t.Key == "" {
		for id, applied := range x.taints {
			set.Put(id, Tolerates(t, &applied.Actual))
		}
	}
	return set
}
