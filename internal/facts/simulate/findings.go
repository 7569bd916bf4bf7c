package simulate

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// WhatIfKinds lists the findings that a what-if can have.
func WhatIfKinds() []report.Kind {
	return []report.Kind{
		report.DrainHangs, report.DrainRefused, report.DrainUnknown, report.CannotReschedule, report.PodsPreempted,
		report.LosingAllReplicas, report.PodsEvicted, report.PodsBlocked, report.PodsStranded, report.TaintsEveryDevice,
		report.WorkloadDown, report.QuorumLost, report.ZoneDown, report.Undetermined, report.JobFails, report.DrainDepends,
	}
}

// PreflightKinds lists the findings that a preflight can have.
func PreflightKinds() []report.Kind {
	return []report.Kind{
		report.DrainHangs, report.DrainRefused, report.DrainUnknown, report.DrainDepends, report.CannotReschedule, report.JobFails,
		report.PodsPreempted, report.WorkloadDown, report.QuorumLost, report.Undetermined,
	}
}

// CheckKinds lists what a check can be made to fail on: the verdicts on pods that are not placed, and the risks.
func CheckKinds() []report.Kind {
	var kinds []report.Kind
	for _, verdict := range blame.Verdicts {
		if !verdict.OnItsWay() {
			kinds = append(kinds, report.Kind(verdict))
		}
	}
	kinds = append(kinds, report.PodsRefused, report.PodsRejected, report.RolloutStalls, report.PodsPreempted, report.NotRead)
	kinds = append(kinds, report.UnexpectedToleration, report.BlocksDrains)
	return append(kinds, report.Risks()...)
}

// Findings are what a simulation has found.
type Findings struct {
	// List is grouped and ranked as in a report. It also has the planned and the accepted, which the counts leave out.
	List []report.Finding
	// Failing counts the pods, workloads and nodes that fail a gate. One with several findings counts once.
	Failing int
	// Kinds counts by kind, and includes the kinds that fail a gate only if it names them.
	Kinds map[report.Kind]int
}

// findingSet counts findings as they come, so that one for each of 150,000 pods need not be kept.
type findingSet struct {
	list *report.FindingList
	// What fails a gate counts once, however many findings it has.
	failingPods      map[*record.Pod]bool
	failingOthers    map[report.Subject]bool
	failingWorkloads int
	addedOnce        map[findingKey]bool
}

func newFindingSet(s *state.Snapshot) *findingSet {
	return &findingSet{
		list:          report.NewFindingList(s.Accept),
		failingPods:   map[*record.Pod]bool{},
		failingOthers: map[report.Subject]bool{},
		addedOnce:     map[findingKey]bool{},
	}
}

// add takes a finding that fails a gate. pod is the one that it is about, or nil.
func (fs *findingSet) add(f report.Finding, pod *record.Pod) {
	switch {
	case !fs.list.Add(f):
	case pod != nil:
		fs.failingPods[pod] = true
	default:
		fs.failingOthers[f.Subject] = true
	}
}

// addOnce is add for a finding about no pod, which several trials may come upon.
func (fs *findingSet) addOnce(f report.Finding) {
	if key := (findingKey{f.Kind, f.Subject}); !fs.addedOnce[key] {
		fs.addedOnce[key] = true
		fs.add(f, nil)
	}
}

type findingKey struct {
	kind    report.Kind
	subject report.Subject
}

func (fs *findingSet) addPod(kind report.Kind, p *record.Pod, key string) {
	fs.add(report.Finding{Kind: kind, Subject: report.PodSubject(p, key)}, p)
}

// addWorkload takes the one failing finding that a checked workload can have, and reports whether it counts.
func (fs *findingSet) addWorkload(f report.Finding) bool {
	counts := fs.list.Add(f)
	if counts {
		fs.failingWorkloads++
	}
	return counts
}

// addOptional takes a finding that fails only a gate which names its kind, and reports whether it counts.
func (fs *findingSet) addOptional(f report.Finding) bool { return fs.list.Add(f) }

func (fs *findingSet) result() Findings {
	list := fs.list.Ranked()
	failing := len(fs.failingPods) + len(fs.failingOthers) + fs.failingWorkloads
	return Findings{List: list, Failing: failing, Kinds: report.CountByKind(list)}
}

// cause is why pods leave their nodes.
type cause int

const (
	byTaint cause = iota
	byDrain
	byLoss
)

