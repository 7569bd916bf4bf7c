package record

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	// Fixed: no autoscaler sizes it, so it adds no node for a pod.
	Fixed Growth = "fixed"
	// UnknownGrowth: its object cannot be read.
	UnknownGrowth Growth = "unknown"
)

// Pool describes the nodes that an autoscaler could add.
type Pool struct {
	Key
	// Kind is that of its object. It is empty for a set that another pool owns, which stands for it.
	Kind                  string
	Taints, StartupTaints []corev1.Taint
	// Requirements hold for each of its nodes. Labels are among them.
	Requirements []Requirement
	// Size is what one node has, as far as the pool says.
	Size Amounts
	// Resources is all that its nodes are known to offer. It is nil where nothing is known.
	Resources []corev1.ResourceName
	// PublishesDevices says that its nodes are known to run a driver for device claims.
	PublishesDevices bool
	Growth           Growth
	// Resource is the name of its kind, as a permission has it. It is set only beside Unreadable.
	Resource string
	// Unreadable, if set, is why nothing is known of the pool but its name and kind.
	Unreadable *BadField
}

// Holds reports whether nothing that is known of the pool's nodes makes them too small.
func (p *Pool) Holds(requests Amounts) bool {
	for _, a := range requests {
		size := p.Size.Of(a.Name)
		tooSmall := size > 0 && size < a.Value
		notOffered := a.Extended() && p.Resources != nil && !slices.Contains(p.Resources, a.Name)
		if tooSmall || notOffered {
			return false
		}
	}
	return true
}

// BadField is a field of an object whose value is not of the kind that it should be.
type BadField struct{ Path string }

// PoolObject is the part that the custom resources of pools have in common.
type PoolObject struct {
	metav1.ObjectMeta `json:"metadata"`

	badField *BadField
}

// SetBadField notes that the object could be decoded only in part.
func (o *PoolObject) SetBadField(path string) { o.badField = &BadField{Path: path} }

// unreadablePool stands for one bad object, which must neither hide the other pools nor pass for none.
func unreadablePool(key Key, group, kind string, field *BadField) *Pool {
	resource := strings.ToLower(kind) + "s." + group
	return &Pool{Key: key, Kind: kind, Resource: resource, Growth: UnknownGrowth, Unreadable: field}
}

// Pools returns the pools of every kind, in order.
func Pools(objects Objects) (all []*Pool) {
	for _, kind := range PoolKinds {
		pools, _ := kind.In(objects)
		for _, p := range pools {
			if p.Kind != "" {
				all = append(all, p)
			}
		}
	}
	slices.SortFunc(all, func(a, b *Pool) int { return cmp.Or(a.Compare(b.Key), cmp.Compare(a.Kind, b.Kind)) })
	return all
}
