package schedule

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Pool is a pool with its taints described.
type Pool struct {
	*record.Pool
	Taints []taint.Applied
}

// PoolFit is a pool whose requirements agree with a pod's.
type PoolFit struct {
	*Pool
	// Untolerated are the taints over which it refuses the pod.
	Untolerated []*taint.Applied
}

func (p PoolFit) suits() bool { return len(p.Untolerated) == 0 }

// MayTake reports whether the pool may add a node for the pod. Instance types are unknown, so it is never sure.
func (p PoolFit) MayTake() bool { return p.suits() && p.Growth == record.MayGrow }

// judgePools returns the pools that the pod could want. Taints come second, so that no other is blamed.
func (q *query) judgePools(v Verdict) (fits []PoolFit) {
	// Whether a new node would meet an affinity is not worked out.
	if len(q.Pools) == 0 || q.pod.PerNode() || v == UnmetPodAffinity && len(q.pod.Constraints.Affinity) > 0 {
		return nil
	}
	placements, possible := q.topology()
	if !possible {
		return nil
	}
	placements = append(placements, q.pod.Placement)
	for i := range q.Pools {
		pool := &q.Pools[i]
		if pool.Growth != record.Fixed && pool.holds(q.pod.Requests.Amounts) && pool.allowsAll(placements) &&
			q.findsDevicesIn(pool, v) && (v != UnmetSpread || q.spreadsTo(pool)) {
			fits = append(fits, PoolFit{pool, q.pod.Tolerations.Untolerated(pool.Taints)})
		}
	}
	return fits
}

// findsDevicesIn reports whether a new node could serve the pod's device claims. Few pools say that their nodes
// publish devices, so any is believed to that the pod's selector singles out.
func (q *query) findsDevicesIn(pool *Pool, v Verdict) bool {
	if !q.pod.DeviceClaims {
		return true
	}
	tied := slices.ContainsFunc(q.demand.allocated, func(h *holding) bool { return h.Node != "" })
	return !q.demand.refused() && !tied && (pool.PublishesDevices || v == NoMatchingNode)
}

// spreadsTo reports whether the pool could add a node in a domain where the pod's spread holds.
func (q *query) spreadsTo(pool *Pool) bool {
	defer q.release(q.used)
	pass := topologySpread.run(q).pass
	return !slices.ContainsFunc(q.pod.Constraints.Spread, func(c record.Spread) bool {
		in := record.Requirement{NodeSelectorRequirement: corev1.NodeSelectorRequirement{Key: c.TopologyKey, Operator: corev1.NodeSelectorOpIn}}
		if c.TopologyKey == corev1.LabelHostname {
			return false // each new node is a domain of its own
		}
		for _, d := range q.label(c.TopologyKey).domains {
			if d.intersects(pass) {
				in.Values = append(in.Values, d.value)
			}
		}
		return len(in.Values) > 0 && !pool.allows([]record.Requirement{in})
	})
}

// poolsRefuse reports whether pools are to blame: each refuses the pod, and not just for being reserved for others.
func (a *assessment) poolsRefuse() bool {
	if len(a.pools) == 0 || slices.ContainsFunc(a.pools, PoolFit.suits) {
		return false
	}
	return poolCures(a.pools)[0].rank() < behindDedicated || !a.asked().AndNot(a.reservedFrom(a.pod.Tolerations)).Any()
}

func poolCures(pools []PoolFit) []Cure {
	return byRank(merged(slice.Map(pools, func(p PoolFit) Cure {
		return Cure{Taints: slice.Map(p.Untolerated, func(t *taint.Applied) Blamed { return Blamed{Applied: *t, Pools: []string{p.String()}} })}
	}), nil))
}

// holds reports whether nothing that is known of the pool's nodes makes them too small.
func (p *Pool) holds(requests record.Amounts) bool {
	return !slices.ContainsFunc(requests, func(a record.Amount) bool {
		size := p.Size.Of(a.Name)
		return size > 0 && size < a.Value || a.Extended() && p.Resources != nil && !slices.Contains(p.Resources, a.Name)
	})
}

