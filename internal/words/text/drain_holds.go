package text

import (
	"cmp"
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *question) nodeDrain(d *explain.Drain) *api.NodeDrain {
	if d == nil {
		return nil
	}
	describe := func(h explain.Hold) api.NodeHolder { return nodeHolder(h, d.Node.Name) }
	return &api.NodeDrain{
		Summary:  q.holdsSummary(d),
		HeldPods: d.Held,
		FreePods: d.Free,
		HeldBy:   slice.Map(cut(q, "heldBy", d.Holds), describe),
	}
}

func (q *question) holdsSummary(d *explain.Drain) string {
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

func nodeHolder(h explain.Hold, node string) api.NodeHolder {
	holder := api.NodeHolder{Kind: h.Kind, Name: h.Name, Pods: h.Pods, Message: holderText(&h.Holder), Fix: holderFix(&h.Holder, node)}
	if h.Pod != nil {
		holder.Pod = new(podRef(h.Pod))
	}
	if !h.Until.IsZero() {
		holder.Message += " That ends at " + clock(h.Until) + "."
	}
	if others := h.Pods - 1; others > 0 {
		holder.Message += fmt.Sprintf(" The same goes for %s of that workload.", Plural(others, "more pod"))
	}
	return holder
}

// holderFix is the way past what holds a node.
func holderFix(h *report.Holder, node string) api.Fix {
	if h.Pod == nil {
		return commandFix("If the node may go, remove the annotation.", kubectl("annotate", "node", quote.Name(node), h.Name+"-"))
	}
	namespace := h.Pod.Namespace()
	switch {
	case h.Kind == report.HeldByAnnotation:
		return commandFix("If the pod may be interrupted, remove the annotation.", onPod("annotate", h.Pod, h.Name+"-"))
	case h.Kind == report.HeldUnowned:
		return commandFix("If the pod may be lost for good, say so.", onPod("annotate", h.Pod, record.SafeToEvict+"=true"))
	case h.Kind == report.HeldByFinalizer:
		return describePodFix(h.Pod, fmt.Sprintf("Find the controller that should remove %s, and why it has not.", h.Name))
	case h.Kind == report.HeldByDeadNode:
		return fixOf(explain.InspectDeadNode{Node: node})
	case h.Operator.Name != "":
		// To loosen its budget would permit the very eviction that the operator is there to prevent.
		return lookFix("Find out why the operator has not moved the pod. Leave its budget as it is: the operator keeps it shut on purpose.",
			inNamespace(h.Operator.Namespace, "describe", quote.Name(h.Operator.Type), quote.Name(h.Operator.Name)))
	case h.Kind == report.HeldByOverlap:
		return lookFix("Change the budgets' selectors, so that only one covers the pod.",
			inNamespace(namespace, "describe", "poddisruptionbudgets"))
	case h.Never:
		return commandFix("Change the budget so that it allows one eviction, as maxUnavailable: 1 does.",
			inNamespace(namespace, "edit", "poddisruptionbudget", quote.Name(h.Budgets[0].Name)))
	}
	return lookFix("Find out why the budget's other pods are not ready. Once they are, it lets this one go.",
		inNamespace(namespace, "get", "pods", "--output", "wide"))
}
