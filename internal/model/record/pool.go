package record

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
)

// The kinds that describe pools.
const (
	NodePools            Kind[*Pool] = "nodepools.karpenter.sh"
	MachineDeployments   Kind[*Pool] = "machinedeployments.cluster.x-k8s.io"
	MachineSets          Kind[*Pool] = "machinesets.cluster.x-k8s.io"
	MachinePools         Kind[*Pool] = "machinepools.cluster.x-k8s.io"
	OpenShiftMachineSets Kind[*Pool] = "machinesets.machine.openshift.io"
)

// PoolKinds lists them.
var PoolKinds = []Kind[*Pool]{NodePools, MachineDeployments, MachineSets, MachinePools, OpenShiftMachineSets}

// Growth says whether a pool can add a node.
type Growth string

// The states of a pool.
const (
	MayGrow  Growth = "may_add_node"
	AtLimit  Growth = "at_limit"
	NotReady Growth = "not_ready"
	// Paused: its autoscaler leaves it alone for the time being.
	Paused Growth = "paused"
	// Fixed: no autoscaler sizes it, so it adds no node for a pod.
	Fixed Growth = "fixed"
	// UnknownGrowth: its object cannot be read.
	UnknownGrowth Growth = "unknown"
)

// Pool describes the nodes that an autoscaler could add.
type Pool struct {
	Key
	// Kind is that of its object.
	Kind                  string
	Taints, StartupTaints []corev1.Taint
	// Requirements hold for each of its nodes. Labels are among them.
	Requirements []Requirement
	// Growth is its state for a pod of any size. GrowthFor also heeds its limits.
	Growth Growth

	// Resource is the name of its kind, as a permission has it. It is set only beside Unreadable.
	Resource string
	// Unreadable, if set, is why nothing is known of the pool but its name and kind.
	Unreadable *BadField

	// One of these is set, by the autoscaler that sizes the pool, unless it is unreadable.
	karpenter *karpenterPool
	group     *nodeGroup
}

// BadField is a field of an object whose value is not of the kind that it should be.
type BadField struct {
	Path string `json:"path"`
}

// PoolObject is the part that the custom resources of pools have in common.
type PoolObject struct {
	metav1.ObjectMeta `json:"metadata"`

	// Undecoded is no field of the resource. A dump has it, since the part that was decoded must not pass for the whole.
	Undecoded *BadField `json:"undecodedField,omitempty"`
}

// SetBadField notes that the object could be decoded only in part.
func (o *PoolObject) SetBadField(path string) { o.Undecoded = &BadField{Path: path} }

// unreadablePool stands for one bad object, which must neither hide the other pools nor pass for none.
func unreadablePool(key Key, group, kind string, field *BadField) *Pool {
	resource := strings.ToLower(kind) + "s." + group
	return &Pool{Key: key, Kind: kind, Resource: resource, Growth: UnknownGrowth, Unreadable: field}
}

// Pools returns the pools of every kind as their objects describe them, in order. Karpenter's come first.
func Pools(objects Objects) (all []*Pool) {
	for _, kind := range PoolKinds {
		pools, _ := kind.In(objects)
		for _, p := range pools {
			// A MachineDeployment stands for its sets.
			if p.group == nil || p.group.deployment == "" {
				all = append(all, p)
			}
		}
	}
	slices.SortFunc(all, func(a, b *Pool) int {
		return cmp.Or(order.Bools(a.Kind != nodePoolKind, b.Kind != nodePoolKind), a.Compare(b.Key), cmp.Compare(a.Kind, b.Kind))
	})
	return all
}
