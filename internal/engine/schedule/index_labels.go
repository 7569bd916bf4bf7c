package schedule

import (
	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
)

type labelKey struct {
	key    string
	onName bool
}

// labelIndex sorts the nodes by their value of one label.
type labelIndex struct {
	labelled bitset.Set
	domains  []*domain
	byValue  map[string]*domain
	byNode   []*domain // nil without the label
}

// domain is the nodes that share a value. A large one is also a set, which for every hostname would be wasteful.
type domain struct {
	value string
	nodes []int
	set   bitset.Set
}

func (s *Scheduler) label(key string) *labelIndex { return s.labelIndex(labelKey{key: key}) }

func (s *Scheduler) labelIndex(k labelKey) *labelIndex {
	if x := s.labels[k]; x != nil {
		return x
	}
	x := &labelIndex{labelled: bitset.New(len(s.Nodes)), byValue: map[string]*domain{}, byNode: make([]*domain, len(s.Nodes))}
	for node, n := range s.Nodes {
		value, ok := n.Name, true
		if !k.onName {
			value, ok = n.Record.Labels.Lookup(k.key)
		}
		if !ok {
			continue
		}
		d := x.byValue[value]
		if d == nil {
			d = &domain{value: value}
			x.byValue[value], x.domains = d, append(x.domains, d)
		}
		x.labelled.Add(node)
		x.byNode[node], d.nodes = d, append(d.nodes, node)
	}
	for _, d := range x.domains {
		if len(d.nodes) > len(s.all) {
			set := bitset.New(len(s.Nodes))
			d.addTo(set)
			d.set = set
		}
	}
	if len(x.domains) == 0 {
		x.byNode = nil // pods may name any number of keys that no node has
	}
	s.labels[k] = x
	return x
}

// of returns a node's domain, or nil.
func (x *labelIndex) of(node int) *domain {
	if x.byNode == nil {
		return nil
	}
	return x.byNode[node]
}

// addTo adds the domain's nodes to a set. A nil domain has none.
func (d *domain) addTo(set bitset.Set) {
	switch {
	case d == nil:
	case d.set != nil:
		set.Or(d.set)
	default:
		for _, node := range d.nodes {
			set.Add(node)
		}
	}
}

func (d *domain) intersects(set bitset.Set) bool {
	if d.set != nil {
		return d.set.Intersects(set)
	}
	for _, node := range d.nodes {
		if set.Has(node) {
			return true
		}
	}
	return false
}
