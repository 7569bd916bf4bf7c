package schedule

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
)

// column is a number for each node, such as its free CPU.
type column struct {
	values []int64
	// least and most have the range of each block of nodes, which settles most comparisons for the whole block.
	least, most []int64
	// stale has the nodes whose pods have changed since their value was computed.
	stale    bitset.Set
	anyStale bool
}

// blockSize is how many nodes one word of a set holds.
const blockSize = 64

// unlimited is the value of a node that never fills.
const unlimited = math.MaxInt64

// columnKey says what a column holds: what is left of a resource, or of the volumes that a driver can attach.
type columnKey struct {
	occupancy
	resource corev1.ResourceName
	driver   string
	// volumes is how many are to be attached.
	volumes int64
}

// column returns the column for a key, up to date.
func (s *Scheduler) column(key columnKey, compute func(*Scheduler, columnKey, int) int64) *column {
	c := s.columns[key]
	if c == nil {
		c = s.newColumn()
		s.columns[key] = c
	}
	if c.anyStale {
		c.refresh(func(node int) int64 { return compute(s, key, node) })
	}
	return c
}

// newColumn returns one in which every value is yet to be computed.
func (s *Scheduler) newColumn() *column {
	return &column{
		values:   make([]int64, len(s.Nodes)),
		least:    make([]int64, len(s.all)),
		most:     make([]int64, len(s.all)),
		stale:    slices.Clone(s.all),
		anyStale: true,
	}
}

func (c *column) markStale(node int) {
	c.stale.Add(node)
	c.anyStale = true
}

func (c *column) refresh(compute func(node int) int64) {
	for node := range c.stale.All() {
		c.values[node] = compute(node)
	}
	for block, members := range c.stale {
		if members != 0 {
			c.summarise(block)
		}
	}
	clear(c.stale)
	c.anyStale = false
}

func (c *column) valuesOf(block int) []int64 {
	start := block * blockSize
	return c.values[start:min(start+blockSize, len(c.values))]
}

func (c *column) summarise(block int) {
	c.least[block] = slices.Min(c.valuesOf(block))
	c.most[block] = slices.Max(c.valuesOf(block))
}

// keepAtLeast removes from the set the nodes that have less than need.
func (c *column) keepAtLeast(nodes bitset.Set, need int64) {
	for block, members := range nodes {
		switch {
		case members == 0 || c.least[block] >= need:
			// No member is short.
		case c.most[block] < need:
			nodes[block] = 0
		default:
			nodes[block] &= atLeast(c.valuesOf(block), need)
		}
	}
}

// atLeast returns a bit for each value of a block that is enough. It is written so that it compiles without a branch.
func atLeast(values []int64, need int64) (enough uint64) {
	for i, value := range values {
		var bit uint64
		if value >= need {
			bit = 1
		}
		enough |= bit << (i & (blockSize - 1))
	}
	return enough
}

// greatest returns the first node of a set that has the most, or -1.
func (c *column) greatest(nodes bitset.Set) int {
	best := -1
	for block := range nodes {
		if best >= 0 && c.most[block] <= c.values[best] {
			continue
		}
		for i := range nodes[block : block+1].All() {
			node := block*blockSize + i
			if best < 0 || c.values[node] > c.values[best] {
				best = node
			}
		}
	}
	return best
}
