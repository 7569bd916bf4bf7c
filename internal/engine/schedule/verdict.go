package schedule

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Verdict says why a pod is pending.
type Verdict string

// The verdicts. Only the first two blame taints.
const (
	// Blocked: nodes suit the pod, and each has a taint that it does not tolerate.
	Blocked Verdict = "blocked"
	// PartlyBlocked: the nodes open to it are full, and a tainted one has room.
	PartlyBlocked Verdict = "partly_blocked"
	// NoMatchingNode: no node matches its selector and affinity.
	NoMatchingNode Verdict = "no_matching_node"
	// NoRoom: the matching nodes are too small or full.
	NoRoom Verdict = "no_room"

	// These name what rules out the last nodes.
	UnmetVolume      Verdict = "unmet_volume"
	UnmetSpread      Verdict = "unmet_spread"
	UnmetPodAffinity Verdict = "unmet_pod_affinity"
	UnmetHostPort    Verdict = "unmet_host_port"
	UnmetDevice      Verdict = "unmet_device"

	// Preempting: it has a nominated node, and waits for pods there to go.
	Preempting Verdict = "preempting"
	// Fits: an open node passes every check, and the scheduler has not refused the pod.
	Fits Verdict = "fits"
	// Undetermined: the scheduler refused it and no check says why, or something could not be checked.
	Undetermined Verdict = "undetermined"
)

type verdictRow struct {
	verdict      Verdict
	blamesTaints bool
	// obstacles are those that give this verdict when they rule out the last nodes.
	obstacles []Obstacle
	// onItsWay is true if the pod needs nobody's help to get a node.
	onItsWay bool
}

// verdictTable is the one list of verdicts, the most urgent first.
var verdictTable = []verdictRow{
	{verdict: Blocked, blamesTaints: true, obstacles: []Obstacle{Tainted}},
	{verdict: PartlyBlocked, blamesTaints: true},
	{verdict: NoMatchingNode, obstacles: []Obstacle{NotSelected}},
	{verdict: NoRoom, obstacles: []Obstacle{TooSmall, Full}},
	{verdict: UnmetVolume, obstacles: []Obstacle{Volume}},
	{verdict: UnmetSpread, obstacles: []Obstacle{Spread}},
	{verdict: UnmetPodAffinity, obstacles: []Obstacle{PodAffinity}},
	{verdict: UnmetHostPort, obstacles: []Obstacle{HostPort}},
	{verdict: UnmetDevice, obstacles: []Obstacle{Device}},
	{verdict: Undetermined},
	{verdict: Preempting, onItsWay: true},
	{verdict: Fits, onItsWay: true},
}

// Verdicts lists them all, the most urgent first.
var Verdicts = slice.Map(verdictTable, func(r verdictRow) Verdict { return r.verdict })

func (v Verdict) row() verdictRow {
	if i := slices.Index(Verdicts, v); i >= 0 {
		return verdictTable[i]
	}
	return verdictRow{}
}

// BlamesTaints reports whether taints are what keeps the pod pending.
func (v Verdict) BlamesTaints() bool { return v.row().blamesTaints }

// OnItsWay reports whether the pod needs nobody's help to get a node.
func (v Verdict) OnItsWay() bool { return v.row().onItsWay }

// Obstacles returns those that give this verdict when they rule out the last nodes.
func (v Verdict) Obstacles() []Obstacle { return v.row().obstacles }

func verdictFor(o Obstacle) Verdict {
	i := slices.IndexFunc(verdictTable, func(r verdictRow) bool { return slices.Contains(r.obstacles, o) })
	return verdictTable[i].verdict
}

// FargateScheduler has a node made for each of its pods.
const FargateScheduler = "fargate-scheduler"

// Judgement is the verdict on a pending pod, shared among all that get the same.
type Judgement struct {
	Verdict Verdict
	// Blame is never nil, and empty unless taints are to blame.
	*Blame
	// HasNode says that an open node passes every check that could be made.
	HasNode bool
	// Unreadable has the kinds that cannot be read and that the answer depends on.
	Unreadable []string
}

// shape is all that the verdict on a pod without details of its own depends on.
type shape struct {
	template *record.Template
	refused  bool
	stale    int
	devices  intern.Digest
}

// Judge returns the verdict on a pending pod.
func (s *Scheduler) Judge(p *record.Pod) *Judgement {
	key := shape{p.Template, p.Is(record.Unschedulable), s.staleArrivals(p), s.deviceDemand(p).shape()}
	alike := len(p.Claims) == 0 && p.OwnLabels == "" && p.NominatedNode() == ""
	if j := s.judgements[key]; j != nil && alike {
		return j
	}
	defer s.release(s.used)
	a := s.query(p).assess()
	j := &Judgement{a.verdict, a.blame(), a.hasNode, nil}
	for _, u := range a.unknowns() {
		if a.verdict == Undetermined && u.Resource != "" {
			j.Unreadable = append(j.Unreadable, u.Resource)
		}
	}
	if alike {
		s.judgements[key] = j
	}
	return j
}

// freshFor is how long before a pod's wait a custom taint may have come and still be the likely cause.
const freshFor = time.Hour

// staleArrivals counts the custom taints that came too long before the pod's wait to be fresh.
func (s *Scheduler) staleArrivals(p *record.Pod) int {
	n, _ := slices.BinarySearchFunc(s.tainted.arrivals, p.Since().Add(-freshFor), time.Time.Compare)
	return n
}

