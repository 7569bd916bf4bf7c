package text

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// ExplainPod explains one pod.
func ExplainPod(v state.View, namespace, name string, limit int) (*api.PodExplanation, error) {
	q, err := begin(v, limit)
	if err != nil {
		return nil, err
	}
	p, err := q.findPod(namespace, name)
	if err != nil {
		return nil, err
	}
	x := q.explainer()
	facts := x.Pod(p)
	why := q.whyOf(facts)
	e := &api.PodExplanation{
		PodStatus:     q.podStatus(facts.Status),
		Summary:       why.Summary,
		Node:          p.Node(),
		Since:         stamp(p.Since()),
		FindingList:   q.presentFindings(x.FindingsOfPod(p)),
		Taints:        cut(q, "taints", why.Taints),
		NearMisses:    cut(q, "nearMisses", why.NearMisses),
		Fixes:         why.Fixes,
		Notes:         why.Notes,
		LastEviction:  q.evictionOf(p),
		NodeGroups:    cut(q, "nodeGroups", why.NodeGroups),
		Requirements:  why.Requirements,
		Requests:      why.Requests,
		NominatedNode: p.NominatedNode(),
	}
	q.addWait(e, p, cmp.Or(facts.Pending, &explain.Pending{}))
	e.Answer = q.head
	return e, nil
}

// addWait fills in the lists that are empty unless the pod is pending.
func (q *question) addWait(e *api.PodExplanation, p *record.Pod, wait *explain.Pending) {
	e.SchedulerMessage = wait.SchedulerMessage
	e.WaitingFor = slice.Map(wait.ReportedVictims, podRef)
	e.Cures = slice.Map(cut(q, "cures", wait.Cures), func(c blame.Cure) api.Cure {
		return api.Cure{Taints: blamedTaints(c.Taints), Nodes: len(c.Nodes), Pools: explain.PoolsOf(c.Taints)}
	})
	e.Pools = slice.Map(cut(q, "pools", wait.Pools), func(pool blame.PoolFit) api.PodPool {
		return api.PodPool{Name: pool.String(), Kind: pool.Kind, State: string(pool.Growth), Taints: taint.Shown(pool.Untolerated)}
	})

	e.Unchecked = []string{}
	e.Unreadable = []string{}
	for _, u := range wait.Unknowns {
		e.Unchecked = slice.AppendNew(e.Unchecked, u.Demand)
		if u.Resource != "" {
			e.Unreadable = slice.AppendNew(e.Unreadable, u.Resource)
		}
	}
	if p.Pending() && p.Scheduler != "" {
		e.Unchecked = append(e.Unchecked, terms.OtherScheduler)
	}
}

func blamedTaints(blamed []blame.Blamed) []taint.Taint {
	return slice.Map(blamed, func(b blame.Blamed) taint.Taint { return b.Taint })
}

func (q *question) podStatus(s explain.Status) api.PodStatus {
	status := api.PodStatus{PodRef: podRef(s.Pod), Verdict: s.Verdict, StrandedReason: s.StrandReason, Planned: s.Planned}
	if s.Timer != nil {
		status.Eviction = new(q.eviction(s.Timer))
	}
	return status
}

// emptyWhy has nothing to say, and no null.
func emptyWhy() api.Why {
	return api.Why{
		Taints:       []api.PodTaint{},
		NearMisses:   []api.NearMiss{},
		Fixes:        []api.Fix{},
		Notes:        []string{},
		NodeGroups:   []api.NodeGroup{},
		Requirements: []api.Requirement{},
		Requests:     map[string]string{},
	}
}

// whyOf words the part of a pod's explanation that holds for its fellow replicas too.
func (q *question) whyOf(e *explain.Pod) api.Why {
	why := emptyWhy()
	why.Summary = q.causeText(e)
	why.Taints = podTaints(e.Taints)
	why.NearMisses = slice.Map(e.NearMisses, nearMiss)
	why.Fixes = slice.Map(e.Fixes, fixOf)
	why.Notes = slice.Map(e.Notes, q.noteText)
	if e.Pending == nil {
		return why
	}
	why.NodeGroups = slice.Map(e.Pending.NodeGroups, nodeGroup)
	why.Requirements = requirements(e.Pending)
	for _, request := range e.Pod.Requests.Amounts {
		if request.Name != corev1.ResourcePods {
			why.Requests[string(request.Name)] = request.String()
		}
	}
	return why
}

func podTaints(taints []explain.PodTaint) []api.PodTaint {
	return slice.Map(taints, func(t explain.PodTaint) api.PodTaint {
		return api.PodTaint{
			AgedTaint:  aged(&t.Applied),
			Nodes:      t.Nodes,
			Pools:      t.Pools,
			Device:     t.Device,
			Tolerated:  t.Toleration != nil,
			Toleration: t.Toleration,
		}
	})
}

func nodeGroup(g explain.NodeGroup) api.NodeGroup {
	return api.NodeGroup{
		Obstacle:     g.Obstacle,
		Reason:       groupText(g),
		Parked:       g.Parked,
		Taints:       orEmpty(g.Taints),
		Lacks:        slice.Map(g.Lacks, func(a record.Amount) string { return string(a.Name) }),
		Blamed:       g.Blamed,
		Nodes:        len(g.Nodes),
		ExampleNodes: g.ExampleNodes,
	}
}

// requirements has each entry of a node selector, and then the node affinity.
func requirements(wait *explain.Pending) []api.Requirement {
	all := slice.Map(wait.Selector, func(entry explain.SelectorEntry) api.Requirement {
		return api.Requirement{Text: entry.Key + "=" + entry.Value, Nodes: entry.Nodes}
	})
	if affinity := wait.Affinity; affinity != nil {
		alternatives := strings.Join(slice.Map(affinity.Terms, termText), "; or ")
		all = append(all, api.Requirement{Text: alternatives, Nodes: affinity.Nodes})
	}
	return all
}

func termText(term []corev1.NodeSelectorRequirement) string {
	parts := slice.Map(term, func(r corev1.NodeSelectorRequirement) string {
		if len(r.Values) == 0 {
			return fmt.Sprintf("%s %s", r.Key, r.Operator)
		}
		return fmt.Sprintf("%s %s (%s)", r.Key, r.Operator, strings.Join(r.Values, ", "))
	})
	return cmp.Or(strings.Join(parts, " and "), "an empty term")
}
