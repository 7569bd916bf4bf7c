package analysis

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// maxValues is how many values a key may have before they are taken for node
// IDs. Beyond it, series by namespace or by pod leave the value out, since
// their number would be that of namespaces or pods times nodes.
const maxValues = 100

// fleet is the nodes, laid out for one round of questions about many pods. It
// is not safe for concurrent use.
type fleet struct {
	sites []*site

	taints  []fleetTaint // each distinct one once
	byKey   map[string][]int
	byTaint map[corev1.Taint]int
	shown   []Taint // as they appear by namespace or pod, each once, in order

	columns map[corev1.ResourceName]int
	labels  labelIndex

	// The answers for the latest list of tolerations, by taint: 0 if not yet asked.
	asked     *tolerations
	tolerated []int8
	// Scratch space.
	suitable, roomy [tiers][]*site
	blames          []Blame // by shown taint
}

// site is a node that exists.
type site struct {
	*host
	blocking          []obstacle
	allocatable, free []int64 // by column
	singled           bool    // scratch, for labelIndex
}

// obstacle is a blocking taint on one node.
type obstacle struct {
	taint int
	since time.Time
}

type fleetTaint struct {
	*NodeTaint
	shown int
	tier  tier
}

func newFleet(hosts []*host) *fleet {
	f := &fleet{byKey: map[string][]int{}, byTaint: map[corev1.Taint]int{}, columns: map[corev1.ResourceName]int{}}
	sites := make([]site, 0, len(hosts))
	for _, h := range hosts {
		if h.node == nil {
			continue
		}
		sites = append(sites, site{host: h})
		n := &sites[len(sites)-1]
		f.sites = append(f.sites, n)
		for i := range h.taints {
			if id := f.enter(&h.taints[i]); h.taints[i].Blocks() {
				n.blocking = append(n.blocking, obstacle{id, h.taints[i].Since})
			}
		}
	}
	f.labels.sites = f.sites
	f.tolerated = make([]int8, len(f.taints))
	f.showTaints()
	return f
}

func (f *fleet) enter(t *NodeTaint) int {
	id, known := f.byTaint[t.actual]
	if !known {
		id = len(f.taints)
		f.taints = append(f.taints, fleetTaint{NodeTaint: t, tier: tierOf(t.Class)})
		f.byTaint[t.actual], f.byKey[t.Key] = id, append(f.byKey[t.Key], id)
	}
	return id
}

func (f *fleet) showTaints() {
	folded := make([]Taint, len(f.taints))
	for _, ids := range f.byKey {
		values := map[string]bool{}
		for _, id := range ids {
			values[f.taints[id].Value] = true
		}
		for _, id := range ids {
			if folded[id] = f.taints[id].Taint; len(values) > maxValues {
				folded[id].Value = ""
			}
		}
	}
	f.shown = slices.Compact(slices.SortedFunc(slices.Values(folded), Taint.Compare))
	for id, t := range folded {
		f.taints[id].shown, _ = slices.BinarySearchFunc(f.shown, t, Taint.Compare)
	}
	f.blames = make([]Blame, len(f.shown))
}

// matching returns the nodes that a placement allows. The result holds until
// the next call, which is free for the same placement.
func (f *fleet) matching(p *placement) []*site { return f.labels.matching(p) }

// tolerates reports whether the list tolerates one of the fleet's taints.
func (f *fleet) tolerates(ts *tolerations, taint int) bool {
	if f.asked != ts {
		f.asked = ts
		clear(f.tolerated)
	}
	if f.tolerated[taint] == 0 {
		f.tolerated[taint] = -1
		if ts.first(&f.taints[taint].actual) != nil {
			f.tolerated[taint] = 1
		}
	}
	return f.tolerated[taint] > 0
}

// need is a request, by the fleet's column for its resource.
type need struct {
	column int
	value  int64
}

func (f *fleet) needs(r *requests) []need {
	return mapped(r.amounts, func(a amount) need { return need{f.column(a.name), a.value} })
}

// column lays out a resource for all nodes, when a pod first asks for it.
func (f *fleet) column(name corev1.ResourceName) int {
	column, known := f.columns[name]
	if known {
		return column
	}
	column = len(f.columns)
	f.columns[name] = column
	for _, n := range f.sites {
		has := n.node.allocatable.of(name)
		if n.node.unsized(name) {
			has = math.MaxInt64
		}
		n.allocatable, n.free = append(n.allocatable, has), append(n.free, has-n.used.of(name))
	}
	return column
}

// covers reports whether a node's allocatable or free resources are enough.
func covers(available []int64, needs []need) bool {
	for _, n := range needs {
		if available[n.column] < n.value {
			return false
		}
	}
	return true
}
