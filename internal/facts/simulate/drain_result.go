package simulate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// DrainOutcome says how kubectl drain would end.
type DrainOutcome string

// The outcomes of a drain.
const (
	// DrainCompletes: every pod that kubectl evicts goes, be there room for its replacement or not.
	DrainCompletes DrainOutcome = "completes"
	// DrainHangs: a budget, a finalizer or an unreachable node keeps it from finishing.
	DrainHangs DrainOutcome = "hangs"
	// DrainRefused: kubectl would want --force, and leaves a node's pods alone.
	DrainRefused DrainOutcome = "refused"
	// DrainUnknown: nothing else holds it, and it depends on objects that cannot be read, such as the budgets.
	DrainUnknown DrainOutcome = "unknown"
	// DrainDepends: it completes if an operator moves the pods that its budget holds, and if finalizers are removed.
	DrainDepends DrainOutcome = "depends_on_operator"
)

// DrainOutcomes lists them all, the worst first.
var DrainOutcomes = []DrainOutcome{DrainHangs, DrainRefused, DrainUnknown, DrainDepends, DrainCompletes}

func (o DrainOutcome) rank() int { return slices.Index(DrainOutcomes, o) }

func worse(a, b DrainOutcome) DrainOutcome { return DrainOutcomes[min(a.rank(), b.rank())] }

// Stalls reports a drain that does not get the node empty.
func (o DrainOutcome) Stalls() bool { return o == DrainHangs || o == DrainRefused }

// DrainEnd is how kubectl drain would end. The namespace filters hide pods and budgets, and never change the outcome.
type DrainEnd struct {
	Outcome DrainOutcome
	// StopsAt is the node on which kubectl would wait for ever.
	StopsAt string
	// ByChance is true if it hangs only when the wrong pod is the first to be evicted or to get room. The result shows that case.
	ByChance bool
	// RefusedNodes are those that kubectl leaves alone, over as many pods as Unmanaged says.
	RefusedNodes []string
	Unmanaged    int
	// HeldBy has what holds the drain, and then what would on the nodes that it leaves.
	HeldBy []Hold
	// SlowedBy has the budgets that make it wait for replacements.
	SlowedBy []record.Key

	// BudgetsKnown is false if the budgets cannot be read, or the files do not speak of them.
	BudgetsKnown bool
	// AwaitedPools may add the nodes for the replacements that it waits for.
	AwaitedPools []string
	// AwaitsUnchecked is true if it waits for a replacement that is not known to start.
	AwaitsUnchecked bool
	// CountsOnReturn is true if a replacement is counted on a drained node, which leaves more room for the others.
	CountsOnReturn bool
	// Uncounted are the budgets whose status is missing or old. Miscounted are those whose status disagrees with their pods.
	Uncounted, Miscounted []record.Key
}

// DrainEffects is what draining some nodes does to the pods. It leaves out the namespaces that are filtered out.
type DrainEffects struct {
	// Evicted counts the pods that leave, and Pending the replacements that have no node afterwards.
	Evicted, Pending int
	// Emptied have no replica until a replacement is ready.
	Emptied    []record.Workload
	FailedJobs []record.Workload
}

// failedJobs returns the Jobs that the evictions fail, none twice.
func failedJobs(pods []*Outcome) (failed []record.Workload) {
	listed := map[record.Workload]bool{}
	for _, o := range pods {
		if o.Then == JobFails && !listed[o.Workload] {
			listed[o.Workload] = true
			failed = append(failed, o.Workload)
		}
	}
	return failed
}

// DecisiveHold returns what the outcome is due to, or nil if that is nothing or is filtered out.
func (e *DrainEnd) DecisiveHold() *Hold {
	for i, h := range e.HeldBy {
		waitedFor := h.Node == e.StopsAt && h.Reason != Overlapping
		if h.Reason.Outcome() == e.Outcome && (waitedFor || e.StopsAt == "") {
			return &e.HeldBy[i]
		}
	}
	return nil
}

