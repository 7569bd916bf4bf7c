package text

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *Question) addDevices(m *api.Summary, d *report.Devices) {
	m.DeviceTaints = Cut(q, "deviceTaints", deviceTaints(d.ByNode))
	rules := slices.SortedStableFunc(slices.Values(d.Rules), func(a, b report.DeviceRule) int {
		return order.Bools(b.SelectsEveryDevice(), a.SelectsEveryDevice())
	})
	m.DeviceTaintRules = slice.Map(Cut(q, "deviceTaintRules", rules), func(r report.DeviceRule) api.DeviceTaintRule { return DeviceTaintRule(r.Rule) })
	for _, r := range rules {
		for _, p := range r.WouldEvict {
			m.RehearsedEvictions = append(m.RehearsedEvictions, api.RehearsedEviction{
				PodRef: PodRef(p.Pod), Node: p.Node(), Rule: r.Name, AfterSeconds: int64(p.After.Seconds()),
			})
		}
	}
	m.RehearsedEvictions = Cut(q, "rehearsedEvictions", m.RehearsedEvictions)
}

// DeviceTaintRule describes a rule in an answer.
func DeviceTaintRule(r *device.Rule) api.DeviceTaintRule {
	return api.DeviceTaintRule{Name: r.Name, Taint: aged(&r.Taint.Applied), Devices: r.Devices, UndeterminedDevices: r.Unsure, EveryDevice: r.SelectsEveryDevice()}
}

func (q *Question) deviceTaintsOn(node string) []api.DeviceTaint {
	if !q.Devices.Tainted {
		return []api.DeviceTaint{}
	}
	return deviceTaints(slice.Filter(report.Of(q.Snapshot, q.Now).Devices.ByNode, func(t report.NodeDeviceTaint) bool { return t.Node == node }))
}

// deviceTaints sums up a list that is by node. Those that block pods come first, and those that only inform last.
func deviceTaints(byNode []report.NodeDeviceTaint) []api.DeviceTaint {
	groups := map[*report.DeviceTaint][]report.NodeDeviceTaint{}
	for _, t := range byNode {
		groups[t.Overall] = append(groups[t.Overall], t)
	}
	all := []api.DeviceTaint{}
	for overall, group := range groups {
		oldest := slices.MinFunc(group, func(a, b report.NodeDeviceTaint) int { return a.Since.Compare(b.Since) })
		sum := api.DeviceTaint{
			AgedTaint: aged(&oldest.Applied), Rule: oldest.Rule, BlockedPods: overall.Blocked,
			ToleratingClaims: overall.Explicit, WildcardClaims: overall.Wildcard, ExampleClaim: overall.ExampleClaim.String(),
		}
		var devices []*device.Device
		var nodes []string
		for _, t := range group {
			if devices = append(devices, t.Devices...); t.Node != "" {
				nodes = append(nodes, t.Node)
			}
		}
		nodes = slices.Compact(nodes)
		sum.Devices, sum.ExampleDevices = len(devices), slice.Map(firstFew(devices), func(d *device.Device) string { return d.ID().String() })
		sum.Nodes, sum.ExampleNodes = len(nodes), OrEmpty(firstFew(nodes))
		all = append(all, sum)
	}
	slices.SortFunc(all, func(a, b api.DeviceTaint) int {
		return cmp.Or(b.BlockedPods-a.BlockedPods, order.Bools(b.Blocks(), a.Blocks()), b.Devices-a.Devices, a.Compare(b.Taint))
	})
	return all
}
