package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// CheckKinds lists what a check can be made to fail on: the verdicts on pods that are not placed, and the risks.
func CheckKinds() []report.Kind {
	verdicts := slice.Filter(schedule.Verdicts, func(v schedule.Verdict) bool { return v != schedule.Fits && v != schedule.Preempting })
	kinds := slice.Map(append(verdicts, api.Refused, api.Rejected), func(v schedule.Verdict) report.Kind { return report.Kind(v) })
	return append(append(kinds, report.RolloutStalls), report.Risks()...)
}

func (c *checker) describe() *api.Check {
	// Explanations name the fork's nodes.
	c.Snapshot = c.fork
	out := &api.Check{Kinds: map[report.Kind]int{}, AddedNodes: slice.Map(c.set.Nodes, func(n *corev1.Node) string { return n.Name })}
	risksOf := report.RiskFinder(c.fork, c.scheduler)
	for _, w := range c.applicants {
		checked := c.describeWorkload(w)
		if w.daemonSet == nil {
			checked.Risks = OrEmpty(risksOf(w.first))
		}
		out.Workloads = append(out.Workloads, checked)
	}
	c.describeInstalledDaemons(out)
	for i := range out.Workloads {
		c.tally(out, &out.Workloads[i])
	}
	slices.SortStableFunc(out.Workloads, func(a, b api.CheckedWorkload) int {
		return cmp.Or(order.Bools(b.Finding, a.Finding), order.Bools(a.Verdict == schedule.Fits, b.Verdict == schedule.Fits))
	})
	out.Workloads = Cut(c.Question, "workloads", out.Workloads)
	out.Notes = append(out.Notes, c.notes()...)
	out.Answer = c.Head
	return out
}

func newChecked(w record.Workload) api.CheckedWorkload {
	return api.CheckedWorkload{
		WorkloadRef: WorkloadRef(w), Verdict: schedule.Fits, Why: emptyWhy(),
		Pools: []string{}, Victims: []api.PodRef{}, Risks: []report.Kind{},
	}
}

func (c *checker) describeWorkload(w *applicant) api.CheckedWorkload {
	out := newChecked(w.id())
	out.Replicas, out.Placed, out.Victims = w.replicas, w.placed, c.PodRefs(w.victims)
	out.Replaces = len(slice.Filter(w.old, (*record.Pod).Live))
	switch {
	case w.admission.Refusal != "":
		out.Verdict, out.Finding, out.Summary = api.Refused, w.replicas > 0, "The API server would refuse its pods: "+w.admission.Refusal+"."
	case w.first.Scheduler == schedule.FargateScheduler:
		c.explain(&out, w, w.first)
		out.Finding = false
	case w.short.Any():
		short := slice.Map(slices.Collect(w.short.All()), func(node int) string { return c.Nodes[node].Name })
		p, _ := c.newPod(w, 0, func(pod *corev1.Pod) {
			w.asDaemon(pod)
			pinTo(short[0], pod)
		})
		c.explain(&out, w, p)
		out.Summary = fmt.Sprintf("Its pod would stay pending on %s. For the first: %s", nameFew(short), out.Summary)
	case len(w.stuck) > 0:
		c.explainStuck(&out, w)
	case w.unsure || slices.ContainsFunc(w.admission.Unknown, func(class string) bool { return strings.HasPrefix(class, "RuntimeClass") }) && w.replicas > 0:
		out.Verdict, out.Summary = schedule.Undetermined, "Its pods pass every check that can be made, but not all can."
		out.Notes = append(out.Notes, c.uncheckedNotes(w)...)
	case w.replicas == 0 && w.daemonSet == nil:
		if e := explain.New(c.fork, c.scheduler, c.Now).Pending(w.first); e.Verdict != schedule.Fits && e.Verdict != schedule.Undetermined {
			out.Notes = append(out.Notes, fmt.Sprintf("It has no replicas. A first one would be %s: %s", e.Verdict, c.causeText(e)))
		}
	}
	if w.daemonSet != nil {
		c.cover(&out, w.daemonSet)
	}
	// It is no finding, since pods do not show whether the template has changed.
	if out.RolloutStalls = w.noSurge.Verdict != "" && len(w.noSurge.Pools) == 0 && w.placed == w.replicas; out.RolloutStalls {
		out.Notes = append(out.Notes, "If its template has changed, the rollout may stall: it ends no old pod before a new one is ready, and for that one "+
			w.noSurge.Why+". Set maxUnavailable: 1, or add a node.")
	}
	out.Notes = append(out.Notes, w.notes()...)
	return out
}

