package text

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

const (
	// maxPlaced is the most pods that Kubernetes supports in a cluster.
	maxPlaced = 150_000
	// maxStuck is how many of a StatefulSet's pods may find no node before the rest are given up on.
	maxStuck = 1000
)

// checker applies manifests to a fork.
type checker struct {
	*Question
	set       *manifest.Set
	admission manifest.Admission

	fork         *state.Snapshot
	scheduler    *schedule.Scheduler
	addedPools   []*record.Pool
	defaultClass *string
	ownClaims    record.Table[*record.Claim]

	applicants []*applicant
	byWorkload map[record.Workload]*applicant
	placed     int
}

// An applicant is a workload on its way into the cluster.
type applicant struct {
	*manifest.Workload
	// old are the pods of its installed self.
	old []*record.Pod
	// first is its first pod, and admission what the API server makes of that.
	first     *record.Pod
	admission manifest.Outcome
	daemonSet *record.DaemonSet

	replicas, made, placed int
	// stuck are the pods that were made and have no node. A DaemonSet has short instead: the nodes that lack its pod.
	stuck                []*record.Pod
	short                bitset.Set
	victims              []*record.Pod
	unsure, evictedAgain bool
	// noSurge says why a new pod has no node while the old ones run.
	noSurge api.NoNode
}

func (w *applicant) id() record.Workload {
	return record.Workload{Namespace: w.Namespace, Name: w.Name, Type: strings.ToLower(w.Kind)}
}

// workloadOf gives a bare pod a workload of its own.
func workloadOf(p *record.Pod) record.Workload {
	if p.Workload.Name == "" {
		return record.Workload{Namespace: p.Namespace(), Name: p.Name, Type: "pod"}
	}
	return p.Workload
}

// Check works out how many pods of some manifests would be bound. installed is what the cluster's admission consults.
func Check(v state.View, set *manifest.Set, installed manifest.Admission, limit int) (*api.Check, error) {
	q, err := Begin(v, limit)
	if err != nil {
		return nil, err
	}
	c := &checker{Question: q, set: set, admission: set.Over(installed), byWorkload: map[record.Workload]*applicant{}}
	if len(set.Workloads)+len(c.DaemonSets()) == 0 {
		return nil, errors.New("the files hold no workload, and no DaemonSet of the cluster can be checked against their nodes or pools")
	}
	c.addNodes()
	c.addPools()
	c.addObjects()
	c.findOldSelves()
	c.scheduler = c.fork.Scheduler()
	for _, w := range c.applicants {
		c.prepare(w)
	}
	c.startInstalledDaemons()
	c.placeWaiting()
	c.placeAll()
	if c.placed > maxPlaced {
		return nil, fmt.Errorf("the workloads would bind more than the limit of %d pods", maxPlaced)
	}
	return c.describe(), nil
}

// findOldSelves also takes their pending pods out of the fork.
func (c *checker) findOldSelves() {
	for _, w := range c.set.Workloads {
		a := &applicant{Workload: w}
		if c.applicants = append(c.applicants, a); w.Name != w.GenerateName {
			c.byWorkload[a.id()] = a
		}
	}
	for p := range c.fork.Pods() {
		if w := c.byWorkload[workloadOf(p)]; w != nil && !p.Is(record.Finished) {
			w.old = append(w.old, p)
		}
	}
	c.fork.Unbound = slices.DeleteFunc(c.fork.Unbound, func(p *record.Pod) bool { return c.byWorkload[workloadOf(p)] != nil })
}

func (c *checker) prepare(w *applicant) {
	if w.Kind != "DaemonSet" {
		w.first, w.admission = c.newPod(w, 0, nil)
		w.replicas = c.replicasOf(w)
		return
	}
	// The controller chooses nodes by the template, which admission has not seen.
	w.daemonSet = record.NewDaemonSet(&appsv1.DaemonSet{ObjectMeta: w.ObjectMeta, Spec: appsv1.DaemonSetSpec{Template: w.Template}})
	w.first, w.admission = c.newPod(w, 0, w.asDaemon)
	covered, _ := c.scheduler.Coverage(w.daemonSet)
	w.replicas, w.short = covered.Len(), slices.Clone(covered)
}

func (w *applicant) asDaemon(pod *corev1.Pod) {
	pod.Spec.NodeName, pod.Spec.Tolerations = "", slices.Concat(w.daemonSet.Pod.Tolerations.List, pod.Spec.Tolerations[len(w.Template.Spec.Tolerations):])
	// Each pod selects its own node alone, where a spread that heeds this has no other pod to count.
	for i := range pod.Spec.TopologySpreadConstraints {
		if c := &pod.Spec.TopologySpreadConstraints[i]; c.NodeAffinityPolicy == nil || *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor {
			c.LabelSelector, c.MatchLabelKeys = nil, nil
		}
	}
}

// replicasOf keeps the installed number where the manifest has none, as kubectl apply does, and then heeds an autoscaler's minimum.
func (c *checker) replicasOf(w *applicant) int {
	if w.Replicas != nil {
		return int(*w.Replicas)
	}
	replicas := max(1, len(slice.Filter(w.old, (*record.Pod).Live)))
	for _, a := range c.set.Autoscalers {
		if target := a.Spec.ScaleTargetRef; a.Namespace == w.Namespace && target.Kind == w.Kind && target.Name == w.Name && a.Spec.MinReplicas != nil {
			replicas = max(replicas, int(*a.Spec.MinReplicas))
		}
	}
	return replicas
}