// assessment is a verdict, and what it rests on.
type assessment struct {
	*fit
	verdict    Verdict
	hasNode    bool
	mayPreempt bool
	awaited    []*record.Pod
	pools      []PoolFit

	// afterRecovery is the check without the pods that linger on tainted nodes, or nil.
	afterRecovery *fit
	// suspects are the closed nodes that may be blamed.
	suspects bitset.Set
	// roomy are the closed nodes that would take the pod, if need be by preemption.
	roomy bitset.Set
	// joint says that it takes the cures of all the suspects together.
	joint bool
	// worst is the last rank of cure that may be blamed.
	worst       rank
	blamesPools bool
}

func (q query) assess() *assessment {
	f, p := q.check(), q.pod
	a := &assessment{fit: f, hasNode: f.feasible().Any()}
	if a.awaited = f.awaited(); len(a.awaited) > 0 {
		a.verdict = Preempting
		return a
	}
	switch {
	case p.Scheduler == FargateScheduler, a.hasNode && (p.Is(record.Unschedulable) || len(f.unknowns()) > 0):
		a.verdict = Undetermined
	case a.hasNode:
		a.verdict = Fits
	default:
		a.verdict = f.lastObstacle()
		if a.mayPreempt = f.preemptable(f.open).Any(); !a.mayPreempt {
			a.pools = f.judgePools(a.verdict)
			a.suspectTaints()
		}
	}
	return a
}

// lastObstacle returns the verdict if no taint is to blame: what rules out the last of the nodes that the pod could have.
func (f *fit) lastObstacle() Verdict {
	nodes := f.copy(f.selected)
	if !nodes.Any() {
		return NoMatchingNode
	}
	if nodes.Intersects(f.open) {
		if nodes.And(f.open).Intersects(f.passing(&taintToleration, &nodeRoom)) || !nodes.And(f.outcome(&nodeRoom).pass).Any() {
			return NoRoom
		}
	}
	for i, o := range f.outcomes {
		if o.pass != nil && filters[i] != &taintToleration && !nodes.And(o.pass).Any() {
			return verdictFor(filters[i].obstacle)
		}
	}
	return NoRoom
}

// suspectTaints finds the closed nodes that tolerations would open, and says so in the verdict if any may be blamed.
func (a *assessment) suspectTaints() {
	partly := a.suitable().Intersects(a.open) || a.untaintedInUse()
	suitable, roomy := a.behindTaints()
	anySuits := partly || suitable.Any()
	a.roomy = roomy

	a.worst = behindCustom
	switch {
	case slices.ContainsFunc(a.pools, PoolFit.suits):
		a.worst = behindPassing // the autoscaler is the way in, so only a stuck node is news
	case !partly && a.wantsDedicated(suitable):
		a.worst = behindDedicated
	}
	for _, nodes := range []bitset.Set{roomy, suitable} {
		if a.suspects = nodes; nodes.Any() && a.blame().Taints != nil {
			if a.verdict = Blocked; partly {
				a.verdict = PartlyBlocked
			}
			return
		}
		if partly {
			break
		}
	}
	a.suspects = nil
	if a.blamesPools = !anySuits && a.poolsRefuse(); a.blamesPools {
		a.verdict = Blocked
	}
}

// behindTaints returns the closed nodes that would suit the pod if it tolerated their taints, and those of them with room.
func (a *assessment) behindTaints() (suitable, roomy bitset.Set) {
	closed := a.copy(a.all).AndNot(a.open).AndNot(a.tainted.parked)
	if !closed.Any() {
		return closed, closed
	}
	fits := []*fit{a.fit}
	if closed.Intersects(a.index().lingering) {
		q := a.query
		q.recovered = true
		a.afterRecovery = q.check()
		fits = append(fits, a.afterRecovery)
	}
	behind := (*fit).within
	if slices.ContainsFunc(a.pod.Constraints.Spread, func(c record.Spread) bool { return c.HonorsTaints }) {
		behind = (*fit).behindEachCure
	}
	suitable, roomy = a.none(), a.none()
	for _, f := range fits {
		some, withRoom := behind(f, closed)
		suitable.Or(some)
		roomy.Or(withRoom)
	}
	for i := 0; i < len(fits) && !roomy.Any(); i++ {
		if nodes := fits[i].behindSeveralCures(closed); nodes != nil {
			a.joint = true
			return nodes, nodes
		}
	}
	return suitable, roomy
}

func (f *fit) within(nodes bitset.Set) (suitable, roomy bitset.Set) {
	roomy = f.passing(&taintToleration).And(nodes).Or(f.preemptable(nodes))
	return f.suitable().And(nodes).Or(roomy), roomy
}

// wantsDedicated reports whether the pod asks for reserved nodes and leaves no others, or they hold its spread minimum down.
func (a *assessment) wantsDedicated(suitable bitset.Set) bool {
	reserved := a.reservedFrom(a.pod.Tolerations)
	if !suitable.Intersects(reserved) {
		return false
	}
	opensUnder := func(counted bitset.Set) bool { return a.honoring(counted).suitable().Intersects(a.open) }
	// They may hold it down alone, or beside other tainted nodes.
	return !a.asked().AndNot(reserved).Any() || opensUnder(a.copy(a.all).AndNot(reserved)) ||
		opensUnder(a.tolerated) && !opensUnder(a.copy(a.tolerated).Or(reserved))
}
