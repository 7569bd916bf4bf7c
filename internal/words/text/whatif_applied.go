package text

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// apply makes the question one about the cluster with the proposal's manifests in it.
func (q *question) apply(ctx context.Context, p *parsedProposal, targets []string) (*simulate.CheckResult, error) {
	set := p.Manifests
	if p.action == api.RollNodes {
		p.roll.NewNodes, set = simulate.SplitNewNodes(set, func(name string) bool { return slices.Contains(targets, name) })
	}
	applied, checked, err := simulate.Apply(ctx, q.cluster(), set, p.Installed)
	if err != nil {
		return nil, err
	}
	q.Snapshot = applied.Snapshot
	return checked, nil
}

// addApplied tells what the manifests have done. One that would not run is a finding of the what-if.
func (q *question) addApplied(w *api.WhatIf, set *manifest.Set, checked *simulate.CheckResult) {
	worthShowing := slice.Filter(checked.Workloads, func(w *simulate.CheckedWorkload) bool { return w.Manifest != nil || w.Fails })
	w.Applied = &api.Applied{
		Workloads: slice.Map(cut(q, "appliedWorkloads", worthShowing), q.checkedWorkload),
		Budgets: slice.Map(set.Budgets, func(b *policyv1.PodDisruptionBudget) api.BudgetRef {
			return api.BudgetRef{Namespace: b.Namespace, Name: b.Name}
		}),
		Nodes: slice.Map(set.Nodes, func(n *corev1.Node) string { return n.Name }),
		Pools: len(set.Pools),
	}
	w.Findings += checked.Findings.Failing
	for kind, count := range checked.Findings.Kinds {
		w.FindingKinds[kind] += count
	}
	total := q.head.Totals["findingList"] + len(checked.Findings.List)
	w.FindingList = cut(q, "findingList", append(w.FindingList, q.findingList(checked.Findings.List)...))
	q.head.Totals["findingList"] = total

	if len(set.Workloads) > 0 {
		w.Notes = append(w.Notes, "A new pod of the manifests is taken to be on its predecessor's node, if it fits there.")
		w.Notes = append(w.Notes, checkNotes(checked, set)...)
	} else if checked.UnsizedNode {
		w.Notes = append(w.Notes, unsizedNodeNote)
	}
}
