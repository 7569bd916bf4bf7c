package kinds

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

const withoutStorage = "pods whose volumes depend on them are undetermined"

var claims = kept(record.Claims,
	Resource{Kind: "PersistentVolumeClaim", Namespaced: true, Without: withoutStorage},
	schema[corev1.PersistentVolumeClaim, *record.Claim]{
		versions: v1, trim: record.NewClaim,
		mask: maskOf[corev1.PersistentVolumeClaim]("ObjectMeta.CreationTimestamp", "ObjectMeta.DeletionTimestamp",
			"ObjectMeta.OwnerReferences", "Spec", "Status.Phase").
			Mentioning("ObjectMeta.Annotations", record.BindCompletedAnnotation,
				record.SelectedNodeAnnotation, corev1.BetaStorageClassAnnotation),
	})

var volumes = kept(record.Volumes,
	Resource{Kind: "PersistentVolume", Without: withoutStorage},
	schema[corev1.PersistentVolume, *record.Volume]{
		versions: v1, trim: record.NewVolume,
		mask: maskOf[corev1.PersistentVolume]("ObjectMeta.DeletionTimestamp", "ObjectMeta.Labels", "Status.Phase",
			"Spec.PersistentVolumeSource.CSI.Driver", "Spec.NodeAffinity", "Spec.StorageClassName", "Spec.VolumeAttributesClassName",
			"Spec.PersistentVolumeSource.NFS.Path", "Spec.PersistentVolumeSource.CephFS.Monitors",
			"Spec.PersistentVolumeSource.Glusterfs.Path",
			"Spec.PersistentVolumeSource.AzureFile.ShareName", "Spec.PersistentVolumeSource.HostPath.Path",
			"Spec.PersistentVolumeSource.Local.Path",
			"Spec.Capacity", "Spec.VolumeMode", "Spec.AccessModes", "Spec.ClaimRef").
			Mentioning("ObjectMeta.Annotations", corev1.BetaStorageClassAnnotation),
	})

var storageClasses = kept(record.StorageClasses,
	Resource{Group: storagev1.GroupName, Kind: "StorageClass", Without: withoutStorage},
	schema[storagev1.StorageClass, *record.StorageClass]{
		versions: v1, trim: record.NewStorageClass,
		mask: maskOf[storagev1.StorageClass]("ObjectMeta.CreationTimestamp", "Provisioner", "VolumeBindingMode", "AllowedTopologies").
			Mentioning("ObjectMeta.Annotations", record.DefaultClassAnnotation, record.BetaDefaultClassAnnotation),
	})

var csiNodes = kept(record.CSINodes,
	Resource{Group: storagev1.GroupName, Kind: "CSINode", Without: withoutStorage},
	schema[storagev1.CSINode, *record.CSINode]{versions: v1, trim: record.NewCSINode, mask: maskOf[storagev1.CSINode]("Spec")})

var csiDrivers = kept(record.CSIDrivers,
	Resource{Group: storagev1.GroupName, Kind: "CSIDriver", Without: withoutStorage},
	schema[storagev1.CSIDriver, *record.CSIDriver]{versions: v1, trim: record.NewCSIDriver, mask: maskOf[storagev1.CSIDriver]("Spec")})

var csiCapacities = kept(record.CSICapacities,
	Resource{Group: storagev1.GroupName, Kind: "CSIStorageCapacity", Namespaced: true, Without: withoutStorage},
	schema[storagev1.CSIStorageCapacity, *record.CSICapacity]{
		versions: v1, trim: record.NewCSICapacity,
		mask: maskOf[storagev1.CSIStorageCapacity]("StorageClassName", "Capacity", "MaximumVolumeSize", "NodeTopology"),
	})
