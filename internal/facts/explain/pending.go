package explain

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Pending is what only a pod that waits for the scheduler has.
type Pending struct {
	blame.Explanation
	// NodeGroups are its Groups, with more on each.
	NodeGroups []NodeGroup
	// ReportedVictims are those of Awaited that the namespace filters show. The others may only be counted.
	ReportedVictims []*record.Pod
	// Selector has each entry of its node selector, and Affinity is its required node affinity, or nil.
	Selector []SelectorEntry
	Affinity *Affinity
	// SchedulerMessage is empty under redaction, since it quotes taints.
	SchedulerMessage string
}

// NodeGroup is the nodes that are ruled out for a pod in the same way.
type NodeGroup struct {
	blame.Group
	ExampleNodes []string
	// Absent has those of Lacks that none of the nodes has at all.
	Absent []corev1.ResourceName
}

// SelectorEntry is one label of a node selector, and how many nodes have it.
type SelectorEntry struct {
	Key, Value string
	Nodes      int
}

// Affinity is a required node affinity, and how many nodes meet one of its terms.
type Affinity struct {
	Terms [][]corev1.NodeSelectorRequirement
	Nodes int
}

// pendingExplainer builds the explanation of a pending pod.
type pendingExplainer struct {
	*Explainer
	*blame.Explanation
	pod *record.Pod
	// written are the tolerations that somebody can edit.
	written []corev1.Toleration
	// proposed says that the pod does not exist yet.
	proposed bool
	out      *Pod
}

// Pending explains a pod that waits for the scheduler.
func (x *Explainer) Pending(p *record.Pod) *Pod {
	w := &pendingExplainer{Explainer: x, pod: p, written: p.Tolerations.List}
	return w.explain()
}

// Proposed explains a pod that a template would make. Fixes and near misses go by the tolerations written in the
// template: those that a pod gets on top are nobody's mistake, and are not to be pasted.
func (x *Explainer) Proposed(p *record.Pod, written []corev1.Toleration) *Pod {
	w := &pendingExplainer{Explainer: x, pod: p, written: written, proposed: true}
	return w.explain()
}

func (w *pendingExplainer) explain() *Pod {
	w.Explanation = w.analyzer().Explain(w.pod)
	w.out = &Pod{Status: Status{Pod: w.pod, Verdict: w.Verdict}, Pending: w.details()}
	w.addBlamedTaints()
	w.out.Cause = w.cause()
	w.addNotes()
	w.addFixes()
	w.explainSpecialCases()
	return w.out
}

func (w *pendingExplainer) details() *Pending {
	d := &Pending{
		Explanation:     *w.Explanation,
		NodeGroups:      slice.Map(w.Groups, w.nodeGroup),
		ReportedVictims: state.Reported(w.snapshot, w.Awaited),
		Selector:        slice.Map(w.pod.Placement.Selector, w.selectorEntry),
		Affinity:        w.affinity(),
	}
	if w.pod.Waiting != nil && !w.snapshot.RedactValues {
		d.SchedulerMessage = w.pod.Waiting.Message
	}
	return d
}

func (w *pendingExplainer) nodeGroup(g blame.Group) NodeGroup {
	group := NodeGroup{Group: g, ExampleNodes: w.nodeNames(FirstFew(g.Nodes))}
	for _, lack := range g.Lacks {
		hasNone := func(node int) bool { return w.node(node).Record.Allocatable.Of(lack.Name) == 0 }
		if g.Obstacle == schedule.TooSmall && slice.Every(g.Nodes, hasNone) {
			group.Absent = append(group.Absent, lack.Name)
		}
	}
	return group
}

func (w *pendingExplainer) selectorEntry(r record.Requirement) SelectorEntry {
	nodes := w.analyzer().Selected(&record.Placement{Selector: []record.Requirement{r}})
	return SelectorEntry{Key: r.Key, Value: w.shownValue(r.Values[0]), Nodes: nodes}
}

func (w *pendingExplainer) affinity() *Affinity {
	terms := w.pod.Placement.Terms
	if terms == nil {
		return nil
	}
	shown := func(r record.Requirement) corev1.NodeSelectorRequirement {
		return corev1.NodeSelectorRequirement{Key: r.Key, Operator: r.Operator, Values: slices.Compact(slice.Map(r.Values, w.shownValue))}
	}
	a := &Affinity{Nodes: w.analyzer().Selected(&record.Placement{Terms: terms})}
	for _, term := range terms {
		a.Terms = append(a.Terms, slice.Map(term.Requirements, shown))
	}
	return a
}

func (w *pendingExplainer) addBlamedTaints() {
	for _, b := range blame.TaintsOf(w.Cures) {
		w.out.Taints = append(w.out.Taints, PodTaint{Applied: b.Applied, Nodes: b.Nodes, Pools: b.Pools})
		if b.Class != taint.Device {
			w.out.addNearMisses(w.nearMisses(w.written, &b.Applied))
			continue
		}
		node, _ := w.analyzer().Index(b.ExampleNode)
		for _, d := range w.barredDevices(node) {
			if d.taint.Taint == b.Taint {
				w.out.addNearMisses(w.deviceNearMisses(w.written, d.tolerations, d.taint))
			}
		}
	}
}

