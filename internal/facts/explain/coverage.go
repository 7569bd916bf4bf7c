package explain

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Coverage is where a DaemonSet's controller would start its pods, and where taints keep it from that.
type Coverage struct {
	// Selected counts the nodes that its selector and affinity pick, and Covered those whose taints it tolerates too.
	Selected, Covered int
	// Missed has the lasting taints first.
	Missed []Missed
	// Taints has each taint of Missed once.
	Taints     []PodTaint
	NearMisses []NearMiss
	Fixes      []Fix
}

// Missed is the nodes and the pools that the same taints keep a DaemonSet off.
type Missed struct {
	Taints       []taint.Taint
	Nodes, Pools []string
}

// Coverage says which nodes and pools a DaemonSet is kept off, and what it would take to get there.
func (x *Explainer) Coverage(ds *record.DaemonSet) *Coverage {
	a := x.analyzer()
	covered, keptOff := a.Coverage(ds)
	c := &Coverage{Selected: covered.Len() + keptOff.Len(), Covered: covered.Len()}
	for node := range keptOff.All() {
		n := x.node(node)
		c.add(slice.Map(ds.Pod.Tolerations.Untolerated(n.Taints), x.folded), []string{n.Name}, nil)
	}
	for _, pool := range a.MissedPools(ds) {
		c.add(pool.Untolerated, nil, []string{pool.String()})
	}
	slices.SortStableFunc(c.Missed, func(a, b Missed) int { return order.Bools(a.transient(), b.transient()) })

	taints := slice.Map(c.Taints, func(t PodTaint) *taint.Applied { return &t.Applied })
	written := ds.Written()
	for _, t := range taints {
		c.NearMisses = append(c.NearMisses, x.nearMisses(written, t)...)
	}
	mayAwaitIt := func(t *taint.Applied) bool { return isStartup(t) && (t.Agent() == "" || t.Awaits(ds.Name)) }
	c.Fixes = slices.Concat(
		x.tolerate(site{taints: slice.Filter(taints, isLasting)}, written, BelongsOnMoreNodes),
		x.tolerate(site{taints: slice.Filter(taints, mayAwaitIt)}, written, MayBeStartupAgent),
	)
	return c
}

// folded returns a taint without its value if its key has too many to list.
func (x *Explainer) folded(t *taint.Applied) *taint.Applied {
	index := x.analyzer().Taints
	folded := *t
	folded.Taint = index.Folded[index.FoldedOf[index.ID(t)]]
	return &folded
}

// add counts nodes or pools that these taints keep the DaemonSet off.
func (c *Coverage) add(untolerated []*taint.Applied, nodes, pools []string) {
	for _, t := range untolerated {
		i := slices.IndexFunc(c.Taints, func(known PodTaint) bool { return known.Taint == t.Taint })
		if i < 0 {
			i = len(c.Taints)
			c.Taints = append(c.Taints, PodTaint{Applied: *t})
		}
		c.Taints[i].Nodes += len(nodes)
		c.Taints[i].Pools = append(c.Taints[i].Pools, pools...)
	}

	set := taint.Shown(untolerated)
	slices.SortFunc(set, taint.Taint.Compare)
	i := slices.IndexFunc(c.Missed, func(m Missed) bool { return slices.Equal(m.Taints, set) })
	if i < 0 {
		i = len(c.Missed)
		c.Missed = append(c.Missed, Missed{Taints: set})
	}
	c.Missed[i].Nodes = append(c.Missed[i].Nodes, nodes...)
	c.Missed[i].Pools = append(c.Missed[i].Pools, pools...)
}

func (m Missed) transient() bool {
	return slices.ContainsFunc(m.Taints, func(t taint.Taint) bool { return t.Class.Transient() })
}
