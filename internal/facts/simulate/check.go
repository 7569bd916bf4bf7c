package simulate

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// Refused is the verdict on a workload whose pods the API server would not create.
const Refused = blame.Verdict(report.PodsRefused)

// errNothingToCheck keeps a gate from passing on nodes or pools that nothing could be checked against.
var errNothingToCheck = errors.New("the files hold no workload, " +
	"and the cluster's DaemonSets cannot be read to check them against the nodes or pools in the files")

// CheckResult says whether some manifests would run.
type CheckResult struct {
	// DrainBlockers are the installed workloads that the release's budgets would let no drain evict.
	DrainBlockers []*report.Holder
	// Workloads are in the order of the manifests. If those hold only nodes and pools, they are the cluster's DaemonSets.
	Workloads []*CheckedWorkload
	// KeptOff has the installed DaemonSets that are not among them, and that taints keep off added nodes or pools.
	KeptOff []KeptOff
	// UnsizedNode is true if a node of the manifests has no capacity, and so is taken to have room for anything.
	UnsizedNode bool
	// Assumptions are about the API server's plugins. NotRead are the objects of which nothing could be made.
	Assumptions []manifest.Assumption
	NotRead     []manifest.Reference
	// UnknownLimitRanges is true if the cluster may have LimitRanges that could not be read.
	UnknownLimitRanges bool
	Findings           Findings
	// Fork is the cluster with the manifests' nodes and other objects.
	Fork *state.Snapshot
}

// KeptOff is a DaemonSet, and the nodes and pools of the manifests that a lasting taint keeps it off.
type KeptOff struct {
	DaemonSet    record.Key
	Nodes, Pools []string
}

func (k KeptOff) isEmpty() bool { return len(k.Nodes)+len(k.Pools) == 0 }

// CheckedWorkload is what would become of one workload.
type CheckedWorkload struct {
	record.Workload
	// Manifest and FirstPod are nil for an installed DaemonSet.
	Manifest  *manifest.Workload
	FirstPod  *record.Pod
	Admission manifest.Outcome

	// Replicas is how many pods it would have at once, Placed how many would be bound, and Replaces how many it has now.
	Replicas, Placed, Replaces int
	Verdict                    blame.Verdict
	Cause                      CheckCause
	// Explanation is that of a pod with no node, for the causes that name one.
	Explanation *explain.Pod
	// Fails is true if it fails the check, and Accepted if it would but for the configuration.
	Fails, Accepted bool

	// Pools may add nodes for the pods that have none.
	Pools []string
	// Victims are the pods of other workloads that it would preempt.
	Victims []*record.Pod
	// Unknowns are the demands that could not be checked, for Unchecked.
	Unknowns    []schedule.Unknown
	DeviceDoubt device.Doubt
	// WaitsInOrderFor is the pod after which a StatefulSet makes no more, if any.
	WaitsInOrderFor string
	// NoSurge says why a rollout would find no node for its extra pod, if that is all that is wrong.
	NoSurge *blame.NoNode
	// InWaves is true if only some pods of a Job have room, and the rest follow as those end.
	InWaves bool
	// EvictedAgain is true if some pods have room only on nodes that would evict them.
	EvictedAgain         bool
	Risks, AcceptedRisks []report.Kind
	// These say more of two of the risks. A violation that is not accepted fails the check.
	Violations   []report.Violation
	DrainBlocker *report.Holder

	// These are a DaemonSet's. Uncovered are the nodes on which its pod would stay pending.
	Coverage  *explain.Coverage
	Uncovered []string
	KeptOff   KeptOff
}

// CheckCause says what the verdict on a workload rests on.
type CheckCause uint8

// The causes. Those from PodPending on have an Explanation.
const (
	AllBound CheckCause = iota
	// RefusedByAdmission: the API server would not create its pods.
	RefusedByAdmission
	// Unchecked: its pods pass every check that can be made, and not all can.
	Unchecked
	// KeptOffAllNodes and KeptOffAddedNodes: taints keep a DaemonSet off all that it selects, or off what the manifests add.
	KeptOffAllNodes
	KeptOffAddedNodes
	// PodPending: one of its pods gets no node.
	PodPending
	// DaemonPodPending: the same on some of a DaemonSet's nodes.
	DaemonPodPending
	// RejectedByKubelet: it names a node whose kubelet refuses it.
	RejectedByKubelet
	// FirstPodWouldWait: it has no replicas, and a first one would get no node.
	FirstPodWouldWait
)

