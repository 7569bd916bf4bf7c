package analysis

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// NodeReport is a node's taints.
type NodeReport struct {
	Name   string
	Taints []NodeTaintReport
}

// NodeTaintReport is a taint, and the unfinished pods on its node that do and do not tolerate it.
type NodeTaintReport struct {
	*NodeTaint
	Tolerating, NotTolerating int
}

func (h *host) report() NodeReport {
	taints := make([]NodeTaintReport, len(h.taints))
	for i := range taints {
		t := &taints[i]
		t.NodeTaint = &h.taints[i]
		for _, some := range h.tolerating {
			if some.first(&t.actual) != nil {
				t.Tolerating += some.pods
			} else {
				t.NotTolerating += some.pods
			}
		}
	}
	return NodeReport{h.name, taints}
}

// reports applies the namespace filters. Without any it spares the look-up, which is most of a walk's cost.
func (s *State) reports(p *Pod) bool {
	return len(s.options.Namespaces)+len(s.options.ExcludeNamespaces) == 0 || s.options.reports(p.namespace())
}

// Open stands in for the class of a node that no taint blocks.
const Open Class = "open"

// Capacity is the allocatable amount of a resource on the nodes of one class.
type Capacity struct {
	Resource corev1.ResourceName
	Class    Class
	Amount   float64 // in cores, bytes or pieces
}

// closedBy returns the first class of the node's blocking taints, or Open.
func (h *host) closedBy() Class {
	for _, class := range Classes {
		if slices.ContainsFunc(h.taints, func(t NodeTaint) bool { return t.Class == class && t.Blocks() }) {
			return class
		}
	}
	return Open
}

func capacity(f *fleet) []Capacity {
	sums := map[Capacity]float64{}
	for _, n := range f.sites {
		class := n.closedBy()
		for _, a := range n.node.allocatable {
			sums[Capacity{Resource: a.name, Class: class}] += float64(a.value)
		}
	}
	for _, c := range slices.Collect(maps.Keys(sums)) {
		sums[Capacity{Resource: c.Resource, Class: Open}] += 0 // nothing open is worth saying
	}
	all := make([]Capacity, 0, len(sums))
	for c, sum := range sums {
		if c.Amount = sum; c.Resource == corev1.ResourceCPU {
			c.Amount /= 1000
		}
		all = append(all, c)
	}
	slices.SortFunc(all, func(a, b Capacity) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Class, b.Class))
	})
	return all
}

// closedAfter lets a node boot, or recover, before it counts as closed.
const closedAfter = 10 * time.Minute

// closedRatio is the share of the general-purpose nodes that have long been unusable.
func closedRatio(f *fleet, now time.Time) float64 {
	var general, closed float64
	for _, n := range f.sites {
		if slices.ContainsFunc(n.taints, func(t NodeTaint) bool { return t.Blocks() && !t.Class.Passing() }) {
			continue
		}
		general++
		if slices.ContainsFunc(n.taints, func(t NodeTaint) bool {
			return t.Blocks() && (t.Class == Condition || t.Class == Startup) && now.Sub(t.Since) > closedAfter
		}) {
			closed++
		}
	}
	return closed / max(general, 1)
}
