package text

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// AnswerCheck works out how many pods of some manifests would be bound. installed is what the cluster's admission consults.
func AnswerCheck(ctx context.Context, v state.View, set *manifest.Set, installed manifest.Admission, limit int) (*api.Check, error) {
	q, err := begin(v, limit)
	if err != nil {
		return nil, err
	}
	r, err := simulate.Check(ctx, q.cluster(), set, installed)
	if err != nil {
		return nil, err
	}
	// Explanations name the fork's nodes.
	q.Snapshot = r.Fork

	workloads := slices.Clone(r.Workloads)
	slices.SortStableFunc(workloads, func(a, b *simulate.CheckedWorkload) int {
		return cmp.Or(order.Bools(b.Fails, a.Fails), order.Bools(a.Verdict == blame.Fits, b.Verdict == blame.Fits))
	})
	out := &api.Check{
		Findings:   r.Findings.Failing,
		Kinds:      r.Findings.Kinds,
		Workloads:  slice.Map(cut(q, "workloads", workloads), q.checkedWorkload),
		AddedNodes: slice.Map(set.Nodes, func(n *corev1.Node) string { return n.Name }),
		NotRead:    slice.Map(cut(q, "notRead", r.NotRead), objectRef),
		Admission:  slice.Map(r.Assumptions, admissionPlugin),
		Notes:      checkNotes(r, set),
	}
	out.Answer = q.head
	return out, nil
}

