package text

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// replace does what the controller of a pod that has left would do.
func (r *rehearsal) replace(f *fate) {
	// What keeps a pod from being ready on a working node is taken to keep its successor too.
	f.unready = f.unready && r.Nodes[f.node].Down.IsZero()
	f.current = f.Replacement(r.Now)
	switch n := r.fork.Nodes[f.node]; {
	case f.PerNode():
		f.then = api.PerNode
	case f.Workload.Name == "":
		f.then = api.Unmanaged
	case f.Workload.Type == "statefulset" && unreachable(n):
		f.then = api.NotReplaced
	case f.Is(record.Pinned) && n.Timers[f.Pod] != nil:
		f.then = api.EvictedAgain
	case f.Is(record.Pinned):
		r.after.Bind(f.current, f.node)
		r.settle(f, api.Returns)
	default:
		r.enqueue(f)
	}
}

func (r *rehearsal) enqueue(f *fate) { r.queue, r.fateOf[f.current] = append(r.queue, f), f }

// pack places the queue, and then the replacements of whom that preempts.
func (r *rehearsal) pack() {
	for len(r.queue) > 0 {
		queue, refusals := r.queue, map[shape]api.NoNode{}
		r.queue = nil
		attempts := r.after.Pack(slice.Map(queue, func(f *fate) *record.Pod { return f.current }))
		for i, f := range queue {
			if attempts[i].Node != nil {
				r.placed(f, attempts[i])
				continue
			}
			key := shape{f.Template, f.Details}
			if _, known := refusals[key]; !known {
				refusals[key] = noNode(r.after, f.current)
			}
			if f.noNode = refusals[key]; len(f.noNode.Pools) > 0 {
				r.settle(f, api.NeedsNode)
			} else {
				f.then, r.unplaced = api.Nowhere, append(r.unplaced, f)
			}
		}
		for _, a := range attempts {
			for _, victim := range slice.Filter(a.Victims, (*record.Pod).Live) {
				r.preempt(victim)
			}
		}
	}
}

// retry gives some of the unplaced pods another turn, and reports whether any got a node.
func (r *rehearsal) retry(which func(*fate) bool) bool {
	again := slice.Filter(r.unplaced, which)
	r.unplaced, r.queue = slices.DeleteFunc(r.unplaced, which), append(r.queue, again...)
	r.pack()
	return slices.ContainsFunc(again, func(f *fate) bool { return f.then != api.Nowhere })
}

// shape is all that the filters read of a pod.
type shape struct {
	*record.Template
	*record.Details
}

// obstacles say what each verdict on a pod with no node means.
var obstacles = map[schedule.Verdict]string{
	schedule.Blocked:          "every node that it selects is tainted or cordoned",
	schedule.NoMatchingNode:   "no node matches its selector",
	schedule.NoRoom:           "no open node has room",
	schedule.UnmetVolume:      "no open node can have its volume",
	schedule.UnmetSpread:      "its topology spread allows no open node",
	schedule.UnmetPodAffinity: "pod affinity or anti-affinity allows no open node",
	schedule.UnmetHostPort:    "its host port is taken on every open node",
	schedule.UnmetDevice:      "no open node has a device for it",
}

func noNode(s *schedule.Scheduler, p *record.Pod) api.NoNode {
	verdict, pools := s.Unplaced(p)
	why := obstacles[verdict]
	if verdict == schedule.Blocked && p.DeviceClaims {
		why = "every node or device that would do is tainted"
	}
	return api.NoNode{Verdict: verdict, Why: why, Pools: slice.Map(pools, schedule.PoolFit.String)}
}

func (r *rehearsal) placed(f *fate, a schedule.Attempt) {
	f.node, _ = r.after.Index(a.Node.Name)
	f.noNode, f.victims = api.NoNode{}, slice.Filter(a.Victims, func(p *record.Pod) bool { return !p.Is(record.Proposed) })
	switch {
	case a.Unsure:
		r.settle(f, api.Unknown)
	case a.EvictedAgain:
		r.settle(f, api.EvictedAgain)
	case len(f.victims) > 0:
		r.settle(f, api.Preempts)
	default:
		r.settle(f, api.Fits)
	}
}

// settle starts a pod that has a node, or is taken to get one.
func (r *rehearsal) settle(f *fate, then api.Replacement) {
	if f.then = then; r.volumeHeld(f) {
		f.then, f.unready = api.VolumeHeld, true
	}
	if !f.unready {
		r.onHealth(f, +1)
	}
}

// volumeHeld reports a volume that only one node can have, and that is not detached while the old pod lingers.
func (r *rehearsal) volumeHeld(f *fate) bool {
	if len(f.Claims) == 0 || !f.Bound() || !unreachable(r.fork.Node(f.Node())) {
		return false
	}
	claims, _ := record.Claims.In(r.Objects)
	volumes, _ := record.Volumes.In(r.Objects)
	drivers, _ := record.CSIDrivers.In(r.Objects)
	return slices.ContainsFunc(f.Claims, func(mounted record.PodClaim) bool {
		claim := claims[record.Key{Namespace: f.Namespace(), Name: mounted.Name}]
		if mounted.Template != nil || claim == nil || claim.SharedAccess {
			return false
		}
		volume := volumes[record.Key{Name: claim.Volume}]
		if volume == nil {
			return false
		}
		driver := drivers[record.Key{Name: volume.Driver}]
		return driver == nil || !driver.SkipsAttach
	})
}

// preempt follows a pod that the scheduler has removed.
func (r *rehearsal) preempt(victim *record.Pod) {
	f := r.fateOf[victim]
	switch {
	case f == nil && !victim.Bound(): // a DaemonSet's, which the change let in
		return
	case f == nil:
		f = r.follow(victim)
		r.preempted = append(r.preempted, f)
	}
	if !f.evicted {
		f.timer, f.changed = nil, true
	}
	r.left(f)
	if f.Bound() {
		r.replace(f)
	} else {
		r.enqueue(f)
	}
}
