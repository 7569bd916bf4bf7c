package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Devices is what is known of the taints on devices.
type Devices struct {
	// Taints has each as it is shown. ByNode has it once for each node and driver, and under no node for the devices that several share.
	Taints []*DeviceTaint
	ByNode []NodeDeviceTaint
	Rules  []DeviceRule
}

// DeviceTaint is a taint across all devices.
type DeviceTaint struct {
	// Taint is as on the device that has had it longest.
	*device.Taint
	// Explicit and Wildcard are the claims that could be allocated such a device: by its key, and only by an empty key.
	Explicit, Wildcard int
	// ExampleClaim is the first of the explicit ones.
	ExampleClaim record.Key
	// Blocked counts the pending pods that blame it.
	Blocked int

	actual map[corev1.Taint]*device.Taint // several may be shown alike
}

// NodeDeviceTaint is one driver's devices on a node that carry a taint.
type NodeDeviceTaint struct {
	Node, Driver string
	// Taint is as on the device that has had it longest, and Overall is the same across the cluster.
	*device.Taint
	Overall *DeviceTaint
	Devices []*device.Device
}

// DeviceRule is a DeviceTaintRule.
type DeviceRule struct {
	*device.Rule
	// WouldEvict has, for the effect None, the pods that NoExecute would evict, soonest first.
	WouldEvict []Rehearsed
}

// Rehearsed is a pod that a rule would evict, and how long it could stay.
type Rehearsed struct {
	*record.Pod
	After time.Duration
}

func (b *builder) addDevices() {
	inventory := b.Snapshot.Devices
	b.Report.Devices.Rules = slice.Map(inventory.Rules, func(r *device.Rule) DeviceRule { return DeviceRule{Rule: r} })
	if inventory.Tainted {
		b.addDeviceTaints()
		b.addToleratingClaims()
		b.rehearseRules()
	}
}

func older(known, t *device.Taint) *device.Taint {
	if known == nil || t.Since.Before(known.Since) {
		return t
	}
	return known
}

func (b *builder) addDeviceTaints() {
	type place struct {
		node, driver string
		taint        taint.Taint
	}
	out, overall, places := &b.Report.Devices, map[taint.Taint]*DeviceTaint{}, map[place]int{}
	for i := range b.Snapshot.Devices.Devices {
		d := &b.Snapshot.Devices.Devices[i]
		for _, t := range d.Taints {
			if overall[t.Taint] == nil {
				overall[t.Taint] = &DeviceTaint{actual: map[corev1.Taint]*device.Taint{}}
			}
			sum, where := overall[t.Taint], place{d.Reach().Node, d.Driver, t.Taint}
			sum.Taint, sum.actual[t.Actual] = older(sum.Taint, t), t
			at, known := places[where]
			if !known {
				at, out.ByNode = len(out.ByNode), append(out.ByNode, NodeDeviceTaint{Node: where.node, Driver: where.driver, Overall: sum})
				places[where] = at
			}
			on := &out.ByNode[at]
			if on.Taint = older(on.Taint, t); !known || on.Devices[len(on.Devices)-1] != d {
				on.Devices = append(on.Devices, d)
			}
		}
	}
	out.Taints = slices.SortedFunc(maps.Values(overall), func(x, y *DeviceTaint) int { return x.Compare(y.Taint.Taint) })
	slices.SortFunc(out.ByNode, func(x, y NodeDeviceTaint) int {
		return cmp.Or(cmp.Compare(x.Node, y.Node), cmp.Compare(x.Driver, y.Driver), x.Compare(y.Taint.Taint))
	})
	for _, blockage := range b.Blockages {
		if sum := overall[blockage.Taint]; sum != nil {
			sum.Blocked += blockage.Pods
		}
	}
}

// addToleratingClaims works per distinct claim.
func (b *builder) addToleratingClaims() {
	type alike struct {
		claims int
		first  record.Key
	}
	claims, _ := record.ResourceClaims.In(b.Objects)
	distinct := map[*record.DeviceClaim]alike{}
	for key, c := range claims {
		if some := distinct[c.DeviceClaim]; b.Reports(key.Namespace) {
			distinct[c.DeviceClaim] = alike{some.claims + 1, firstKey(some.first, key)}
		}
	}
	for c, some := range distinct {
		var tolerations []corev1.Toleration
		for _, r := range slices.Concat(c.Requests...) {
			tolerations = append(tolerations, r.Tolerations.List...)
		}
		if tolerations == nil {
			continue
		}
		for _, sum := range b.Report.Devices.Taints {
			var matching []corev1.Toleration
			for _, t := range sum.actual {
				matching = append(matching, slice.Filter(tolerations, t.ToleratedBy)...)
			}
			if slices.ContainsFunc(matching, func(t corev1.Toleration) bool { return t.Key != "" }) {
				sum.Explicit, sum.ExampleClaim = sum.Explicit+some.claims, firstKey(sum.ExampleClaim, some.first)
			} else if len(matching) > 0 {
				sum.Wildcard += some.claims
			}
		}
	}
}

func firstKey(known, key record.Key) record.Key {
	if known.Name == "" || key.Compare(known) < 0 {
		return key
	}
	return known
}

func (b *builder) rehearseRules() {
	rules := map[*device.Taint]*DeviceRule{}
	for i := range b.Report.Devices.Rules {
		if r := &b.Report.Devices.Rules[i]; !r.Taint.Blocks() {
			rules[r.Taint] = r
		}
	}
	if len(rules) == 0 {
		return
	}
	for p, held := range b.DeviceHolders() {
		for _, h := range held {
			for _, t := range b.Snapshot.Devices.TaintsOf(h.DeviceID) {
				period, _, evicts := eviction.DeviceGrace(h.Tolerations, t)
				switch r := rules[t]; {
				case r == nil || !evicts || !b.Reports(p.Namespace()):
				case len(r.WouldEvict) > 0 && r.WouldEvict[len(r.WouldEvict)-1].Pod == p:
					last := &r.WouldEvict[len(r.WouldEvict)-1]
					last.After = min(last.After, period)
				default:
					r.WouldEvict = append(r.WouldEvict, Rehearsed{p, period})
				}
			}
		}
	}
	for _, r := range rules {
		slices.SortFunc(r.WouldEvict, func(x, y Rehearsed) int { return cmp.Or(cmp.Compare(x.After, y.After), x.Compare(y.Pod)) })
	}
}
