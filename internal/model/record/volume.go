package record

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// The kinds.
const (
	Claims  Kind[*Claim]  = "persistentvolumeclaims"
	Volumes Kind[*Volume] = "persistentvolumes"
)

// The annotations that the scheduler reads on a claim. component-helpers has
// them too, in a package that would bring every API group into the build.
const (
	BindCompletedAnnotation = "pv.kubernetes.io/bind-completed"
	SelectedNodeAnnotation  = "volume.kubernetes.io/selected-node"
)

// Claim is a PersistentVolumeClaim.
type Claim struct {
	Key
	// Volume is the one that it is bound to, or asks for by name.
	Volume string
	// Unbound is nil once the binding is complete.
	Unbound *Request

	owner                          uint32
	Deleted, Lost, SinglePodAccess bool
	// SharedAccess says that several nodes can mount it.
	SharedAccess bool
}

// Storage is what a volume offers, or a claim asks for.
type Storage struct {
	Class, AttributesClass string
	Bytes                  int64
	Block                  bool
	AccessModes            []corev1.PersistentVolumeAccessMode
}

// Request is what an unbound claim asks for.
type Request struct {
	Storage
	UID types.UID
	// Selector is nil if any volume will do.
	Selector labels.Selector
	// SelectedNode is where its volume is being provisioned.
	SelectedNode string
}

// NewClaim trims a claim.
func NewClaim(pvc *corev1.PersistentVolumeClaim) *Claim {
	spec := &pvc.Spec
	c := &Claim{
		Key: Key{intern.String(pvc.Namespace), pvc.Name}, Volume: spec.VolumeName,
		Deleted: pvc.DeletionTimestamp != nil, Lost: pvc.Status.Phase == corev1.ClaimLost,
		SinglePodAccess: slices.Contains(spec.AccessModes, corev1.ReadWriteOncePod),
		SharedAccess:    slices.Contains(spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(spec.AccessModes, corev1.ReadOnlyMany),
	}
	if owner := metav1.GetControllerOfNoCopy(pvc); owner != nil {
		c.owner = hashUID(owner.UID)
	}
	if _, completed := pvc.Annotations[BindCompletedAnnotation]; c.Volume != "" && (completed || pvc.Status.Phase == corev1.ClaimBound) {
		return c
	}
	c.Unbound = &Request{UID: pvc.UID, SelectedNode: pvc.Annotations[SelectedNodeAnnotation], Storage: Storage{
		Class: cmp.Or(pvc.Annotations[corev1.BetaStorageClassAnnotation], valueOf(spec.StorageClassName)), AttributesClass: valueOf(spec.VolumeAttributesClassName),
		Bytes: spec.Resources.Requests.Storage().Value(), Block: valueOf(spec.VolumeMode) == corev1.PersistentVolumeBlock,
		AccessModes: slices.Clone(spec.AccessModes),
	}}
	if spec.Selector != nil {
		c.Unbound.Selector = NewSelector(spec.Selector).Selector
	}
	return c
}

// BelongsTo reports whether the claim was made for this pod's ephemeral volume.
func (c *Claim) BelongsTo(p *Pod) bool { return c.owner == p.uid }

func valueOf[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// Volume is a PersistentVolume.
type Volume struct {
	Name string
	// Driver is empty unless it is a CSI volume.
	Driver string
	// Topology must all hold on a node that mounts it.
	Topology []*Placement
	// Offer is nil once it is bound, released or being deleted.
	Offer *Offer
}

// ID implements Object.
func (v *Volume) ID() Key { return Key{Name: v.Name} }

// Offer is a volume that a claim could yet be bound to.
type Offer struct {
	Storage
	Labels Labels
	// ReservedFor is the claim that its claimRef names, if any.
	ReservedFor Key
	ReservedUID types.UID
}

// NewVolume trims a volume.
func NewVolume(pv *corev1.PersistentVolume) *Volume {
	spec := &pv.Spec
	v := &Volume{Name: pv.Name, Topology: zonePlacements(pv.Labels)}
	if spec.CSI != nil {
		v.Driver = intern.String(spec.CSI.Driver)
	}
	if spec.NodeAffinity != nil && spec.NodeAffinity.Required != nil {
		v.Topology = append(v.Topology, NewPlacement(nil, withoutFields(spec.NodeAffinity.Required)))
	}
	// One with no phase is hand-written.
	if phase := pv.Status.Phase; pv.DeletionTimestamp == nil && (phase == corev1.VolumeAvailable || phase == "") {
		v.Offer = &Offer{Labels: NewLabels(pv.Labels), Storage: Storage{
			Class: cmp.Or(pv.Annotations[corev1.BetaStorageClassAnnotation], spec.StorageClassName), AttributesClass: valueOf(spec.VolumeAttributesClassName),
			Bytes: spec.Capacity.Storage().Value(), Block: valueOf(spec.VolumeMode) == corev1.PersistentVolumeBlock,
			AccessModes: slices.Clone(spec.AccessModes),
		}}
		if ref := spec.ClaimRef; ref != nil {
			v.Offer.ReservedFor, v.Offer.ReservedUID = Key{ref.Namespace, ref.Name}, ref.UID
		}
	}
	return v
}

// withoutFields mirrors CheckNodeAffinity, which knows a node's labels and not its name. Nil allows every node.
func withoutFields(required *corev1.NodeSelector) *corev1.NodeSelector {
	required = required.DeepCopy()
	for i, term := range required.NodeSelectorTerms {
		if len(term.MatchFields) > 0 && len(term.MatchExpressions) == 0 {
			return nil
		}
		required.NodeSelectorTerms[i].MatchFields = nil
	}
	return required
}

// zoneLabels has each beta label two places after its successor.
var zoneLabels = []string{
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion,
}

// zonePlacements mirrors the VolumeZone filter. A node with none of the labels passes.
func zonePlacements(volumeLabels map[string]string) (all []*Placement) {
	for i, key := range zoneLabels {
		value, ok := volumeLabels[key]
		if !ok {
			continue
		}
		var unlabelled []Requirement
		for _, key := range zoneLabels {
			unlabelled = append(unlabelled, requirement(key, corev1.NodeSelectorOpDoesNotExist))
		}
		in := func(key string) Requirement {
			return requirement(key, corev1.NodeSelectorOpIn, strings.Split(value, "__")...)
		}
		terms := [][]Requirement{unlabelled, {in(key)}}
		if i >= 2 {
			terms = append(terms, []Requirement{unlabelled[i], in(zoneLabels[i-2])})
		}
		all = append(all, anyOf(terms...))
	}
	return all
}
