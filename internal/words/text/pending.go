package text

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// pending is the explanation of a pending pod, in the making.
type pending struct {
	*Question
	*schedule.Explanation
	scheduler *schedule.Scheduler
	pod       *record.Pod
	out       *api.PodExplanation
}

// ExplainPending explains a pod that waits, on a scheduler of the question's snapshot. It cuts no list.
func (q *Question) ExplainPending(s *schedule.Scheduler, p *record.Pod) *api.PodExplanation {
	x := &pending{q, s.Explain(p), s, p, newExplanation(p)}
	e := x.out
	e.Verdict, e.Requirements = x.Verdict, q.requirements(s, p.Placement)
	for _, a := range p.Requests.Amounts {
		if a.Name != "pods" {
			e.Requests[string(a.Name)] = a.String()
		}
	}
	if p.Waiting != nil && !q.RedactValues {
		e.SchedulerMessage = p.Waiting.Message
	}
	e.NominatedNode, e.WaitingFor = p.NominatedNode(), q.PodRefs(x.Awaited)
	for _, u := range x.Unknowns {
		if e.Unchecked = append(e.Unchecked, u.Demand); u.Resource != "" {
			e.Unreadable = append(e.Unreadable, u.Resource)
		}
	}
	e.Unchecked = slices.Compact(e.Unchecked)
	e.NodeGroups = slice.Map(x.Groups, x.nodeGroup)
	e.Pools = slice.Map(x.Pools, func(p schedule.PoolFit) api.PodPool {
		return api.PodPool{Name: p.String(), Kind: p.Kind, State: string(p.Growth), Taints: shown(p.Untolerated)}
	})
	x.addBlame()
	e.Summary = x.summary()
	x.addNotes()
	x.noteDeviceDoubt()
	e.Fixes = append(e.Fixes, x.fixes()...)
	return e
}

func (x *pending) nodeNames(nodes []int) []string {
	return slice.Map(firstFew(nodes), func(node int) string { return x.scheduler.Nodes[node].Name })
}

func (x *pending) nodeGroup(g schedule.Group) api.NodeGroup {
	return api.NodeGroup{
		Obstacle: g.Obstacle, Reason: g.Reason, Parked: g.Parked, Taints: OrEmpty(g.Taints), Blamed: g.Blamed,
		Lacks: slice.Map(g.Lacks, func(a record.Amount) string { return string(a.Name) }),
		Nodes: len(g.Nodes), ExampleNodes: x.nodeNames(g.Nodes),
	}
}

func (x *pending) addBlame() {
	x.out.Cures = slice.Map(x.Cures, func(c schedule.Cure) api.Cure {
		return api.Cure{Taints: slice.Map(c.Taints, func(b schedule.Blamed) taint.Taint { return b.Taint }), Nodes: len(c.Nodes), Pools: poolsOf(c.Taints)}
	})
	for _, b := range schedule.TaintsOf(x.Cures) {
		x.out.Taints = append(x.out.Taints, api.PodTaint{AgedTaint: aged(&b.Applied), Nodes: b.Nodes, Pools: b.Pools})
		if b.Class == taint.Device {
			x.addDeviceMisses(&b)
		} else {
			x.out.NearMisses = append(x.out.NearMisses, x.nearMisses(x.pod.Tolerations, &b.Applied)...)
		}
	}
}
