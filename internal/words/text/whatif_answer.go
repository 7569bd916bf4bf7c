package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// answer tells how the rehearsal went, in all that its forms have in common.
func (r *rehearsal) answer(action api.Action) *api.WhatIf {
	r.findHarm(action)
	pods, unschedulable := r.describePods(r.fates), r.unschedulable()
	w := &api.WhatIf{
		Action: action, Add: []taint.Taint{}, Remove: []taint.Taint{},
		Tally: tally(pods), Caused: tally(slice.Filter(pods, func(p api.WhatIfPod) bool { return p.Changed })),

		Nodes:         Cut(r.Question, "nodes", slice.Map(r.nodes, func(n *state.Node) string { return n.Name })),
		Pods:          Cut(r.Question, "pods", pods),
		Finished:      Cut(r.Question, "finishedPods", r.PodRefs(slices.SortedFunc(slices.Values(r.finished), (*record.Pod).Compare))),
		Preempted:     Cut(r.Question, "preemptedPods", r.describePods(slice.Filter(r.preempted, func(f *fate) bool { return f.changed }))),
		Workloads:     Cut(r.Question, "workloadsLosingAllReplicas", r.evictedWorkloads(action)),
		Unschedulable: Cut(r.Question, "unschedulableWorkloads", unschedulable),
		Freed:         Cut(r.Question, "freedPods", r.describePending(r.freed)),
		Blocked:       Cut(r.Question, "blockedPods", r.describePending(r.blocked)),
		DaemonSets:    Cut(r.Question, "daemonSets", r.daemonSets),
	}
	w.Notes = OrEmpty(slices.Concat(r.notes, r.commonNotes(unschedulable)))
	r.countFindings(w)
	return w
}

func tally(pods []api.WhatIfPod) api.Tally {
	t := api.Tally{Outcomes: map[api.Outcome]int{api.EvictedNow: 0, api.EvictedLater: 0, api.NotEvicted: 0}, Replacements: map[api.Replacement]int{}}
	for i := range pods {
		if t.Outcomes[pods[i].Outcome]++; pods[i].Replacement != "" {
			t.Replacements[pods[i].Replacement]++
		}
	}
	return t
}

func (r *rehearsal) reported(fates []*fate) []*fate {
	return slice.Filter(fates, func(f *fate) bool { return r.Reports(f.Namespace()) })
}

// describePods puts first what the change causes, and within that what does not come back, so that a limit cuts the rest.
func (r *rehearsal) describePods(fates []*fate) []api.WhatIfPod {
	untroubled := func(f *fate) bool {
		return slices.Contains([]api.Replacement{api.Fits, api.PerNode}, f.then) || f.reason == api.NotReached
	}
	fates = r.reported(fates)
	slices.SortStableFunc(fates, func(a, b *fate) int {
		return cmp.Or(
			order.Bools(b.changed, a.changed), order.Bools(untroubled(a), untroubled(b)), order.Bools(b.evicted, a.evicted),
			cmp.Compare(r.secondsLeft(a), r.secondsLeft(b)),
		)
	})
	return slice.Map(fates, r.describePod)
}

func (r *rehearsal) secondsLeft(f *fate) int64 {
	if f.timer == nil {
		return 0
	}
	return r.SecondsUntil(f.timer.Deadline())
}

func (r *rehearsal) describePod(f *fate) api.WhatIfPod {
	pod := api.WhatIfPod{
		PodRef: PodRef(f.Pod), Node: f.Node(), Outcome: api.EvictedNow, AfterSeconds: r.secondsLeft(f), Budget: f.budget,
		Changed: f.changed, Tolerates: r.closingKey(f.Pod) == "", Replacement: f.then, Victims: r.PodRefs(f.victims), NoNode: f.noNode,
	}
	switch {
	case !f.evicted:
		pod.Outcome, pod.Reason = api.NotEvicted, f.reason
	case pod.AfterSeconds > 0 || f.budget != "":
		pod.Outcome = api.EvictedLater
	}
	if f.timer != nil {
		if pod.Key = f.timer.Key; !f.changed {
			pod.Basis = f.timer.Basis
		} else if f.slack > 0 {
			pod.LatestSeconds = r.SecondsUntil(f.timer.Deadline().Add(f.slack))
		}
	}
	return pod
}

