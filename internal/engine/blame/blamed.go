package blame

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Blamed is a taint that keeps a pod off nodes, devices or pools.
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

// merge adds the same taint on other nodes or pools.
func (b *Blamed) merge(other *Blamed) {
	if other.Since.Before(b.Since) {
		shown := b.Taint
		b.Applied = other.Applied
		b.Taint = shown
	}
	b.Nodes += other.Nodes
	b.Pools = append(slices.Clip(b.Pools), other.Pools...)
	b.Fresh = b.Fresh || other.Fresh
}

// rank orders taints by how likely they caused the problem: a stuck worker's before the control plane's.
type rank uint8

const (
	transientRank rank = iota // or fresh
	customRank
	dedicatedRank
)

func (b *Blamed) rank() rank {
	switch {
	case b.Class.Transient() || b.Fresh:
		return transientRank
	case b.Class == taint.Custom:
		return customRank
	}
	return dedicatedRank
}

func byTaint(a, b Blamed) int { return a.Compare(b.Taint) }
