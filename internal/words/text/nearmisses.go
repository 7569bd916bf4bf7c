package text

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *Question) nearMisses(ts *taint.Tolerations, t *taint.Applied) (misses []api.NearMiss) {
	first := ts.First(&t.Actual)
	for i := range ts.List {
		toleration := &ts.List[i]
		var kind taint.MissKind
		var problem string
		switch {
		case first == nil:
			kind, problem = shortfall(toleration, t)
		case t.Evicts() && taint.Tolerates(toleration, &t.Actual) && taint.DescribePeriod(toleration) != taint.DescribePeriod(first):
			kind = taint.Shadowed
			problem = fmt.Sprintf("only the first match counts, and that is %s", q.describeToleration(*first))
		}
		if kind != "" {
			misses = append(misses, q.nearMiss(kind, toleration, t.Taint, problem))
		}
	}
	return misses
}

func (q *Question) nearMiss(kind taint.MissKind, toleration *corev1.Toleration, t taint.Taint, problem string) api.NearMiss {
	message := fmt.Sprintf("The toleration %s does not count for the taint %s: %s.", q.describeToleration(*toleration), t, problem)
	return api.NearMiss{Kind: kind, Taint: t, Toleration: *q.showToleration(toleration), Message: message}
}

// showToleration returns a copy that is fit to be shown, or nil for nil.
func (q *Question) showToleration(t *corev1.Toleration) *corev1.Toleration {
	copied := t.DeepCopy()
	if copied != nil && q.RedactValues {
		copied.Value = ""
	}
	return copied
}

func (q *Question) describeToleration(t corev1.Toleration) string {
	if t.Value != "" {
		t.Value = q.showValue(t.Value)
	}
	return taint.DescribeToleration(&t)
}

// showValue is a value as a sentence may hold it.
func (q *Question) showValue(value string) string {
	if q.RedactValues {
		return "<redacted>"
	}
	return value
}
