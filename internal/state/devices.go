package state

import (
	"iter"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// devices is what the state keeps of them beyond their objects. Their timers follow from those, so snapshots work them out.
type devices struct {
	inventory *device.Inventory // nil once its objects have changed
	known     [3]bool           // which of its kinds could be read
	// evictingFrom has when each key last came with the effect NoExecute. Snapshots share it.
	evictingFrom map[string]time.Time
}

var inventoryKinds = [...]string{string(record.ResourceSlices), string(record.DeviceTaintRules), string(record.DeviceClasses)}

func (s *State) describer() device.Describer {
	// An inventory outlives the lock, so it must not read the state.
	catalogue := s.catalogue
	redact := s.options.RedactValues
	describe := func(t corev1.Taint) taint.Applied { return catalogue.Describe(t, redact) }
	return device.Describer{Describe: describe, Undated: s.listedAt}
}

func (s *State) inventory(objects record.Objects) *device.Inventory {
	var known [len(inventoryKinds)]bool
	for i, kind := range inventoryKinds {
		known[i] = objects[kind] != nil
	}
	if d := &s.devices; d.inventory == nil || d.known != known {
		d.inventory = device.NewInventory(objects, s.describer())
		d.known = known
	}
	return s.devices.inventory
}

// DeviceHolders yields the live pods that hold devices, with those. The namespace filters are not applied.
func (s *Snapshot) DeviceHolders() iter.Seq2[*record.Pod, []device.Held] {
	return func(yield func(*record.Pod, []device.Held) bool) {
		for r := range s.Replicas.All() {
			if !r.DeviceClaims && !slices.ContainsFunc(r.Requests.Amounts, record.Amount.Extended) {
				continue
			}
			for _, p := range r.Pods {
				held := device.HeldBy(p, s.Objects)
				if held != nil && p.Live() && !yield(p, held) {
					return
				}
			}
		}
	}
}

// timers are a node's, by the controller that keeps them.
type timers struct {
	ofNode, ofDevices map[*record.Pod]*eviction.Timer
	// taints are the node's own, and those that set the devices' timers.
	taints []taint.Applied
}

// addDeviceTimers gives each pod the earlier of its node's deadline and its devices'.
//
// The claim behind an extended resource tolerates nothing, so the controller evicts its pod at once or, in the
// releases that overlook such claims, never. Only a rule that is rehearsed counts that pod in.
func (s *Snapshot) addDeviceTimers(rehearsed record.Table[*record.DeviceTaintRule]) {
	overlooked := func(h device.Held) bool {
		return h.Use.Extended && !slices.ContainsFunc(s.Devices.TaintsOf(h.DeviceID), func(t *device.Taint) bool {
			return t.Evicts() && rehearsed[record.Key{Name: t.Rule}] != nil
		})
	}
	byNode := map[string]map[*record.Pod]*eviction.Timer{}
	for p, held := range s.DeviceHolders() {
		t := eviction.DeviceTimer(slices.DeleteFunc(held, overlooked), s.Devices.TaintsOf)
		if t == nil {
			continue
		}
		t.Known = order.Later(order.Later(s.ListedAt, s.evictingFrom[t.Key]), p.Since())
		if running := s.Node(p.Node()).DeviceTimer(p); running != nil && running.Deadline().Equal(t.Deadline()) {
			t = running
		}
		if byNode[p.Node()] == nil {
			byNode[p.Node()] = map[*record.Pod]*eviction.Timer{}
		}
		byNode[p.Node()][p] = t
	}
	for _, nodes := range [][]*Node{s.Nodes, s.Missing} {
		for i, n := range nodes {
			if byNode[n.Name] != nil || n.timers != nil {
				nodes[i] = n.withDeviceTimers(byNode[n.Name])
			}
		}
	}
}

// withDeviceTimers returns a copy in which each pod has the earlier of its node's timer and its devices'.
func (n *Node) withDeviceTimers(ofDevices map[*record.Pod]*eviction.Timer) *Node {
	both := &timers{ofNode: n.Timers, ofDevices: ofDevices, taints: slices.Clip(n.Taints)}
	if n.timers != nil {
		both.ofNode = n.timers.ofNode
	}
	copied := *n
	copied.timers = both
	copied.Timers = map[*record.Pod]*eviction.Timer{}
	maps.Copy(copied.Timers, both.ofNode)
	for _, p := range n.Pods {
		if t := ofDevices[p]; t != nil {
			copied.Timers[p] = eviction.Earliest(both.ofNode[p], t)
			both.taints = append(both.taints, t.Device.Taint.Applied)
		}
	}
	return &copied
}

// NodeTimer returns the timer that the node's own taints have started for a pod, be it its earliest or not, or nil.
func (n *Node) NodeTimer(p *record.Pod) *eviction.Timer {
	if n.timers == nil {
		return n.Timers[p]
	}
	return n.timers.ofNode[p]
}

// DeviceTimer is NodeTimer for the taints of the pod's devices.
func (n *Node) DeviceTimer(p *record.Pod) *eviction.Timer {
	if n.timers == nil {
		return nil
	}
	return n.timers.ofDevices[p]
}

func (n *Node) withDeviceTaints() []taint.Applied {
	if n.timers == nil {
		return n.Taints
	}
	return n.timers.taints
}

// WithRules returns a fork in which the rules are applied, each in place of any namesake.
func (s *Snapshot) WithRules(rules record.Table[*record.DeviceTaintRule]) *Snapshot {
	fork := s.Fork()
	known, _ := record.DeviceTaintRules.In(s.Objects)
	all := record.Table[*record.DeviceTaintRule]{}
	maps.Copy(all, known)
	maps.Copy(all, rules)
	fork.Objects[string(record.DeviceTaintRules)] = all
	fork.Devices = device.NewInventory(fork.Objects, device.Describer{Describe: s.Describe, Undated: s.ListedAt})
	fork.addDeviceTimers(rules)
	return fork
}
