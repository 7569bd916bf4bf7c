package record

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// NodeMachine says what made a node, as far as its annotations tell. Its zero value is a node that no machine is known for.
type NodeMachine struct {
	// Cluster is Cluster API's name for the node's cluster.
	Cluster string
	// Owner is the MachineSet or the MachinePool. Its namespace may be missing.
	Owner     Key
	OwnerKind string
}

const (
	clusterNameAnnotation      = clusterAPIPrefix + "cluster-name"
	clusterNamespaceAnnotation = clusterAPIPrefix + "cluster-namespace"
	ownerNameAnnotation        = clusterAPIPrefix + "owner-name"
	ownerKindAnnotation        = clusterAPIPrefix + "owner-kind"
	openShiftMachineAnnotation = openShiftPrefix + "machine"
)

// NodeMachineAnnotations are those that are read of a node.
var NodeMachineAnnotations = []string{
	clusterNameAnnotation,
	clusterNamespaceAnnotation,
	ownerNameAnnotation,
	ownerKindAnnotation,
	openShiftMachineAnnotation,
}

func newNodeMachine(annotations map[string]string) NodeMachine {
	// OpenShift names only the machine, which is called after its set.
	if namespace, machine, found := strings.Cut(annotations[openShiftMachineAnnotation], "/"); found {
		set := Key{intern.String(namespace), intern.String(withoutSuffix(machine))}
		return NodeMachine{Owner: set, OwnerKind: machineSetKind}
	}
	if annotations[clusterNameAnnotation] == "" {
		return NodeMachine{}
	}
	return NodeMachine{
		Cluster:   intern.String(annotations[clusterNameAnnotation]),
		Owner:     Key{intern.String(annotations[clusterNamespaceAnnotation]), intern.String(annotations[ownerNameAnnotation])},
		OwnerKind: intern.String(cmp.Or(annotations[ownerKindAnnotation], machineSetKind)),
	}
}

// withoutSuffix drops the last part of a generated name. It returns "" if there is only one.
func withoutSuffix(name string) string { return name[:max(0, strings.LastIndex(name, "-"))] }

// PoolNode is a node, with its taints described.
type PoolNode struct {
	*Node
	Described []taint.Applied
}

// PoolsOfCluster is Pools as cluster-autoscaler sees them from these nodes: without
// the pools of other clusters, and with the labels, taints and size of a pool's nodes where it has any.
func PoolsOfCluster(objects Objects, nodes iter.Seq[PoolNode]) []*Pool {
	pools := Pools(objects)
	if !slices.ContainsFunc(pools, func(p *Pool) bool { return p.group != nil }) {
		return pools
	}
	byMachine := map[NodeMachine][]PoolNode{}
	for n := range nodes {
		byMachine[n.Machine] = append(byMachine[n.Machine], n)
	}
	sets, _ := MachineSets.In(objects)
	nodesOf := map[*Pool][]PoolNode{}
	for machine, nodes := range byMachine {
		if p := poolOf(machine, pools, sets); p != nil {
			nodesOf[p] = append(nodesOf[p], nodes...)
		}
	}

	isElsewhere := otherClusters(pools, slices.Collect(maps.Keys(byMachine)))
	pools = slices.DeleteFunc(pools, isElsewhere)
	for i, p := range pools {
		if p.Growth != Fixed && len(nodesOf[p]) > 0 {
			pools[i] = p.withTemplateOf(nodesOf[p], objects)
		}
	}
	return pools
}

// mayBeOf reports whether the machine is of a pool's cluster and namespace, as far as both say.
func (m NodeMachine) mayBeOf(p *Pool) bool {
	sameNamespace := m.Owner.Namespace == "" || m.Owner.Namespace == p.Namespace
	return p.group != nil && m.Cluster == p.group.cluster && sameNamespace
}

// poolOf returns the pool that owns a machine, itself or through a MachineSet, or nil.
func poolOf(m NodeMachine, pools []*Pool, sets Table[*Pool]) *Pool {
	find := func(kind, name string) *Pool {
		for _, p := range pools {
			if p.Kind == kind && p.Name == name && m.mayBeOf(p) {
				return p
			}
		}
		return nil
	}
	if p := find(m.OwnerKind, m.Owner.Name); p != nil || m.OwnerKind != machineSetKind {
		return p
	}
	if set := sets[m.Owner]; set != nil && set.group != nil {
		return find(machineDeploymentKind, set.group.deployment)
	}
	// Where the set is not at hand, its name begins with its deployment's.
	for name := withoutSuffix(m.Owner.Name); name != ""; name = withoutSuffix(name) {
		if p := find(machineDeploymentKind, name); p != nil {
			return p
		}
	}
	return nil
}

