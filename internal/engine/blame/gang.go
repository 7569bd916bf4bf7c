package blame

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Gang is the scheduling group of a pending pod, which the scheduler binds all at once or not at all.
type Gang struct {
	Name string
	// Missing is true if no such PodGroup exists. Nothing else is set then.
	Missing bool
	// MinCount is how many pods must get a node together. Pods is how many there are, the bound ones included.
	MinCount, Pods int
	// Stuck is the first pod that gets no node, if that leaves too few. Placed is then how many have or would get one.
	Stuck  *record.Pod
	Placed int

	pending []*record.Pod
	bound   int
	// judgement is that on Stuck, once it has been asked for.
	judgement *Judgement
}

// IsIncomplete reports a gang that the scheduler does not try yet.
func (g *Gang) IsIncomplete() bool { return g.Missing || g.Pods < g.MinCount }

// gangOf returns nil unless the pod is one of a gang, or names a PodGroup that does not exist.
func (a *Analyzer) gangOf(p *record.Pod) *Gang {
	groups, known := record.PodGroups.In(a.Objects)
	if p.Group == "" || !known || p.Is(record.Proposed) {
		return nil
	}
	key := record.Key{Namespace: p.Namespace(), Name: p.Group}
	group := groups[key]
	switch {
	case group == nil:
		return &Gang{Name: p.Group, Missing: true}
	case group.MinCount == 0:
		return nil
	}
	if a.gangs == nil {
		a.indexGangs()
	}
	g := a.gangs[key]
	if g != nil && g.MinCount == 0 {
		g.MinCount = group.MinCount
		a.tryGang(g, func(*Analyzer) {})
	}
	return g
}

// indexGangs counts the pods of every group.
func (a *Analyzer) indexGangs() {
	a.gangs = map[record.Key]*Gang{}
	count := func(p *record.Pod) *Gang {
		key := record.Key{Namespace: p.Namespace(), Name: p.Group}
		if a.gangs[key] == nil {
			a.gangs[key] = &Gang{Name: p.Group}
		}
		a.gangs[key].Pods++
		return a.gangs[key]
	}
	for r := range a.Replicas.All() {
		if r.Group == "" {
			continue
		}
		for _, p := range slice.Filter(r.Pods, (*record.Pod).Live) {
			count(p).bound++
		}
	}
	for _, p := range a.Unbound {
		if p.Group != "" && p.Pending() {
			g := count(p)
			g.pending = append(g.pending, p)
		}
	}
}

// tryGang places a gang's pending pods in a trial, until enough have a node. If they fall short it
// sets Stuck, and calls inspect while the others are in place, with an analyzer that knows of them.
func (a *Analyzer) tryGang(g *Gang, inspect func(trial *Analyzer)) {
	if g.IsIncomplete() {
		return
	}
	a.Fork()
	defer func() {
		a.Revert()
		a.generation = a.Generation() // the cluster is as it was, so the answers hold
	}()
	slices.SortFunc(g.pending, (*record.Pod).Compare)
	placed := g.bound
	var stuck *record.Pod
	for _, p := range g.pending {
		if placed >= g.MinCount {
			break
		}
		if a.Place(p).Node != nil {
			placed++
		} else if stuck == nil {
			stuck = p
		}
	}
	if placed >= g.MinCount {
		return
	}
	g.Stuck = stuck
	g.Placed = placed
	trial := *a
	trial.findings = map[intern.Digest]*finding{}
	inspect(&trial)
}

// judgeMember is Judge for a pod of a gang. One that could have a node by itself waits for whatever holds up the gang.
func (a *Analyzer) judgeMember(p *record.Pod, g *Gang) *Judgement {
	alone := a.judge(p)
	switch {
	case !alone.HasNode:
		return alone
	case g.IsIncomplete():
		return &Judgement{Verdict: Undetermined, Blame: noBlame, HasNode: true}
	case g.Stuck == nil:
		return alone
	}
	if g.judgement == nil {
		a.tryGang(g, func(trial *Analyzer) { g.judgement = trial.judge(g.Stuck) })
	}
	return g.judgement
}

// explainMember is judgeMember for Explain.
func (a *Analyzer) explainMember(p *record.Pod, g *Gang) *Explanation {
	e := a.explain(p)
	switch {
	case e.HasNode && g.IsIncomplete():
		e.Verdict = Undetermined
	case e.HasNode && g.Stuck != nil:
		a.tryGang(g, func(trial *Analyzer) { e = trial.explain(g.Stuck) })
		e.OfStuckMember = true
	}
	e.Gang = g
	return e
}