// startInstalledDaemons gives the cluster's DaemonSets their room on the added nodes.
func (c *checker) startInstalledDaemons() {
	all, _ := record.DaemonSets.In(c.Objects)
	for _, ds := range all {
		if len(c.set.Nodes) == 0 || c.byWorkload[ds.Pod.Workload] != nil {
			continue
		}
		covered, _ := c.scheduler.Coverage(ds)
		for _, added := range c.set.Nodes {
			if node, _ := c.scheduler.Index(added.Name); covered.Has(node) && c.fork.Nodes[node].PodOf(ds) == nil {
				c.scheduler.Bind(new(*ds.Pod), node)
			}
		}
	}
}

// placeWaiting serves the pods that are ahead in the queue. Those that the scheduler has refused have a chance only on added nodes.
func (c *checker) placeWaiting() {
	waiting := slice.Filter(c.fork.Unbound, func(p *record.Pod) bool {
		return p.Pending() && p.Scheduler == "" && p.NominatedNode() == "" && (!p.Is(record.Unschedulable) || len(c.set.Nodes) > 0)
	})
	slices.SortFunc(waiting, func(a, b *record.Pod) int { return cmp.Or(a.Since().Compare(b.Since()), a.Compare(b)) })
	c.scheduler.Pack(waiting)
}

// placeAll replaces one workload at a time, as a rollout does. Clearing them all out first
// would pack a full cluster anew, and might fail where nothing has changed.
func (c *checker) placeAll() {
	queue := slice.Filter(c.applicants, func(w *applicant) bool {
		return w.admission.Refusal == "" && w.first.Scheduler != schedule.FargateScheduler
	})
	slices.SortStableFunc(queue, func(a, b *applicant) int {
		return cmp.Or(order.Bools(a.daemonSet == nil, b.daemonSet == nil), cmp.Compare(b.first.Priority, a.first.Priority))
	})
	for _, w := range queue {
		c.retire(w)
		c.advance(w)
	}
	// A later workload may have freed room, or be what an affinity waits for.
	for progress := true; progress; {
		progress = false
		for _, w := range queue {
			progress = c.advance(w) || progress
		}
	}
}

// retire takes a workload's old pods off their nodes, each after a new one is bound if the rollout works that way.
func (c *checker) retire(w *applicant) {
	var running []resident
	for _, p := range w.old {
		if node, found := c.scheduler.Index(p.Node()); found && p.Live() {
			running = append(running, resident{p, node})
		} else if found {
			c.scheduler.Remove(p, node)
		}
	}
	for surges := w.Surges(w.replicas); len(running) > 0; {
		if !surges || len(running)+w.made > w.replicas {
			c.scheduler.Remove(running[0].Pod, running[0].node)
			running = running[1:]
		} else if p, _ := c.newPod(w, w.made, asKubelet); c.settle(w, c.scheduler.Place(p)) {
			w.made++
		} else {
			surges, w.noSurge = false, noNode(c.scheduler, p)
		}
	}
}

// advance places as many more of a workload's pods as will go.
func (c *checker) advance(w *applicant) (progress bool) {
	if w.daemonSet != nil {
		return c.advanceDaemon(w)
	}
	try := func(p *record.Pod) {
		if c.settle(w, c.scheduler.Place(p)) {
			progress = true
		} else {
			w.stuck = append(w.stuck, p)
		}
	}
	retries := w.stuck
	w.stuck = nil
	for _, p := range retries {
		try(p)
	}
	// Only a StatefulSet's pods differ, so that the next may fit where this one did not.
	patience := 1
	if w.Kind == "StatefulSet" && !w.InOrder {
		patience = maxStuck
	}
	for ; w.made < w.replicas && len(w.stuck) < patience && c.placed <= maxPlaced; w.made++ {
		p, _ := c.newPod(w, w.made, asKubelet)
		try(p)
	}
	return progress
}

func (c *checker) advanceDaemon(w *applicant) (progress bool) {
	nodes := slices.Collect(w.short.All())
	for i, attempt := range c.scheduler.PlaceOnEach(w.first, w.short) {
		if c.settle(w, attempt) {
			w.short.Remove(nodes[i])
			progress = true
		}
	}
	return progress
}

// settle counts an attempt, and reports whether the pod was bound.
func (c *checker) settle(w *applicant, a schedule.Attempt) bool {
	if a.Node == nil {
		return false
	}
	if w.placed++; w.daemonSet == nil {
		c.placed++
	}
	w.unsure, w.evictedAgain = w.unsure || a.Unsure, w.evictedAgain || a.EvictedAgain
	for _, victim := range a.Victims {
		switch other := c.byWorkload[workloadOf(victim)]; {
		case other == nil:
			w.victims = append(w.victims, victim)
		case !victim.Is(record.Proposed): // it was to go anyway
		case other.daemonSet != nil:
			node, _ := c.scheduler.Index(a.Node.Name)
			other.placed--
			other.short.Add(node)
		default:
			other.placed, other.stuck = other.placed-1, append(other.stuck, victim)
		}
	}
	return true
}