// Check works out how many pods of some manifests would be bound. installed is what the cluster's admission consults.
func Check(ctx context.Context, c Cluster, set *manifest.Set, installed manifest.Admission) (*CheckResult, error) {
	_, knowsDaemonSets := record.DaemonSets.In(c.Objects)
	if len(set.Workloads) == 0 && set.AddsNodesOrPools() && !knowsDaemonSets {
		return nil, errNothingToCheck
	}
	rel, err := rollOut(ctx, c, set, installed, false)
	if err != nil {
		return nil, err
	}
	return rel.check()
}

// checker judges a release that has been rolled out.
type checker struct {
	*release
	explainer *explain.Explainer
	risksOf   func(*record.Pod) []report.Kind
}

func (rel *release) check() (*CheckResult, error) {
	c := &checker{
		release:   rel,
		explainer: explain.New(rel.Snapshot, rel.scheduler.Scheduler, rel.Now),
		risksOf:   report.RiskFinder(rel.Snapshot, rel.scheduler.Scheduler),
	}
	out := &CheckResult{
		Fork:               rel.Snapshot,
		UnsizedNode:        slices.ContainsFunc(rel.applied.set.Nodes, c.isUnsized),
		Assumptions:        rel.applied.admission.Assumptions,
		NotRead:            rel.applied.set.NotRead,
		UnknownLimitRanges: len(rel.rollouts) > 0 && !rel.applied.admission.LimitRanges.Whole,
	}
	for _, r := range rel.rollouts {
		if err := rel.ctx.Err(); err != nil {
			return nil, err
		}
		out.Workloads = append(out.Workloads, c.checkRollout(r))
	}
	c.checkInstalledDaemonSets(out)
	out.DrainBlockers = c.checkSettings(out.Workloads)
	out.Findings = checkFindings(rel.Snapshot, out)
	return out, nil
}

func (c *checker) isUnsized(n *corev1.Node) bool {
	return c.Node(n.Name).Record.Unsized(corev1.ResourceCPU)
}

func (c *checker) checkRollout(r *rollout) *CheckedWorkload {
	placed := r.placed()
	w := &CheckedWorkload{
		Workload: r.id(), Manifest: r.Workload, FirstPod: r.first, Admission: r.admission,
		Replicas: r.replicas, Placed: len(placed), Replaces: len(r.running()),
		Verdict:      blame.Fits,
		Victims:      c.victimsOf(r),
		EvictedAgain: anyEndsAs(placed, EvictedAgain),
		InWaves:      c.runsInWaves(r),
	}
	c.judge(w, r)
	if !w.Fails && w.dependsOnUnknownAdmission() {
		c.markUnchecked(w)
	}
	// A gate must not pass what could not be checked.
	w.Fails = w.Fails || w.Verdict == blame.Undetermined
	if r.daemonSet != nil {
		c.checkCoverage(w, r.daemonSet)
	} else {
		w.Risks = c.risksOf(r.first)
	}
	if r.noSurge != nil && len(r.noSurge.Pools) == 0 && w.Placed == w.Replicas {
		w.NoSurge = r.noSurge
	}
	return w
}

// runsInWaves is false where a pool may add nodes, since the pods then need not wait for each other.
func (c *checker) runsInWaves(r *rollout) bool {
	stuck := r.stuck()
	if !r.InWaves || len(stuck) == 0 || len(r.placed()) == 0 {
		return false
	}
	return len(c.whyNoNode(stuck[0].Pod).Pools) == 0
}

// victimsOf leaves out the release's own old pods, which were to go anyway.
func (c *checker) victimsOf(r *rollout) (victims []*record.Pod) {
	for _, o := range r.pods {
		victims = append(victims, o.Victims...)
	}
	return slices.DeleteFunc(victims, c.replaces)
}

