package simulate

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Edits are the taints to add and to remove. One to remove that has no effect stands for all three.
type Edits struct {
	Add, Remove []corev1.Taint
}

// Touches reports whether an edit replaces or removes a taint. As in kubectl, values play no part.
func Touches(edits []corev1.Taint, t corev1.Taint) bool {
	return slices.ContainsFunc(edits, func(edit corev1.Taint) bool {
		return edit.Key == t.Key && (edit.Effect == "" || edit.Effect == t.Effect)
	})
}

// Taint mirrors kubectl taint --overwrite.
func Taint(ctx context.Context, c Cluster, nodes []*state.Node, edits Edits) (*Result, error) {
	added := slice.Map(edits.Add, c.newTaint)
	edited := slice.Map(nodes, func(n *state.Node) *state.Node {
		kept := slice.Filter(n.Taints, func(t taint.Applied) bool {
			return !Touches(edits.Add, t.Actual) && !Touches(edits.Remove, t.Actual)
		})
		return n.WithTaints(slices.Concat(added, kept), c.Now)
	})
	w := newWhatIf(newSimulator(ctx, c), c.Fork(edited...), edited, added...)
	w.evictByTimers()
	return w.result(byTaint)
}
