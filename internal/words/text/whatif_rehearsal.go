package text

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// rehearsal is a change, played out on a fork.
type rehearsal struct {
	*Question
	fork          *state.Snapshot
	nodes         []*state.Node // that are changed, as in the fork
	added         []taint.Applied
	barred        map[*record.Pod]string // by the key of a taint that is added to devices
	before, after *schedule.Scheduler

	// fates are those of the live pods on the nodes; freed and blocked, of pending pods. Each is by name.
	fates, freed, blocked []*fate
	preempted             []*fate
	// fateOf also knows each pod that has taken another's place.
	fateOf map[*record.Pod]*fate
	// queue waits for the scheduler, and unplaced has been refused by it.
	queue, unplaced []*fate
	// onHealth hears of each healthy pod that comes or goes.
	onHealth func(f *fate, change int)

	finished   []*record.Pod
	daemonSets []api.WhatIfDaemonSet
	findings   []report.Finding
	notes      []string
}

// fate is what the change does to one pod.
type fate struct {
	*record.Pod
	// current is the pod or its latest successor, and node is where that is.
	current *record.Pod
	node    int
	unready bool

	timer            *eviction.Timer // the one that it would have
	slack            time.Duration   // by which that may start later
	evicted, changed bool
	reason           api.StayReason
	budget           string
	// guarded says that a budget keeps one of its like running.
	guarded bool

	before schedule.Verdict // of a pending pod
	// then is what becomes of a freed pod, or of an evicted one's replacement.
	then    api.Replacement
	noNode  api.NoNode
	victims []*record.Pod
}

// arriving describes a taint that the change brings.
func arriving(q *Question, t corev1.Taint) taint.Applied {
	applied := q.Describe(t)
	applied.Since, applied.Source, applied.OnRunningNode = q.Now, taint.FromObservation, true
	return applied
}

// begin works out what the fork means before any pod has left.
func begin(q *Question, fork *state.Snapshot, nodes []*state.Node, added ...taint.Applied) *rehearsal {
	r := &rehearsal{
		Question: q, fork: fork, nodes: nodes, added: added, before: q.Scheduler(), after: fork.Scheduler(),
		fateOf: map[*record.Pod]*fate{}, onHealth: func(*fate, int) {},
	}
	for _, n := range nodes {
		was := q.Node(n.Name)
		for _, p := range n.Pods {
			switch {
			case p.Live():
				f := r.follow(p)
				f.changed, r.fates = f.timer != was.Timers[p], append(r.fates, f)
			case !p.Is(record.Terminating) && eviction.GraceOf(p.Tolerations, n.Taints).Taint != nil && eviction.GraceOf(p.Tolerations, was.Taints).Taint == nil:
				r.finished = append(r.finished, p)
			}
		}
	}
	slices.SortFunc(r.fates, func(a, b *fate) int { return a.Compare(b.Pod) })
	return r
}

// follow starts the fate of a bound pod.
func (r *rehearsal) follow(p *record.Pod) *fate {
	node, _ := r.after.Index(p.Node())
	f := &fate{Pod: p, current: p, node: node, unready: !serves(p, r.Nodes[node]), timer: r.fork.Nodes[node].Timers[p]}
	r.fateOf[p] = f
	return f
}

// serves reports a pod that is ready, as far as is known. Its node may be nil.
func serves(p *record.Pod, n *state.Node) bool {
	return n != nil && n.Down.IsZero() && p.Live() && !p.Is(record.Unready)
}

// unreachable reports a node with no kubelet to confirm a deletion, so that deleted pods linger there.
// The out-of-service taint has them removed all the same.
func unreachable(n *state.Node) bool {
	return hasTaint(n, corev1.TaintNodeUnreachable) && !hasTaint(n, corev1.TaintNodeOutOfService)
}

func hasTaint(n *state.Node, key string) bool {
	return slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.Key == key })
}

// evictOnTime plays a change in which only timers evict. The pods that wait are queued first, and then the replacements as their pods go.
func (r *rehearsal) evictOnTime() {
	due := r.due()
	for _, f := range due {
		r.remove(f)
	}
	r.rejudge()
	r.startDaemons()
	for _, f := range due {
		r.replace(f)
	}
	r.pack()
}

// due returns the pods that are still there with a timer running, by deadline.
func (r *rehearsal) due() []*fate {
	due := slice.Filter(r.fates, func(f *fate) bool { return f.timer != nil && !f.evicted })
	slices.SortStableFunc(due, func(a, b *fate) int { return a.timer.Deadline().Compare(b.timer.Deadline()) })
	return due
}

// remove deletes a pod. One that lingers keeps its room, ports, volumes and anti-affinity.
func (r *rehearsal) remove(f *fate) {
	r.after.Remove(f.current, f.node)
	if unreachable(r.fork.Nodes[f.node]) {
		r.after.Bind(f.current.With(record.Terminating), f.node)
	}
	r.left(f)
}

func (r *rehearsal) left(f *fate) {
	if f.evicted = true; !f.unready {
		r.onHealth(f, -1)
	}
}
