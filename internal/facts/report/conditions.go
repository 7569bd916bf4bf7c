package report

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

func (b *builder) addConditions() {
	b.addOutageConditions()
	b.addCountdownConditions()
	b.addEvictedConditions()
	b.addBlockedConditions()
	b.addStrandedConditions()
	b.addStuckConditions()
	b.addDrainConditions()
	b.addExcludedConditions()
	b.addClosedCondition()
	b.addNamespaceLabels()
	b.addDoubts()
}

// addCondition works out what the conditions of every kind have in common.
func (b *builder) addCondition(c Condition) {
	if c.Kind.Timing() != Untimed {
		c.Due = b.isDue(c.Kind, c.At)
	}
	c.nodeLabels = b.labelsOfNode(c.About.Node)
	c.Example.Zone = ZoneOf(b.Snapshot, b.Node(c.Example.Node))
	b.Conditions = append(b.Conditions, c)
}

func (b *builder) labelsOfNode(name string) record.Labels {
	if n := b.Node(name); n != nil && n.Record != nil {
		return n.Record.Labels
	}
	return ""
}

// isDeviceTaint reports whether a key is that of a device's taint, and of none on the node.
func (b *builder) isDeviceTaint(node, key string) bool {
	if n := b.Node(node); n != nil && slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.Key == key }) {
		return false
	}
	return slices.ContainsFunc(b.Report.Devices.Taints, func(t *DeviceTaint) bool { return t.Key == key })
}

var outageKinds = []Kind{ZoneDown, WorkloadDown, QuorumLost, LosingAllReplicas}

// addOutageConditions takes the findings that are about a whole workload or zone already.
func (b *builder) addOutageConditions() {
	for i := range b.Findings {
		f := &b.Findings[i]
		if f.Planned || !slices.Contains(outageKinds, f.Kind) {
			continue
		}
		about := About{Workload: f.Workload}
		if f.Kind == ZoneDown {
			about = About{Zone: f.Zone}
		}
		b.addCondition(Condition{Kind: f.Kind, About: about, At: f.At, podLabels: f.Cause.PodLabels, Detail: Detail{
			Affected:  f.Cause.Affected,
			Of:        f.Cause.Of,
			Key:       f.Cause.LostTo,
			OnDevice:  b.isDeviceTaint(f.Node, f.Cause.LostTo),
			Because:   f.Cause.Because,
			BlockedBy: f.Cause.BlockedBy,
			Example:   Example{Node: f.Node},
		}})
	}
}

func (b *builder) addCountdownConditions() {
	for _, d := range b.Deadlines {
		if d.Planned {
			continue
		}
		c := Condition{Kind: CountingDown, About: About{Node: d.Node.Name}, At: d.Deadline, Detail: Detail{
			Affected: d.Pods,
			Key:      d.Key,
			OnDevice: b.isDeviceTaint(d.Node.Name, d.Key),
			Example:  Example{Node: d.Node.Name},
		}}
		b.addCondition(c)
		if b.clock.passed(d.Deadline) {
			c.Kind = EvictionOverdue
			b.addCondition(c)
		}
	}
}

func (b *builder) addEvictedConditions() {
	for _, counter := range b.EvictionCounts {
		last := counter.Last
		listedFor := max(b.Thresholds.Evicted, state.Remembered)
		if counter.Cause.Planned || b.clock.passed(last.At.Add(listedFor)) {
			continue
		}
		about := About{Workload: record.Workload{Namespace: counter.Cause.Namespace}, Taint: taint.Taint{Key: counter.Cause.Key}}
		b.addCondition(Condition{Kind: PodsEvicted, About: about, At: last.At, Detail: Detail{
			// Counted back from the last eviction, so that the number holds still until the next.
			Affected: counter.Since(last.At.Add(-min(b.Thresholds.Evicted, state.Remembered))),
			Key:      counter.Cause.Key,
			OnDevice: last.Taint.Class == taint.Device,
			Example:  Example{Workload: last.Workload, Node: last.Node},
		}})
	}
}

// addBlockedConditions adds up the two verdicts. Beyond MaxSeries, those that began last lose their namespace.
func (b *builder) addBlockedConditions() {
	var urgent []*Blockage
	for i := range b.Blockages {
		if b.Blockages[i].UrgentPods > 0 {
			urgent = append(urgent, &b.Blockages[i])
		}
	}
	slices.SortStableFunc(urgent, func(x, y *Blockage) int { return x.OldestUrgent.Compare(y.OldestUrgent) })

	places := map[About]int{}
	for _, blockage := range urgent {
		about := About{Workload: record.Workload{Namespace: blockage.Namespace}, Taint: blockage.Taint}
		if _, known := places[about]; !known && len(places) >= MaxSeries {
			about.Workload.Namespace = ""
		}
		if place, known := places[about]; known {
			b.Conditions[place].Affected += blockage.UrgentPods
			continue
		}
		places[about] = len(b.Conditions)
		example := Example{Workload: blockage.Example.Workload, Node: blockage.Blamed.ExampleNode}
		if example.Node == "" && len(blockage.Blamed.Pools) > 0 {
			example.Pool = blockage.Blamed.Pools[0]
		}
		b.addCondition(Condition{Kind: PodsBlocked, About: about, At: blockage.OldestUrgent, Detail: Detail{
			Affected: blockage.UrgentPods,
			Key:      blockage.Taint.Key,
			OnDevice: blockage.Taint.Class == taint.Device,
			Example:  example,
		}})
	}
}

