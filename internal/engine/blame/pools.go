package blame

import (
	"cmp"
	"iter"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// PoolFit is a pool whose requirements agree with a pod's.
type PoolFit struct {
	*schedule.Pool
	// Untolerated are the taints over which it refuses the pod.
	Untolerated []*taint.Applied
	// Growth is the pool's state for this pod. With AtLimit, Limit may name the resource of which too little is left.
	Growth record.Growth
	Limit  corev1.ResourceName
	// NeverLaunched is an extended resource of the pod that none of the pool's nodes has. Only its instance types could tell if one might.
	NeverLaunched corev1.ResourceName

	index int // among the cluster's pools
	// unlikely is true if NeverLaunched is set, and there are other nodes or pools for such pods.
	unlikely bool
}

func (p PoolFit) closed() bool { return len(p.Untolerated) > 0 }

// isWayIn reports a pool that is open to the pod, and that nothing suggests could never take it.
func (p PoolFit) isWayIn() bool { return !p.closed() && p.NeverLaunched == "" }

// MayTake reports whether a node from the pool can be hoped for. Instance types are unknown, so it is never sure.
func (p PoolFit) MayTake() bool { return !p.closed() && p.Growth == record.MayGrow && !p.unlikely }

// RoomIn returns how many pods like this one the pools' limits leave room for, at most.
func RoomIn(pools []PoolFit, p *record.Pod) (pods int64) {
	for _, pool := range pools {
		room, _ := pool.RoomFor(p.Requests.Amounts)
		pods = min(pods+room, math.MaxInt32)
	}
	return pods
}

// PoolMiss is a pool that adds no node for a pod, for another reason than its taints or its limits.
type PoolMiss struct {
	*schedule.Pool
	Refusal record.Refusal
}

// poolIndex shares the work on pools among pods.
type poolIndex struct {
	// unknowns are the kinds of pools, and the single pools, that cannot be read.
	unknowns []schedule.Unknown
	// answers has one for each of the cluster's pools.
	answers map[poolQuestion][]poolAnswer
	// onSomeNode says, of an extended resource, whether a node has it.
	onSomeNode map[corev1.ResourceName]bool
}

type poolQuestion struct {
	placement   *record.Placement
	volumes     intern.Digest
	tolerations *taint.Tolerations
}

type poolAnswer struct {
	refusal     record.Refusal
	untolerated []*taint.Applied
}

func newPoolIndex(c schedule.Cluster) poolIndex {
	x := poolIndex{answers: map[poolQuestion][]poolAnswer{}, onSomeNode: map[corev1.ResourceName]bool{}}
	for _, kind := range record.PoolKinds {
		// Files that lack a kind of pool are, as a rule, of a cluster that does not serve it.
		if _, known := kind.In(c.Objects); !known && !c.FromFiles {
			x.unknowns = append(x.unknowns, schedule.Unknown{Demand: schedule.NewNode, Resource: string(kind)})
		}
	}
	for _, p := range c.Pools {
		if p.Unreadable != nil {
			x.unknowns = append(x.unknowns, schedule.Unknown{Demand: schedule.NewNode, Resource: p.Resource, Pool: p.Pool})
		}
	}
	return x
}

// unknownPools returns what cannot be read of the pools, unless no new node could help the pod.
func (a *Analyzer) unknownPools(p *record.Pod) []schedule.Unknown {
	if len(a.pools.unknowns) == 0 || p.PerNode() || p.Placement.NamesItsNodes() {
		return nil
	}
	if _, possible := a.VolumeTopology(p); !possible {
		return nil
	}
	return a.pools.unknowns
}

// judgedPools yields each pool that an autoscaler sizes, and why it refuses a pod, if it does. v is the verdict of the nodes.
// It yields none for a pod that no new node could help. Taints come last, so that no pool is blamed that the pod never wanted.
func (a *Analyzer) judgedPools(p *record.Pod, r *schedule.Result, v Verdict) iter.Seq2[PoolFit, record.Refusal] {
	return func(yield func(PoolFit, record.Refusal) bool) {
		// Whether a new node would meet an affinity is not worked out.
		needsOtherPods := v == UnmetPodAffinity && len(p.Constraints.Affinity) > 0
		if len(a.Pools) == 0 || p.PerNode() || needsOtherPods || !r.DevicesAllowNewNode() {
			return
		}
		volumes, possible := a.VolumeTopology(p)
		if !possible {
			return
		}
		var spread *record.Placement
		if v == UnmetSpread {
			spread = spreadPlacement(p, r)
		}
		for i, answer := range a.poolAnswers(p, volumes) {
			pool := &a.Pools[i]
			if !isAutoscaled(pool) {
				continue
			}
			refusal := cmp.Or(answer.refusal, pool.SizeRefusal(p.Requests.Amounts), deviceRefusal(pool, p, v), spreadRefusal(pool, spread))
			if !yield(PoolFit{Pool: pool, Untolerated: answer.untolerated, index: i}, refusal) {
				return
			}
		}
	}
}

func isAutoscaled(p *schedule.Pool) bool { return p.Unreadable == nil && p.Growth != record.Fixed }

// fittingPools returns the pools that a pod could want.
func (a *Analyzer) fittingPools(p *record.Pod, r *schedule.Result, v Verdict) (fits []PoolFit) {
	for fit, refusal := range a.judgedPools(p, r, v) {
		if refusal.Refuses() {
			continue
		}
		fit.Growth, fit.Limit = fit.GrowthFor(p.Requests.Amounts)
		fit.NeverLaunched = fit.Pool.NeverLaunched(p.Requests.Amounts)
		fit.unlikely = fit.NeverLaunched != "" && a.isOnSomeNode(fit.NeverLaunched)
		fits = append(fits, fit)
	}
	return fits
}

// nearestPools returns the refusing pools that come nearest to suiting a pod. Those whose taints it tolerates are nearer than the others.
func (a *Analyzer) nearestPools(p *record.Pod, r *schedule.Result, v Verdict) (nearest []PoolMiss) {
	nearestIsClosed := false
	for fit, refusal := range a.judgedPools(p, r, v) {
		if !refusal.Refuses() {
			continue
		}
		nearer := 1
		if len(nearest) > 0 {
			nearer = cmp.Or(cmp.Compare(refusal.Code, nearest[0].Refusal.Code), order.Bools(nearestIsClosed, fit.closed()))
		}
		if nearer > 0 {
			nearest = nil
			nearestIsClosed = fit.closed()
		}
		if nearer >= 0 {
			nearest = append(nearest, PoolMiss{fit.Pool, refusal})
		}
	}
	return nearest
}

// poolAnswers is the part of the judgement of pools that the replicas of many workloads share.
func (a *Analyzer) poolAnswers(p *record.Pod, volumes []*record.Placement) []poolAnswer {
	question := poolQuestion{p.Placement, schedule.PlacementsDigest(volumes), p.Tolerations}
	if a.pools.answers[question] == nil {
		answers := make([]poolAnswer, len(a.Pools))
		for i := range a.Pools {
			if pool := &a.Pools[i]; isAutoscaled(pool) {
				answers[i] = poolAnswer{pool.PodRefusal(p.Template, volumes), p.Tolerations.Untolerated(pool.Taints)}
			}
		}
		a.pools.answers[question] = answers
	}
	return a.pools.answers[question]
}

func (a *Analyzer) isOnSomeNode(resource corev1.ResourceName) bool {
	found, known := a.pools.onSomeNode[resource]
	if !known {
		found = slices.ContainsFunc(a.Nodes, func(n *schedule.Node) bool { return n.Record.Allocatable.Of(resource) > 0 })
		a.pools.onSomeNode[resource] = found
	}
	return found
}

func deviceRefusal(pool *schedule.Pool, p *record.Pod, v Verdict) record.Refusal {
	if !p.DeviceClaims {
		return record.Refusal{}
	}
	refusal := pool.DeviceRefusal()
	// Few pools say that their nodes publish devices, so any is believed to that the pod's selector singles out.
	if refusal.Code == record.NoDevices && v == NoMatchingNode {
		return record.Refusal{}
	}
	return refusal
}

func spreadRefusal(pool *schedule.Pool, spread *record.Placement) record.Refusal {
	if spread == nil || !pool.PlacementRefusal(spread).Refuses() {
		return record.Refusal{}
	}
	return record.Refusal{Code: record.OutsideSpread}
}

// spreadPlacement returns the domains in which a new node would have to be for the pod's spread to hold.
func spreadPlacement(p *record.Pod, r *schedule.Result) *record.Placement {
	var domains record.Placement
	for _, c := range p.Constraints.Spread {
		if c.TopologyKey == corev1.LabelHostname {
			continue // each new node is a domain of its own
		}
		if values := r.SpreadDomains(c.TopologyKey); len(values) > 0 {
			in := corev1.NodeSelectorRequirement{Key: c.TopologyKey, Operator: corev1.NodeSelectorOpIn, Values: values}
			domains.Selector = append(domains.Selector, record.Requirement{NodeSelectorRequirement: in})
		}
	}
	return &domains
}