func (p *Pool) allowsAll(placements []*record.Placement) bool {
	// Trying each choice of terms would be exponential. Only the terms of different placements go unjoined.
	var common []record.Requirement
	for _, placement := range placements {
		if common = append(common, placement.Selector...); len(placement.Terms) == 1 {
			common = append(common, placement.Terms[0].Requirements...)
		}
	}
	return p.allows(common) && !slices.ContainsFunc(placements, func(placement *record.Placement) bool {
		return placement.Terms != nil && !slices.ContainsFunc(placement.Terms, func(t record.Term) bool {
			return !t.Invalid && p.allows(slices.Concat(common, t.Requirements))
		})
	})
}

// allows mirrors Karpenter's Requirements.Compatible: for each key, one value must meet both sides.
func (p *Pool) allows(wanted []record.Requirement) bool {
	return !slices.ContainsFunc(wanted, func(r record.Requirement) bool {
		if r.OnName {
			return !r.AcceptsAbsence()
		}
		key := canonical(r.Key)
		onKey := func(other record.Requirement) bool { return canonical(other.Key) == key }
		offered := slice.Filter(p.Requirements, onKey)
		if len(offered) == 0 && !wellKnown(key, p) {
			return !r.AcceptsAbsence()
		}
		return !satisfiable(append(offered, slice.Filter(wanted, onKey)...))
	})
}

// satisfiable tries the values that the requirements name, those next to their bounds, one that none names, and absence.
func satisfiable(all []record.Requirement) bool {
	values := []string{"\x00"}
	for _, r := range all {
		values = append(values, r.Values...)
		if bound, ok := r.Bound(); ok {
			values = append(values, strconv.FormatInt(bound-1, 10), strconv.FormatInt(bound+1, 10))
		}
	}
	return !slices.ContainsFunc(all, func(r record.Requirement) bool { return !r.AcceptsAbsence() }) ||
		slices.ContainsFunc(values, func(value string) bool {
			return !slices.ContainsFunc(all, func(r record.Requirement) bool { return !r.Accepts(value) })
		})
}

var aliases = map[string]string{
	corev1.LabelFailureDomainBetaZone: corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelInstanceType: corev1.LabelInstanceTypeStable, "beta.kubernetes.io/arch": corev1.LabelArchStable, "beta.kubernetes.io/os": corev1.LabelOSStable,
	"topology.ebs.csi.aws.com/zone": corev1.LabelTopologyZone, "topology.disk.csi.azure.com/zone": corev1.LabelTopologyZone,
	"topology.gke.io/zone": corev1.LabelTopologyZone,
}

func canonical(key string) string {
	if alias, ok := aliases[key]; ok {
		return alias
	}
	return key
}

var (
	kubeletLabels = []string{
		corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelInstanceTypeStable, corev1.LabelArchStable, corev1.LabelOSStable,
		corev1.LabelWindowsBuild, "topology.k8s.aws/zone-id",
	}
	// Not whole domains: eks.amazonaws.com/nodegroup, for one, is never on a node of Karpenter's.
	karpenterPrefixes = []string{
		"karpenter.sh/capacity-type", "karpenter.k8s.aws/", "karpenter.azure.com/", "eks.amazonaws.com/instance-", "eks.amazonaws.com/compute-type",
		"kubernetes.azure.com/cluster", "kubernetes.azure.com/mode", "kubernetes.azure.com/scalesetpriority", "kubernetes.azure.com/priority",
		"kubernetes.azure.com/os-sku", "kubernetes.azure.com/fips_enabled", "kubernetes.azure.com/sku-",
	}
)

// wellKnown reports a label that the instance type decides, if the pool does not.
func wellKnown(key string, p *Pool) bool {
	return slices.Contains(kubeletLabels, key) ||
		p.Kind == "NodePool" && slices.ContainsFunc(karpenterPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}
