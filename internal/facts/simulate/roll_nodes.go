package simulate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// NewNodes says how the nodes of a roll differ from those that they replace.
type NewNodes struct {
	// Pools give their taints and labels to the new nodes of that pool.
	Pools []*record.NodePool
	// Nodes give theirs, and their size. One that has only a generateName is for all new nodes, and any other for its namesake's.
	Nodes []*corev1.Node
}

// SplitNewNodes takes out of some manifests the nodes that describe a roll's new ones. The rest is to be applied beforehand.
func SplitNewNodes(set *manifest.Set, isRolled func(name string) bool) (NewNodes, *manifest.Set) {
	rest := *set
	rest.Nodes = nil
	changes := NewNodes{Pools: set.Pools}
	for _, n := range set.Nodes {
		if isForAllNodes(n) || isRolled(n.Name) {
			changes.Nodes = append(changes.Nodes, n)
		} else {
			rest.Nodes = append(rest.Nodes, n)
		}
	}
	// What is said of one node comes last, and so wins.
	slices.SortStableFunc(changes.Nodes, func(a, b *corev1.Node) int { return order.Bools(isForAllNodes(b), isForAllNodes(a)) })
	return changes, &rest
}

func isForAllNodes(n *corev1.Node) bool { return n.Name == n.GenerateName }

// change reports whether anything is said of the successor to a node, and writes that into it.
func (changes NewNodes) change(old string, successor *corev1.Node) (changed bool) {
	for _, pool := range changes.Pools {
		if successor.Labels["karpenter.sh/nodepool"] == pool.Name {
			maps.Copy(successor.Labels, pool.Spec.Template.Metadata.Labels)
			successor.Spec.Taints = record.NewNodePool(pool).Taints
			changed = true
		}
	}
	for _, written := range changes.Nodes {
		if !isForAllNodes(written) && written.Name != old {
			continue
		}
		maps.Copy(successor.Labels, written.Labels)
		// As in a patch, an empty list removes the taints, and no list leaves them.
		if written.Spec.Taints != nil {
			successor.Spec.Taints = written.Spec.Taints
		}
		if successor.Status.Allocatable == nil {
			successor.Status.Allocatable = corev1.ResourceList{}
		}
		maps.Copy(successor.Status.Allocatable, written.Status.Allocatable)
		changed = true
	}
	return changed
}

// addSuccessors returns a fork that has the new nodes too.
func (r *roll) addSuccessors(c Cluster, nodes []*state.Node) *state.Snapshot {
	installed, _ := record.CSINodes.In(c.Objects)
	var added []*state.Node
	var csiNodes []*record.CSINode
	for _, n := range nodes {
		successor := r.successorOf(c, n)
		r.successors[n] = successor
		if successor == n {
			continue
		}
		added = append(added, successor)
		if old := installed[record.Key{Name: n.Name}]; old != nil {
			csiNode := *old
			csiNode.Name = successor.Name
			csiNodes = append(csiNodes, &csiNode)
		}
	}
	fork := c.Fork(added...)
	addObjects(fork, record.CSINodes, replaceExisting, csiNodes)
	return fork
}

// successorOf returns a node like the old one, without the taints that pass. Without a surge it is the same machine, and keeps its disks.
func (r *roll) successorOf(c Cluster, old *state.Node) *state.Node {
	// No node can have this name.
	name := old.Name + "+new"
	written := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, UID: old.Record.UID, Labels: map[string]string{}}}
	hostname := old.Record.Labels.Get(corev1.LabelHostname)
	for key, value := range old.Record.Labels.All() {
		// Storage drivers repeat the node's name in topology labels of their own.
		namesOldNode := value == old.Name || key == corev1.LabelHostname || value == hostname && value != ""
		if namesOldNode && r.Surge > 0 {
			value = name
		}
		written.Labels[key] = value
	}
	for _, t := range old.Taints {
		if !t.Class.Transient() {
			written.Spec.Taints = append(written.Spec.Taints, t.Actual)
		}
	}
	if changed := r.NewNodes.change(old.Name, written); !changed && r.Surge == 0 {
		return old
	}

	n := &state.Node{}
	n.Name = name
	n.Record = record.NewNode(written)
	for _, amount := range old.Record.Allocatable {
		if _, given := written.Status.Allocatable[amount.Name]; !given {
			n.Record.Allocatable.Add(record.Amounts{amount}, 1)
		}
	}
	return n.WithTaints(slice.Map(n.Record.Taints, c.taintOfNewNode), c.Now)
}

// startPerNodePods gives a new node the pods of the DaemonSets that cover it, and those of the old node for which no DaemonSet is known.
func (r *roll) startPerNodePods(old *state.Node, node int) {
	daemonSets, known := record.DaemonSets.In(r.Objects)
	if !known {
		r.unreadable[string(record.DaemonSets)] = true
	}
	for _, ds := range daemonSets {
		if covered, _ := r.scheduler.Coverage(ds); covered.Has(node) {
			r.startDaemonPod(ds, node)
		}
	}
	for _, p := range old.Pods {
		hasNoKnownDaemonSet := p.Is(record.Mirror|record.CustomOwner) || !known
		if p.Live() && p.PerNode() && hasNoKnownDaemonSet {
			r.scheduler.Bind(p.Replacement(r.Now).With(record.Mirror), node)
		}
	}
}

// rolledDaemonSet is how the new nodes differ from the old for one DaemonSet.
type rolledDaemonSet struct {
	// change is how many more of them it covers.
	change int
	// keptOffBy is the key of a taint that keeps it off a new node.
	keptOffBy string
}

// noteCoverage counts a node that comes (+1) or goes (-1) for each DaemonSet.
func (r *roll) noteCoverage(node, sign int) {
	for _, ds := range r.DaemonSets() {
		if r.coverage[ds] == nil {
			r.coverage[ds] = &rolledDaemonSet{}
		}
		covered, keptOff := r.scheduler.Coverage(ds)
		if covered.Has(node) {
			r.coverage[ds].change += sign
		}
		if keptOff.Has(node) && sign > 0 {
			r.coverage[ds].keptOffBy = ds.Pod.Tolerations.Untolerated(r.scheduler.TaintsOf(node))[0].Key
		}
	}
}

// addDaemonSets lists those that cover more or fewer nodes after the roll.
// It is a finding if a taint of the new nodes is why they cover fewer.
func (r *roll) addDaemonSets() {
	for _, ds := range r.DaemonSets() {
		rolled := r.coverage[ds]
		if rolled == nil || rolled.change == 0 {
			continue
		}
		// A roll that stalls has nodes up whose old ones are still there.
		if rolled.change > 0 && r.stallsAt != "" {
			continue
		}
		r.daemonSets = append(r.daemonSets, DaemonSetChange{Key: ds.Key, Gained: max(0, rolled.change), Lost: max(0, -rolled.change)})
		if rolled.change < 0 && rolled.keptOffBy != "" {
			subject := report.Subject{Workload: ds.Pod.Workload, Key: rolled.keptOffBy}
			r.found.add(report.Finding{Kind: report.PodsBlocked, Subject: subject}, nil)
		}
	}
}
