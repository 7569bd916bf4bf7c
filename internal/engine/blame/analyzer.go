// Package blame says why a pod is pending, and which taints of nodes, devices or pools are the cause.
//
// Package schedule says which nodes pass which filters. This package draws the verdict from that: it finds
// the closed nodes and pools that would suit the pod, turns their taints into cures, and keeps the likeliest.
package blame

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Analyzer judges pods on a scheduler, and follows what is bound and removed there.
type Analyzer struct {
	*schedule.Scheduler

	parked bitset.Set
	// arrivals has, in order, the times at which custom taints came to running nodes.
	arrivals []time.Time
	// dedicated has the nodes with a dedicated taint that a list does not tolerate.
	dedicated map[*taint.Match]bitset.Set
	pools     poolIndex

	// The rest holds only while the scheduler is at this generation.
	generation int
	judgements map[podShape]*Judgement
	findings   map[intern.Digest]*finding
	gangs      map[record.Key]*Gang
	encoded    []byte
}

// New returns an analyzer. It remembers its answers, so keep one for each scheduler.
func New(s *schedule.Scheduler) *Analyzer {
	a := &Analyzer{
		Scheduler:  s,
		parked:     bitset.New(len(s.Nodes)),
		dedicated:  map[*taint.Match]bitset.Set{},
		pools:      newPoolIndex(s.Cluster),
		generation: s.Generation(),
		judgements: map[podShape]*Judgement{},
		findings:   map[intern.Digest]*finding{},
	}
	for _, g := range s.TaintGroups() {
		for i, node := range g.Nodes {
			a.parked.Put(node, s.Nodes[node].Parked())
			for _, t := range g.Taints[i] {
				if mayBeFresh(t) {
					a.arrivals = append(a.arrivals, t.Since)
				}
			}
		}
	}
	slices.SortFunc(a.arrivals, time.Time.Compare)
	return a
}

// Judgement is the verdict on a pending pod, shared among all that get the same.
type Judgement struct {
	Verdict Verdict
	// Blame is never nil, and empty unless taints are to blame.
	*Blame
	// HasNode says that an open node passes every check that could be made.
	HasNode bool
	// Unreadable has the kinds that cannot be read and that the answer depends on. The verdict is then
	// Undetermined, or Blocked if that holds either way, though perhaps by other taints than those named.
	Unreadable []string
	// UrgentSince is when the first taint came to a node that may be blamed, named or not, so it holds when another takes the blame.
	// For PartlyBlocked only nodes with transient or fresh taints count. It is zero if there is none, or if pools are blamed.
	UrgentSince time.Time
}

// podShape is all that the verdict depends on, for a pod without details of its own.
type podShape struct {
	template      *record.Template
	refused       bool
	staleArrivals int
	devices       intern.Digest
}

// Judge returns the verdict on a pending pod.
func (a *Analyzer) Judge(p *record.Pod) *Judgement {
	a.forgetIfChanged()
	if g := a.gangOf(p); g != nil {
		return a.judgeMember(p, g)
	}
	if len(p.Claims) > 0 || p.OwnLabels != "" || p.NominatedNode() != "" {
		return a.judge(p)
	}
	shape := podShape{p.Template, p.Is(record.Unschedulable), a.staleArrivals(p), a.DeviceShape(p)}
	j := a.judgements[shape]
	if j == nil {
		j = a.judge(p)
		a.judgements[shape] = j
	}
	return j
}

func (a *Analyzer) judge(p *record.Pod) *Judgement {
	defer a.Sets.Release(a.Sets.Mark())
	x := a.assess(p, a.Check(p))
	j := &Judgement{Verdict: x.verdict, Blame: noBlame, HasNode: x.hasNode, Unreadable: x.unreadable()}
	if !x.verdict.BlamesTaints() {
		return j
	}
	found := x.find(x.suspects)
	j.Blame = found.Blame
	j.UrgentSince = found.urgentSince
	if x.verdict == Blocked && x.suspects.nodes != nil {
		// The nodes without room count too, or a node with room would start the clock anew.
		all := x.suspects
		all.nodes = x.closedSuitable
		j.UrgentSince = x.find(all).closedSince
	}
	return j
}

func (a *Analyzer) forgetIfChanged() {
	if a.generation != a.Generation() {
		a.generation = a.Generation()
		clear(a.judgements)
		clear(a.findings)
		a.gangs = nil
	}
}

// freshFor is how long before a pod's wait a custom taint may have come and still be the likely cause.
const freshFor = time.Hour

func freshFrom(p *record.Pod) time.Time { return p.Since().Add(-freshFor) }

func mayBeFresh(t *taint.Applied) bool { return t.Class == taint.Custom && t.OnRunningNode }

// staleArrivals counts the taints that came too long before the pod's wait to be fresh. Pods with the same count find the same ones fresh.
func (a *Analyzer) staleArrivals(p *record.Pod) int {
	n, _ := slices.BinarySearchFunc(a.arrivals, freshFrom(p), time.Time.Compare)
	return n
}

// dedicatedAgainst returns the nodes with a dedicated taint that a list does not tolerate. The set is shared.
func (a *Analyzer) dedicatedAgainst(ts *taint.Tolerations) bitset.Set {
	match := a.Taints.Match(ts)
	if a.dedicated[match] == nil {
		a.dedicated[match] = a.NodesOfGroups(func(g *schedule.TaintGroup) bool {
			for i, id := range g.IDs {
				if !match.Any.Has(id) && g.Taints[0][i].Class == taint.Dedicated {
					return true
				}
			}
			return false
		})
	}
	return a.dedicated[match]
}