func (c *checker) judge(w *CheckedWorkload, r *rollout) {
	switch {
	case r.isRefused():
		w.Verdict = Refused
		w.Cause = RefusedByAdmission
		// The workload itself is refused over its operators, and not only its pods.
		w.Fails = r.replicas > 0 || r.admission.Refusal.Reason == manifest.ComparisonsOff
	case r.isOnFargate():
		c.explainPod(w, r, r.first)
		w.Fails = false
	case r.daemonSet != nil && r.uncovered().Any():
		c.explainUncovered(w, r)
	case len(r.stuck()) > 0 && !w.InWaves:
		c.explainStuck(w, r)
	case anyEndsAs(r.pods, Unknown):
		c.markUnchecked(w)
	case r.replicas == 0 && r.daemonSet == nil:
		e := c.explainer.Proposed(r.first, r.Template.Spec.Tolerations)
		if e.Verdict != blame.Fits && e.Verdict != blame.Undetermined {
			w.Cause = FirstPodWouldWait
			w.Explanation = e
		}
	}
}

// dependsOnUnknownAdmission reports whether an object that could not be read might change the pods, or refuse them.
func (w *CheckedWorkload) dependsOnUnknownAdmission() bool {
	a := w.Admission
	return w.Replicas > 0 && (len(a.Unknown) > 0 || a.LimitRangesWithheld || w.PreemptsByUnknownPriority())
}

// PreemptsByUnknownPriority reports a workload that needs to preempt, which a default PriorityClass might not let it do.
func (w *CheckedWorkload) PreemptsByUnknownPriority() bool {
	return w.Admission.DefaultPriorityWithheld && len(w.Victims) > 0
}

func (c *checker) markUnchecked(w *CheckedWorkload) {
	w.Verdict = blame.Undetermined
	w.Cause = Unchecked
	w.Unknowns = c.scheduler.Explain(w.FirstPod).Unknowns
	w.DeviceDoubt = c.scheduler.DeviceDoubt(w.FirstPod)
}

// explainPod gives the workload the verdict on a pod with no node. That fails the check unless a pool may add one.
func (c *checker) explainPod(w *CheckedWorkload, r *rollout, p *record.Pod) {
	w.Explanation = c.explainer.Proposed(p, r.Template.Spec.Tolerations)
	w.Verdict = w.Explanation.Verdict
	w.Cause = PodPending
	willing := slice.Filter(w.Explanation.Pending.Pools, blame.PoolFit.MayTake)
	w.Pools = slice.Map(willing, blame.PoolFit.String)
	w.Fails = len(w.Pools) == 0

	// A Job's pods can take turns, but all of any other workload's need their room at once.
	room := int(blame.RoomIn(willing, p))
	if waiting := w.Replicas - w.Placed; !w.Fails && room < waiting && !p.Is(record.RunsToCompletion) {
		w.Explanation.Notes = append(w.Explanation.Notes, explain.PoolsTakeOnly{Pods: room, Waiting: waiting})
		w.Pools = nil
		w.Fails = true
	}
}

func (c *checker) explainUncovered(w *CheckedWorkload, r *rollout) {
	for node := range r.uncovered().All() {
		w.Uncovered = append(w.Uncovered, c.Nodes[node].Name)
	}
	p, _ := c.applied.newPod(r, 0, func(pod *corev1.Pod) {
		r.asDaemonPod(pod)
		pinTo(w.Uncovered[0], pod)
	})
	c.explainPod(w, r, p)
	w.Cause = DaemonPodPending
}

// explainStuck tells of the first pod that no pool may take, if there is one.
func (c *checker) explainStuck(w *CheckedWorkload, r *rollout) {
	const mostExplained = 20
	stuck := r.stuck()
	for _, o := range slice.First(stuck, mostExplained) {
		c.explainPod(w, r, o.Pod)
		if w.Fails {
			break
		}
	}
	if r.InOrder && len(r.pods) < r.replicas {
		w.WaitsInOrderFor = stuck[0].Name
	}
	if r.Template.Spec.NodeName != "" && w.Verdict == blame.Blocked {
		w.Verdict = explain.Rejected
		w.Cause = RejectedByKubelet
	}
}
