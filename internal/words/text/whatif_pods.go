package text

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *question) tally(pods []*simulate.Outcome) api.Tally {
	t := api.Tally{
		Outcomes:     map[api.Outcome]int{api.EvictedNow: 0, api.EvictedLater: 0, api.NotEvicted: 0},
		Replacements: map[simulate.Replacement]int{},
	}
	for _, o := range pods {
		t.Outcomes[q.outcomeOf(o)]++
		if o.Then != "" {
			t.Replacements[o.Then]++
		}
	}
	return t
}

func (q *question) outcomeOf(o *simulate.Outcome) api.Outcome {
	switch {
	case !o.Evicted:
		return api.NotEvicted
	case o.Deadline().After(q.Now) || o.Budget != nil:
		return api.EvictedLater
	default:
		return api.EvictedNow
	}
}

// mostUrgentFirst puts first what the change causes, and within that what does not come back, so that a limit cuts the rest.
func (q *question) mostUrgentFirst(pods []*simulate.Outcome) []*simulate.Outcome {
	harmless := func(o *simulate.Outcome) bool {
		return o.Then == simulate.Fits || o.Then == simulate.PerNode || o.Stays == simulate.NotReached
	}
	sorted := slices.Clone(pods)
	slices.SortStableFunc(sorted, func(a, b *simulate.Outcome) int {
		return cmp.Or(
			order.Bools(b.Changed, a.Changed),
			order.Bools(harmless(a), harmless(b)),
			order.Bools(b.Evicted, a.Evicted),
			order.Later(a.Deadline(), q.Now).Compare(order.Later(b.Deadline(), q.Now)),
		)
	})
	return sorted
}

func (q *question) whatIfPod(r *simulate.Result, o *simulate.Outcome) api.WhatIfPod {
	pod := api.WhatIfPod{
		PodRef:       podRef(o.Pod),
		Node:         o.Node(),
		Outcome:      q.outcomeOf(o),
		AfterSeconds: q.secondsUntil(o.Deadline()),
		Changed:      o.Changed,
		Tolerates:    r.ClosingKey(o.Pod) == "",
		Key:          o.Key(),
		Replacement:  o.Then,
		Victims:      q.podRefs(o.Victims),
		NoNode:       noNode(o.Pod, o.NoNode),
	}
	if o.Budget != nil {
		pod.Budget = o.Budget.String()
	}
	if !o.Evicted {
		pod.Reason = o.Stays
	}
	switch {
	case o.Timer == nil:
	case !o.Changed:
		pod.Basis = o.Timer.Basis
	case o.Slack > 0:
		pod.LatestSeconds = q.secondsUntil(o.Deadline().Add(o.Slack))
	}
	return pod
}

func lacksRoom(o *simulate.Outcome) bool { return o.Then == "" || o.NoNode != nil }

func (q *question) whatIfPending(o *simulate.Outcome) api.WhatIfPending {
	return api.WhatIfPending{
		PodRef:  podRef(o.Pod),
		Before:  o.Before,
		HasRoom: !lacksRoom(o),
		Then:    o.Then,
		Victims: q.podRefs(o.Victims),
		NoNode:  noNode(o.Pod, o.NoNode),
	}
}

// noNodeReasons say what each verdict on a pod with no node means, as part of a sentence.
var noNodeReasons = map[blame.Verdict]string{
	blame.Blocked:          "every node that it selects is tainted or cordoned",
	blame.NoMatchingNode:   "no node matches its selector",
	blame.NoRoom:           "no open node has room",
	blame.UnmetVolume:      "no open node can have its volume",
	blame.UnmetSpread:      "its topology spread allows no open node",
	blame.UnmetPodAffinity: "pod affinity or anti-affinity allows no open node",
	blame.UnmetHostPort:    "its host port is taken on every open node",
	blame.UnmetDevice:      "no open node has a device for it",
}

// noNode is empty for a pod that gets one.
func noNode(p *record.Pod, why *blame.NoNode) api.NoNode {
	if why == nil {
		return api.NoNode{}
	}
	reason := cmp.Or(noNodeReasons[why.Verdict], "no open node takes it")
	if why.Verdict == blame.Blocked && p.DeviceClaims {
		reason = "every node or device that would do is tainted"
	}
	return api.NoNode{Verdict: why.Verdict, Why: reason, Pools: slice.Map(why.Pools, blame.PoolFit.String)}
}
