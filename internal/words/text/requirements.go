package text

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// requirements counts the nodes that meet each entry of a node selector, and the node affinity.
func (q *Question) requirements(s *schedule.Scheduler, p *record.Placement) []api.Requirement {
	all := slice.Map(p.Selector, func(r record.Requirement) api.Requirement {
		return api.Requirement{Text: r.Key + "=" + q.showValue(r.Values[0]), Nodes: s.Selected(&record.Placement{Selector: []record.Requirement{r}})}
	})
	if p.Terms == nil {
		return all
	}
	terms := slice.Map(p.Terms, func(term record.Term) string {
		parts := slice.Map(term.Requirements, func(r record.Requirement) string {
			if len(r.Values) == 0 {
				return fmt.Sprintf("%s %s", r.Key, r.Operator)
			}
			return fmt.Sprintf("%s %s (%s)", r.Key, r.Operator, q.showValue(strings.Join(r.Values, ", ")))
		})
		return cmp.Or(strings.Join(parts, " and "), "an empty term")
	})
	return append(all, api.Requirement{Text: strings.Join(terms, "; or "), Nodes: s.Selected(&record.Placement{Terms: p.Terms})})
}