// otherClusters returns the test for a pool that a management cluster holds for another cluster.
// That is any but the one that the nodes name. If they name none, it is one that has replicas, since those are not here.
func otherClusters(pools []*Pool, machines []NodeMachine) func(*Pool) bool {
	clusterOf := func(p *Pool) Key { return Key{p.Namespace, p.group.cluster} }
	hasReplicas := map[Key]bool{}
	for _, p := range pools {
		if p.group != nil && p.group.replicas > 0 {
			hasReplicas[clusterOf(p)] = true
		}
	}
	named := slice.Filter(machines, func(m NodeMachine) bool { return m.Cluster != "" })
	return func(p *Pool) bool {
		switch {
		case p.group == nil || p.group.cluster == "":
			return false
		case len(named) == 0:
			return hasReplicas[clusterOf(p)]
		}
		return !slices.ContainsFunc(named, func(m NodeMachine) bool { return m.mayBeOf(p) })
	}
}

// withTemplateOf mirrors the autoscaler's MixedTemplateNodeInfoProvider, which copies a healthy node of the pool.
// It could be any of them, so the template has the best of each.
func (p *Pool) withTemplateOf(nodes []PoolNode, objects Objects) *Pool {
	// With no healthy node the autoscaler uses the copy that it last made.
	if healthy := slice.Filter(nodes, PoolNode.isHealthy); len(healthy) > 0 {
		nodes = healthy
	}
	copied := *p
	copied.Taints = commonTaints(nodes)
	copied.Requirements = labelsOfAny(nodes)
	copied.group = new(*p.group)
	copied.group.hasNodes = true
	copied.group.size = largestOf(nodes)
	copied.group.publishesDevices = p.group.publishesDevices || anyPublishesDevices(nodes, objects)
	return &copied
}

func (n PoolNode) isHealthy() bool {
	return !slices.ContainsFunc(n.Described, func(t taint.Applied) bool { return t.Blocks() && t.Class.Transient() })
}

// commonTaints returns the lasting taints that all the nodes have.
func commonTaints(nodes []PoolNode) (common []corev1.Taint) {
	for _, t := range nodes[0].Described {
		lacks := func(n PoolNode) bool {
			return !slices.ContainsFunc(n.Described, func(other taint.Applied) bool { return other.Actual == t.Actual })
		}
		if !t.Class.Transient() && !isStrippedFromTemplate(t.Key) && !slices.ContainsFunc(nodes, lacks) {
			common = append(common, t.Actual)
		}
	}
	slices.SortFunc(common, func(a, b corev1.Taint) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect)) })
	return common
}

// labelsOfAny allows each label the values that it has on any of the nodes.
func labelsOfAny(nodes []PoolNode) (all []Requirement) {
	values := map[string][]string{}
	for _, n := range nodes {
		for key, value := range n.Labels.All() {
			seen := values[key]
			isRepeat := len(seen) > 0 && seen[len(seen)-1] == value
			if key != corev1.LabelHostname && !isRepeat {
				values[key] = append(seen, value)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all = append(all, requirement(key, corev1.NodeSelectorOpIn, slice.SortedSet(values[key])...))
	}
	return all
}

func largestOf(nodes []PoolNode) (largest Amounts) {
	for _, n := range nodes {
		for _, a := range n.Allocatable {
			if more := a.Value - largest.Of(a.Name); more > 0 {
				largest.Add(Amounts{{Name: a.Name, Value: more}}, 1)
			}
		}
	}
	return largest
}

func anyPublishesDevices(nodes []PoolNode, objects Objects) bool {
	published, _ := ResourceSlices.In(objects)
	if len(published) == 0 {
		return false
	}
	names := map[string]bool{}
	for _, n := range nodes {
		names[n.Name] = true
	}
	for _, s := range published {
		if names[s.Node] {
			return true
		}
	}
	return false
}
