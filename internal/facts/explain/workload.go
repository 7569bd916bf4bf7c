package explain

import (
	"cmp"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Workload says how a workload's pods fare.
type Workload struct {
	record.Workload
	// Groups has each pod once, the most urgent group first.
	Groups []PodGroup
	// Coverage is a DaemonSet's, if its object can be read.
	Coverage *Coverage
	Findings []report.Finding
	Notes    []Note
}

// PodGroup is the pods of a workload that have one verdict for one reason. The first is the most urgent, and stands for all.
type PodGroup struct {
	Verdict blame.Verdict
	Pods    []*record.Pod
}

// Workload explains a workload. If it has no pod and no object that is read, the result is nil.
func (x *Explainer) Workload(w record.Workload) *Workload {
	var pods []*record.Pod
	for p := range x.snapshot.ReportedPods() {
		if belongsTo(p, w) {
			pods = append(pods, p)
		}
	}
	ds := x.daemonSet(w)
	idle := x.idleNotes(w, len(pods) > 0)
	if len(pods) == 0 && ds == nil && idle == nil {
		return nil
	}

	e := &Workload{Workload: w, Groups: x.byCause(pods), Findings: x.findingsOfWorkload(w), Notes: idle}
	switch {
	case ds != nil:
		e.Coverage = x.Coverage(ds)
		if x.lingers(ds, pods) {
			e.Notes = append(e.Notes, PodNotReplaced{})
		}
	case w.Type == "daemonset":
		e.Notes = append(e.Notes, DaemonSetUnreadable{})
	}
	return e
}

// idleNotes says why a workload makes no pods, where its own object tells.
func (x *Explainer) idleNotes(w record.Workload, hasPods bool) []Note {
	if x.snapshot.LeavesOut(w.Namespace) {
		return nil
	}
	key := record.Key{Namespace: w.Namespace, Name: w.Name}
	if w.Type == "job" {
		jobs, _ := record.Jobs.In(x.snapshot.Objects)
		if job := jobs[key]; job != nil && job.Suspended {
			return []Note{Suspended{}}
		}
		return nil
	}
	owners, _ := ownerKinds[w.Type].In(x.snapshot.Objects)
	if owner := owners[key]; owner != nil && !hasPods {
		return []Note{NoPods{Replicas: int(owner.Replicas)}}
	}
	return nil
}

var ownerKinds = map[string]record.Kind[*record.Owner]{"deployment": record.Deployments, "statefulset": record.StatefulSets}

// Workloads returns the known workloads of a type, or with "" of every type, in order.
func (x *Explainer) Workloads(ofType string) []record.Workload {
	known := map[record.Workload]bool{}
	for p := range x.snapshot.ReportedPods() {
		known[p.Workload] = true
	}
	for _, ds := range x.snapshot.DaemonSets() {
		known[ds.Pod.Workload] = true
	}
	return slice.Filter(slices.SortedFunc(maps.Keys(known), record.Workload.Compare), func(w record.Workload) bool {
		isOfType := ofType == "" || w.Type == ofType || w.Type == "cronjob" && ofType == "job"
		return isOfType && w.Name != ""
	})
}

// belongsTo takes a job to be one run of a CronJob, or all of them.
func belongsTo(p *record.Pod, w record.Workload) bool {
	if w.Type == "job" && p.Workload.Type == "cronjob" && p.Namespace() == w.Namespace {
		return p.Workload.Name == w.Name || p.Labels.Get(batchv1.JobNameLabel) == w.Name
	}
	return p.Workload == w
}

func (x *Explainer) daemonSet(w record.Workload) *record.DaemonSet {
	for _, ds := range x.snapshot.DaemonSets() {
		if ds.Pod.Workload == w {
			return ds
		}
	}
	return nil
}

// lingers reports whether a DaemonSet still has a pod on a node that it is kept off.
func (x *Explainer) lingers(ds *record.DaemonSet, pods []*record.Pod) bool {
	_, keptOff := x.analyzer().Coverage(ds)
	return slices.ContainsFunc(pods, func(p *record.Pod) bool {
		node, found := x.analyzer().Index(p.Node())
		return found && keptOff.Has(node) && p.Live()
	})
}

// groupKey is what tells one group of a workload's pods from another.
type groupKey struct {
	verdict     blame.Verdict
	blame       *blame.Blame
	evictingKey string
	stranded    report.StrandReason
}

func (x *Explainer) byCause(pods []*record.Pod) (groups []PodGroup) {
	statuses := slice.Map(pods, x.statusOf)
	slices.SortFunc(statuses, byUrgency)

	places := map[groupKey]int{}
	for _, s := range statuses {
		key := groupKey{verdict: s.Verdict, stranded: s.StrandReason}
		if s.Timer != nil {
			key.evictingKey = s.Timer.Key
		}
		if s.Pod.Pending() {
			key.blame = x.analyzer().Judge(s.Pod).Blame
		}
		at, known := places[key]
		if !known {
			at = len(groups)
			places[key] = at
			groups = append(groups, PodGroup{Verdict: s.Verdict})
		}
		groups[at].Pods = append(groups[at].Pods, s.Pod)
	}
	slices.SortStableFunc(groups, func(a, b PodGroup) int {
		return cmp.Or(urgencyOf(a.Verdict)-urgencyOf(b.Verdict), len(b.Pods)-len(a.Pods))
	})
	return groups
}

// statusOf is the verdict on any pod.
func (x *Explainer) statusOf(p *record.Pod) Status {
	if p.Pending() {
		return Status{Pod: p, Verdict: x.analyzer().Judge(p).Verdict}
	}
	return x.status(p, x.nodeOf(p))
}