// end sums up the drain, and adds the findings about what keeps it from completing.
func (d *drain) end(found *findingSet) DrainEnd {
	out := DrainEnd{
		Outcome:        d.outcomeOf(d.held),
		StopsAt:        d.stopsAt,
		ByChance:       d.byChance,
		HeldBy:         d.holds(),
		BudgetsKnown:   d.budgets.census.Known,
		CountsOnReturn: d.countsOnReturn(),
	}
	for _, p := range d.held {
		if p.reason.Outcome() == DrainRefused {
			out.RefusedNodes = append(out.RefusedNodes, p.node)
			out.Unmanaged++
		}
	}
	out.RefusedNodes = slices.Compact(out.RefusedNodes)
	d.describeBudgets(&out)
	d.describeWaits(&out)
	d.addObstacles(found, out.Outcome)
	return out
}

// outcomeOf returns the worst that the drain has met among some of its held pods.
func (d *drain) outcomeOf(held []heldPod) DrainOutcome {
	outcome := DrainCompletes
	if !d.budgets.census.Known {
		outcome = DrainUnknown
	}
	for _, p := range held {
		if p.isMet {
			outcome = worse(outcome, p.reason.Outcome())
		}
	}
	return outcome
}

func (d *drain) describeBudgets(out *DrainEnd) {
	for _, b := range state.ReportedBy(d.Snapshot, d.budgets.consulted(), func(b *budget) string { return b.Namespace }) {
		if b.slowsDrain() {
			out.SlowedBy = append(out.SlowedBy, b.Key)
		}
		if b.Count == nil {
			out.Uncounted = append(out.Uncounted, b.Key)
		} else if !b.Failed && b.Count.Healthy != d.budgets.census.serving[b.Budget] {
			out.Miscounted = append(out.Miscounted, b.Key)
		}
	}
}

// awaited reports a pod whose replacement matters to the drain, since an eviction under its budget has waited for one.
func (d *drain) awaited(o *Outcome) bool {
	return slices.ContainsFunc(d.budgets.of(o.Pod), (*budget).slowsDrain)
}

// describeWaits notes what was assumed in the drain's favour.
func (d *drain) describeWaits(out *DrainEnd) {
	awaited := slice.Filter(d.followed, d.awaited)
	out.AwaitedPools = willingPools(refusalsOf(awaited))
	out.AwaitsUnchecked = anyEndsAs(awaited, Unknown)
	if slices.ContainsFunc(awaited, func(o *Outcome) bool { return o.dependsOnUnreadable }) {
		out.Outcome = worse(out.Outcome, DrainUnknown)
	}
}

func (d *drain) countsOnReturn() bool {
	onDrainedNode := func(o *Outcome) bool {
		return o.Then == Returns && !o.Is(record.Pinned) && hasTaint(d.Nodes[o.node], corev1.TaintNodeUnschedulable)
	}
	elsewhere := func(o *Outcome) bool { return o.Then == Fits }
	return slices.ContainsFunc(d.followed, onDrainedNode) && slices.ContainsFunc(d.followed, elsewhere)
}

func (d *drain) addObstacles(found *findingSet, outcome DrainOutcome) {
	deadNodes := map[string]bool{}
	for _, p := range d.held {
		if deadNodes[p.node] && p.reason == NoKubelet {
			continue
		}
		deadNodes[p.node] = p.reason == NoKubelet
		f := report.Finding{Subject: report.Subject{Node: p.node}}
		var pod *record.Pod
		if p.reason != NoKubelet && !d.LeavesOut(p.Namespace()) {
			pod = p.Pod
			f.Workload = p.Workload
			f.Pod = p.Name
		}
		switch p.reason.Outcome() {
		case DrainDepends:
			f.Kind = report.DrainDepends
			found.addOptional(f)
		case DrainRefused:
			f.Kind = report.DrainRefused
			found.add(f, pod)
		default:
			f.Kind = report.DrainHangs
			found.add(f, pod)
		}
	}
	if outcome == DrainUnknown {
		found.addOnce(report.Finding{Kind: report.DrainUnknown})
	}
}
