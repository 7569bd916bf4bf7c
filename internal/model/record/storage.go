package record

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// The kinds.
const (
	StorageClasses Kind[*StorageClass] = "storageclasses"
	CSINodes       Kind[*CSINode]      = "csinodes"
	CSIDrivers     Kind[*CSIDriver]    = "csidrivers"
	CSICapacities  Kind[*CSICapacity]  = "csistoragecapacities"
)

// DefaultClassAnnotation marks the class that a claim gets if it names none.
const DefaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

// StorageClass says when and where volumes are made.
type StorageClass struct {
	Key
	// Provisioner is empty if the class only has volumes made by hand.
	Provisioner               string
	WaitsForConsumer, Default bool
	// Topology is nil if volumes can be made anywhere.
	Topology *Placement
}

// NewStorageClass trims a class.
func NewStorageClass(sc *storagev1.StorageClass) *StorageClass {
	c := &StorageClass{
		Key: Key{Name: sc.Name}, Default: sc.Annotations[DefaultClassAnnotation] == "true",
		WaitsForConsumer: valueOf(sc.VolumeBindingMode) == storagev1.VolumeBindingWaitForFirstConsumer,
	}
	if sc.Provisioner != "kubernetes.io/no-provisioner" {
		c.Provisioner = sc.Provisioner
	}
	if len(sc.AllowedTopologies) > 0 {
		c.Topology = anyOf(slice.Map(sc.AllowedTopologies, func(term corev1.TopologySelectorTerm) []Requirement {
			return slice.Map(term.MatchLabelExpressions, func(r corev1.TopologySelectorLabelRequirement) Requirement {
				return requirement(r.Key, corev1.NodeSelectorOpIn, r.Values...)
			})
		})...)
	}
	return c
}

// CSINode is a node's limits on attached volumes.
type CSINode struct {
	Key
	// Limits is by the name of the driver. One that is missing has no limit.
	Limits Amounts
}

// NewCSINode trims a CSINode.
func NewCSINode(node *storagev1.CSINode) *CSINode {
	n := &CSINode{Key: Key{Name: node.Name}}
	for _, d := range node.Spec.Drivers {
		if d.Allocatable != nil && d.Allocatable.Count != nil {
			n.Limits = append(n.Limits, Amount{corev1.ResourceName(intern.String(d.Name)), int64(*d.Allocatable.Count)})
		}
	}
	return n
}

// CSIDriver says whether a driver publishes its capacity, and whether its volumes are mounted without being attached.
type CSIDriver struct {
	Key
	TracksCapacity, SkipsAttach bool
}

// NewCSIDriver trims a CSIDriver.
func NewCSIDriver(d *storagev1.CSIDriver) *CSIDriver {
	return &CSIDriver{Key{Name: d.Name}, valueOf(d.Spec.StorageCapacity), d.Spec.AttachRequired != nil && !*d.Spec.AttachRequired}
}

// CSICapacity is the largest volume that a class can make for some nodes.
type CSICapacity struct {
	Key
	Class string
	Bytes int64
	Nodes *Placement
}

// NewCSICapacity trims a CSIStorageCapacity.
func NewCSICapacity(c *storagev1.CSIStorageCapacity) *CSICapacity {
	capacity := &CSICapacity{Key: Key{intern.String(c.Namespace), c.Name}, Class: intern.String(c.StorageClassName), Nodes: anyOf()}
	if c.MaximumVolumeSize != nil {
		capacity.Bytes = c.MaximumVolumeSize.Value()
	} else if c.Capacity != nil {
		capacity.Bytes = c.Capacity.Value()
	}
	if topology := c.NodeTopology; topology != nil {
		all := equalities(topology.MatchLabels)
		for _, r := range topology.MatchExpressions {
			all = append(all, requirement(r.Key, corev1.NodeSelectorOperator(r.Operator), r.Values...))
		}
		if capacity.Nodes = NewPlacement(nil, nil); len(all) > 0 {
			capacity.Nodes = anyOf(all)
		}
	}
	return capacity
}