// explainStuck tells of the first pod that no pool may take, if there is one.
func (c *checker) explainStuck(out *api.CheckedWorkload, w *applicant) {
	for _, p := range w.stuck[:min(len(w.stuck), 20)] {
		if c.explain(out, w, p); out.Finding {
			break
		}
	}
	if w.InOrder && w.made < w.replicas {
		out.Notes = append(out.Notes, "Its pods start in order, so those after "+w.stuck[0].Name+" would not be created.")
	}
	if node := w.Template.Spec.NodeName; node != "" && out.Verdict == schedule.Blocked {
		out.Verdict, out.Summary = api.Rejected, "It names the node "+node+", whose kubelet would refuse it over a NoExecute taint."
	}
}

func (c *checker) explain(out *api.CheckedWorkload, w *applicant, p *record.Pod) {
	e := explain.New(c.fork, c.scheduler, c.Now).Proposed(p, w.Template.Spec.Tolerations)
	out.Verdict, out.Why = e.Verdict, c.whyOf(e)
	out.Pools = slice.Map(slice.Filter(e.Pending.Pools, blame.PoolFit.MayTake), func(p blame.PoolFit) string { return p.String() })
	out.Finding = len(out.Pools) == 0
}

func (c *checker) uncheckedNotes(w *applicant) (notes []string) {
	for _, u := range c.scheduler.Explain(w.first).Unknowns {
		demand := strings.ReplaceAll(u.Demand, "_", " ")
		switch {
		case u.Resource != "" && c.Head.Source == state.SourceFile:
			notes = append(notes, fmt.Sprintf("Its %s are not checked: the cluster's files have no %s.", demand, u.Resource))
		case u.Resource != "":
			notes = append(notes, fmt.Sprintf("Its %s are not checked: %s cannot be read.", demand, u.Resource))
		case u.Demand == "volume_claims":
			notes = append(notes, "A new claim of it does not wait for a pod, so where its volume will be, if it gets one, is not known.")
		default:
			notes = append(notes, fmt.Sprintf("Its %s are not checked.", demand))
		}
	}
	if doubt := DeviceDoubt(c.scheduler.DeviceDoubt(w.first)); doubt != "" {
		notes = append(notes, "Its device claims cannot be fully judged: "+doubt+".")
	}
	return notes
}

// cover makes a finding of a DaemonSet that taints keep off all that it selects, or off a node or a pool in the files.
func (c *checker) cover(out *api.CheckedWorkload, ds *record.DaemonSet) {
	facts := explain.New(c.fork, c.scheduler, c.Now).Coverage(ds)
	coverage, taints := c.coverageOf(facts), podTaints(facts.Taints)
	out.Coverage = coverage
	missedAdded := c.missedAdded(ds)
	switch {
	case out.Finding:
		return
	case coverage.Selected == 0 && len(missedAdded) == 0:
		out.Notes = append(out.Notes, "It selects no node, so it would have no pod.")
	case coverage.Covered == 0 && coverage.Selected > 0:
		out.Verdict, out.Finding, out.Summary = schedule.Blocked, true, "Every node that it selects has a taint that it does not tolerate."
	case len(missedAdded) > 0:
		out.Verdict, out.Finding, out.Summary = schedule.Blocked, true, "A taint would keep it off "+nameFew(missedAdded)+", from the files."
	}
	out.Taints, out.NearMisses, out.Fixes = taints, coverage.NearMisses, coverage.Fixes
}