func (w *pendingExplainer) addNotes() {
	if w.Gang != nil {
		w.out.note(InGang{w.Gang, w.OfStuckMember})
	}
	if name := w.pod.Scheduler; name != "" && name != schedule.FargateScheduler {
		w.out.note(OtherScheduler{name})
	}
	for _, victim := range w.out.Pending.ReportedVictims {
		w.out.note(AwaitsVictim{victim, w.stuck(victim)})
	}
	if w.MayPreempt {
		w.out.note(MayPreempt{})
	}
	openPools := slice.Filter(w.Pools, func(p blame.PoolFit) bool { return len(p.Untolerated) == 0 })
	for _, pool := range FirstFew(openPools) {
		w.out.note(PoolSuits{pool})
	}
	for _, pool := range FirstFew(w.NearPools) {
		w.out.note(PoolRefuses{pool})
	}
	if len(w.Cures) == 0 {
		w.noteUnblamedRoom(len(openPools) > 0)
	} else {
		w.noteLikeliestCure()
	}
	for _, unknown := range w.Unknowns {
		w.noteUnchecked(unknown)
	}
}

func (w *pendingExplainer) noteUnchecked(unknown schedule.Unknown) {
	if w.out.Cause.Kind == NotChecked && unknown.Resource != "" {
		return // the cause names it
	}
	note := Unchecked{Unknown: unknown}
	if unknown.Demand == schedule.DeviceClaims {
		note.Doubt = w.analyzer().DeviceDoubt(w.pod)
	}
	w.out.note(note)
}

// noteUnblamedRoom says why tainted nodes that have room are not blamed.
func (w *pendingExplainer) noteUnblamedRoom(anyOpenPool bool) {
	roomy := slice.Filter(w.Groups, func(g blame.Group) bool { return g.Obstacle == schedule.Tainted && len(g.Lacks) == 0 })
	for _, g := range FirstFew(roomy) {
		room := UnblamedRoom{Nodes: len(g.Nodes), Taints: g.Taints}
		switch {
		case g.Parked:
			room.Because = NodesParked
		case w.has(schedule.NoObstacle) || w.pod.Scheduler == schedule.FargateScheduler:
			continue
		case slices.ContainsFunc(g.Taints, func(t taint.Taint) bool { return t.Class == taint.Dedicated }):
			room.Because = NodesReserved
		case anyOpenPool:
			room.Because = PoolIsOpen
		default:
			continue
		}
		w.out.note(room)
	}
}

func (w *pendingExplainer) noteLikeliestCure() {
	cure := w.Cures[0]
	if len(cure.Nodes) == 0 {
		return
	}
	if len(w.Cures) > 1 && !w.blamesDevices() {
		w.out.note(SeveralCures{len(w.Cures), taint.Shown(taintsOf(cure))})
	}
	hasRoom := func(g blame.Group) bool { return g.Blamed && len(g.Lacks) == 0 }
	if !slices.ContainsFunc(w.Groups, hasRoom) {
		w.out.note(AlsoFull{})
	}
	w.out.note(UndatedAmong(slice.Filter(taintsOf(cure), isTransient))...)
	w.out.note(registeredAmong(taintsOf(cure))...)
	if slices.ContainsFunc(taintsOf(cure), isStartup) {
		n := w.node(cure.Nodes[0])
		w.out.note(w.startupNote(n, w.daemonsOf(n)))
	}
}

func (w *pendingExplainer) addFixes() {
	if w.HonorHelps {
		w.out.Fixes = append(w.out.Fixes, HonorTaints{})
	}
	if stuck := slice.Filter(w.out.Pending.ReportedVictims, w.stuck); len(stuck) > 0 {
		w.out.Fixes = append(w.out.Fixes, InspectVictim{stuck[0]})
	}
	if len(w.Cures) > 0 {
		w.out.Fixes = append(w.out.Fixes, w.schedulingFixes(w.pod, w.written, w.siteOf(w.Cures[0]))...)
	}
}

// siteOf returns where a cure's taints are. Devices are taken from its first node.
func (w *pendingExplainer) siteOf(cure blame.Cure) site {
	s := site{nodes: w.nodeNames(cure.Nodes), taints: taintsOf(cure)}
	if w.blamesDevices() {
		s.devices = w.barredDevices(cure.Nodes[0])
		s.taints = w.pod.Tolerations.Untolerated(w.node(cure.Nodes[0]).Taints)
		return s
	}
	for _, b := range cure.Taints {
		if b.Fresh && !w.pod.Since().IsZero() {
			s.fresh = append(s.fresh, b.Taint)
		}
	}
	return s
}

// barredDevices returns the tainted devices that the pod would need on a node.
func (w *pendingExplainer) barredDevices(node int) (all []taintedDevice) {
	for _, b := range w.analyzer().BarredDevices(w.pod, node) {
		all = append(all, taintedDevice{
			id: b.Device.ID(), taint: b.Taint, claim: b.Use, request: b.Request.Name, tolerations: b.Request.Tolerations.List,
		})
	}
	return all
}

func (w *pendingExplainer) blamesDevices() bool {
	return slices.ContainsFunc(w.Cures[0].Taints, func(b blame.Blamed) bool { return b.Class == taint.Device })
}

// stuckTerminating is ten times the default grace period.
const stuckTerminating = 5 * time.Minute

func (w *pendingExplainer) stuck(victim *record.Pod) bool {
	return w.now.Sub(victim.Deleted()) > stuckTerminating
}

func taintsOf(cure blame.Cure) []*taint.Applied {
	return slice.Map(cure.Taints, func(b blame.Blamed) *taint.Applied { return &b.Applied })
}

// PoolsOf returns the pools that have any of the taints, in order.
func PoolsOf(taints []blame.Blamed) (pools []string) {
	for i := range taints {
		pools = append(pools, taints[i].Pools...)
	}
	return slice.SortedSet(pools)
}