func objectRef(o manifest.Reference) api.ObjectRef {
	return api.ObjectRef{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

const unsizedNodeNote = "A node in the files with no status.capacity is taken to have room for anything."

func checkNotes(r *simulate.CheckResult, set *manifest.Set) []string {
	notes := assumptionNotes(r)
	if len(set.SkippedFolders) > 0 {
		notes = append(notes, "Subfolders are read only with -R, so this leaves out "+names(set.SkippedFolders)+".")
	}
	for _, k := range r.KeptOff {
		notes = append(notes, fmt.Sprintf("A taint would keep the installed DaemonSet %s off %s.", k.DaemonSet, keptOffNames(k)))
	}
	for _, h := range r.DrainBlockers {
		notes = append(notes, budgetHolderText(h, "the installed pod "+podPath(h.Pod)))
	}
	if r.UnsizedNode {
		notes = append(notes, unsizedNodeNote)
	}
	if r.UnknownLimitRanges {
		notes = append(notes, "The cluster's LimitRanges are not known. One could change a pod's requests, or refuse it.")
	}
	return append(notes, "Mutating webhooks and admission policies are not run, and quotas are not checked. Nothing has been applied.")
}

func keptOffNames(k simulate.KeptOff) string {
	pools := slice.Map(k.Pools, func(pool string) string { return "the nodes of " + pool })
	return names(slices.Concat(k.Nodes, pools))
}

func (q *question) checkedWorkload(w *simulate.CheckedWorkload) api.CheckedWorkload {
	out := api.CheckedWorkload{
		WorkloadRef:   workloadRef(w.Workload),
		Replicas:      w.Replicas,
		Placed:        w.Placed,
		Replaces:      w.Replaces,
		Verdict:       w.Verdict,
		Finding:       w.Fails,
		Accepted:      w.Accepted,
		InWaves:       w.InWaves,
		RolloutStalls: w.NoSurge != nil,
		Why:           q.whyChecked(w),
		Pools:         orEmpty(w.Pools),
		Victims:       q.podRefs(w.Victims),
		Risks:         orEmpty(w.Risks),
		AcceptedRisks: orEmpty(w.AcceptedRisks),
	}
	if w.Manifest != nil {
		out.Template = w.Manifest.TemplatePath
		out.Suspended = w.Manifest.Suspended
	}
	if w.Coverage != nil {
		out.Coverage = q.coverageOf(w.Coverage)
	}
	if w.ExplainsCoverage() {
		out.Taints = podTaints(w.Coverage.Taints)
		out.NearMisses = out.Coverage.NearMisses
		out.Fixes = out.Coverage.Fixes
	}
	out.Notes = append(out.Notes, workloadNotes(w)...)
	return out
}

func (q *question) whyChecked(w *simulate.CheckedWorkload) api.Why {
	why := emptyWhy()
	switch w.Cause {
	case simulate.AllBound:
	case simulate.RefusedByAdmission:
		why.Summary = "The API server would refuse its pods: " + refusalText(w.Admission.Refusal) + "."
	case simulate.Unchecked:
		why.Summary = "Its pods pass every check that can be made, but not all can."
		why.Notes = q.uncheckedNotes(w)
	case simulate.KeptOffAllNodes:
		why.Summary = "Every node that it selects has a taint that it does not tolerate."
	case simulate.KeptOffAddedNodes:
		why.Summary = "A taint would keep it off " + keptOffNames(w.KeptOff) + ", from the files."
	case simulate.PodPending:
		why = q.whyOf(w.Explanation)
	case simulate.DaemonPodPending:
		why = q.whyOf(w.Explanation)
		why.Summary = fmt.Sprintf("Its pod would stay pending on %s. For the first: %s", names(w.Uncovered), why.Summary)
	case simulate.RejectedByKubelet:
		why = q.whyOf(w.Explanation)
		why.Summary = "It names the node " + w.Manifest.Template.Spec.NodeName + ", whose kubelet would refuse it over a NoExecute taint."
	case simulate.FirstPodWouldWait:
		why.Notes = []string{fmt.Sprintf("It has no pods for now. A first one would be %s: %s",
			w.Explanation.Verdict, q.causeText(w.Explanation))}
	}
	return why
}

func (q *question) uncheckedNotes(w *simulate.CheckedWorkload) []string {
	notes := slice.Map(w.Unknowns, func(u schedule.Unknown) string {
		if u.Demand == schedule.VolumeClaims && u.Resource == "" {
			return "A new claim of it does not wait for a pod, so where its volume will be, if it gets one, is not known."
		}
		return q.unknownText(u)
	})
	if w.Admission.LimitRangesWithheld {
		notes = append(notes, "Not checked: the LimitRanges of its namespace, because limitranges cannot be read. "+
			"Ask for the right to list them, or pass --admission=-LimitRanger if there are none.")
	}
	if w.PreemptsByUnknownPriority() {
		notes = append(notes, "Not checked: whether the default PriorityClass lets it preempt, because priorityclasses cannot be read.")
	}
	if w.DeviceDoubt.Kind != device.NoDoubt {
		notes = append(notes, deviceDoubtNote(w.DeviceDoubt))
	}
	return notes
}

func workloadNotes(w *simulate.CheckedWorkload) (notes []string) {
	noteIf := func(holds bool, note string) {
		if holds {
			notes = append(notes, note)
		}
	}
	selectsNothing := w.ExplainsCoverage() && w.Coverage.Selected == 0 && w.Cause != simulate.KeptOffAddedNodes
	noteIf(selectsNothing, "It selects no node, so it would have no pod.")
	if w.Manifest == nil {
		return notes
	}

	for i := range w.Violations {
		notes = append(notes, "It "+violationText(&w.Violations[i]))
	}
	if w.DrainBlocker != nil {
		notes = append(notes, budgetHolderText(w.DrainBlocker, "one of its pods"))
	}
	noteIf(w.WaitsInOrderFor != "", "Its pods start in order, so those after "+w.WaitsInOrderFor+" would not be created.")
	noteIf(w.NoSurge != nil, "If its template has changed, the rollout may stall: "+
		"it ends no old pod before a new one is ready, and for that one "+noNode(w.FirstPod, w.NoSurge).Why+
		". Set maxUnavailable: 1, or add a node.")
	for _, class := range w.Admission.Unknown {
		notes = append(notes, fmt.Sprintf("The %s %q is not known here. It may not exist, and what it would add to the pods is left out.",
			class.Kind, class.Name))
	}
	noteIf(w.InWaves, fmt.Sprintf("There is room for %d of its %d pods at a time. The rest start as those end.", w.Placed, w.Replicas))
	spec := &w.Manifest.Template.Spec
	noteIf(len(spec.SchedulingGates) > 0, "Its pods wait behind a scheduling gate. They are judged as if that were lifted.")
	noteIf(spec.NodeName != "" && w.Coverage == nil, "It names its node, so the scheduler has no say, and NoSchedule taints do not apply.")
	noteIf(w.FirstPod.Scheduler != "" && w.Placed == w.Replicas, otherSchedulerNote(w.FirstPod.Scheduler))
	noteIf(w.EvictedAgain,
		"Some of its pods have room only on nodes whose NoExecute taint they tolerate for a while, "+
			"so they would be evicted again and again.")
	return notes
}
