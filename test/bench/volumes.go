package main

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	diskDriver = "disk.csi.example.com"
	diskClass  = "standard"
)

func storageClass() *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:        metav1.ObjectMeta{Name: diskClass},
		Provisioner:       diskDriver,
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
}

// claim is that of a StatefulSet's pod, and volume the zonal disk that is bound to it.
type (
	claim  struct{ namespace, name, app, zone string }
	volume struct{ claim }
)

func (p pod) claim() claim { return claim{p.namespace, "data-" + p.name(), p.workload, p.diskZone} }

var (
	oneWriter = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	diskSize  = corev1.ResourceList{corev1.ResourceStorage: mebibytes(20 << 10)}
)

func (c claim) key() string { return cachedClaims.prefix + c.namespace + "/" + c.name }

func (c claim) volumeName() string { return "pvc-" + string(uid(c.key())) }

func (c claim) value() []byte {
	o := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: c.namespace, Name: c.name, UID: uid(c.key()), CreationTimestamp: aDayAgo,
			Labels: map[string]string{"app": c.app}, Finalizers: []string{"kubernetes.io/pvc-protection"},
			Annotations: map[string]string{
				"pv.kubernetes.io/bind-completed": "yes", "pv.kubernetes.io/bound-by-controller": "yes",
				"volume.kubernetes.io/storage-provisioner": diskDriver,
			},
		},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: oneWriter, StorageClassName: new(diskClass), VolumeName: c.volumeName(),
			Resources: corev1.VolumeResourceRequirements{Requests: diskSize},
		},
		Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, AccessModes: oneWriter, Capacity: diskSize},
	}
	o.ManagedFields = managedFields("claim", &o.Spec, &o.Status)
	return encode("v1", "PersistentVolumeClaim", o)
}

func (v volume) key() string { return cachedVolumes.prefix + v.volumeName() }

func (v volume) value() []byte {
	inZone := corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{v.zone}}
	o := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name: v.volumeName(), UID: uid(v.key()), CreationTimestamp: aDayAgo, Finalizers: []string{"kubernetes.io/pv-protection"},
			Annotations: map[string]string{"pv.kubernetes.io/provisioned-by": diskDriver},
		},
		Spec: corev1.PersistentVolumeSpec{
			AccessModes:      oneWriter,
			Capacity:         diskSize,
			StorageClassName: diskClass,
			ClaimRef: &corev1.ObjectReference{
				APIVersion: "v1",
				Kind:       "PersistentVolumeClaim",
				Namespace:  v.namespace,
				Name:       v.name,
				UID:        uid(v.claim.key()),
			},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: diskDriver, VolumeHandle: "vol-" + digest(v.key())[:17], FSType: "ext4"},
			},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{inZone}}},
			}},
		},
		Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeBound},
	}
	o.ManagedFields = managedFields("volume", &o.Spec, &o.Status)
	return encode("v1", "PersistentVolume", o)
}

// csiNode says how many disks the node of that name can attach.
type csiNode string

func (n csiNode) key() string { return cachedCSINodes.prefix + string(n) }

func (n csiNode) value() []byte {
	return encode("storage.k8s.io/v1", "CSINode", &storagev1.CSINode{
		ObjectMeta: metav1.ObjectMeta{Name: string(n), UID: uid(n.key()), CreationTimestamp: aDayAgo},
		Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{
			Name: diskDriver, NodeID: string(uid(string(n))), TopologyKeys: []string{corev1.LabelTopologyZone},
			Allocatable: &storagev1.VolumeNodeResources{Count: new(int32(25))},
		}}},
	})
}
