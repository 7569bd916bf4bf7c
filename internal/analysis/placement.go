package analysis

import (
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// placement is an interned node selector and required node affinity. It stays
// in its wire form until needed: most belong to pods that are long since bound.
type placement struct {
	encoded string

	once     sync.Once
	compiled *selector
}

// selector is a placement made ready for matching.
type selector struct {
	affinity nodeaffinity.RequiredNodeAffinity
	reads    []reading
}

// reading is a label, or the node's name, that a placement looks at.
type reading struct {
	key     string
	values  []string // those that it mentions
	numeric bool     // it compares by Gt or Lt, so unmentioned values differ too
}

// nameKey stands for the node's name among label keys, which cannot hold a space.
const nameKey = " name"

var placements interner[placement]

func internPlacement(nodeSelector map[string]string, affinity *corev1.Affinity) *placement {
	spec := corev1.PodSpec{NodeSelector: nodeSelector}
	if required := requiredAffinity(affinity); required != nil {
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
	}
	key, _ := spec.Marshal() // strings always encode, and maps do so in order
	return placements.get(key, func(key string) *placement { return &placement{encoded: key} })
}

func requiredAffinity(affinity *corev1.Affinity) *corev1.NodeSelector {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	return affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// spec returns a pod spec that holds the placement and nothing else.
func (p *placement) spec() corev1.PodSpec {
	var spec corev1.PodSpec
	_ = spec.Unmarshal([]byte(p.encoded)) // Marshal's own output
	return spec
}

func (p *placement) selector() *selector {
	p.once.Do(func() {
		spec := p.spec()
		p.compiled = &selector{nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: spec}), readings(&spec)}
	})
	return p.compiled
}

func readings(spec *corev1.PodSpec) []reading {
	byKey := map[string]reading{}
	note := func(key string, operator corev1.NodeSelectorOperator, values ...string) {
		numeric := operator == corev1.NodeSelectorOpGt || operator == corev1.NodeSelectorOpLt
		byKey[key] = reading{key, append(byKey[key].values, values...), byKey[key].numeric || numeric}
	}
	for key, value := range spec.NodeSelector {
		note(key, corev1.NodeSelectorOpIn, value)
	}
	if required := requiredAffinity(spec.Affinity); required != nil {
		for _, term := range required.NodeSelectorTerms {
			for _, r := range term.MatchExpressions {
				note(r.Key, r.Operator, r.Values...)
			}
			for _, r := range term.MatchFields {
				note(nameKey, r.Operator, r.Values...)
			}
		}
	}
	all := make([]reading, 0, len(byKey))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		all = append(all, byKey[key])
	}
	return all
}
