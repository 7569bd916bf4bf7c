package simulate

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// The node lifecycle controller's defaults, from Kubernetes 1.32. The API does not show its flags.
const (
	// MonitorGracePeriod is how long a node may be silent before it is unreachable.
	MonitorGracePeriod = 50 * time.Second
	monitorPeriod      = 5 * time.Second
	// These are the inverses of --node-eviction-rate and --secondary-node-eviction-rate.
	normalInterval = 10 * time.Second
	slowedInterval = 100 * time.Second

	unhealthyZonePercent = 55
	largeZone            = 50

	// excludedLabel keeps a node from counting towards its zone's health.
	excludedLabel = "node.kubernetes.io/exclude-disruption"
)

// Pace is how fast the node controller lets evictions begin in a zone.
type Pace string

// The paces.
const (
	NormalPace Pace = "normal"
	// Slowed: most of a large zone is down.
	Slowed Pace = "slowed"
	// Stopped: most of a small zone is down, or all of the cluster.
	Stopped Pace = "stopped"
)

// Interval returns the time from one node's NoExecute taint to the next, or 0 if none comes.
func (p Pace) Interval() time.Duration {
	switch p {
	case NormalPace:
		return normalInterval
	case Slowed:
		return slowedInterval
	default:
		return 0
	}
}

// LostZone is a zone as it would be after a loss. Name is empty for the nodes that have none.
type LostZone struct {
	Name        string
	Nodes, Down int
	Pace        Pace
	// queued counts the nodes that wait for their NoExecute taint.
	queued int
}

// zoneKey mirrors GetZoneKey, which prefers the old labels.
type zoneKey struct{ region, name string }

func zoneOf(n *state.Node) zoneKey {
	return zoneKey{
		region: n.Record.Labels.First([]string{corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion}),
		name:   n.Record.Labels.First([]string{corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyZone}),
	}
}

// zones is the cluster as the node controller judges it.
type zones struct {
	byKey map[zoneKey]LostZone
	// up counts the nodes of all zones that are not down.
	up int
}

func surveyZones(nodes []*state.Node) *zones {
	all := &zones{byKey: map[zoneKey]LostZone{}}
	for _, n := range nodes {
		key := zoneOf(n)
		z := all.byKey[key]
		z.Name = key.name
		if countsForZone(n) {
			z.Nodes++
			all.up++
		}
		all.byKey[key] = z
		if n.IsDown() {
			all.markDown(n)
		}
	}
	return all
}

func countsForZone(n *state.Node) bool { return !n.Record.Labels.Has(excludedLabel) }

func (all *zones) markDown(n *state.Node) {
	key := zoneOf(n)
	z := all.byKey[key]
	if !n.EvictsAsDown() {
		z.queued++
	}
	if countsForZone(n) {
		z.Down++
		all.up--
	}
	all.byKey[key] = z
}

// after returns the zones as they would be once some nodes are lost, each with its pace.
func (all *zones) after(lost []*state.Node) *zones {
	next := &zones{byKey: maps.Clone(all.byKey), up: all.up}
	for _, n := range lost {
		if !n.IsDown() {
			next.markDown(n)
		}
	}
	for key, z := range next.byKey {
		z.Pace = next.pace(z)
		next.byKey[key] = z
	}
	return next
}

// pace mirrors ComputeZoneState and handleDisruption. A zone that is wholly down is emptied
// at the normal rate, unless all are: then the controller suspects its own connection.
func (all *zones) pace(z LostZone) Pace {
	mostlyDown := z.Down > 2 && 100*z.Down >= unhealthyZonePercent*z.Nodes
	switch {
	case all.up == 0:
		return Stopped
	case z.Down == z.Nodes || !mostlyDown:
		return NormalPace
	case z.Nodes > largeZone:
		return Slowed
	default:
		return Stopped
	}
}

// evictsFrom reports whether a lost node gets the NoExecute taint, or keeps the one that it has.
func (all *zones) evictsFrom(n *state.Node) bool {
	keepsTaint := n.EvictsAsDown() && all.up > 0
	return keepsTaint || all.byKey[zoneOf(n)].Pace != Stopped
}

// slack returns how much later than at the earliest a lost node may get its NoExecute taint.
func (all *zones) slack(n *state.Node) time.Duration {
	z := all.byKey[zoneOf(n)]
	if z.queued == 0 {
		return 0
	}
	// The controller may need one pass to see the last heartbeat, and another to queue the node.
	return 2*monitorPeriod + time.Duration(z.queued-1)*z.Pace.Interval()
}

// of returns the zones of some nodes, by name.
func (all *zones) of(nodes []*state.Node) []LostZone {
	keys := slice.Map(nodes, zoneOf)
	slices.SortFunc(keys, func(a, b zoneKey) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.region, b.region)) })
	return slice.Map(slices.Compact(keys), func(key zoneKey) LostZone { return all.byKey[key] })
}
