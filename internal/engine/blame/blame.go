// Package blame says why a pod is pending, and which taints of nodes, devices or pools are the cause.
package blame

import (
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// These are moving here from schedule.
type (
	Verdict   = schedule.Verdict
	Judgement = schedule.Judgement
	Blame     = schedule.Blame
	Blamed    = schedule.Blamed
	Carrier   = schedule.Carrier
	Cure      = schedule.Cure
	PoolFit   = schedule.PoolFit
	Exclusion = schedule.Exclusion
)

// These are moving here from schedule.
const (
	Blocked          = schedule.Blocked
	PartlyBlocked    = schedule.PartlyBlocked
	NoMatchingNode   = schedule.NoMatchingNode
	NoRoom           = schedule.NoRoom
	UnmetVolume      = schedule.UnmetVolume
	UnmetSpread      = schedule.UnmetSpread
	UnmetPodAffinity = schedule.UnmetPodAffinity
	UnmetHostPort    = schedule.UnmetHostPort
	UnmetDevice      = schedule.UnmetDevice
	Preempting       = schedule.Preempting
	Fits             = schedule.Fits
	Undetermined     = schedule.Undetermined

	OnNode   = schedule.OnNode
	OnDevice = schedule.OnDevice
	OnPool   = schedule.OnPool
)

// Verdicts lists them all, the most urgent first.
var Verdicts = schedule.Verdicts

// TaintsOf returns each taint of the cures once, in order.
func TaintsOf(cures []Cure) []Blamed { return schedule.TaintsOf(cures) }

// Analyzer judges pods on a scheduler, and follows what is bound and removed there.
type Analyzer struct{ *schedule.Scheduler }

// New returns an analyzer. It remembers its answers, so keep one for each scheduler.
func New(s *schedule.Scheduler) *Analyzer { return &Analyzer{s} }

// Explanation is a verdict, with all that it rests on.
type Explanation struct {
	Verdict Verdict
	// Cures are all those to blame, the likeliest first.
	Cures []Cure
	// Groups has each node once. The blamed come first, and then the nearest misses.
	Groups   []Group
	Pools    []PoolFit
	Unknowns []schedule.Unknown
	// HasNode says that an open node passes every check that could be made.
	HasNode bool
	// Awaited are the pods that a preempting pod waits for.
	Awaited []*record.Pod
	// MayPreempt says that an open node would do once pods of lower priority have gone.
	MayPreempt bool
	// HonorHelps says that under nodeTaintsPolicy: Honor an open node would take the pod.
	HonorHelps bool
}

// Group is the nodes that are ruled out for a pod in the same way.
type Group struct {
	Obstacle schedule.Obstacle
	Reason   schedule.Reason
	// Taints are the untolerated ones, for tainted nodes.
	Taints []taint.Taint
	// Lacks are the requests that the nodes have too little of, or too little left.
	Lacks          record.Amounts
	Blamed, Parked bool
	// AnyOpen says that no taint keeps the pod off at least one of the nodes.
	AnyOpen bool
	Nodes   []int
}

// Explain is Judge for one pod that somebody asks about.
func (a *Analyzer) Explain(p *record.Pod) *Explanation {
	e := a.Scheduler.Explain(p)
	groups := slice.Map(e.Groups, func(g schedule.Group) Group {
		return Group{g.Obstacle, g.Why, g.Taints, g.Lacks, g.Blamed, g.Parked, g.AnyOpen, g.Nodes}
	})
	return &Explanation{e.Verdict, e.Cures, groups, e.Pools, e.Unknowns, a.Judge(p).HasNode, e.Awaited, e.MayPreempt, e.HonorHelps}
}

// NoNode is why a pod that was tried got no node.
type NoNode struct {
	Verdict Verdict
	// Pools may add a node for it.
	Pools []PoolFit
	// Unknowns are the pools that cannot be read, and might.
	Unknowns []schedule.Unknown
}

// Unplaced says what rules out the last open nodes for a pod that has none.
// Unlike Judge it blames no taint while any selected node is open: after a drain, the cordon is no news.
func (a *Analyzer) Unplaced(p *record.Pod) NoNode {
	verdict, pools := a.Scheduler.Unplaced(p)
	return NoNode{Verdict: verdict, Pools: pools}
}
