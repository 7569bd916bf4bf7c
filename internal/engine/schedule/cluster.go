package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Cluster is what the scheduler sees. A Scheduler changes nothing in it.
type Cluster struct {
	Nodes   []*Node // by name
	Unbound []*record.Pod
	// Replicas has the unfinished pods of the nodes.
	Replicas record.PodsByTemplate
	Pools    []Pool
	Devices  *device.Inventory
	Objects  record.Objects
	// FromFiles is true if the objects were saved, so that a kind may be missing only because the cluster does not serve it.
	FromFiles bool
}

// Node is a node with its taints and its pods.
type Node struct {
	Name   string
	Record *record.Node
	Taints []taint.Applied
	Pods   []*record.Pod
	// Used is what the unfinished pods request. Terminating counts those that are being deleted, and Mounts their volume claims.
	Used                record.Amounts
	Terminating, Mounts int
}

// Pool is a pool with its taints described.
type Pool struct {
	*record.Pool
	Taints []taint.Applied
}

// FargateScheduler has a node made for each of its pods.
const FargateScheduler = "fargate-scheduler"

// Parked reports a node that was shut down on purpose, to be started when it is needed.
func (n *Node) Parked() bool {
	isShutdown := func(t taint.Applied) bool { return t.Key == taint.ShutdownKey }
	isWork := func(p *record.Pod) bool { return !p.PerNode() && !p.Is(record.Finished) }
	return slices.ContainsFunc(n.Taints, isShutdown) && !slices.ContainsFunc(n.Pods, isWork)
}

// PodOf returns a DaemonSet's live pod on the node, or nil.
func (n *Node) PodOf(ds *record.DaemonSet) *record.Pod {
	for _, p := range n.Pods {
		if p.Workload == ds.Pod.Workload && p.Live() {
			return p
		}
	}
	return nil
}
