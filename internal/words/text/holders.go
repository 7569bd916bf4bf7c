package text

import (
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// holderText says what keeps a pod, or a whole node, from going.
func holderText(h *report.Holder) string {
	if h.Pod == nil {
		return fmt.Sprintf("The node has the annotation %s.", h.Name)
	}
	pod := podPath(h.Pod)
	switch h.Kind {
	case report.HeldByFinalizer:
		return fmt.Sprintf("Pod %s is being deleted, and waits for the finalizer %s.", pod, h.Name)
	case report.HeldByDeadNode:
		return fmt.Sprintf("Pod %s is being deleted, and no kubelet is there to end it.", pod)
	case report.HeldByAnnotation:
		return fmt.Sprintf("Pod %s has the annotation %s, which the autoscaler obeys.", pod, h.Name)
	case report.HeldUnowned:
		return fmt.Sprintf("Pod %s has no controller, so cluster-autoscaler does not evict it.", pod)
	}
	return budgetHolderText(h, "pod "+pod)
}

// budgetHolderText takes what to call the pods that are held.
func budgetHolderText(h *report.Holder, held string) string {
	var sentence string
	switch count := h.Count; {
	case h.Kind == report.HeldByOverlap:
		budgets := slice.Map(h.Budgets, (*record.Budget).String)
		sentence = fmt.Sprintf("The budgets %s overlap on %s, and the API server evicts no pod that has more than one.",
			names(budgets), held)
	case count.Failed || count.Expected == 0:
		sentence = fmt.Sprintf("The budget %s can never let %s go: the pods that it expects cannot be counted.", h.Name, held)
	case h.Never:
		sentence = fmt.Sprintf("The budget %s can never let %s go: it needs %d ready, out of %d.",
			h.Name, held, count.Desired, count.Expected)
	default:
		sentence = fmt.Sprintf("The budget %s holds %s: it needs %d of its %d pods ready, and has %d.",
			h.Name, held, count.Desired, count.Expected, count.Healthy)
	}
	if h.Operator.Name != "" {
		sentence += fmt.Sprintf(" The operator of %s manages it, and should move the pod.", theWorkload(h.Operator))
	}
	return sentence
}

// violationText goes on after the name of a workload.
func violationText(t *report.Violation) string {
	how := ""
	if t.Toleration.Key == "" {
		how = ", by a toleration with no key"
	}
	allowed := "no namespace"
	if len(t.ReservedFor) > 0 {
		allowed = agree(len(t.ReservedFor), "the namespace ", "the namespaces ") + names(t.ReservedFor)
	}
	return fmt.Sprintf("tolerates the taint %s%s. It is reserved for %s.", t.Key, how, allowed)
}
