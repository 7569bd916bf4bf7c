package analysis

import (
	corev1 "k8s.io/api/core/v1"
)

// manyValues is where a label starts to name nodes rather than sort them into kinds.
const manyValues = 64

// labelIndex finds the nodes that a placement allows without trying each.
//
// Nodes that agree on the labels that a placement reads match alike, so one of
// each group is tried. Labels such as the hostname would make every node a
// group; there, the nodes that the placement mentions are tried singly, and the
// others differ only in having the label or not.
type labelIndex struct {
	sites      []*site
	byValue    map[string]map[string][]*site
	partitions map[string][][]*site

	last    *placement
	matched []*site
	probe   corev1.Node
}

func (x *labelIndex) matching(p *placement) []*site {
	if x.last == p {
		return x.matched
	}
	x.last, x.matched = p, x.matched[:0]
	selector := p.selector()

	var singled []*site
	for _, r := range selector.reads {
		if !x.names(r) {
			continue
		}
		for _, value := range r.values {
			for _, n := range x.values(r.key)[value] {
				if !n.singled {
					n.singled, singled = true, append(singled, n)
				}
			}
		}
	}
	for _, group := range x.partition(selector.reads) {
		tried := false
		for _, n := range group {
			if n.singled {
				continue
			}
			if !tried && !x.matches(selector, n) {
				break
			}
			tried, x.matched = true, append(x.matched, n)
		}
	}
	for _, n := range singled {
		if n.singled = false; x.matches(selector, n) {
			x.matched = append(x.matched, n)
		}
	}
	return x.matched
}

func (x *labelIndex) matches(s *selector, n *site) bool {
	x.probe.Name, x.probe.Labels = n.name, n.node.labels
	matches, _ := s.affinity.Match(&x.probe) // as in the scheduler, a term that does not parse matches nothing
	return matches
}

// names reports whether the label picks out single nodes.
func (x *labelIndex) names(r reading) bool { return !r.numeric && len(x.values(r.key)) > manyValues }

func (x *labelIndex) values(key string) map[string][]*site {
	if x.byValue == nil {
		x.byValue = map[string]map[string][]*site{}
	}
	index, known := x.byValue[key]
	if !known {
		index = map[string][]*site{}
		for _, n := range x.sites {
			if value, ok := n.node.label(key); ok {
				index[value] = append(index[value], n)
			}
		}
		x.byValue[key] = index
	}
	return index
}

// partition groups the nodes that the readings cannot tell apart.
func (x *labelIndex) partition(reads []reading) [][]*site {
	type criterion struct {
		key          string
		presenceOnly bool
	}
	var criteria []criterion
	var id []byte
	for _, r := range reads {
		if len(x.values(r.key)) == 0 {
			continue
		}
		criteria = append(criteria, criterion{r.key, x.names(r)})
		id = appendBool(appendField(id, r.key), x.names(r))
	}
	if groups, known := x.partitions[string(id)]; known {
		return groups
	}
	var groups [][]*site
	var signature []byte
	bySignature := map[string]int{}
	for _, n := range x.sites {
		signature = signature[:0]
		for _, c := range criteria {
			value, ok := n.node.label(c.key)
			if signature = appendBool(signature, ok); !c.presenceOnly {
				signature = appendField(signature, value)
			}
		}
		i, known := bySignature[string(signature)]
		if !known {
			i, groups = len(groups), append(groups, nil)
			bySignature[string(signature)] = i
		}
		groups[i] = append(groups[i], n)
	}
	if x.partitions == nil {
		x.partitions = map[string][][]*site{}
	}
	x.partitions[string(id)] = groups
	return groups
}

func appendBool(key []byte, b bool) []byte {
	if b {
		return append(key, 1)
	}
	return append(key, 0)
}
