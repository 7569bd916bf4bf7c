package text

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// Nodes finds the nodes that have every word of search, in any case, in their name, their class,
// a taint or its class, or a label. A word in double quotes must be the whole of one of these, exactly.
func Nodes(v state.View, search string, limit int) (*api.NodeList, error) {
	q, err := Begin(v, limit)
	if err != nil {
		return nil, err
	}
	const mostWords = 10
	words := parseSearch(search)
	if len(words) > mostWords {
		return nil, BadInput("a search takes at most %d words", mostWords)
	}
	found := slice.Map(slice.Filter(q.Nodes, func(n *state.Node) bool { return q.mentions(n, words) }), q.nodeEntry)
	slices.SortStableFunc(found, func(a, b api.NodeEntry) int { return order.Bools(len(a.Taints) == 0, len(b.Taints) == 0) })
	list := &api.NodeList{
		Nodes: Cut(q, "nodes", found),
		Zones: Cut(q, "zones", countNodes(found, func(p api.Place) string { return p.Zone })),
		Pools: Cut(q, "pools", countNodes(found, func(p api.Place) string { return p.Pool })),
	}
	list.Answer = q.Head
	return list, nil
}

func (q *Question) nodeEntry(n *state.Node) api.NodeEntry {
	entry := api.NodeEntry{
		Name: n.Name, Place: q.place(n), Class: report.ClosedBy(n),
		Taints: slice.Map(n.Taints, func(t taint.Applied) api.AgedTaint { return aged(&t) }),
	}
	for _, p := range n.Pods {
		if !p.Is(record.Finished) && q.Reports(p.Namespace()) {
			entry.Pods++
			if n.Timers[p] != nil {
				entry.CountingDownPods++
			}
		}
	}
	return entry
}

func countNodes(nodes []api.NodeEntry, nameOf func(api.Place) string) []api.NodeTally {
	tallies := map[string]api.NodeTally{}
	for _, n := range nodes {
		name := nameOf(n.Place)
		t, known := tallies[name]
		if !known {
			t = api.NodeTally{Name: name, Classes: map[taint.Class]int{}}
		}
		t.Nodes++
		t.Classes[n.Class]++
		t.CountingDownPods += n.CountingDownPods
		tallies[name] = t
	}
	delete(tallies, "")
	return slices.SortedFunc(maps.Values(tallies), func(a, b api.NodeTally) int {
		return cmp.Or(b.Classes[taint.Condition]-a.Classes[taint.Condition], b.Nodes-a.Nodes, cmp.Compare(a.Name, b.Name))
	})
}

// word is one of a search. Unless it is exact, it is in lower case.
type word struct {
	text  string
	exact bool
}

var wordPattern = regexp.MustCompile(`"(.+?)"(?:\s|$)|\S+`)

func parseSearch(search string) []word {
	return slice.Map(wordPattern.FindAllStringSubmatch(search, -1), func(match []string) word {
		if match[1] != "" {
			return word{match[1], true}
		}
		return word{strings.ToLower(strings.TrimPrefix(match[0], `"`)), false} // the closing quote is yet to be typed
	})
}

func (w word) in(parts []string) bool {
	if w.exact {
		return slices.Contains(parts, w.text)
	}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(part), w.text) })
}

func (q *Question) mentions(n *state.Node, words []word) bool {
	if len(words) == 0 {
		return true
	}
	place := q.place(n)
	parts, pairs := []string{n.Name, string(report.ClosedBy(n)), place.Zone}, []string{"zone=" + place.Zone, "pool=" + place.Pool}
	for _, t := range n.Taints {
		parts = append(parts, t.String(), string(t.Class))
	}
	for key, value := range q.labels(n) {
		parts, pairs = append(parts, value), append(pairs, key+"="+value)
	}
	// Label keys are searched only with an "=", or "open" would find every node with node.openshift.io/os_id.
	return !slices.ContainsFunc(words, func(w word) bool {
		found := w.in(parts) || strings.Contains(w.text, "=") && w.in(pairs)
		return !found
	})
}
