package schedule

import (
	"math"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
)

// column is a number for each node, such as its free CPU.
type column struct {
	compute func(node int) int64
	values  []int64
	// The range of each 64 nodes settles most comparisons for them all.
	least, most []int64
}

// columnKey says what a column holds. The pods that count against it are those
// of at least the priority floor, and those nominated of at least the priority held.
type columnKey struct {
	resource    string
	volumes     int64 // how many are to be attached, if the resource is a CSI driver
	floor, held int64
	recovered   bool
}

// unlimited is the value of a node that never fills.
const unlimited = math.MaxInt64

func (s *Scheduler) column(key columnKey, compute func(columnKey, int) int64) *column {
	c := s.columns[key]
	if c == nil {
		c = &column{
			compute: func(node int) int64 { return compute(key, node) },
			values:  make([]int64, len(s.Nodes)), least: make([]int64, len(s.all)), most: make([]int64, len(s.all)),
		}
		for node := range c.values {
			c.values[node] = c.compute(node)
		}
		for word := range c.least {
			c.summarise(word)
		}
		s.columns[key] = c
	}
	return c
}

func (c *column) block(word int) []int64 { return c.values[word*64 : min(word*64+64, len(c.values))] }

func (c *column) summarise(word int) {
	c.least[word], c.most[word] = slices.Min(c.block(word)), slices.Max(c.block(word))
}

func (c *column) refresh(node int) {
	if value := c.compute(node); value != c.values[node] {
		c.values[node] = value
		c.summarise(node / 64)
	}
}

// keepAtLeast removes from the set the nodes that have less than need.
func (c *column) keepAtLeast(nodes bitset.Set, need int64) {
	for word, members := range nodes {
		switch {
		case members == 0 || c.least[word] >= need:
		case c.most[word] < need:
			nodes[word] = 0
		default:
			var enough uint64
			for i, value := range c.block(word) {
				var bit uint64
				if value >= need {
					bit = 1
				}
				enough |= bit << (i & 63)
			}
			nodes[word] &= enough
		}
	}
}

// greatest returns the first node of a set that has the most, or -1.
func (c *column) greatest(nodes bitset.Set) int {
	best := -1
	for word := range nodes {
		if nodes[word] == 0 || best >= 0 && c.most[word] <= c.values[best] {
			continue
		}
		for i := range nodes[word : word+1].All() {
			if node := word*64 + i; best < 0 || c.values[node] > c.values[best] {
				best = node
			}
		}
	}
	return best
}
