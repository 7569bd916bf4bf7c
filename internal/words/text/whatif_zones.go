package text

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// The node lifecycle controller's defaults, from Kubernetes 1.32. The API does not show its flags.
const (
	monitorGracePeriod = 50 * time.Second
	monitorPeriod      = 5 * time.Second
	// The inverses of --node-eviction-rate and --secondary-node-eviction-rate.
	normalInterval, slowedInterval = 10 * time.Second, 100 * time.Second
	unhealthyZonePercent           = 55
	largeZone                      = 50

	// excludedLabel keeps a node from counting towards its zone's health.
	excludedLabel = "node.kubernetes.io/exclude-disruption"
)

// zoneKey mirrors GetZoneKey, which prefers the old labels.
type zoneKey struct{ region, name string }

func zoneOf(n *state.Node) zoneKey {
	return zoneKey{
		n.Record.Labels.First([]string{corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion}),
		n.Record.Labels.First([]string{corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyZone}),
	}
}

// zone is one as it would be after the loss.
type zone struct {
	nodes, down int
	// queued counts the nodes that wait for their NoExecute taint.
	queued int
}

// zones is the cluster as the controller judges it.
type zones struct {
	byKey map[zoneKey]*zone
	anyUp bool
}

func surveyZones(nodes []*state.Node, lost map[*state.Node]bool) zones {
	all := zones{byKey: map[zoneKey]*zone{}}
	for _, n := range nodes {
		key, down := zoneOf(n), lost[n] || !n.Down.IsZero()
		if all.byKey[key] == nil {
			all.byKey[key] = &zone{}
		}
		z := all.byKey[key]
		if down && !evictsAsDown(n) {
			z.queued++
		}
		if n.Record.Labels.Has(excludedLabel) {
			continue
		}
		if z.nodes++; down {
			z.down++
		}
		all.anyUp = all.anyUp || !down
	}
	return all
}

// pace mirrors ComputeZoneState and handleDisruption. A zone that is wholly down is emptied
// at the normal rate, unless all are: then the controller suspects its own connection.
func (all zones) pace(z *zone) (_ api.Pace, interval time.Duration) {
	switch {
	case !all.anyUp:
		return api.Stopped, 0
	case z.down == z.nodes || z.down <= 2 || 100*z.down < unhealthyZonePercent*z.nodes:
		return api.NormalPace, normalInterval
	case z.nodes > largeZone:
		return api.Slowed, slowedInterval
	}
	return api.Stopped, 0
}
