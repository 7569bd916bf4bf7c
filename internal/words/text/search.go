package text

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// mostSearchWords bounds the work of one search.
const mostSearchWords = 10

// Nodes finds the nodes that a search picks as a label selector or, if that is none, those that have its every word.
// It sums them up by zone and by pool.
func Nodes(v state.View, search string, limit int) (*api.NodeList, error) {
	q, err := begin(v, limit)
	if err != nil {
		return nil, err
	}
	selector := strings.TrimSpace(search)
	found := q.selectNodes(selector)
	if len(found) == 0 {
		words := explain.ParseSearch(search)
		if len(words) > mostSearchWords {
			return nil, BadInput("a search takes at most %d words", mostSearchWords)
		}
		selector = ""
		found = q.explainer().Search(words)
	}
	list := &api.NodeList{
		Selector: selector,
		Nodes:    slice.Map(cut(q, "nodes", found), nodeEntry),
		Zones:    cut(q, "zones", countNodes(found, func(p explain.Place) string { return p.Zone })),
		Pools:    cut(q, "pools", countNodes(found, func(p explain.Place) string { return p.Pool })),
	}
	list.Answer = q.head
	return list, nil
}

// selectNodes finds none if a what-if would not take the selector.
func (q *question) selectNodes(written string) []explain.FoundNode {
	selector, err := parseNodeSelector(written)
	if err != nil || selector.Empty() || q.refuseValues(selector, nil) != nil {
		return nil
	}
	return q.explainer().Select(selector)
}

func nodeEntry(n explain.FoundNode) api.NodeEntry {
	return api.NodeEntry{
		Name:             n.Name,
		Place:            api.Place(n.Place),
		Class:            n.Class,
		Taints:           slice.Map(n.Taints, func(t taint.Applied) api.AgedTaint { return aged(&t) }),
		Pods:             n.Pods,
		CountingDownPods: n.CountingDown,
	}
}

// countNodes puts first the places with the most nodes that are unwell. Nodes with no such place are left out.
func countNodes(nodes []explain.FoundNode, nameOf func(explain.Place) string) []api.NodeTally {
	tallies := map[string]api.NodeTally{}
	for _, n := range nodes {
		name := nameOf(n.Place)
		t, known := tallies[name]
		if !known {
			t = api.NodeTally{Name: name, Classes: map[taint.Class]int{}}
		}
		t.Nodes++
		t.Classes[n.Class]++
		t.CountingDownPods += n.CountingDown
		tallies[name] = t
	}
	delete(tallies, "")
	return slices.SortedFunc(maps.Values(tallies), func(a, b api.NodeTally) int {
		return cmp.Or(
			b.Classes[taint.Condition]-a.Classes[taint.Condition],
			b.Nodes-a.Nodes,
			cmp.Compare(a.Name, b.Name),
		)
	})
}
