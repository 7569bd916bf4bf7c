package report

import (
	"maps"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

// fewestForZone keeps a zone of one node from counting as more than that node.
const fewestForZone = 2

// DownZone is a zone of which two or more nodes, and over half, are unreachable or not ready.
type DownZone struct {
	Name string
	// Dead has the first to go down first.
	Dead []*state.Node
	// Nodes leaves out those that are parked, are booting or went down as planned.
	Nodes int
	// Since is zero if the files do not date it.
	Since time.Time
	// Accepted says that it is a finding which the configuration accepts.
	Accepted bool
}

// ZoneOf returns a node's zone, or "".
func ZoneOf(s *state.Snapshot, n *state.Node) string {
	if n == nil || n.Record == nil {
		return ""
	}
	keys := s.NodeLabels["zone"]
	if keys == nil {
		keys = defaultZoneKeys
	}
	return n.Record.Labels.First(keys)
}

var defaultZoneKeys = state.DefaultNodeLabels()["zone"]

func (b *builder) addDownZones() {
	zones := map[string]*DownZone{}
	for _, n := range b.Snapshot.Nodes {
		if !b.isDead(n) || n.Parked() || !b.clock.passed(n.PlannedUntil("")) {
			continue
		}
		name := ZoneOf(b.Snapshot, n)
		if name == "" {
			continue
		}
		if zones[name] == nil {
			zones[name] = &DownZone{Name: name}
		}
		zones[name].Dead = append(zones[name].Dead, n)
		zones[name].Nodes++
	}
	for _, n := range b.Snapshot.Nodes {
		if len(zones) == 0 {
			return
		}
		zone := zones[ZoneOf(b.Snapshot, n)]
		if zone == nil || n.IsDown() || n.Parked() {
			continue
		}
		zone.Nodes++
		if zone.Nodes >= 2*len(zone.Dead) {
			delete(zones, zone.Name) // half of it is alive
		}
	}
	for _, name := range slices.Sorted(maps.Keys(zones)) {
		zone := zones[name]
		needed := max(zone.Nodes/2+1, fewestForZone)
		if len(zone.Dead) < needed {
			continue
		}
		slices.SortStableFunc(zone.Dead, func(x, y *state.Node) int { return x.DownSince().Compare(y.DownSince()) })
		zone.Since = zone.Dead[needed-1].DownSince()
		b.DownZones = append(b.DownZones, *zone)
	}
}
