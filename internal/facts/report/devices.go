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
	"github.com/taint-exporter/taint-exporter/internal/state"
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
	overall := map[taint.Taint]*DeviceTaint{}
	onNodes := map[devicePlace]*NodeDeviceTaint{}
	for i := range b.Snapshot.Devices.Devices {
		d := &b.Snapshot.Devices.Devices[i]
		for _, t := range d.Taints {
			sum := overall[t.Taint]
			if sum == nil {
				sum = &DeviceTaint{actual: map[corev1.Taint]*device.Taint{}}
				overall[t.Taint] = sum
			}
			sum.Taint = older(sum.Taint, t)
			sum.actual[t.Actual] = t

			place := devicePlace{d.Reach().Node, d.Driver, t.Taint}
			if onNodes[place] == nil {
				onNodes[place] = &NodeDeviceTaint{Node: place.node, Driver: place.driver, Overall: sum}
			}
			onNodes[place].add(d, t)
		}
	}
	for _, blockage := range b.Blockages {
		if sum := overall[blockage.Taint]; sum != nil {
			sum.Blocked += blockage.Pods
		}
	}
	out := &b.Report.Devices
	out.Taints = slices.SortedFunc(maps.Values(overall), func(x, y *DeviceTaint) int { return x.Compare(y.Taint.Taint) })
	for _, onNode := range onNodes {
		out.ByNode = append(out.ByNode, *onNode)
	}
	slices.SortFunc(out.ByNode, func(x, y NodeDeviceTaint) int {
		return cmp.Or(cmp.Compare(x.Node, y.Node), cmp.Compare(x.Driver, y.Driver), x.Compare(y.Taint.Taint))
	})
}

type devicePlace struct {
	node, driver string
	taint        taint.Taint
}

// add takes one device's taints in a row, several of which may be shown alike.
func (n *NodeDeviceTaint) add(d *device.Device, t *device.Taint) {
	n.Taint = older(n.Taint, t)
	if len(n.Devices) == 0 || n.Devices[len(n.Devices)-1] != d {
		n.Devices = append(n.Devices, d)
	}
}

// likeClaims counts the claims that ask for the same.
type likeClaims struct {
	count int
	first record.Key
}

// addToleratingClaims works per distinct claim.
func (b *builder) addToleratingClaims() {
	distinct := map[*record.DeviceClaim]likeClaims{}
	for key, c := range state.ReportedTable(b.Snapshot, record.ResourceClaims) {
		known := distinct[c.DeviceClaim]
		distinct[c.DeviceClaim] = likeClaims{known.count + 1, firstKey(known.first, key)}
	}
	for c, claims := range distinct {
		var tolerations []corev1.Toleration
		for _, r := range slices.Concat(c.Requests...) {
			tolerations = append(tolerations, r.Tolerations.List...)
		}
		if tolerations == nil {
			continue
		}
		for _, sum := range b.Report.Devices.Taints {
			sum.countTolerating(claims, tolerations)
		}
	}
}

func (t *DeviceTaint) countTolerating(claims likeClaims, tolerations []corev1.Toleration) {
	var matching []corev1.Toleration
	for _, actual := range t.actual {
		matching = append(matching, slice.Filter(tolerations, actual.ToleratedBy)...)
	}
	switch {
	case slices.ContainsFunc(matching, func(t corev1.Toleration) bool { return t.Key != "" }):
		t.Explicit += claims.count
		t.ExampleClaim = firstKey(t.ExampleClaim, claims.first)
	case len(matching) > 0:
		t.Wildcard += claims.count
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
	for p, held := range b.ReportedDeviceHolders() {
		for _, h := range held {
			for _, t := range b.Snapshot.Devices.TaintsOf(h.DeviceID) {
				if period, _, evicts := eviction.DeviceGrace(h.Tolerations, t); evicts && rules[t] != nil {
					rules[t].wouldEvict(p, period)
				}
			}
		}
	}
	for _, r := range rules {
		slices.SortFunc(r.WouldEvict, func(x, y Rehearsed) int { return cmp.Or(cmp.Compare(x.After, y.After), x.Compare(y.Pod)) })
	}
}

// wouldEvict takes one pod's devices in a row, and keeps the shortest of their periods.
func (r *DeviceRule) wouldEvict(p *record.Pod, period time.Duration) {
	if last := len(r.WouldEvict) - 1; last >= 0 && r.WouldEvict[last].Pod == p {
		r.WouldEvict[last].After = min(r.WouldEvict[last].After, period)
		return
	}
	r.WouldEvict = append(r.WouldEvict, Rehearsed{p, period})
}
