package blame

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// PoolFit is a pool whose requirements agree with a pod's.
type PoolFit struct {
	*schedule.Pool
	// Untolerated are the taints over which it refuses the pod.
	Untolerated []*taint.Applied

	index int // among the cluster's pools
}

func (p PoolFit) open() bool { return len(p.Untolerated) == 0 }

// MayTake reports whether the pool may add a node for the pod. Instance types are unknown, so it is never sure.
func (p PoolFit) MayTake() bool { return p.open() && p.Growth == record.MayGrow }

// poolIndex shares the work on pools among pods.
type poolIndex struct {
	// unknowns are the kinds of pools, and the single pools, that cannot be read.
	unknowns []schedule.Unknown
	allowing map[poolQuestion][]PoolFit
}

type poolQuestion struct {
	placement   *record.Placement
	volumes     intern.Digest
	tolerations *taint.Tolerations
}

func newPoolIndex(c schedule.Cluster) poolIndex {
	x := poolIndex{allowing: map[poolQuestion][]PoolFit{}}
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
	if len(a.pools.unknowns) == 0 || p.PerNode() {
		return nil
	}
	if _, possible := a.VolumeTopology(p); !possible {
		return nil
	}
	return a.pools.unknowns
}

// fittingPools returns the pools that a pod could want, given the verdict of the nodes. Taints come second, so that no other is blamed.
func (a *Analyzer) fittingPools(p *record.Pod, r *schedule.Result, v Verdict) []PoolFit {
	// Whether a new node would meet an affinity is not worked out.
	needsOtherPods := v == UnmetPodAffinity && len(p.Constraints.Affinity) > 0
	if len(a.Pools) == 0 || p.PerNode() || needsOtherPods || !r.DevicesAllowNewNode() {
		return nil
	}
	volumes, possible := a.VolumeTopology(p)
	if !possible {
		return nil
	}
	var spread []record.Requirement
	if v == UnmetSpread {
		spread = spreadRequirements(p, r)
	}
	return slice.Filter(a.allowingPools(p, volumes), func(pool PoolFit) bool {
		// Few pools say that their nodes publish devices, so any is believed to that the pod's selector singles out.
		hasDevices := !p.DeviceClaims || pool.PublishesDevices || v == NoMatchingNode
		return pool.Growth != record.Fixed && hasDevices && pool.Holds(p.Requests.Amounts) && pool.Meets(spread)
	})
}

// allowingPools returns the pools that can make a node that the pod selects and its volumes reach. The list is shared.
func (a *Analyzer) allowingPools(p *record.Pod, volumes []*record.Placement) []PoolFit {
	question := poolQuestion{p.Placement, schedule.PlacementsDigest(volumes), p.Tolerations}
	fits, known := a.pools.allowing[question]
	if known {
		return fits
	}
	placements := append(slices.Clip(volumes), p.Placement)
	for i := range a.Pools {
		pool := &a.Pools[i]
		if pool.Unreadable == nil && pool.Allows(placements) {
			fits = append(fits, PoolFit{Pool: pool, Untolerated: p.Tolerations.Untolerated(pool.Taints), index: i})
		}
	}
	a.pools.allowing[question] = fits
	return fits
}

// spreadRequirements returns the domains in which a new node would have to be for the pod's spread to hold.
func spreadRequirements(p *record.Pod, r *schedule.Result) (all []record.Requirement) {
	for _, c := range p.Constraints.Spread {
		if c.TopologyKey == corev1.LabelHostname {
			continue // each new node is a domain of its own
		}
		if values := r.SpreadDomains(c.TopologyKey); len(values) > 0 {
			in := corev1.NodeSelectorRequirement{Key: c.TopologyKey, Operator: corev1.NodeSelectorOpIn, Values: values}
			all = append(all, record.Requirement{NodeSelectorRequirement: in})
		}
	}
	return all
}
