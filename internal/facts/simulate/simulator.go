// Package simulate tries a change out on a copy of the cluster.
//
// There is one simulator. It applies objects, evicts pods, schedules their replacements, and keeps an
// Outcome for each pod that it touches. Taint, Drain, Lose, Roll, Preflight, TaintDevices and Check drive it, and
// differ only in what they apply and in which pods leave when. They return facts, which package text puts into words.
//
// A simulation works on the pods of all namespaces, since they share the room. Only its result is filtered.
package simulate

import (
	"context"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Cluster is what a simulation starts from. Nothing in it is changed.
type Cluster struct {
	*state.Snapshot
	Now time.Time
	// FromFiles is true for saved files, which often leave out the kinds that only set limits.
	FromFiles bool
}

// simulator is a cluster in which pods can be moved.
//
// Once its context has ended it places no more pods, so its outcomes mean nothing, and a driver returns the context's error.
type simulator struct {
	Cluster
	ctx       context.Context
	scheduler *blame.Analyzer

	// outcomes has each pod that is followed, and each bound replacement under the outcome of the pod that it replaces.
	outcomes map[*record.Pod]*Outcome
	// followed has the outcomes of the pods that were on a node at first, in the order in which they were met.
	followed []*Outcome
	// queue waits for the scheduler, and unplaced has been refused by it.
	queue, unplaced []*Outcome
	// preempted are the pods that were first followed when they were preempted.
	preempted []*Outcome
	// finished are the finished pods that have been deleted.
	finished []*record.Pod
	// unreadable has the kinds that an outcome depends on, and that cannot be read.
	unreadable map[string]bool
	// evicted has each pod as often as it is evicted. A driver may empty it.
	evicted []*Outcome
	// jobEvictions counts the pods that each Job has lost.
	jobEvictions map[*record.Job]int
	// healthWatchers are told of each healthy pod that starts (+1) or leaves (-1).
	healthWatchers []func(o *Outcome, change int)

	// sparesJobs is for a trial that only asks where pods would go, and counts no eviction against a Job.
	sparesJobs bool
	// newNodesLackDevices is true if there are new nodes, whose drivers would publish devices that are not known.
	newNodesLackDevices bool
}

func newSimulator(ctx context.Context, c Cluster) *simulator {
	s := &simulator{Cluster: c, ctx: ctx, scheduler: blame.New(c.Scheduler()), unreadable: map[string]bool{}}
	return s.afresh()
}

// afresh returns a simulator on the same scheduler that has followed no pod yet.
func (s *simulator) afresh() *simulator {
	return &simulator{
		Cluster:      s.Cluster,
		ctx:          s.ctx,
		scheduler:    s.scheduler,
		unreadable:   s.unreadable,
		outcomes:     map[*record.Pod]*Outcome{},
		jobEvictions: map[*record.Job]int{},
	}
}

// on returns a simulator for a fork of the same cluster, in which no pod has moved yet.
func (s *simulator) on(fork *state.Snapshot) *simulator {
	next := s.afresh()
	next.Snapshot = fork
	next.scheduler = blame.New(fork.Scheduler())
	return next
}

// trial lets a function move pods, and then puts nodes, pods, volumes and devices back as they were. The trial has outcomes of its own.
func (s *simulator) trial(run func(trial *simulator)) {
	s.scheduler.Fork()
	defer s.scheduler.Revert()
	run(s.afresh())
}

// noteHealth is called when a pod starts (+1) or leaves (-1).
func (s *simulator) noteHealth(o *Outcome, change int) {
	if o.unready {
		return
	}
	for _, watch := range s.healthWatchers {
		watch(o, change)
	}
}

func (s *simulator) stopped() bool { return s.ctx.Err() != nil }

// nodeIndex returns the index of a node that exists.
func (s *simulator) nodeIndex(name string) int {
	node, _ := s.scheduler.Index(name)
	return node
}

// lookUp returns the objects of a kind that an outcome depends on. If the server withholds them, it notes that, and ok is false.
func lookUp[R record.Object](s *simulator, kind record.Kind[R]) (table record.Table[R], ok bool) {
	table, known := kind.In(s.Objects)
	if !known && !s.FromFiles {
		s.unreadable[string(kind)] = true
		return nil, false
	}
	return table, true
}
