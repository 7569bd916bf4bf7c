// Package device joins what drivers publish with the rules that taint it, and finds devices for claims.
package device

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Device is one that is published now, with the taints of its slice and of the rules.
type Device struct {
	*record.Device
	Slice  *record.ResourceSlice
	Taints []*Taint
	// uncertain is true if its pool is only partly published, or if a rule may select it.
	uncertain bool
	// counters is nil unless its pool has some.
	counters *counterPool
}

// counterPool is the counters of one pool. Its address tells it from those of other pools.
type counterPool struct{ record.Measures }

// countersOf returns nil if none of a pool's slices has counters.
func countersOf(pool []*record.ResourceSlice) (counters *counterPool) {
	for _, s := range pool {
		switch {
		case s.Counters == nil:
		case counters == nil:
			counters = &counterPool{*s.Counters}
		default:
			counters.Measures = slices.Concat(counters.Measures, *s.Counters).Sorted()
		}
	}
	return counters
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
	// Devices is sorted by driver and pool.
	Devices []Device
	// Rules is sorted by name.
	Rules []*Rule
	// Tainted and Evicting say whether there is any taint, and any with the effect NoExecute.
	Tainted, Evicting bool

	pools map[record.DevicePool]span
	// byPool has the rules that select anything. Those for any pool are under "".
	byPool  map[string][]*Rule
	classes record.Table[*record.DeviceClass]
}

// span is where a pool starts and ends in Devices.
type span struct{ start, end int32 }

// NewInventory joins the slices and the rules among the objects.
func NewInventory(objects record.Objects, describer Describer) *Inventory {
	v := &Inventory{byPool: map[string][]*Rule{}}
	v.classes, _ = record.DeviceClasses.In(objects)
	rules, _ := record.DeviceTaintRules.In(objects)
	v.addRules(rules, describer)
	published, _ := record.ResourceSlices.In(objects)
	v.addSlices(published, describer)
	return v
}

func (v *Inventory) addRules(rules record.Table[*record.DeviceTaintRule], describer Describer) {
	for _, key := range slices.SortedFunc(maps.Keys(rules), record.Key.Compare) {
		r := rules[key]
		rule := &Rule{DeviceTaintRule: r, Taint: describer.Taint(r.Taint, r.Name)}
		v.Rules = append(v.Rules, rule)
		if r.Selector == nil {
			continue
		}
		pool := ptr.Deref(r.Selector.Pool, "")
		v.byPool[pool] = append(v.byPool[pool], rule)
		v.note(rule.Taint)
	}
}

func (v *Inventory) note(t *Taint) {
	v.Tainted = true
	v.Evicting = v.Evicting || t.Evicts()
}

func (v *Inventory) addSlices(published record.Table[*record.ResourceSlice], describer Describer) {
	devices := 0
	for _, s := range published {
		devices += len(s.Devices)
	}
	v.Devices = make([]Device, 0, devices)
	v.pools = make(map[record.DevicePool]span, len(published))

	matcher := v.NewMatcher()
	rest := slices.SortedFunc(maps.Values(published), byPoolAndGeneration)
	for len(rest) > 0 {
		end := 1
		for end < len(rest) && rest[end].DevicePool == rest[0].DevicePool {
			end++
		}
		v.addPool(rest[:end], describer, matcher)
		rest = rest[end:]
	}
}

// byPoolAndGeneration puts a pool's latest generation first.
func byPoolAndGeneration(a, b *record.ResourceSlice) int {
	if a.DevicePool != b.DevicePool {
		return cmp.Or(strings.Compare(a.Driver, b.Driver), strings.Compare(a.Pool, b.Pool))
	}
	return cmp.Or(cmp.Compare(b.Generation, a.Generation), a.Compare(b.Key))
}

// addPool mirrors the scheduler's GatherPools: only the latest generation counts.
func (v *Inventory) addPool(pool []*record.ResourceSlice, describer Describer, matcher *Matcher) {
	latest := pool[0]
	isOutdated := func(s *record.ResourceSlice) bool { return s.Generation != latest.Generation }
	if i := slices.IndexFunc(pool, isOutdated); i >= 0 {
		pool = pool[:i]
	}
	incomplete := int64(len(pool)) < latest.Slices
	rules := v.rulesFor(latest.DevicePool)
	counters := countersOf(pool)
	start := len(v.Devices)
	for _, s := range pool {
		for i := range s.Devices {
			d := Device{Device: &s.Devices[i], Slice: s, uncertain: incomplete, counters: counters}
			for _, own := range d.Device.Taints {
				t := describer.Taint(own, "")
				d.Taints = append(d.Taints, t)
				v.note(t)
			}
			d.apply(rules, matcher)
			v.Devices = append(v.Devices, d)
		}
	}
	v.pools[latest.DevicePool] = span{start: int32(start), end: int32(len(v.Devices))}
}

func (d *Device) apply(rules []*Rule, m *Matcher) {
	for _, r := range rules {
		switch m.Selects(r.DeviceTaintRule, d.ID(), d.Device) {
		case Yes:
			d.Taints = append(d.Taints, r.Taint)
			r.Devices++
		case Maybe:
			d.uncertain = true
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
	pool := v.pools[id.DevicePool]
	for i := int(pool.start); i < int(pool.end); i++ {
		if v.Devices[i].Name == id.Name {
			return i
		}
	}
	return -1
}

// TaintsOf returns a device's taints. The rules apply even to one that its driver has withdrawn.
func (v *Inventory) TaintsOf(id record.DeviceID) []*Taint {
	if i := v.Find(id); i >= 0 {
		return v.Devices[i].Taints
	}
	var taints []*Taint
	for _, r := range v.rulesFor(id.DevicePool) {
		if new(Matcher).Selects(r.DeviceTaintRule, id, nil) == Yes {
			taints = append(taints, r.Taint)
		}
	}
	return taints
}

// ClassFor returns the class that serves an extended resource, or nil. Of several, the newest does.
func (v *Inventory) ClassFor(resource corev1.ResourceName) (serving *record.DeviceClass) {
	if name, implicit := strings.CutPrefix(string(resource), resourcev1.ResourceDeviceClassPrefix); implicit {
		return v.classes[record.Key{Name: name}]
	}
	for _, c := range v.classes {
		if c.ExtendedResource == resource && (serving == nil || takesPrecedence(c, serving)) {
			serving = c
		}
	}
	return serving
}

// takesPrecedence prefers the newer class, and then the first by name.
func takesPrecedence(a, b *record.DeviceClass) bool {
	return cmp.Or(b.Created.Compare(a.Created), a.Compare(b.Key)) < 0
}