func (r *rehearsal) describePending(fates []*fate) []api.WhatIfPending {
	pods := slice.Map(r.reported(fates), func(f *fate) api.WhatIfPending {
		hasRoom := f.then != "" && f.noNode.Verdict == ""
		return api.WhatIfPending{PodRef: PodRef(f.Pod), Before: f.before, HasRoom: hasRoom, Then: f.then, Victims: r.PodRefs(f.victims), NoNode: f.noNode}
	})
	slices.SortStableFunc(pods, func(a, b api.WhatIfPending) int { return order.Bools(b.HasRoom, a.HasRoom) })
	return pods
}

// evictedWorkloads returns those that the change leaves with no replica. Pods that are counting
// down on other nodes are as good as gone. kubectl waits for no replacement, unless a budget makes it.
func (r *rehearsal) evictedWorkloads(action api.Action) (all []api.EvictedWorkload) {
	hit, first := map[record.Workload]*api.EvictedWorkload{}, map[record.Workload]*fate{}
	for _, f := range r.reported(r.fates) {
		if f.changed && f.evicted && f.Workload.Replicated() && hit[f.Workload] == nil {
			hit[f.Workload], first[f.Workload] = &api.EvictedWorkload{WorkloadRef: WorkloadRef(f.Workload)}, f
		}
	}
	if len(hit) == 0 {
		return nil
	}
	for p, n := range r.fork.Pods() {
		w := hit[p.Workload]
		if w == nil || n == nil || !p.Live() {
			continue
		}
		switch f := r.fateOf[p]; {
		case f != nil && f.evicted && !f.guarded:
			w.Replicas, w.AfterSeconds = w.Replicas+1, max(w.AfterSeconds, r.secondsLeft(f))
		case n.Timers[p] != nil:
			w.Replicas, w.AfterSeconds = w.Replicas+1, max(w.AfterSeconds, r.SecondsUntil(n.Timers[p].Deadline()))
		default:
			delete(hit, p.Workload)
		}
	}
	for _, workload := range slices.SortedFunc(maps.Keys(hit), record.Workload.Compare) {
		// A loss has its own list of what is down.
		if all = append(all, *hit[workload]); action != api.LoseNodes {
			r.findings = append(r.findings, report.Finding{Kind: report.LosingAllReplicas, Subject: subject(first[workload].Pod, first[workload].key()), Planned: action == api.DrainNodes})
		}
	}
	slices.SortStableFunc(all, func(a, b api.EvictedWorkload) int { return cmp.Compare(a.AfterSeconds, b.AfterSeconds) })
	return all
}

func (r *rehearsal) commonNotes(unschedulable []api.UnschedulableWorkload) (notes []string) {
	unsure, lingering := 0, false
	var pools []string
	for _, w := range unschedulable {
		pools = append(pools, w.Pools...)
	}
	for _, f := range r.reported(slices.Concat(r.fates, r.freed, r.preempted)) {
		if pools = append(pools, f.noNode.Pools...); f.then == api.Unknown {
			unsure++
		}
		if !f.changed || !f.evicted || f.PerNode() || !f.Bound() {
			continue
		}
		switch n := r.fork.Node(f.Node()); {
		case unreachable(n):
			lingering = lingering || f.then == api.NotReplaced || f.then == api.VolumeHeld || f.then == api.Nowhere
		case f.timer != nil:
			if loop := explain.EvictionLoop(f.Pod, n); loop != nil && !slices.Contains(notes, r.noteText(loop)) {
				notes = append(notes, r.noteText(loop))
			}
		}
	}
	if lingering {
		notes = append(notes, "An evicted pod lingers on an unreachable node, and keeps its name, its volumes and its anti-affinity. "+
			"That ends when the node returns, is deleted, or gets the taint node.kubernetes.io/out-of-service.")
	}
	if len(pools) > 0 {
		notes = append(notes, fmt.Sprintf("The answer depends on new nodes from %s. An autoscaler may add them; its instance types and quotas are unknown.", nameFew(pools)))
	}
	if unsure > 0 {
		notes = append(notes, fmt.Sprintf("For %s with room elsewhere, volumes or devices may still be in the way: they could not be checked.", Plural(unsure, "pod")))
	}
	return notes
}

// nameFew lists the first of some names, each once.
func nameFew(names []string) string {
	const few = 3
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}
