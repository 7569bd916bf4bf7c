package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// MaxSeries bounds each list whose length is a product of two things.
const MaxSeries = 10_000

// TaintReport is a taint across the cluster, and the unfinished pods that tolerate it.
type TaintReport struct {
	// Applied is as on the node that has had it longest.
	*taint.Applied
	Nodes    []string
	Explicit int // by its key
	Wildcard int // only by an empty key
	// Blocked counts the pending pods that blame it.
	Blocked int
}

// Tolerating is the unfinished pods that tolerate each taint, by namespace.
type Tolerating struct {
	// Counts ends with the sums for the namespaces beyond the cap, under the empty namespace.
	Counts  []NamespaceTolerance
	Dropped int
}

// NamespaceTolerance counts a namespace's pods that tolerate a taint.
type NamespaceTolerance struct {
	Namespace string
	Taint     *taint.Taint
	Pods      int
}

// cohort is the pods that tolerate the same taints.
type cohort struct {
	pods     int
	explicit bool
	folded   bitset.Set
}

// addTolerance works per cohort, not per pod. Taints that are shown alike are
// merged, and a pod that tolerates several of them counts once.
func (b *builder) addTolerance() {
	index := b.scheduler.Taints
	b.Taints = make([]TaintReport, len(index.Shown))
	for _, n := range b.Snapshot.Nodes {
		for i := range n.Taints {
			t := &n.Taints[i]
			r := &b.Taints[index.ShownOf[index.ID(t)]]
			if r.Nodes = append(r.Nodes, n.Name); r.Applied == nil || t.Since.Before(r.Since) {
				r.Applied = t
			}
		}
	}

	cohorts, namespaces := map[*taint.Match]*cohort{}, map[string]map[*cohort]int{}
	for _, r := range b.census {
		match, namespace := index.Match(r.Tolerations), r.Workload.Namespace
		c := cohorts[match]
		if c == nil {
			c = &cohort{explicit: match.Explicit.Any(), folded: image(match.Any, index.FoldedOf, len(index.Folded))}
			cohorts[match] = c
		}
		if namespaces[namespace] == nil {
			namespaces[namespace] = map[*cohort]int{}
		}
		c.pods += len(r.pods)
		namespaces[namespace][c] += len(r.pods)
	}
	for match, c := range cohorts {
		explicit := image(match.Explicit, index.ShownOf, len(index.Shown))
		for shown := range image(match.Any, index.ShownOf, len(index.Shown)).All() {
			if explicit.Has(shown) {
				b.Taints[shown].Explicit += c.pods
			} else {
				b.Taints[shown].Wildcard += c.pods
			}
		}
	}
	b.Tolerating = byNamespace(namespaces, index.Folded)
}

// image returns the set of to[i] for each member i.
func image(set bitset.Set, to []int, size int) bitset.Set {
	result := bitset.New(size)
	for i := range set.All() {
		result.Add(to[i])
	}
	return result
}

// byNamespace keeps whole namespaces up to the cap: first those that tolerate a taint by its key, then the largest.
func byNamespace(namespaces map[string]map[*cohort]int, taints []taint.Taint) (t Tolerating) {
	type entry struct {
		name         string
		explicit     bool
		pods, series int
	}
	union := bitset.New(len(taints))
	entries := slice.Map(slices.Collect(maps.Keys(namespaces)), func(name string) entry {
		e := entry{name: name}
		clear(union)
		for c, pods := range namespaces[name] {
			e.explicit, e.pods = e.explicit || c.explicit, e.pods+pods
			union.Or(c.folded)
		}
		e.series = union.Len()
		return e
	})
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(order.Bools(b.explicit, a.explicit), b.pods-a.pods, strings.Compare(a.name, b.name))
	})

	var kept []string
	room, rest := MaxSeries, map[*cohort]int{}
	for _, e := range entries {
		if e.series <= room {
			kept, room = append(kept, e.name), room-e.series
			continue
		}
		t.Dropped += e.series
		for c, pods := range namespaces[e.name] {
			rest[c] += pods
		}
	}
	slices.Sort(kept)
	sums := make([]int, len(taints))
	add := func(namespace string, cohorts map[*cohort]int) {
		clear(union)
		for c, pods := range cohorts {
			union.Or(c.folded)
			for i := range c.folded.All() {
				sums[i] += pods
			}
		}
		for i := range union.All() {
			t.Counts, sums[i] = append(t.Counts, NamespaceTolerance{namespace, &taints[i], sums[i]}), 0
		}
	}
	for _, name := range kept {
		add(name, namespaces[name])
	}
	add("", rest)
	return t
}
