package text

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// refuseValues keeps a what-if from confirming a guess at a hidden value. The nodes that a selector picks would
// give away a label's, and the pods that tolerate a new taint a toleration's. Zones are not hidden.
func (q *question) refuseValues(selector labels.Selector, taints []string) error {
	if !q.RedactValues {
		return nil
	}
	for _, spec := range taints {
		key, _, hasValue := strings.Cut(spec, "=")
		isRemoval := strings.HasSuffix(spec, "-") // which goes by key and effect alone
		if hasValue && !isRemoval && q.explainer().HidesValueOf(key) {
			return BadInput("with --redact-values the taint %q cannot be given a value, since its values here are hidden: write KEY:EFFECT",
				key)
		}
	}
	if selector == nil {
		return nil
	}
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if r.Values().Len() > 0 && !slices.Contains(q.NodeLabels["zone"], r.Key()) {
			return BadInput("with --redact-values a selector cannot test the value of %q: use its key alone, a zone, or the nodes' names",
				r.Key())
		}
	}
	return nil
}
