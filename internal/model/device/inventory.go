// Package device joins what drivers publish with the rules that taint it, and finds devices for claims.
package device

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/resourceclaim"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Taint is a taint on a device.
type Taint struct {
	taint.Applied
	// Rule is the DeviceTaintRule that it comes from. It is empty for a driver's own.
	Rule string
}

// ToleratedBy reports whether a toleration lets a claim be allocated the device. Eviction asks for more.
func (t *Taint) ToleratedBy(toleration corev1.Toleration) bool {
	return resourceclaim.ToleratesTaint(
		resourcev1.DeviceToleration{
			Key: toleration.Key, Operator: resourcev1.DeviceTolerationOperator(toleration.Operator),
			Value: toleration.Value, Effect: resourcev1.DeviceTaintEffect(toleration.Effect),
		},
		resourcev1.DeviceTaint{Key: t.Actual.Key, Value: t.Actual.Value, Effect: resourcev1.DeviceTaintEffect(t.Actual.Effect)})
}

// Evicting returns a copy with the effect NoExecute.
func (t *Taint) Evicting() *Taint {
	evicting := *t
	evicting.Effect, evicting.Actual.Effect = corev1.TaintEffectNoExecute, corev1.TaintEffectNoExecute
	return &evicting
}

// Bars reports whether the taint keeps a request with these tolerations from the device.
func (t *Taint) Bars(ts *taint.Tolerations) bool {
	return t.Blocks() && !slices.ContainsFunc(ts.List, t.ToleratedBy)
}

// Describer classifies a device's taint.
type Describer struct {
	Describe func(corev1.Taint) taint.Applied
	// Undated stands in for the time that an API server would have filled in.
	Undated time.Time
}

// Taint describes a driver's taint, or that of the named rule.
func (d Describer) Taint(t corev1.Taint, rule string) *Taint {
	described := &Taint{d.Describe(t), rule}
	described.Class, described.RemovedBy = taint.Device, "the device's driver"
	if rule != "" {
		described.RemovedBy = "deleting the DeviceTaintRule " + rule
	}
	if described.Since, described.Source = d.Undated, taint.FromFirstSight; t.TimeAdded != nil {
		described.Since, described.Source = t.TimeAdded.Time, taint.FromTimeAdded
	}
	return described
}

// Device is one that is published now, with the taints of its slice and of the rules.
type Device struct {
	*record.Device
	Slice  *record.ResourceSlice
	Taints []*Taint
	// doubtful says that its pool is incomplete, or that a rule may select it.
	doubtful bool
}

// ID returns the device's full name.
func (d *Device) ID() record.DeviceID {
	return record.DeviceID{DevicePool: d.Slice.DevicePool, Name: d.Name}
}

// Reach returns the nodes that can use it.
func (d *Device) Reach() record.Reach { return *cmp.Or(d.Device.Reach, &d.Slice.Reach) }

// Rule is a DeviceTaintRule, and what it selects.
type Rule struct {
	*record.DeviceTaintRule
	Taint *Taint
	// Devices counts the published ones that it selects, and Unsure those that it may.
	Devices, Unsure int
}

// Inventory is a cluster's devices. It never changes, and its zero value is a cluster that has none.
type Inventory struct {
	// Devices is by driver and pool.
	Devices []Device
	// Rules is by name.
	Rules []*Rule
	// Tainted and Evicting say whether there is any taint, and any with the effect NoExecute.
	Tainted, Evicting bool

	pools map[record.DevicePool][2]int32 // where each starts and ends in Devices
	// byPool has the rules that select anything. Those for any pool are under "".
	byPool  map[string][]*Rule
	classes record.Table[*record.DeviceClass]
}

// NewInventory joins the slices and the rules among the objects.
func NewInventory(objects record.Objects, describer Describer) *Inventory {
	v := &Inventory{byPool: map[string][]*Rule{}}
	v.classes, _ = record.DeviceClasses.In(objects)
	rules, _ := record.DeviceTaintRules.In(objects)
	for _, r := range slices.SortedFunc(maps.Values(rules), func(a, b *record.DeviceTaintRule) int { return a.Compare(b.Key) }) {
		rule := &Rule{DeviceTaintRule: r, Taint: describer.Taint(r.Taint, r.Name)}
		if v.Rules = append(v.Rules, rule); r.Selector != nil {
			pool := *cmp.Or(r.Selector.Pool, new(""))
			v.byPool[pool] = append(v.byPool[pool], rule)
			v.note(rule.Taint)
		}
	}
	v.addSlices(objects, describer)
	return v
}

func (v *Inventory) note(t *Taint) { v.Tainted, v.Evicting = true, v.Evicting || t.Evicts() }

