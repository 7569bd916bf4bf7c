package text

import (
	"cmp"
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *question) addDevices(m *api.Summary, d *report.Devices) {
	m.DeviceTaints = cut(q, "deviceTaints", deviceTaints(d.ByNode))
	rules := putLast(d.Rules, func(r report.DeviceRule) bool { return !r.SelectsEveryDevice() })
	m.DeviceTaintRules = slice.Map(cut(q, "deviceTaintRules", rules), func(r report.DeviceRule) api.DeviceTaintRule {
		return deviceTaintRule(r.Rule)
	})
	var evictions []api.RehearsedEviction
	for _, r := range rules {
		for _, p := range r.WouldEvict {
			evictions = append(evictions, api.RehearsedEviction{
				PodRef:       podRef(p.Pod),
				Node:         p.Node(),
				Rule:         r.Name,
				AfterSeconds: int64(p.After.Seconds()),
			})
		}
	}
	m.RehearsedEvictions = cut(q, "rehearsedEvictions", evictions)
}

// deviceTaintRule describes a rule in an answer.
func deviceTaintRule(r *device.Rule) api.DeviceTaintRule {
	return api.DeviceTaintRule{
		Name:                r.Name,
		Taint:               aged(&r.Taint.Applied),
		Devices:             r.Devices,
		UndeterminedDevices: r.Unsure,
		EveryDevice:         r.SelectsEveryDevice(),
	}
}

// deviceTaints sums up a list that is by node. Those that block pods come first, and those that only inform last.
func deviceTaints(byNode []report.NodeDeviceTaint) []api.DeviceTaint {
	groups := map[*report.DeviceTaint][]report.NodeDeviceTaint{}
	for _, t := range byNode {
		groups[t.Overall] = append(groups[t.Overall], t)
	}
	all := slice.Map(slices.Collect(maps.Values(groups)), deviceTaint)
	slices.SortFunc(all, func(a, b api.DeviceTaint) int {
		return cmp.Or(
			b.BlockedPods-a.BlockedPods,
			order.Bools(b.Blocks(), a.Blocks()),
			b.Devices-a.Devices,
			a.Compare(b.Taint),
		)
	})
	return all
}

// deviceTaint sums up one taint over its nodes.
func deviceTaint(group []report.NodeDeviceTaint) api.DeviceTaint {
	var devices []*device.Device
	var nodes []string
	for _, t := range group {
		devices = append(devices, t.Devices...)
		if t.Node != "" {
			nodes = append(nodes, t.Node)
		}
	}
	nodes = slices.Compact(nodes)
	oldest := slices.MinFunc(group, func(a, b report.NodeDeviceTaint) int { return a.Since.Compare(b.Since) })
	return api.DeviceTaint{
		AgedTaint:        aged(&oldest.Applied),
		Rule:             oldest.Rule,
		Devices:          len(devices),
		ExampleDevices:   slice.Map(explain.FirstFew(devices), func(d *device.Device) string { return d.ID().String() }),
		Nodes:            len(nodes),
		ExampleNodes:     orEmpty(explain.FirstFew(nodes)),
		ToleratingClaims: oldest.Overall.Explicit,
		WildcardClaims:   oldest.Overall.Wildcard,
		ExampleClaim:     oldest.Overall.ExampleClaim.String(),
		BlockedPods:      oldest.Overall.Blocked,
	}
}
