package text

import (
	"cmp"
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *Question) nodeDrain(d *explain.Drain) *api.NodeDrain {
	if d == nil {
		return nil
	}
	return &api.NodeDrain{
		Summary:  q.holdsSummary(d),
		HeldPods: d.Held,
		FreePods: d.Free,
		HeldBy:   slice.Map(Cut(q, "heldBy", d.Holds), nodeHolder),
	}
}

func (q *Question) holdsSummary(d *explain.Drain) string {
	var all []string
	shown := 0
	for _, h := range d.Holds {
		shown += h.Pods
	}
	switch {
	case d.Held > 0 && d.Free == 0:
		all = append(all, fmt.Sprintf("The only %s left to evict cannot go.", agree(d.Held, "pod", Plural(d.Held, "pod"))))
	case d.Held > 0:
		all = append(all, fmt.Sprintf("%d of the %d pods left to evict cannot go.", d.Held, d.Held+d.Free))
	}
	if hidden := d.Held - shown; hidden > 0 {
		all = append(all, fmt.Sprintf("%s %s held in namespaces that are left out.", Plural(hidden, "pod"), agree(hidden, "is", "are")))
	}
	if d.BudgetsUnknown && d.Free > 0 {
		unreadable := q.unreadableText(schedule.Unknown{Resource: string(record.Budgets)})
		all = append(all, fmt.Sprintf("Whether a budget holds a pod here cannot be told, because %s.", unreadable))
	}
	return cmp.Or(sentences(all...), "No pod is held, but the node itself is.")
}

func nodeHolder(h explain.Hold) api.NodeHolder {
	holder := api.NodeHolder{Kind: h.Kind, Name: h.Name, Pods: h.Pods, Message: HolderText(&h.Holder), Fix: fixOf(h.Fix)}
	if h.Pod != nil {
		holder.Pod = new(PodRef(h.Pod))
	}
	if !h.Until.IsZero() {
		holder.Message += " That ends at " + clock(h.Until) + "."
	}
	if others := h.Pods - 1; others > 0 {
		holder.Message += fmt.Sprintf(" The same goes for %s of that workload.", Plural(others, "more pod"))
	}
	return holder
}

// releaseFix words the ways past what holds a drain. It returns the zero value for any other fix.
func releaseFix(fix explain.Fix) api.Fix {
	switch f := fix.(type) {
	case explain.RemoveAnnotation:
		if f.Pod == nil {
			return commandFix("If the node may go, remove the annotation.", kubectl("annotate", "node", quote.Name(f.Node), f.Name+"-"))
		}
		return commandFix("If the pod may be interrupted, remove the annotation.", onPod("annotate", f.Pod, f.Name+"-"))
	case explain.MarkSafeToEvict:
		return commandFix("If the pod may be lost for good, say so.", onPod("annotate", f.Pod, record.SafeToEvict+"=true"))
	case explain.AskFinalizer:
		return describePodFix(f.Pod, fmt.Sprintf("Find the controller that should remove %s, and why it has not.", f.Name))
	case explain.AskOperator:
		return lookFix("Find out why the operator has not moved the pod. Leave its budget as it is: the operator keeps it shut on purpose.",
			inNamespace(f.Operator.Namespace, "describe", quote.Name(f.Operator.Type), quote.Name(f.Operator.Name)))
	case explain.SeparateBudgets:
		return lookFix("Change the budgets' selectors, so that only one covers the pod.",
			inNamespace(f.Namespace, "describe", "poddisruptionbudgets"))
	case explain.LoosenBudget:
		return commandFix("Change the budget so that it allows one eviction, as maxUnavailable: 1 does.",
			inNamespace(f.Budget.Namespace, "edit", "poddisruptionbudget", quote.Name(f.Budget.Name)))
	case explain.ReadyOtherPods:
		return lookFix("Find out why the budget's other pods are not ready. Once they are, it lets this one go.",
			inNamespace(f.Budget.Namespace, "get", "pods", "--output", "wide"))
	}
	return api.Fix{}
}
