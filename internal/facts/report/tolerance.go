package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/order"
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

// cohortCounts counts some pods by their cohorts.
type cohortCounts map[*cohort]int

// addTolerance works per cohort, not per pod. Taints that are shown alike are
// merged, and a pod that tolerates several of them counts once.
func (b *builder) addTolerance() {
	index := b.analyzer.Taints
	b.Taints = make([]TaintReport, len(index.Shown))
	for _, n := range b.Snapshot.Nodes {
		for i := range n.Taints {
			t := &n.Taints[i]
			r := &b.Taints[index.ShownOf[index.ID(t)]]
			r.Nodes = append(r.Nodes, n.Name)
			if r.Applied == nil || t.Since.Before(r.Since) {
				r.Applied = t
			}
		}
	}

	cohorts, namespaces := b.countCohorts()
	for match, c := range cohorts {
		explicit := mapSet(match.Explicit, index.ShownOf, len(index.Shown))
		for shown := range mapSet(match.Any, index.ShownOf, len(index.Shown)).All() {
			if explicit.Has(shown) {
				b.Taints[shown].Explicit += c.pods
			} else {
				b.Taints[shown].Wildcard += c.pods
			}
		}
	}
	b.Tolerating = byNamespace(namespaces, index.Folded)
}

// countCohorts sorts all pods into cohorts, and counts them for each namespace too.
func (b *builder) countCohorts() (cohorts map[*taint.Match]*cohort, namespaces map[string]cohortCounts) {
	index := b.analyzer.Taints
	cohorts = map[*taint.Match]*cohort{}
	namespaces = map[string]cohortCounts{}
	for namespace, replicas := range b.namespaces {
		counts := namespaces[namespace]
		if counts == nil {
			counts = cohortCounts{}
			namespaces[namespace] = counts
		}
		for _, r := range replicas {
			match := index.Match(r.Tolerations)
			c := cohorts[match]
			if c == nil {
				c = &cohort{explicit: match.Explicit.Any(), folded: mapSet(match.Any, index.FoldedOf, len(index.Folded))}
				cohorts[match] = c
			}
			c.pods += len(r.Pods)
			counts[c] += len(r.Pods)
		}
	}
	return cohorts, namespaces
}

// mapSet returns the set of to[i] for each member i.
func mapSet(set bitset.Set, to []int, size int) bitset.Set {
	result := bitset.New(size)
	for i := range set.All() {
		result.Add(to[i])
	}
	return result
}

// namespaceSize is what decides whether a namespace keeps series of its own.
type namespaceSize struct {
	name         string
	explicit     bool
	pods, series int
}

// byImportance puts first the namespaces that tolerate a taint by its key, and then the largest.
func byImportance(namespaces map[string]cohortCounts, taints int) []namespaceSize {
	sizes := make([]namespaceSize, 0, len(namespaces))
	tolerated := bitset.New(taints)
	for name, cohorts := range namespaces {
		size := namespaceSize{name: name}
		clear(tolerated)
		for c, pods := range cohorts {
			size.explicit = size.explicit || c.explicit
			size.pods += pods
			tolerated.Or(c.folded)
		}
		size.series = tolerated.Len()
		sizes = append(sizes, size)
	}
	slices.SortFunc(sizes, func(a, b namespaceSize) int {
		return cmp.Or(order.Bools(b.explicit, a.explicit), b.pods-a.pods, strings.Compare(a.name, b.name))
	})
	return sizes
}

// byNamespace keeps whole namespaces up to the cap, and adds up the rest.
func byNamespace(namespaces map[string]cohortCounts, taints []taint.Taint) (t Tolerating) {
	var kept []string
	rest := cohortCounts{}
	room := MaxSeries
	for _, size := range byImportance(namespaces, len(taints)) {
		if size.series <= room {
			kept = append(kept, size.name)
			room -= size.series
			continue
		}
		t.Dropped += size.series
		for c, pods := range namespaces[size.name] {
			rest[c] += pods
		}
	}
	slices.Sort(kept)
	t.Counts = slices.Grow(t.Counts, MaxSeries-room)

	// All namespaces share these, since there may be thousands of each.
	tolerated := bitset.New(len(taints))
	sums := make([]int, len(taints))
	add := func(namespace string, cohorts cohortCounts) {
		clear(tolerated)
		for c, pods := range cohorts {
			tolerated.Or(c.folded)
			for i := range c.folded.All() {
				sums[i] += pods
			}
		}
		for i := range tolerated.All() {
			t.Counts = append(t.Counts, NamespaceTolerance{namespace, &taints[i], sums[i]})
			sums[i] = 0
		}
	}
	for _, name := range kept {
		add(name, namespaces[name])
	}
	add("", rest)
	return t
}