// addFindings turns outcomes into findings, for every kind of what-if.
func addFindings(r *Result, cause cause, found *findingSet) {
	for _, o := range r.Pods {
		if !o.Changed || o.PerNode() {
			continue
		}
		key := cmp.Or(o.Key(), r.ClosingKey(o.Pod))
		// A drain is meant to evict and a loss cannot help it, so there an eviction counts only if the pod does not come back.
		if o.Evicted && cause == byTaint && !o.isFreedFrom(r.Fork) {
			found.addPod(report.PodsEvicted, o.Pod, key)
		}
		switch {
		case o.isStranded():
			found.addPod(report.PodsStranded, o.Pod, key)
		case o.cannotBeRescheduled(), o.Then == Unmanaged && cause == byLoss:
			found.addPod(report.CannotReschedule, o.Pod, key)
		case o.Then == JobFails:
			found.addPod(report.JobFails, o.Pod, key)
		case o.dependsOnUnreadable || o.jobUnreadable:
			found.addPod(report.Undetermined, o.Pod, key)
		}
	}
	for _, o := range r.Touched() {
		if o.preemptedByChange {
			found.addPod(report.PodsPreempted, o.Pod, "")
		}
	}
	for _, o := range r.Blocked {
		found.addPod(report.PodsBlocked, o.Pod, r.ClosingKey(o.Pod))
	}
	for _, workload := range r.Unschedulable {
		switch {
		case len(workload.NoNode.Pools) > 0:
		case len(workload.NoNode.Unknowns) > 0:
			found.addPod(report.Undetermined, workload.First, r.ClosingKey(workload.First))
		default:
			found.addPod(report.CannotReschedule, workload.First, r.ClosingKey(workload.First))
		}
	}
	for _, workload := range r.Down {
		key := cmp.Or(workload.Best.Key(), r.ClosingKey(workload.Best.Pod))
		if workload.isOutage() {
			found.addPod(report.WorkloadDown, workload.Best.Pod, key)
		}
		// Pods on a lost node stop serving whether or not they are evicted.
		if cause == byLoss {
			found.addPod(report.LosingAllReplicas, workload.Best.Pod, key)
		}
	}
	if cause != byLoss {
		for _, workload := range r.Emptied {
			subject := report.PodSubject(workload.First.Pod, workload.First.Key())
			found.add(report.Finding{Kind: report.LosingAllReplicas, Subject: subject, Planned: cause == byDrain}, workload.First.Pod)
		}
	}
}

func (o *Outcome) isStranded() bool {
	staysOnDeadNode := o.Stays == StayReason(report.ToleratesForever) || o.Stays == StayReason(report.NoEvictionTaint)
	return staysOnDeadNode || o.Then == NotReplaced
}

// isFreedFrom reports a pod that the out-of-service taint takes off a dead node, which is what that taint is for.
func (o *Outcome) isFreedFrom(fork *state.Snapshot) bool {
	return o.Key() == corev1.TaintNodeOutOfService && outOfService(fork.Node(o.Node()))
}

func (o *Outcome) cannotBeRescheduled() bool {
	return o.Then == Nowhere || o.Then == EvictedAgain || o.Then == VolumeHeld
}

// checkFindings is addFindings for a check, whose findings are about whole workloads. It marks those that are accepted.
func checkFindings(s *state.Snapshot, r *CheckResult) Findings {
	found := newFindingSet(s)
	for _, h := range r.DrainBlockers {
		found.addOptional(blockerFinding(h.Pod.Workload, h))
	}
	// Most custom kinds make no pod, so a gate that failed on each could not be left on.
	for _, o := range r.NotRead {
		object := record.Workload{Namespace: o.Namespace, Name: o.Name, Type: strings.ToLower(o.Kind)}
		found.addOptional(report.Finding{Kind: report.NotRead, Subject: report.Subject{Workload: object}})
	}
	for _, w := range r.Workloads {
		subject := report.Subject{Workload: w.Workload}
		if taints := w.Taints(); len(taints) > 0 {
			subject.Key = taints[0].Key
		}
		finding := func(kind report.Kind) report.Finding { return report.Finding{Kind: kind, Subject: subject} }

		if w.Fails {
			w.Fails = found.addWorkload(finding(report.Kind(w.Verdict)))
			w.Accepted = !w.Fails
		}
		if len(w.Victims) > 0 {
			found.addOptional(finding(report.PodsPreempted))
		}
		// Pods do not show whether the template has changed, so there may be no rollout at all.
		if w.NoSurge != nil {
			found.addOptional(finding(report.RolloutStalls))
		}
		for _, risk := range w.Risks {
			if !found.addOptional(finding(risk)) {
				w.AcceptedRisks = append(w.AcceptedRisks, risk)
			}
		}
		if addSettingFindings(found, w) && !w.Fails {
			found.failingWorkloads++
		}
	}
	return found.result()
}