func (b *builder) addStrandedConditions() {
	for _, s := range b.Strandings {
		if !s.Planned {
			detail := Detail{Affected: len(s.Pods), Key: s.Key, Example: Example{Node: s.Node.Name}}
			b.addCondition(Condition{Kind: PodsStranded, About: About{Node: s.Node.Name}, At: s.Since, Detail: detail})
		}
	}
}

func (b *builder) addStuckConditions() {
	for _, n := range b.Snapshot.Nodes {
		for i := range n.Taints {
			t := &n.Taints[i]
			if !canStick(n, t) || !isOldestOfItsKey(n, i) {
				continue
			}
			about := About{Node: n.Name, Taint: taint.Taint{Key: t.Key}}
			detail := Detail{Key: t.Key, SetBy: t.SetBy, RemovedBy: t.RemovedBy, Example: Example{Node: n.Name}}
			if t.Class == taint.Disruption {
				detail.Holder = b.HolderOn(n.Name)
			}
			b.addCondition(Condition{Kind: stuckKinds[t.Class], About: about, At: t.Since, Detail: detail})
		}
	}
}

func (b *builder) addDrainConditions() {
	for _, d := range b.StuckDrains {
		detail := Detail{Affected: d.Held, Key: d.Taint.Key, Holder: &d.Holders[0], Example: Example{Node: d.Node.Name}}
		b.addCondition(Condition{Kind: DrainStuck, About: About{Node: d.Node.Name}, At: d.Since, Detail: detail})
	}
}

// isOldestOfItsKey picks one of a key's blocking taints, of which a node may have two.
func isOldestOfItsKey(n *state.Node, i int) bool {
	for j := range n.Taints {
		other := &n.Taints[j]
		comesFirst := cmp.Or(other.Since.Compare(n.Taints[i].Since), j-i) < 0
		if other.Key == n.Taints[i].Key && other.Blocks() && comesFirst {
			return false
		}
	}
	return true
}

// addExcludedConditions takes the custom taints alone. Beyond MaxSeries, those on the fewest nodes lose their key.
func (b *builder) addExcludedConditions() {
	var custom []*Exclusion
	for i := range b.Exclusions {
		if e := &b.Exclusions[i]; e.Class == taint.Custom && e.Nodes > 0 {
			custom = append(custom, e)
		}
	}
	slices.SortStableFunc(custom, func(x, y *Exclusion) int { return y.Nodes - x.Nodes })

	listed := map[About]bool{}
	for _, e := range custom {
		about := About{
			Workload:  record.Workload{Namespace: e.DaemonSet.Namespace},
			DaemonSet: e.DaemonSet.Name,
			Taint:     taint.Taint{Key: e.Key},
		}
		if !listed[about] && len(listed) >= MaxSeries {
			about.Taint.Key = ""
		}
		if listed[about] {
			continue
		}
		listed[about] = true
		b.addCondition(Condition{
			Kind:   DaemonSetExcluded,
			About:  about,
			Size:   float64(e.Nodes),
			Due:    e.Nodes > b.Thresholds.ExcludedNodes,
			Detail: Detail{Affected: e.Nodes, Key: e.Key},
		})
	}
}

// addClosedCondition names the commonest key among the closed nodes.
func (b *builder) addClosedCondition() {
	if len(b.Closed) == 0 {
		return
	}
	nodesWith := map[string]int{}
	for _, t := range b.Closed {
		nodesWith[t.Key]++
	}
	commonest := slices.MaxFunc(b.Closed, func(x, y NodeTaint) int { return nodesWith[x.Key] - nodesWith[y.Key] })
	b.addCondition(Condition{
		Kind:   ClusterMostlyClosed,
		Size:   b.ClosedRatio,
		Due:    b.ClosedRatio > b.Thresholds.ClosedRatio,
		Detail: Detail{Affected: nodesWith[commonest.Key], Key: commonest.Key, Example: Example{Node: commonest.Node.Name}},
	})
}

// lastNamespaces are the namespaces as they were last read.
type lastNamespaces record.Table[*record.Namespace]

// addNamespaceLabels falls back on what was last read, since an alert that lost a label would resolve and fire anew.
func (b *builder) addNamespaceLabels() {
	if len(b.NamespaceLabels) == 0 {
		return
	}
	if namespaces, known := record.Namespaces.In(b.Objects); known {
		state.Remember(b.Snapshot, lastNamespaces(namespaces))
	}
	namespaces := state.Recall[lastNamespaces](b.Snapshot)
	for i := range b.Conditions {
		c := &b.Conditions[i]
		if namespace := namespaces[record.Key{Name: c.About.Workload.Namespace}]; namespace != nil {
			c.namespaceLabels = namespace.Labels
		}
	}
}
