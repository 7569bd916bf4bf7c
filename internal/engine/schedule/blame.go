package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Metrics and alerts blame this many cures at most, and this many values of one key.
const maxCures, maxValues = 3, 3

// Blame is the taints that keep a pod pending. Pods with the same blame share one.
type Blame struct {
	// Taints is bounded, for metrics and alerts, and in order.
	Taints []Blamed
	// All has every taint of a node that is to blame, by its place in the index's Shown. It may be nil.
	All bitset.Set
}

var noBlame = &Blame{}

// Blamed is a taint that keeps a pod off nodes or pools.
type Blamed struct {
	// Applied is as on the node that has had it longest. On a pool it has no age.
	taint.Applied
	Nodes int
	// ExampleNode is empty if only pools have it.
	ExampleNode string
	Pools       []string
	// Fresh marks a custom taint that came to a running node around when the pod began to wait.
	Fresh bool
}

// Carrier is the kind of thing that has a taint.
type Carrier uint8

// The carriers.
const (
	OnNode Carrier = iota
	OnDevice
	OnPool
)

// On says what has the taint.
func (b *Blamed) On() Carrier {
	switch {
	case b.Class == taint.Device:
		return OnDevice
	case len(b.Pools) > 0:
		return OnPool
	}
	return OnNode
}

func (b *Blamed) merge(other Blamed) {
	if other.Since.Before(b.Since) {
		shown := b.Taint
		b.Applied = other.Applied
		b.Taint = shown
	}
	b.Nodes, b.Pools, b.Fresh = b.Nodes+other.Nodes, slices.Concat(b.Pools, other.Pools), b.Fresh || other.Fresh
}

// rank orders taints by how likely they are the news: a stuck worker before the control plane.
type rank uint8

const (
	behindPassing rank = iota // or fresh
	behindCustom
	behindDedicated
)

func (b *Blamed) rank() rank {
	switch {
	case b.Class.Passing() || b.Fresh:
		return behindPassing
	case b.Class == taint.Custom:
		return behindCustom
	}
	return behindDedicated
}

// blame is shared by all that it depends on, since it may take a look at every node.
func (a *assessment) blame() *Blame {
	if a.blamesPools {
		return &Blame{Taints: bounded(a.blamedCures(), a.pod.Tolerations)}
	}
	if a.suspects == nil {
		return noBlame
	}
	type question struct {
		suspects    intern.Digest
		tolerations *taint.Tolerations
		stale       int
		worst       rank
		joint       bool
		devices     intern.Digest
	}
	a.encoded = a.suspects.AppendTo(a.encoded[:0])
	key := intern.Of(question{intern.Bytes(a.encoded), a.pod.Tolerations, a.staleArrivals(a.pod), a.worst, a.joint, a.demand.shape()})
	if a.blames[key] == nil {
		cures := a.blamedCures()
		b := &Blame{bounded(merged(cures, a.Taints.Fold), a.pod.Tolerations), bitset.New(len(a.Taints.Shown))}
		for _, c := range cures {
			for i := range c.Taints {
				if t := &c.Taints[i].Applied; t.Class != taint.Device {
					b.All.Add(a.Taints.ShownOf[a.Taints.ID(t)])
				}
			}
		}
		a.blames[key] = b
	}
	return a.blames[key]
}

// blamedCures returns the smallest cures of the best rank.
func (a *assessment) blamedCures() []Cure {
	var cures []Cure
	switch {
	case a.blamesPools:
		cures = poolCures(a.pools)
	case a.suspects == nil:
	case a.joint:
		if all := joined(a.cures(a.suspects, behindCustom)); all.rank() <= a.worst {
			cures = []Cure{all}
		}
	default:
		cures = a.cures(a.suspects, a.worst)
	}
	cures = minimal(cures)
	return slice.Filter(cures, func(c Cure) bool { return c.rank() == cures[0].rank() })
}

// bounded returns the taints of the few cures that metrics and alerts name.
func bounded(cures []Cure, ts *taint.Tolerations) []Blamed {
	if len(cures) > maxCures {
		shown := slice.Map(TaintsOf(cures), func(b Blamed) taint.Taint { return b.Taint })
		cures = merged(byRelevance(cures, ts), taint.Folding(shown, maxValues))
	}
	return TaintsOf(cures[:min(len(cures), maxCures)])
}
