package simulate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

const (
	// MaxPods is the most pods that Kubernetes supports in a cluster.
	MaxPods = 150_000
	// maxStuck is how many of a StatefulSet's pods may find no node before the rest are given up on.
	maxStuck = 1000
)

// errTooManyPods bounds the work that manifests can ask for.
var errTooManyPods = fmt.Errorf("the workloads would bind more than the limit of %d pods", MaxPods)

// release is the workloads of some manifests, on their way into the cluster.
type release struct {
	*simulator
	applied *applied
	// keepsNodes has a new pod take its predecessor's node wherever it can.
	keepsNodes bool

	// rollouts are in the order of the manifests.
	rollouts   []*rollout
	byWorkload map[record.Workload]*rollout
	// made counts the pods of all rollouts but the DaemonSets'.
	made int
}

// rollout is one workload of a release.
type rollout struct {
	*manifest.Workload
	// existing are the pods of the installed workload of that name.
	existing []*record.Pod
	// first is its first pod, and admission what the API server makes of that.
	first     *record.Pod
	admission manifest.Outcome
	replicas  int

	// daemonSet is set for one, and covered has the nodes on which it wants a pod.
	daemonSet *record.DaemonSet
	covered   bitset.Set

	// pods are those that its controller has made so far.
	pods []*Outcome
	// noSurge says why a new pod has no node while the old ones run, if it has none.
	noSurge *blame.NoNode
}

func (r *rollout) id() record.Workload {
	return record.Workload{Namespace: r.Namespace, Name: r.Name, Type: strings.ToLower(r.Kind)}
}

// workloadOf gives a bare pod a workload of its own.
func workloadOf(p *record.Pod) record.Workload {
	if p.Workload.Name == "" {
		return record.Workload{Namespace: p.Namespace(), Name: p.Name, Type: "pod"}
	}
	return p.Workload
}

func (r *rollout) running() []*record.Pod { return slice.Filter(r.existing, (*record.Pod).Live) }

func (r *rollout) placed() []*Outcome {
	return slice.Filter(r.pods, func(o *Outcome) bool { return o.onNode })
}

// stuck returns the pods that were made and have no node.
func (r *rollout) stuck() []*Outcome {
	return slice.Filter(r.pods, func(o *Outcome) bool { return !o.onNode })
}

// uncovered returns the nodes that lack a DaemonSet's pod.
func (r *rollout) uncovered() bitset.Set {
	nodes := slices.Clone(r.covered)
	for _, o := range r.placed() {
		nodes.Remove(o.node)
	}
	return nodes
}

// rollOut applies manifests, and schedules the pods of their workloads.
func rollOut(ctx context.Context, c Cluster, set *manifest.Set, installed manifest.Admission, keepsNodes bool) (*release, error) {
	rel := &release{keepsNodes: keepsNodes, applied: c.apply(set, installed), byWorkload: map[record.Workload]*rollout{}}
	rel.findExistingPods()
	rel.simulator = newSimulator(ctx, rel.applied.Cluster)
	for _, r := range rel.rollouts {
		rel.prepare(r)
	}
	rel.startInstalledDaemonSets()
	rel.placeWaitingPods(len(rel.applied.set.Nodes) > 0)
	rel.placeRollouts()
	if rel.made > MaxPods {
		return nil, errTooManyPods
	}
	return rel, ctx.Err()
}

// findExistingPods also takes the pending ones out of the fork, since the new pods stand for them.
func (rel *release) findExistingPods() {
	fork := rel.applied.Snapshot
	for _, w := range rel.applied.set.Workloads {
		r := &rollout{Workload: w}
		rel.rollouts = append(rel.rollouts, r)
		// Of an object with several templates, the first stands for all of its installed pods.
		if hasOwnName := w.Name != w.GenerateName; hasOwnName && rel.byWorkload[r.id()] == nil {
			rel.byWorkload[r.id()] = r
		}
	}
	rel.findChildWorkloads()
	for p := range fork.Pods() {
		if r := rel.byWorkload[workloadOf(p)]; r != nil && !p.Is(record.Finished) {
			r.existing = append(r.existing, p)
		}
	}
	for _, r := range rel.rollouts {
		slices.SortFunc(r.existing, oldestFirst)
	}
	fork.Unbound = slices.DeleteFunc(fork.Unbound, rel.replaces)
}

// findChildWorkloads lets an object of a custom kind stand for the workloads that its controller has made, such as a JobSet's Jobs.
func (rel *release) findChildWorkloads() {
	byNamespace := map[string][]*rollout{}
	for _, r := range rel.rollouts {
		if r.Custom && rel.byWorkload[r.id()] == r {
			byNamespace[r.Namespace] = append(byNamespace[r.Namespace], r)
		}
	}
	for p := range rel.applied.Pods() {
		for _, r := range byNamespace[p.Namespace()] {
			if !rel.replaces(p) && r.isAncestorOf(p) {
				rel.byWorkload[workloadOf(p)] = r
			}
		}
	}
}

// isAncestorOf goes by two habits of controllers, since the owners of a pod's owner are not read. They name
// what they make after their object, and they label its pods with its kind and name, as in deploymentconfig=web.
func (r *rollout) isAncestorOf(p *record.Pod) bool {
	if !strings.HasPrefix(p.Workload.Name+"-", r.Name+"-") {
		return false
	}
	for key, value := range p.Labels.All() {
		if value == r.Name && strings.Contains(strings.ToLower(key), r.id().Type) {
			return true
		}
	}
	return false
}

