package record

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// The kinds that say where volumes can be made and attached.
const (
	StorageClasses Kind[*StorageClass] = "storageclasses"
	CSINodes       Kind[*CSINode]      = "csinodes"
	CSIDrivers     Kind[*CSIDriver]    = "csidrivers"
	CSICapacities  Kind[*CSICapacity]  = "csistoragecapacities"
)

// Either annotation marks the class that a claim gets if it names none.
const (
	DefaultClassAnnotation     = "storageclass.kubernetes.io/is-default-class"
	BetaDefaultClassAnnotation = "storageclass.beta.kubernetes.io/is-default-class"
)

// StorageClass says when and where volumes are made.
type StorageClass struct {
	Key
	// Created decides among several default classes.
	Created time.Time
	// Provisioner is empty if the class only has volumes made by hand.
	Provisioner      string
	WaitsForConsumer bool
	Default          bool
	// Topology is nil if volumes can be made anywhere.
	Topology *Placement
}

// NewStorageClass trims a class.
func NewStorageClass(sc *storagev1.StorageClass) *StorageClass {
	c := &StorageClass{
		Key:              Key{Name: sc.Name},
		Created:          sc.CreationTimestamp.Time,
		WaitsForConsumer: valueOf(sc.VolumeBindingMode) == storagev1.VolumeBindingWaitForFirstConsumer,
		Default:          sc.Annotations[DefaultClassAnnotation] == "true" || sc.Annotations[BetaDefaultClassAnnotation] == "true",
	}
	if sc.Provisioner != "kubernetes.io/no-provisioner" {
		c.Provisioner = sc.Provisioner
	}
	if len(sc.AllowedTopologies) > 0 {
		c.Topology = anyOf(slice.Map(sc.AllowedTopologies, topologyRequirements)...)
	}
	return c
}

func topologyRequirements(term corev1.TopologySelectorTerm) []Requirement {
	return slice.Map(term.MatchLabelExpressions, func(r corev1.TopologySelectorLabelRequirement) Requirement {
		return requirement(r.Key, corev1.NodeSelectorOpIn, r.Values...)
	})
}

// CSINode is a node's volume drivers, and its limits on attached volumes.
type CSINode struct {
	Key
	// Drivers are those that have registered on the node.
	Drivers []string
	// Limits is by the name of the driver. One that is missing has no limit.
	Limits Amounts
}

// NewCSINode trims a CSINode.
func NewCSINode(node *storagev1.CSINode) *CSINode {
	n := &CSINode{Key: Key{Name: node.Name}}
	for _, d := range node.Spec.Drivers {
		n.Drivers = append(n.Drivers, intern.String(d.Name))
		if d.Allocatable != nil && d.Allocatable.Count != nil {
			driver := corev1.ResourceName(intern.String(d.Name))
			n.Limits = append(n.Limits, Amount{Name: driver, Value: int64(*d.Allocatable.Count)})
		}
	}
	return n
}

// CSIDriver says whether a driver publishes its capacity, and whether its volumes are mounted without being attached.
type CSIDriver struct {
	Key
	TracksCapacity, SkipsAttach bool
	// RequiredOnNode is its preventPodSchedulingIfMissing.
	RequiredOnNode bool
}

// NewCSIDriver trims a CSIDriver.
func NewCSIDriver(d *storagev1.CSIDriver) *CSIDriver {
	return &CSIDriver{
		Key:            Key{Name: d.Name},
		TracksCapacity: valueOf(d.Spec.StorageCapacity),
		RequiredOnNode: valueOf(d.Spec.PreventPodSchedulingIfMissing),
		SkipsAttach:    d.Spec.AttachRequired != nil && !*d.Spec.AttachRequired,
	}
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
	capacity := &CSICapacity{
		Key:   Key{Namespace: intern.String(c.Namespace), Name: c.Name},
		Class: intern.String(c.StorageClassName),
		Nodes: nodesSelectedBy(c.NodeTopology),
	}
	if size := cmp.Or(c.MaximumVolumeSize, c.Capacity); size != nil {
		capacity.Bytes = bytesOf(size)
	}
	return capacity
}

// nodesSelectedBy reads a label selector as a placement. A nil one selects no node, and an empty one all.
func nodesSelectedBy(selector *metav1.LabelSelector) *Placement {
	if selector == nil {
		return anyOf()
	}
	all := equalities(selector.MatchLabels)
	for _, r := range selector.MatchExpressions {
		all = append(all, requirement(r.Key, corev1.NodeSelectorOperator(r.Operator), r.Values...))
	}
	if len(all) == 0 {
		return NewPlacement(nil, nil)
	}
	return anyOf(all)
}
