package sample

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Driver is the CSI driver of volumes and storage classes, unless they are local.
const Driver = "disk.csi.example.com"

// Mount gives the pod a volume for each claim.
func (p PodBuilder) Mount(claims ...string) PodBuilder {
	for _, claim := range claims {
		p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: claim, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim},
		}})
	}
	return p
}

// ClaimBuilder changes its claim in place.
type ClaimBuilder struct{ *corev1.PersistentVolumeClaim }

// Claim starts an unbound ReadWriteOnce claim for 10 GiB with no class, from "name" or "namespace/name".
func Claim(name string) ClaimBuilder {
	return ClaimBuilder{&corev1.PersistentVolumeClaim{
		TypeMeta: kind("v1", "PersistentVolumeClaim"), ObjectMeta: namespaced(name),
		Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending},
	}}.Size("10Gi").Access(corev1.ReadWriteOnce)
}

// Class sets the storage class.
func (c ClaimBuilder) Class(name string) ClaimBuilder {
	c.Spec.StorageClassName = &name
	return c
}

// Size sets the storage that is asked for.
func (c ClaimBuilder) Size(quantity string) ClaimBuilder {
	c.Spec.Resources.Requests = storage(quantity)
	return c
}

// Access sets the access modes.
func (c ClaimBuilder) Access(modes ...corev1.PersistentVolumeAccessMode) ClaimBuilder {
	c.Spec.AccessModes = modes
	return c
}

// SelectedNode records the node for which the scheduler has asked that a volume be made.
func (c ClaimBuilder) SelectedNode(node string) ClaimBuilder {
	metav1.SetMetaDataAnnotation(&c.ObjectMeta, "volume.kubernetes.io/selected-node", node)
	return c
}

// BoundTo binds the claim and the volume as the volume controller does, and returns both.
func (c ClaimBuilder) BoundTo(v VolumeBuilder) Cluster {
	metav1.SetMetaDataAnnotation(&c.ObjectMeta, "pv.kubernetes.io/bind-completed", "yes")
	c.Spec.VolumeName = v.Name
	c.Status.Phase = corev1.ClaimBound
	v.Spec.AccessModes = c.Spec.AccessModes
	v.Status.Phase = corev1.VolumeBound
	if c.Spec.StorageClassName != nil {
		v.Class(*c.Spec.StorageClassName)
	}
	return Of(v.ReservedFor(c.Namespace+"/"+c.Name), c)
}

// Disk makes a claim, from "name" or "namespace/name", and the volume in one zone that it is bound to.
func Disk(claim, zone string) Cluster {
	return Claim(claim).BoundTo(Volume("pv-" + strings.ReplaceAll(claim, "/", "-")).InZone(zone))
}

// VolumeBuilder changes its persistent volume in place.
type VolumeBuilder struct{ *corev1.PersistentVolume }

// Volume starts an available ReadWriteOnce CSI volume of 10 GiB that every node can reach.
func Volume(name string) VolumeBuilder {
	return VolumeBuilder{&corev1.PersistentVolume{
		TypeMeta: kind("v1", "PersistentVolume"), ObjectMeta: named("volume", name),
		Spec: corev1.PersistentVolumeSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: Driver, VolumeHandle: name},
			},
		},
		Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeAvailable},
	}}.Size("10Gi")
}

// Class sets the storage class.
func (v VolumeBuilder) Class(name string) VolumeBuilder {
	v.Spec.StorageClassName = name
	return v
}

// Size sets the capacity.
func (v VolumeBuilder) Size(quantity string) VolumeBuilder {
	v.Spec.Capacity = storage(quantity)
	return v
}

// Label sets a label. Volumes older than CSI name their zone in one.
func (v VolumeBuilder) Label(key, value string) VolumeBuilder {
	metav1.SetMetaDataLabel(&v.ObjectMeta, key, value)
	return v
}

// Require sets the node affinity.
func (v VolumeBuilder) Require(terms ...corev1.NodeSelectorTerm) VolumeBuilder {
	v.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: terms}}
	return v
}

// InZone keeps the volume to the nodes of some zones.
func (v VolumeBuilder) InZone(zones ...string) VolumeBuilder {
	return v.Require(NodesWith(corev1.LabelTopologyZone, corev1.NodeSelectorOpIn, zones...))
}

// LocalTo makes the volume a disk of one node.
func (v VolumeBuilder) LocalTo(node string) VolumeBuilder {
	v.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/mnt/" + v.Name}}
	return v.Require(NodesWith(corev1.LabelHostname, corev1.NodeSelectorOpIn, node))
}

// ReservedFor keeps the volume for the claim "name" or "namespace/name".
func (v VolumeBuilder) ReservedFor(claim string) VolumeBuilder {
	meta := namespaced(claim)
	v.Spec.ClaimRef = &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: meta.Namespace, Name: meta.Name}
	return v
}

// ClassBuilder changes its storage class in place.
type ClassBuilder struct{ *storagev1.StorageClass }

// StorageClass starts a class that waits for the first consumer, and then makes a volume in any zone.
func StorageClass(name string) ClassBuilder {
	return ClassBuilder{&storagev1.StorageClass{
		TypeMeta: kind("storage.k8s.io/v1", "StorageClass"), ObjectMeta: named("storageclass", name),
		Provisioner: Driver, VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}}
}

// Immediate has claims bound before their pods are scheduled.
func (s ClassBuilder) Immediate() ClassBuilder {
	s.VolumeBindingMode = new(storagev1.VolumeBindingImmediate)
	return s
}

// Static makes no volumes, as is usual for local ones.
func (s ClassBuilder) Static() ClassBuilder {
	s.Provisioner = "kubernetes.io/no-provisioner"
	return s
}

// InZone adds an allowed topology.
func (s ClassBuilder) InZone(zones ...string) ClassBuilder {
	s.AllowedTopologies = append(s.AllowedTopologies, corev1.TopologySelectorTerm{
		MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: corev1.LabelTopologyZone, Values: zones}},
	})
	return s
}

// CSINode says how many volumes of Driver a node can attach.
func CSINode(node string, limit int32) Cluster {
	return Objects(&storagev1.CSINode{
		TypeMeta: kind("storage.k8s.io/v1", "CSINode"), ObjectMeta: named("csinode", node),
		Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{
			{Name: Driver, NodeID: node, Allocatable: &storagev1.VolumeNodeResources{Count: &limit}},
		}},
	})
}

func storage(quantity string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(quantity)}
}

func (c ClaimBuilder) addTo(into *Cluster)  { Objects(c.PersistentVolumeClaim).addTo(into) }
func (v VolumeBuilder) addTo(into *Cluster) { Objects(v.PersistentVolume).addTo(into) }
func (s ClassBuilder) addTo(into *Cluster)  { Objects(s.StorageClass).addTo(into) }
