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
	byNode   []*domain // nil if no node has the label
}

// domain is the nodes that share a value.
type domain struct {
	nodeList
	value string
}

func (s *Scheduler) label(key string) *labelIndex { return s.labelIndex(labelKey{key: key}) }

func (s *Scheduler) labelIndex(k labelKey) *labelIndex {
	x := s.labels[k]
	if x == nil {
		x = s.newLabelIndex(k)
		s.labels[k] = x
	}
	return x
}

func (s *Scheduler) newLabelIndex(k labelKey) *labelIndex {
	x := &labelIndex{labelled: bitset.New(len(s.Nodes)), byValue: map[string]*domain{}}
	for node, n := range s.Nodes {
		value, labelled := k.valueOn(n)
		if !labelled {
			continue
		}
		d := x.byValue[value]
		if d == nil {
			d = &domain{value: value}
			x.byValue[value] = d
			x.domains = append(x.domains, d)
		}
		d.nodes = append(d.nodes, node)
		x.labelled.Add(node)
	}
	// Pods may name any number of keys that no node has, so those must cost little.
	if len(x.domains) > 0 {
		x.byNode = make([]*domain, len(s.Nodes))
	}
	for _, d := range x.domains {
		d.nodeList = s.newNodeList(d.nodes)
		for _, node := range d.nodes {
			x.byNode[node] = d
		}
	}
	return x
}

func (k labelKey) valueOn(n *Node) (value string, labelled bool) {
	if k.onName {
		return n.Name, true
	}
	return n.Record.Labels.Lookup(k.key)
}

// of returns a node's domain, or nil.
func (x *labelIndex) of(node int) *domain {
	if x.byNode == nil {
		return nil
	}
	return x.byNode[node]
}

// domainsOf returns the nodes that share a domain with any of the given ones.
func (s *Scheduler) domainsOf(x *labelIndex, nodes bitset.Set) bitset.Set {
	found := s.Sets.None()
	for node := range nodes.All() {
		if d := x.of(node); d != nil && !found.Has(node) {
			d.addTo(found)
		}
	}
	return found
}
