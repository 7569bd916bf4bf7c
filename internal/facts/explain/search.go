package explain

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// FoundNode is a node in the result of a search.
type FoundNode struct {
	Name string
	Place
	// Class is the first class of its blocking taints, or Open.
	Class  taint.Class
	Taints []taint.Applied
	// Pods counts the unfinished ones.
	Pods, CountingDown int
}

// SearchWord is one word of a search. Unless it is exact, it is in lower case.
type SearchWord struct {
	text  string
	exact bool
}

var wordPattern = regexp.MustCompile(`"(.+?)"(?:[\s,]|$)|[^\s,]+`)

// ParseSearch splits a search into words, at spaces and commas. One in double quotes is exact.
func ParseSearch(search string) []SearchWord {
	return slice.Map(wordPattern.FindAllStringSubmatch(search, -1), func(match []string) SearchWord {
		if quoted := match[1]; quoted != "" {
			return SearchWord{text: quoted, exact: true}
		}
		unclosed := strings.TrimPrefix(match[0], `"`) // the closing quote is yet to be typed
		return SearchWord{text: strings.ToLower(unclosed)}
	})
}

func (w SearchWord) in(parts []string) bool {
	if w.exact {
		return slices.Contains(parts, w.text)
	}
	// As in a selector, pool=a-1 does not find the pool a-10.
	_, value, _ := strings.Cut(w.text, "=")
	if isPair := value != "" && !strings.Contains(value, ":"); isPair {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, w.text) })
	}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(part), w.text) })
}

// Search finds the nodes that have every word in their name, their class, a taint or its class, or a label.
// The tainted come first. It looks only at what is shown, so it cannot confirm a hidden value.
func (x *Explainer) Search(words []SearchWord) []FoundNode {
	return x.findNodes(func(n *state.Node) bool { return len(words) == 0 || x.mentions(n, words) })
}

// Select finds the nodes that a label selector picks. The caller sees to it that the selector tests no hidden value.
func (x *Explainer) Select(selector labels.Selector) []FoundNode {
	return x.findNodes(func(n *state.Node) bool { return selector.Matches(n.Record.Labels) })
}

func (x *Explainer) findNodes(matches func(*state.Node) bool) []FoundNode {
	found := slice.Map(slice.Filter(x.snapshot.Nodes, matches), x.foundNode)
	slices.SortStableFunc(found, func(a, b FoundNode) int { return order.Bools(len(a.Taints) == 0, len(b.Taints) == 0) })
	return found
}

func (x *Explainer) mentions(n *state.Node, words []SearchWord) bool {
	place := x.placeOf(n.Record)
	parts := []string{n.Name, string(report.ClosedBy(n)), place.Zone}
	pairs := []string{"zone=" + place.Zone, "pool=" + place.Pool}
	for _, t := range n.Taints {
		parts = append(parts, t.String(), string(t.Class))
		pairs = append(pairs, t.Key+"="+t.Value)
	}
	for key, value := range x.shownLabels(n.Record) {
		parts = append(parts, value)
		pairs = append(pairs, key+"="+value)
	}
	// Label keys are searched only with an "=", or "open" would find every node with node.openshift.io/os_id.
	return slice.Every(words, func(w SearchWord) bool {
		return w.in(parts) || strings.Contains(w.text, "=") && w.in(pairs)
	})
}

func (x *Explainer) foundNode(n *state.Node) FoundNode {
	found := FoundNode{Name: n.Name, Place: x.placeOf(n.Record), Class: report.ClosedBy(n), Taints: n.Taints}
	for _, p := range state.Reported(x.snapshot, n.Pods) {
		if p.Is(record.Finished) {
			continue
		}
		found.Pods++
		if n.Timers[p] != nil {
			found.CountingDown++
		}
	}
	return found
}
