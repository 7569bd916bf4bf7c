package text

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// AnswerWhatIf works out what a proposal would do, and changes nothing. If the context ends first, it returns the context's error.
func AnswerWhatIf(ctx context.Context, v state.View, proposal Proposal, limit int) (*api.WhatIf, error) {
	parsed, err := proposal.parse()
	if err != nil {
		return nil, err
	}
	q, err := begin(v, limit)
	if err != nil {
		return nil, err
	}
	if err := q.refuseValues(parsed.selector, proposal.Taints); err != nil {
		return nil, err
	}
	w, err := q.whatIf(ctx, parsed)
	if err != nil {
		return nil, err
	}
	w.Action = parsed.action
	w.Selector = strings.TrimSpace(proposal.Selector)
	w.Answer = q.head
	return w, nil
}

func (q *question) whatIf(ctx context.Context, p *parsedProposal) (*api.WhatIf, error) {
	if p.action == api.TaintDevices {
		return q.whatIfDevices(ctx, p.Rules)
	}
	// A selector picks among the nodes that exist, so that those of the manifests can take their pods.
	targets := p.Nodes
	if len(targets) == 0 {
		picked, err := q.pickNodes(p.selector)
		if err != nil {
			return nil, err
		}
		targets = slice.Map(picked, nodeName)
	}
	if p.Manifests == nil {
		return q.whatIfOn(ctx, targets, p)
	}
	checked, err := q.apply(ctx, p, targets)
	if err != nil {
		return nil, err
	}
	w, err := q.whatIfOn(ctx, targets, p)
	if err != nil {
		return nil, err
	}
	q.addApplied(w, p.Manifests, checked)
	return w, nil
}

func (q *question) whatIfOn(ctx context.Context, targets []string, p *parsedProposal) (*api.WhatIf, error) {
	nodes, err := q.findNodes(targets)
	if err != nil {
		return nil, err
	}
	switch p.action {
	case api.DrainNodes:
		return q.whatIfDrain(ctx, nodes, p)
	case api.RollNodes:
		return q.whatIfRoll(ctx, nodes, p)
	case api.LoseNodes:
		return q.whatIfLose(ctx, nodes)
	default:
		return q.whatIfTaint(ctx, nodes, p.edits)
	}
}

func (q *question) cluster() simulate.Cluster {
	return simulate.Cluster{Snapshot: q.Snapshot, Now: q.Now, FromFiles: q.head.Source == state.SourceFile}
}

// describeResult has all that the kinds of what-if have in common. Lists are cut before they are described, since they may hold every pod.
func (q *question) describeResult(r *simulate.Result, notes []string) *api.WhatIf {
	describePod := func(o *simulate.Outcome) api.WhatIfPod { return q.whatIfPod(r, o) }
	changed := slice.Filter(r.Pods, func(o *simulate.Outcome) bool { return o.Changed })
	return &api.WhatIf{
		Nodes:  slice.Map(cut(q, "nodes", r.Nodes), nodeName),
		Add:    []taint.Taint{},
		Remove: []taint.Taint{},

		Findings:     r.Findings.Failing,
		FindingKinds: r.Findings.Kinds,
		FindingList:  q.findingList(r.Findings.List),
		Tally:        q.tally(r.Pods),
		Caused:       q.tally(changed),

		Pods:              slice.Map(cut(q, "pods", q.mostUrgentFirst(r.Pods)), describePod),
		Finished:          slice.Map(cut(q, "finishedPods", r.Finished), podRef),
		Preempted:         slice.Map(cut(q, "preemptedPods", q.mostUrgentFirst(r.Preempted)), describePod),
		Workloads:         cut(q, "workloadsLosingAllReplicas", q.emptiedWorkloads(r)),
		Unschedulable:     slice.Map(cut(q, "unschedulableWorkloads", r.Unschedulable), unschedulableWorkload),
		Freed:             slice.Map(cut(q, "freedPods", putLast(r.Freed, lacksRoom)), q.whatIfPending),
		FreedReplacements: q.tally(r.Freed).Replacements,
		Blocked:           slice.Map(cut(q, "blockedPods", r.Blocked), q.whatIfPending),
		DaemonSets:        slice.Map(cut(q, "daemonSets", r.DaemonSets), daemonSetChange),
		Notes:             orEmpty(append(notes, q.resultNotes(r)...)),
	}
}

func (q *question) emptiedWorkloads(r *simulate.Result) []api.EvictedWorkload {
	staysDown := map[record.Workload]bool{}
	for _, w := range r.Down {
		staysDown[w.Best.Workload] = w.StaysDown()
	}
	all := slice.Map(r.Emptied, func(w simulate.EmptiedWorkload) api.EvictedWorkload {
		return api.EvictedWorkload{
			WorkloadRef:  workloadRef(w.First.Workload),
			Replicas:     w.Replicas,
			AfterSeconds: q.secondsUntil(w.At),
			StaysDown:    staysDown[w.First.Workload],
		}
	})
	slices.SortStableFunc(all, func(a, b api.EvictedWorkload) int { return cmp.Compare(a.AfterSeconds, b.AfterSeconds) })
	return all
}

func unschedulableWorkload(w simulate.UnschedulableWorkload) api.UnschedulableWorkload {
	return api.UnschedulableWorkload{
		WorkloadRef: workloadRef(w.First.Workload),
		Pod:         w.First.Name,
		Pods:        w.Pods,
		NoNode:      noNode(w.First, w.NoNode),
	}
}

func daemonSetChange(ds simulate.DaemonSetChange) api.WhatIfDaemonSet {
	return api.WhatIfDaemonSet{Namespace: ds.Namespace, Name: ds.Name, Gained: ds.Gained, Lost: ds.Lost}
}
