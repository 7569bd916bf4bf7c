package report

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Capacity is the allocatable amount of a resource on the nodes of one class.
type Capacity struct {
	Resource corev1.ResourceName
	Class    taint.Class
	Amount   float64 // in cores, bytes or pieces
}

// ClosedBy returns the first class of a node's blocking taints, or Open.
func ClosedBy(n *state.Node) taint.Class {
	for _, class := range taint.Classes {
		if slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.Class == class && t.Blocks() }) {
			return class
		}
	}
	return taint.Open
}

func capacity(nodes []*state.Node) []Capacity {
	sums := map[Capacity]float64{}
	for _, n := range nodes {
		class := ClosedBy(n)
		for _, a := range n.Record.Allocatable {
			sums[Capacity{Resource: a.Name, Class: class}] += float64(a.Value)
		}
	}
	for _, c := range slices.Collect(maps.Keys(sums)) {
		sums[Capacity{Resource: c.Resource, Class: taint.Open}] += 0 // so that a resource with nothing open shows as 0
	}
	all := make([]Capacity, 0, len(sums))
	for c, sum := range sums {
		c.Amount = sum
		if c.Resource == corev1.ResourceCPU {
			c.Amount /= 1000
		}
		all = append(all, c)
	}
	slices.SortFunc(all, func(a, b Capacity) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Class, b.Class))
	})
	return all
}
