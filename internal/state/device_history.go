package state

import (
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// The tables of the kinds that carry device taints.
var (
	ResourceSlices   = withHistory(record.ResourceSlices, (*State).sliceTaints)
	DeviceTaintRules = withHistory(record.DeviceTaintRules, (*State).ruleTaints)
)

// placedTaint is a device's taint, without its time. The node is empty for a device that several can use.
type placedTaint struct {
	node, device string
	taint        corev1.Taint
}

func place(node, device string, t corev1.Taint) placedTaint {
	t.TimeAdded = nil
	return placedTaint{node, device, t}
}

// withHistory returns a table that also records the taints that come and go with its records, after the first list.
func withHistory[R interface {
	record.Object
	comparable
}](kind record.Kind[R], taintsOf func(*State, R) []placedTaint) Table[R] {
	plain := TableOf(kind)
	note := func(s *State, old, now R, seen Seen) {
		placed := func(r R) []placedTaint {
			if r == *new(R) {
				return nil
			}
			return taintsOf(s, r)
		}
		if _, listed := kind.In(s.objects); listed && !reflect.DeepEqual(old, now) {
			before := placed(old)
			after := placed(now)
			s.recordDeviceTaints(Removed, before, after, seen)
			s.recordDeviceTaints(Added, after, before, seen)
		}
	}
	stored := func(s *State) record.Table[R] {
		records, _ := kind.In(s.objects)
		return records
	}
	return Table[R]{
		set: func(s *State, r R, seen Seen) {
			note(s, stored(s)[r.ID()], r, seen)
			plain.set(s, r, seen)
		},
		delete: func(s *State, r R, seen Seen) {
			note(s, stored(s)[r.ID()], *new(R), seen)
			plain.delete(s, r, seen)
		},
		replace: func(s *State, all []R, seen Seen) {
			unlisted := maps.Clone(stored(s))
			for _, r := range all {
				note(s, unlisted[r.ID()], r, seen)
				delete(unlisted, r.ID())
			}
			for _, key := range slices.SortedFunc(maps.Keys(unlisted), record.Key.Compare) {
				note(s, unlisted[key], *new(R), seen)
			}
			plain.replace(s, all, seen)
		},
	}
}

func (*State) sliceTaints(slice *record.ResourceSlice) (all []placedTaint) {
	for i := range slice.Devices {
		d := device.Device{Device: &slice.Devices[i], Slice: slice}
		for _, t := range d.Device.Taints {
			all = append(all, place(d.Reach().Node, d.Name, t))
		}
	}
	return all
}

func (s *State) ruleTaints(rule *record.DeviceTaintRule) (all []placedTaint) {
	inventory := s.inventory(s.objects)
	matcher := inventory.NewMatcher()
	for i := range inventory.Devices {
		if d := &inventory.Devices[i]; matcher.Selects(rule, d.ID(), d.Device) == device.Yes {
			all = append(all, place(d.Reach().Node, "", rule.Taint))
		}
	}
	return slices.Compact(all)
}

// recordDeviceTaints makes one change of what happens to several devices of a node at once.
func (s *State) recordDeviceTaints(kind ChangeKind, taints, except []placedTaint, seen Seen) {
	excepted := map[placedTaint]bool{}
	recorded := map[placedTaint]bool{}
	for _, t := range except {
		excepted[t] = true
	}
	for _, t := range taints {
		onNode := place(t.node, "", t.taint)
		if excepted[t] || recorded[onNode] {
			continue
		}
		recorded[onNode] = true
		shown := s.describer().Taint(t.taint, "").Taint
		s.history.recordTaint(Change{At: seen.At, Happened: seen.At, Late: seen.Late, Kind: kind, Node: t.node, Taint: shown})
		if kind == Added && shown.Evicts() {
			s.devices.noteEvicting(shown.Key, seen.At)
		}
	}
}

// noteEvicting keeps a pod from being overdue the moment that a taint with an old timeAdded begins to evict it.
func (d *devices) noteEvicting(key string, at time.Time) {
	if !d.evictingFrom[key].Equal(at) {
		recent := map[string]time.Time{key: at}
		for other, from := range d.evictingFrom {
			if other != key && at.Sub(from) < time.Hour {
				recent[other] = from
			}
		}
		d.evictingFrom = recent
	}
}

// deviceCause returns the taint for which the device taint controller deleted a pod, and whether that is certain.
// By then the claim may have been released or the taint taken off, so the last resort is the node's history.
func (s *State) deviceCause(p *record.Pod, at time.Time) (cause taint.Applied, certain bool) {
	if t := eviction.DeviceTimer(device.HeldBy(p, s.objects), s.inventory(s.objects).TaintsOf); t != nil {
		return t.Device.Taint.Applied, t.Deadline().Sub(at) < timerSlack
	}
	for _, c := range slices.Backward(s.history.taintChanges) {
		evictsFromDevice := c.Taint.Class == taint.Device && c.Taint.Evicts()
		reachesPod := c.Node == p.Node() || c.Node == ""
		if evictsFromDevice && reachesPod && at.Sub(c.At) < removalMemory {
			return taint.Applied{Taint: c.Taint, Since: c.At}, false
		}
	}
	return taint.Applied{Taint: taint.Taint{Effect: corev1.TaintEffectNoExecute, Class: taint.Device}}, false
}