// replaces reports a pod of one of the release's workloads.
func (rel *release) replaces(p *record.Pod) bool { return rel.byWorkload[workloadOf(p)] != nil }

func (rel *release) prepare(r *rollout) {
	if r.Kind != "DaemonSet" {
		r.first, r.admission = rel.applied.newPod(r, 0, nil)
		r.replicas = rel.replicasOf(r)
		return
	}
	// The controller chooses nodes by the template, which admission has not seen.
	r.daemonSet = record.NewDaemonSet(&appsv1.DaemonSet{ObjectMeta: r.ObjectMeta, Spec: appsv1.DaemonSetSpec{Template: r.Template}})
	r.first, r.admission = rel.applied.newPod(r, 0, r.asDaemonPod)
	r.covered, _ = rel.scheduler.Coverage(r.daemonSet)
	r.replicas = r.covered.Len()
}

// replicasOf keeps the installed number where the manifest has none, as kubectl apply does, and then heeds an autoscaler's minimum.
func (rel *release) replicasOf(r *rollout) int {
	if r.Replicas != nil {
		return int(*r.Replicas)
	}
	replicas := max(1, len(r.running()))
	for _, a := range rel.applied.set.Autoscalers {
		target := a.Spec.ScaleTargetRef
		scalesIt := a.Namespace == r.Namespace && target.Kind == r.Kind && target.Name == r.Name
		if scalesIt && a.Spec.MinReplicas != nil {
			replicas = max(replicas, int(*a.Spec.MinReplicas))
		}
	}
	return replicas
}

// startInstalledDaemonSets gives the cluster's DaemonSets their room on the added nodes.
func (rel *release) startInstalledDaemonSets() {
	added := rel.applied.set.Nodes
	if len(added) == 0 {
		return
	}
	installed, _ := record.DaemonSets.In(rel.Objects)
	for _, ds := range installed {
		if rel.replaces(ds.Pod) {
			continue
		}
		covered, _ := rel.scheduler.Coverage(ds)
		for _, n := range added {
			if node := rel.nodeIndex(n.Name); covered.Has(node) {
				rel.startDaemonPod(ds, node)
			}
		}
	}
}

// placeRollouts replaces one workload at a time. Clearing them all out first
// would pack a full cluster anew, and might fail where nothing has changed.
func (rel *release) placeRollouts() {
	queue := slice.Filter(rel.rollouts, func(r *rollout) bool { return !r.isRefused() && !r.isOnFargate() })
	slices.SortStableFunc(queue, func(a, b *rollout) int {
		daemonSetsFirst := order.Bools(a.daemonSet == nil, b.daemonSet == nil)
		return cmp.Or(daemonSetsFirst, cmp.Compare(b.first.Priority, a.first.Priority))
	})
	for _, r := range queue {
		if rel.keepsNodes {
			rel.keepInPlace(r)
		}
		rel.retire(r)
		rel.advance(r)
	}
	// A later workload may have freed room, or be what an affinity waits for.
	for progress := true; progress; {
		progress = false
		for _, r := range queue {
			progress = rel.advance(r) || progress
		}
	}
}

func (r *rollout) isRefused() bool   { return r.admission.Refusal != nil }
func (r *rollout) isOnFargate() bool { return r.first.Scheduler == schedule.FargateScheduler }

// retire takes a workload's old pods off their nodes, each after a new one is bound if the rollout works that way.
func (rel *release) retire(r *rollout) {
	var running []boundPod
	for _, p := range r.existing {
		node, onNode := rel.scheduler.Index(p.Node())
		switch {
		case onNode && p.Live():
			running = append(running, boundPod{p, node})
		case onNode:
			rel.scheduler.Remove(p, node)
		}
	}
	surges := r.Surges(r.replicas)
	for len(running) > 0 && !rel.stopped() {
		if surges && len(running)+len(r.pods) <= r.replicas {
			surges = rel.surge(r)
			continue
		}
		rel.scheduler.Remove(running[0].Pod, running[0].node)
		running = running[1:]
	}
}

// surge adds a new pod beside the old ones, and reports whether it gets a node.
func (rel *release) surge(r *rollout) bool {
	o := rel.nextPod(r)
	if !rel.place(o) {
		r.noSurge = rel.whyNoNode(o.Pod)
		return false
	}
	rel.add(r, o)
	return true
}

func (rel *release) nextPod(r *rollout) *Outcome {
	p, _ := rel.applied.newPod(r, len(r.pods), asKubeletSeesIt)
	return rel.create(p)
}

func (rel *release) add(r *rollout, o *Outcome) {
	r.pods = append(r.pods, o)
	rel.made++
}

// advance places as many more of a workload's pods as will go.
func (rel *release) advance(r *rollout) (progress bool) {
	if r.daemonSet != nil {
		bound := rel.placeOnNodes(r.first, r.uncovered())
		r.pods = append(r.placed(), bound...)
		return len(bound) > 0
	}

	stuck := 0
	try := func(o *Outcome) {
		if rel.place(o) {
			progress = true
		} else {
			stuck++
		}
	}
	for _, o := range r.stuck() {
		try(o)
	}
	// Only a StatefulSet's pods differ, so that the next may fit where this one did not.
	stuckLimit := 1
	if r.Kind == "StatefulSet" && !r.InOrder {
		stuckLimit = maxStuck
	}
	for len(r.pods) < r.replicas && stuck < stuckLimit && rel.made <= MaxPods {
		o := rel.nextPod(r)
		rel.add(r, o)
		try(o)
	}
	return progress
}
