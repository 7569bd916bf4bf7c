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
		ids:          map[corev1.Taint]int{},
		byKey:        map[string][]int{},
		byToleration: map[corev1.Toleration]bitset.Set{},
		byList:       map[*Tolerations]*Match{},
		matches:      map[intern.Digest]*Match{},
	}
	for _, taints := range byNode {
		for i := range taints {
			x.add(&taints[i])
		}
	}
	x.scratch = Match{Any: bitset.New(len(x.taints)), Explicit: bitset.New(len(x.taints))}

	x.Shown, x.ShownOf = distinct(slice.Map(x.taints, func(t *Applied) Taint { return t.Taint }))
	x.Fold = Folding(x.Shown, maxValues)
	folded, placeInFolded := distinct(slice.Map(x.Shown, x.Fold))
	x.Folded = folded
	x.FoldedOf = slice.Map(x.ShownOf, func(shown int) int { return placeInFolded[shown] })
	return x
}

func (x *Index) add(t *Applied) {
	if _, known := x.ids[t.Actual]; known {
		return
	}
	id := len(x.taints)
	x.taints = append(x.taints, t)
	x.ids[t.Actual] = id
	x.byKey[t.Key] = append(x.byKey[t.Key], id)
}

// distinct sorts the taints without repeats, and gives the place there of each original.
func distinct(taints []Taint) (sorted []Taint, placeOf []int) {
	sorted = slices.SortedFunc(slices.Values(taints), Taint.Compare)
	sorted = slices.Compact(sorted)
	placeOf = slice.Map(taints, func(t Taint) int {
		i, _ := slices.BinarySearchFunc(sorted, t, Taint.Compare)
		return i
	})
	return sorted, placeOf
}

// Folding returns a function that drops a taint's value if its key has more than most values among the taints.
func Folding(taints []Taint, most int) func(Taint) Taint {
	type keyValue struct{ key, value string }
	seen := map[keyValue]bool{}
	valuesOfKey := map[string]int{}
	for _, t := range taints {
		if pair := (keyValue{t.Key, t.Value}); !seen[pair] {
			seen[pair] = true
			valuesOfKey[t.Key]++
		}
	}
	return func(t Taint) Taint {
		if valuesOfKey[t.Key] > most {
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
	x.scratch.Any.Or(x.scratch.Explicit)
	m := x.shared(x.scratch)
	x.byList[ts] = m
	return m
}

// shared returns the one copy of a match.
func (x *Index) shared(m Match) *Match {
	x.encoded = m.Explicit.AppendTo(x.encoded[:0])
	x.encoded = m.Any.AppendTo(x.encoded)
	digest := intern.Bytes(x.encoded)
	if x.matches[digest] == nil {
		x.matches[digest] = &Match{Any: slices.Clone(m.Any), Explicit: slices.Clone(m.Explicit)}
	}
	return x.matches[digest]
}

func (x *Index) addTolerated(to bitset.Set, t corev1.Toleration) {
	namesValue := t.Operator == "" || t.Operator == corev1.TolerationOpEqual
	switch {
	case t.Key != "" && x.byKey[t.Key] == nil:
		// No node has the key.
	case t.Key != "" && namesValue:
		x.addEqual(to, &t)
	default:
		t.TolerationSeconds = nil // a pointer would set equal tolerations apart in the map
		if x.byToleration[t] == nil {
			x.byToleration[t] = x.toleratedBy(&t)
		}
		to.Or(x.byToleration[t])
	}
}

// addEqual looks the few possible taints up, since a key may have a value for each node.
func (x *Index) addEqual(to bitset.Set, t *corev1.Toleration) {
	for _, effect := range Effects {
		candidate := corev1.Taint{Key: t.Key, Value: t.Value, Effect: effect}
		if id, exists := x.ids[candidate]; exists && Tolerates(t, &candidate) {
			to.Add(id)
		}
	}
}

func (x *Index) toleratedBy(t *corev1.Toleration) bitset.Set {
	set := bitset.New(len(x.taints))
	if t.Key == "" {
		for id, applied := range x.taints {
			set.Put(id, Tolerates(t, &applied.Actual))
		}
		return set
	}
	for _, id := range x.byKey[t.Key] {
		set.Put(id, Tolerates(t, &x.taints[id].Actual))
	}
	return set
}