func (v *Inventory) addSlices(objects record.Objects, describer Describer) {
	table, _ := record.ResourceSlices.In(objects)
	all, devices := make([]*record.ResourceSlice, 0, len(table)), 0
	for _, s := range table {
		all, devices = append(all, s), devices+len(s.Devices)
	}
	slices.SortFunc(all, func(a, b *record.ResourceSlice) int {
		if a.DevicePool != b.DevicePool {
			return cmp.Or(strings.Compare(a.Driver, b.Driver), strings.Compare(a.Pool, b.Pool))
		}
		return cmp.Or(cmp.Compare(b.Generation, a.Generation), a.Compare(b.Key))
	})
	v.Devices, v.pools = make([]Device, 0, devices), make(map[record.DevicePool][2]int32, len(all))
	matcher := v.NewMatcher()
	for len(all) > 0 {
		latest, current, start := all[0], 0, len(v.Devices)
		for ; len(all) > 0 && all[0].DevicePool == latest.DevicePool; all = all[1:] {
			if s := all[0]; s.Generation == latest.Generation {
				current++
				for i := range s.Devices {
					v.Devices = append(v.Devices, Device{Device: &s.Devices[i], Slice: s})
				}
			}
		}
		v.pools[latest.DevicePool] = [2]int32{int32(start), int32(len(v.Devices))}
		rules := v.rulesFor(latest.DevicePool)
		for i := start; i < len(v.Devices); i++ {
			d := &v.Devices[i]
			d.doubtful = int64(current) < latest.Slices
			for _, t := range d.Device.Taints {
				d.Taints = append(d.Taints, describer.Taint(t, ""))
				v.note(d.Taints[len(d.Taints)-1])
			}
			d.apply(rules, matcher)
		}
	}
}

func (d *Device) apply(rules []*Rule, m *Matcher) {
	for _, r := range rules {
		switch m.Selects(r.DeviceTaintRule, d.ID(), d.Device) {
		case Yes:
			d.Taints = append(d.Taints, r.Taint)
			r.Devices++
		case Maybe:
			d.doubtful = true
			r.Unsure++
		}
	}
}

func (v *Inventory) rulesFor(pool record.DevicePool) []*Rule {
	if pool.Pool == "" {
		return v.byPool[""]
	}
	return slices.Concat(v.byPool[""], v.byPool[pool.Pool])
}

// Find returns a device's place in Devices, or -1.
func (v *Inventory) Find(id record.DeviceID) int {
	span := v.pools[id.DevicePool]
	for i := int(span[0]); i < int(span[1]); i++ {
		if v.Devices[i].Name == id.Name {
			return i
		}
	}
	return -1
}

// TaintsOf returns a device's taints. The rules apply even to one that is no longer published.
func (v *Inventory) TaintsOf(id record.DeviceID) []*Taint {
	if i := v.Find(id); i >= 0 {
		return v.Devices[i].Taints
	}
	rules := slice.Filter(v.rulesFor(id.DevicePool), func(r *Rule) bool { return (&Matcher{}).Selects(r.DeviceTaintRule, id, nil) == Yes })
	return slice.Map(rules, func(r *Rule) *Taint { return r.Taint })
}

// ClassFor returns the class that serves an extended resource, or nil. Of several, the newest does.
func (v *Inventory) ClassFor(resource corev1.ResourceName) (serving *record.DeviceClass) {
	if name, implicit := strings.CutPrefix(string(resource), resourcev1.ResourceDeviceClassPrefix); implicit {
		return v.classes[record.Key{Name: name}]
	}
	for _, c := range v.classes {
		if c.ExtendedResource == resource && (serving == nil || cmp.Or(serving.Created.Compare(c.Created), c.Compare(serving.Key)) < 0) {
			serving = c
		}
	}
	return serving
}

// Held is a device that a claim holds for a pod.
type Held struct {
	record.AllocatedDevice
	Claim *record.ResourceClaim
	Use   record.PodDeviceClaim
}

// Asked returns the tolerations of the request that the device serves.
func (h Held) Asked() *taint.Tolerations {
	for _, r := range slices.Concat(h.Claim.Requests...) {
		if r.Name == h.Request {
			return r.Tolerations
		}
	}
	return h.Tolerations
}

// HeldBy returns the devices that are reserved for a pod.
func HeldBy(p *record.Pod, objects record.Objects) (all []Held) {
	for _, use := range p.ResourceClaims() {
		claims, _ := record.ResourceClaims.In(objects)
		c := claims[record.Key{Namespace: p.Namespace(), Name: use.Name}]
		if c != nil && c.Serves(p) && (use.Template == "" || !c.MadeForAnother(p)) {
			for _, d := range c.Allocation.Devices {
				all = append(all, Held{d, c, use})
			}
		}
	}
	return all
}
