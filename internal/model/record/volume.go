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
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// The kinds of persistent storage.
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

	owner         UID // the hash of its controller's UID
	Deleted, Lost bool
	// SinglePodAccess is the access mode ReadWriteOncePod.
	SinglePodAccess bool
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
		Key:             Key{Namespace: intern.String(pvc.Namespace), Name: pvc.Name},
		Volume:          spec.VolumeName,
		Deleted:         pvc.DeletionTimestamp != nil,
		Lost:            pvc.Status.Phase == corev1.ClaimLost,
		SinglePodAccess: slices.Contains(spec.AccessModes, corev1.ReadWriteOncePod),
		SharedAccess:    slices.Contains(spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(spec.AccessModes, corev1.ReadOnlyMany),
	}
	if owner := metav1.GetControllerOfNoCopy(pvc); owner != nil {
		c.owner = hashUID(owner.UID)
	}
	if !isFullyBound(pvc) {
		c.Unbound = newRequest(pvc)
	}
	return c
}

// isFullyBound mirrors the scheduler's isPVCFullyBound. It also takes the phase, which a hand-written claim is likelier to have.
func isFullyBound(pvc *corev1.PersistentVolumeClaim) bool {
	_, completed := pvc.Annotations[BindCompletedAnnotation]
	return pvc.Spec.VolumeName != "" && (completed || pvc.Status.Phase == corev1.ClaimBound)
}

func newRequest(pvc *corev1.PersistentVolumeClaim) *Request {
	spec := &pvc.Spec
	r := &Request{
		UID:          pvc.UID,
		SelectedNode: pvc.Annotations[SelectedNodeAnnotation],
		Storage: Storage{
			Class:           cmp.Or(pvc.Annotations[corev1.BetaStorageClassAnnotation], valueOf(spec.StorageClassName)),
			AttributesClass: valueOf(spec.VolumeAttributesClassName),
			Bytes:           bytesOf(spec.Resources.Requests.Storage()),
			Block:           valueOf(spec.VolumeMode) == corev1.PersistentVolumeBlock,
			AccessModes:     slices.Clone(spec.AccessModes),
		},
	}
	if spec.Selector != nil {
		r.Selector = NewSelector(spec.Selector).Selector
	}
	return r
}

// BelongsTo reports whether the claim was made for this pod's ephemeral volume.
func (c *Claim) BelongsTo(p *Pod) bool { return c.owner == p.uid }

// Volume is a PersistentVolume.
type Volume struct {
	Name string
	// Driver is empty unless it is a CSI volume.
	Driver string
	// NeverAttached marks a volume that is only mounted, as a network share is, so that no dead node can hold it.
	NeverAttached bool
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
	isShare := spec.NFS != nil || spec.CephFS != nil || spec.Glusterfs != nil || spec.AzureFile != nil
	v.NeverAttached = isShare || spec.HostPath != nil || spec.Local != nil
	if spec.CSI != nil {
		v.Driver = intern.String(spec.CSI.Driver)
	}
	if spec.NodeAffinity != nil && spec.NodeAffinity.Required != nil {
		v.Topology = append(v.Topology, NewPlacement(nil, withoutFields(spec.NodeAffinity.Required)))
	}
	available := pv.Status.Phase == corev1.VolumeAvailable || pv.Status.Phase == "" // a hand-written one has no phase
	if available && pv.DeletionTimestamp == nil {
		v.Offer = newOffer(pv)
	}
	return v
}

func newOffer(pv *corev1.PersistentVolume) *Offer {
	spec := &pv.Spec
	o := &Offer{
		Labels: NewLabels(pv.Labels),
		Storage: Storage{
			Class:           cmp.Or(pv.Annotations[corev1.BetaStorageClassAnnotation], spec.StorageClassName),
			AttributesClass: valueOf(spec.VolumeAttributesClassName),
			Bytes:           bytesOf(spec.Capacity.Storage()),
			Block:           valueOf(spec.VolumeMode) == corev1.PersistentVolumeBlock,
			AccessModes:     slices.Clone(spec.AccessModes),
		},
	}
	if ref := spec.ClaimRef; ref != nil {
		o.ReservedFor = Key{Namespace: ref.Namespace, Name: ref.Name}
		o.ReservedUID = ref.UID
	}
	return o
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

var zoneLabels = []string{
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion,
}

// stableZoneLabel gives the label that took the place of a beta one.
var stableZoneLabel = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
}

// zonePlacements mirrors the VolumeZone filter. A node with none of the labels passes.
func zonePlacements(volumeLabels map[string]string) (all []*Placement) {
	absent := func(key string) Requirement { return requirement(key, corev1.NodeSelectorOpDoesNotExist) }
	for _, key := range zoneLabels {
		value, labelled := volumeLabels[key]
		if !labelled {
			continue
		}
		zones := strings.Split(value, "__")
		terms := [][]Requirement{
			slice.Map(zoneLabels, absent),
			{requirement(key, corev1.NodeSelectorOpIn, zones...)},
		}
		if stable, isBeta := stableZoneLabel[key]; isBeta {
			terms = append(terms, []Requirement{absent(key), requirement(stable, corev1.NodeSelectorOpIn, zones...)})
		}
		all = append(all, anyOf(terms...))
	}
	return all
}
