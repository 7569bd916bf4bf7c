package text

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

var causeOrder = slices.Concat(fateOrder[:3], schedule.Verdicts, []schedule.Verdict{api.Gated}, fateOrder[3:])

// A cause is what tells one group of a workload's pods from another.
type cause struct {
	verdict  schedule.Verdict
	blame    *schedule.Blame
	key      string
	stranded report.StrandReason
}

// ExplainWorkload explains a workload's pods by cause. It is known by its pods alone, unless it is a DaemonSet.
func ExplainWorkload(v state.View, w record.Workload, limit int) (*api.WorkloadExplanation, error) {
	q, err := Begin(v, limit)
	if err != nil {
		return nil, err
	}
	pods, ds, err := q.findWorkload(w)
	if err != nil {
		return nil, err
	}
	s := q.Scheduler()
	e := &api.WorkloadExplanation{WorkloadRef: WorkloadRef(w), Pods: len(pods), Verdicts: map[schedule.Verdict]int{}, Notes: []string{}}
	var groups [][]*record.Pod
	places := map[cause]int{}
	for _, p := range pods {
		c := q.causeOf(s, p)
		if _, known := places[c]; !known {
			places[c], groups = len(groups), append(groups, nil)
		}
		groups[places[c]] = append(groups[places[c]], p)
		e.Verdicts[c.verdict]++
	}
	rank := func(group []*record.Pod) int { return slices.Index(causeOrder, q.causeOf(s, group[0]).verdict) }
	slices.SortStableFunc(groups, func(a, b []*record.Pod) int { return cmp.Or(rank(a)-rank(b), len(b)-len(a)) })
	e.Causes = slice.Map(Cut(q, "causes", groups), func(group []*record.Pod) api.Cause { return q.explainCause(s, group) })

	if ds != nil {
		e.Coverage, _ = q.Coverage(s, ds)
		if _, keptOff := s.Coverage(ds); slices.ContainsFunc(pods, func(p *record.Pod) bool {
			node, found := s.Index(p.Node())
			return found && keptOff.Has(node) && p.Live()
		}) {
			e.Notes = append(e.Notes, "It still has a pod on a node that it is kept off. Once that pod goes, none takes its place.")
		}
	} else if w.Type == "daemonset" {
		e.Notes = append(e.Notes, "The DaemonSet itself cannot be read, so the nodes that it is kept off are not known.")
	}
	e.Answer = q.Head
	return e, nil
}

func (q *Question) causeOf(s *schedule.Scheduler, p *record.Pod) cause {
	if p.Pending() {
		j := s.Judge(p)
		return cause{verdict: j.Verdict, blame: j.Blame}
	}
	fate := q.fate(p, cmp.Or(q.Node(p.Node()), &state.Node{}))
	return cause{verdict: fate.Verdict, stranded: fate.StrandedReason, key: cmp.Or(fate.Eviction, &api.Eviction{}).Key}
}

func (q *Question) explainCause(s *schedule.Scheduler, pods []*record.Pod) api.Cause {
	var e *api.PodExplanation
	if pods[0].Pending() {
		e = q.ExplainPending(s, pods[0])
	} else {
		if q.causeOf(s, pods[0]).verdict == api.CountingDown {
			slices.SortStableFunc(pods, func(a, b *record.Pod) int {
				return q.Node(a.Node()).Timers[a].Deadline().Compare(q.Node(b.Node()).Timers[b].Deadline())
			})
		}
		e = q.explainSettled(pods[0])
	}
	examples := slice.Map(firstFew(pods), func(p *record.Pod) string { return p.Name })
	return api.Cause{Verdict: e.Verdict, Pods: len(pods), ExamplePods: examples, Eviction: e.Eviction, Why: Why(e)}
}

// Why takes from a pod's explanation what holds for its fellow replicas.
func Why(e *api.PodExplanation) api.Why {
	why := api.Why{
		Summary: e.Summary, Taints: OrEmpty(e.Taints), NearMisses: OrEmpty(e.NearMisses), Fixes: OrEmpty(e.Fixes), Notes: OrEmpty(e.Notes),
		NodeGroups: OrEmpty(e.NodeGroups), Requirements: OrEmpty(e.Requirements), Requests: map[string]string{},
	}
	maps.Copy(why.Requests, e.Requests)
	if len(e.Unchecked) > 0 {
		why.Notes = append(why.Notes, "It has constraints that are not checked here: "+strings.ReplaceAll(strings.Join(e.Unchecked, ", "), "_", " ")+".")
	}
	return why
}

// findWorkload returns a workload's pods in order. A job may be one run of a CronJob, or all of them.
func (q *Question) findWorkload(w record.Workload) (pods []*record.Pod, _ *record.DaemonSet, _ error) {
	others := map[string]bool{}
	for p := range q.Pods() {
		own := p.Workload
		if own.Type == "cronjob" && w.Type == "job" {
			if own.Type = "job"; p.Labels.Get(batchv1.JobNameLabel) == w.Name {
				own.Name = w.Name
			}
		}
		switch {
		case own.Type != w.Type || !q.Reports(own.Namespace):
		case own == w:
			pods = append(pods, p)
		default:
			others[own.Namespace+"/"+own.Name] = true
		}
	}
	slices.SortFunc(pods, (*record.Pod).Compare)
	for _, ds := range q.DaemonSets() {
		if ds.Pod.Workload == w {
			return pods, ds, nil
		} else if w.Type == "daemonset" {
			others[ds.String()] = true
		}
	}
	if len(pods) > 0 {
		return pods, nil, nil
	}
	candidates := slices.Sorted(maps.Keys(others))
	const format = "no pod in namespace %q belongs to the %s %q: it does not exist, has no replicas, or cannot create them"
	if i := slices.IndexFunc(candidates, func(name string) bool { return strings.HasSuffix(name, "/"+w.Name) }); i >= 0 {
		return nil, nil, NotFound(candidates[i], candidates[i:i+1], format, w.Namespace, w.Type, w.Name)
	}
	return nil, nil, NotFound(w.Namespace+"/"+w.Name, candidates, format, w.Namespace, w.Type, w.Name)
}