// missedAdded returns the added nodes and pools that a lasting taint keeps a DaemonSet off.
func (c *checker) missedAdded(ds *record.DaemonSet) (names []string) {
	_, keptOff := c.scheduler.Coverage(ds)
	for _, added := range c.set.Nodes {
		node, _ := c.scheduler.Index(added.Name)
		if keptOff.Has(node) && slices.ContainsFunc(ds.Pod.Tolerations.Untolerated(c.Nodes[node].Taints), func(t *taint.Applied) bool { return !t.Class.Passing() }) {
			names = append(names, added.Name)
		}
	}
	for _, pool := range c.scheduler.MissedPools(ds) {
		if slices.Contains(c.addedPools, pool.Pool.Pool) {
			names = append(names, "the nodes of "+pool.String())
		}
	}
	return names
}

// describeInstalledDaemons checks the cluster's DaemonSets if the files hold only nodes and pools. Otherwise they are not what is asked about.
func (c *checker) describeInstalledDaemons(out *api.Check) {
	for _, ds := range c.DaemonSets() {
		switch missed := c.missedAdded(ds); {
		case len(c.set.Workloads) == 0:
			checked := newChecked(ds.Pod.Workload)
			c.cover(&checked, ds)
			checked.Replicas, checked.Placed = checked.Coverage.Covered, checked.Coverage.Covered
			if len(missed) == 0 {
				checked.Verdict, checked.Finding, checked.Summary = schedule.Fits, false, ""
			}
			out.Workloads = append(out.Workloads, checked)
		case len(missed) > 0 && c.byWorkload[ds.Pod.Workload] == nil:
			out.Notes = append(out.Notes, fmt.Sprintf("A taint would keep the installed DaemonSet %s off %s.", ds, nameFew(missed)))
		}
	}
}

// tally applies the configuration's accept, and counts.
func (c *checker) tally(out *api.Check, w *api.CheckedWorkload) {
	accepted := func(kind report.Kind) bool {
		subject := report.Subject{Workload: record.Workload{Namespace: w.Namespace, Name: w.Workload}}
		if len(w.Taints) > 0 {
			subject.Key = w.Taints[0].Key
		}
		return c.Accepts(kind, subject)
	}
	if w.Accepted = w.Finding && accepted(report.Kind(w.Verdict)); w.Accepted {
		w.Finding = false
	}
	if w.Finding {
		out.Findings++
	}
	if w.Finding || w.Verdict == schedule.Undetermined && !accepted(report.Kind(w.Verdict)) {
		out.Kinds[report.Kind(w.Verdict)]++
	}
	if w.RolloutStalls && !accepted(report.RolloutStalls) {
		out.Kinds[report.RolloutStalls]++
	}
	w.AcceptedRisks = OrEmpty(slice.Filter(w.Risks, accepted))
	for _, risk := range w.Risks {
		if !slices.Contains(w.AcceptedRisks, risk) {
			out.Kinds[risk]++
		}
	}
}

func (w *applicant) notes() (notes []string) {
	note := func(holds bool, text string) {
		if holds {
			notes = append(notes, text)
		}
	}
	for _, class := range w.admission.Unknown {
		note(true, "The "+class+" is not known here, so what it would add to the pods is left out.")
	}
	spec := &w.Template.Spec
	note(len(spec.SchedulingGates) > 0, "Its pods wait behind a scheduling gate. They are judged as if that were lifted.")
	note(spec.NodeName != "" && w.daemonSet == nil, "It names its node, so the scheduler has no say, and NoSchedule taints do not apply.")
	note(w.first.Scheduler != "" && w.placed == w.replicas, "It is for the scheduler "+w.first.Scheduler+", and is judged here by the default scheduler's rules.")
	note(w.evictedAgain, "Some of its pods have room only on nodes whose NoExecute taint they tolerate for a while, so they would be evicted again and again.")
	return notes
}

func (c *checker) notes() (notes []string) {
	for _, added := range c.set.Nodes {
		if c.Node(added.Name).Record.Unsized(corev1.ResourceCPU) {
			notes = append(notes, "A node in the files with no status.capacity is taken to have room for anything.")
			break
		}
	}
	return append(notes, "Mutating webhooks and admission policies are not run, and quotas are not checked. Nothing has been applied.")
}
