package verdicts

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

var (
	claim  = sample.Claim
	volume = sample.Volume
	class  = sample.StorageClass
)

func user() sample.PodBuilder { return pod("new").Mount("data") }

func inline(name string, source corev1.VolumeSource) sample.PodBuilder {
	return edit(pod(name), func(p sample.PodBuilder) { p.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}} })
}

// measured is a class whose driver publishes its capacity, with how much it has on some nodes.
func measured(name string, sizes map[string]string) sample.Cluster {
	c := class(name)
	c.Provisioner = "lvm.csi.example.com"
	typed := func(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "storage.k8s.io/v1", Kind: kind} }
	objects := []sample.Object{&storagev1.CSIDriver{
		TypeMeta:   typed("CSIDriver"),
		ObjectMeta: metav1.ObjectMeta{Name: c.Provisioner},
		Spec:       storagev1.CSIDriverSpec{StorageCapacity: new(true)},
	}}
	for node, size := range sizes {
		objects = append(objects, &storagev1.CSIStorageCapacity{
			TypeMeta:         typed("CSIStorageCapacity"),
			ObjectMeta:       metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: node},
			StorageClassName: name,
			Capacity:         new(resource.MustParse(size)),
			NodeTopology:     &metav1.LabelSelector{MatchLabels: map[string]string{host: node}},
		})
	}
	return of(c, sample.Objects(objects...))
}

func TestBoundVolumes(t *testing.T) {
	bound := func(v sample.VolumeBuilder, parts ...sample.Part) sample.Cluster {
		return of(twoZones(), claim("data").BoundTo(v), of(parts...))
	}
	changed := func(change func(sample.ClaimBuilder)) sample.Cluster {
		c := claim("data")
		defer change(c)
		return of(node("a"), c.BoundTo(volume("v")))
	}
	ebs := func(v sample.VolumeBuilder) sample.VolumeBuilder {
		v.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{
			AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "vol-1"},
		}
		return v
	}
	byName := corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{
		{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{"b"}},
	}}
	iscsi := corev1.VolumeSource{ISCSI: &corev1.ISCSIVolumeSource{TargetPortal: "10.0.0.1", IQN: "iqn.2026-01.com.example:disk"}}
	ephemeral := corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{
		VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: claim("").Spec},
	}}
	checkRules(t, []rule{
		{
			name:    "the volume's zone is tainted",
			cluster: of(twoZones("x:NoSchedule"), sample.Disk("data", "2")),
			pod:     user(),
			verdict: "blocked",
		},
		{
			name:    "a local volume",
			cluster: bound(volume("v").LocalTo("b")),
			pod:     user(),
			want:    "b",
			verdict: "fits",
		},
		{
			name:    "node affinity sees no name",
			cluster: bound(volume("v").Require(byName)),
			pod:     user(),
			want:    "a b",
			verdict: "fits",
		},
		{
			name:    "the claim is missing",
			cluster: twoZones("x:NoSchedule"),
			pod:     user(),
			verdict: "unmet_volume",
		},
		{
			name:    "an ephemeral claim is not made yet",
			cluster: twoZones(),
			pod:     inline("new", ephemeral),
			verdict: "unmet_volume",
		},
		{
			name:    "the claim is being deleted",
			cluster: changed(func(c sample.ClaimBuilder) { c.DeletionTimestamp = new(metav1.NewTime(time.Now())) }),
			pod:     user(),
			verdict: "unmet_volume",
		},
		{
			name:    "the claim is lost",
			cluster: changed(func(c sample.ClaimBuilder) { c.Status.Phase = corev1.ClaimLost }),
			pod:     user(),
			verdict: "unmet_volume",
		},
		{
			name:    "the volume is missing",
			cluster: changed(func(c sample.ClaimBuilder) { c.Spec.VolumeName = "gone" }),
			pod:     user(),
			verdict: "unmet_volume",
		},
		{
			name:    "a volumeName alone is not bound",
			pod:     user(),
			verdict: "unmet_volume",
			cluster: of(
				class("late"),
				changed(func(c sample.ClaimBuilder) {
					c.Class("late").Annotations = nil
					c.Status.Phase = corev1.ClaimPending
				}),
			),
		},

		{
			name:    "a zone label, which a node with no zone passes",
			cluster: bound(volume("v").Label(zone, "2__3"), node("bare")),
			pod:     user(),
			want:    "b bare",
			verdict: "fits",
		},
		{
			name:    "a beta label matches the node's stable one",
			cluster: bound(volume("v").Label(corev1.LabelFailureDomainBetaZone, "2")),
			pod:     user(),
			want:    "b",
			verdict: "fits",
		},
		{
			name:    "a stable label does not match the node's beta one",
			pod:     user(),
			verdict: "unmet_volume",
			cluster: of(
				node("a").Label(corev1.LabelFailureDomainBetaZone, "1"),
				claim("data").BoundTo(volume("v").Label(zone, "1")),
			),
		},
		{
			name:    "a node with a zone needs the region too",
			cluster: bound(volume("v").Label(corev1.LabelTopologyRegion, "r")),
			pod:     user(),
			verdict: "unmet_volume",
		},
		{
			name:    "an in-tree volume keeps its affinity",
			cluster: bound(ebs(volume("v").InZone("2")), sample.CSINode("a", 9), sample.CSINode("b", 9)),
			pod:     user(),
			want:    "b",
			verdict: "fits",
		},

		{
			name:    "ReadWriteOnce is not checked",
			cluster: bound(volume("v"), pod("old").Mount("data").On("a")),
			pod:     user(),
			want:    "a b",
			verdict: "fits",
		},
		{
			name:    "ReadWriteOncePod is, with a terminating user too",
			pod:     user(),
			verdict: "unmet_volume",
			cluster: of(
				twoZones(),
				claim("data").Access(corev1.ReadWriteOncePod).BoundTo(volume("v")),
				pod("old").Mount("data").On("a").Deleted(time.Now()),
			),
		},
		{
			name:    "inline disks clash on one node, which is not checked",
			cluster: of(node("a"), inline("old", iscsi).On("a")),
			pod:     inline("new", iscsi),
			verdict: "undetermined",
		},
	})
}

func TestClaimsThatWaitForAConsumer(t *testing.T) {
	waits := func(c sample.ClassBuilder, parts ...sample.Part) sample.Cluster {
		return of(twoZones(), c, claim("data").Class(c.Name), of(parts...))
	}
	local := func(name, node string) sample.VolumeBuilder { return volume(name).Class("s").LocalTo(node) }
	checkRules(t, []rule{
		{
			name:    "an Immediate claim must be bound first",
			cluster: waits(class("s").Immediate()),
			pod:     user(),
			verdict: "unmet_volume",
		},
		{
			name:    "so must one whose class is missing",
			cluster: of(twoZones(), claim("data").Class("gone")),
			pod:     user(),
			verdict: "unmet_volume",
		},
		{
			name:    "allowed topologies",
			cluster: waits(class("s").InZone("3").InZone("2")),
			pod:     user(),
			want:    "b",
			verdict: "fits",
		},
		{
			name:    "no provisioner and no volume",
			cluster: waits(class("s").Static()),
			pod:     user(),
			verdict: "unmet_volume",
		},
		{
			name:    "a free volume that is large enough",
			cluster: waits(class("s").Static(), local("small", "a").Size("1Gi"), local("v", "b")),
			pod:     user(),
			want:    "b",
			verdict: "fits",
		},
		{
			name:    "a free volume outside the allowed topologies",
			cluster: waits(class("s").InZone("3"), local("v", "b")),
			pod:     user(),
			want:    "b",
			verdict: "fits",
		},
		{
			name:    "no volume serves two claims",
			cluster: waits(class("s").Static(), claim("logs").Class("s"), local("v", "b")),
			pod:     user().Mount("logs"),
			verdict: "unmet_volume",
		},
		{
			name:    "a reserved volume rules out free ones",
			cluster: waits(class("s").Static(), local("free", "a"), local("v", "b").ReservedFor("data")),
			pod:     user(),
			want:    "b",
			verdict: "fits",
		},
		{
			name:    "but not provisioning",
			cluster: waits(class("s"), local("v", "b").ReservedFor("data")),
			pod:     user(),
			want:    "a b",
			verdict: "fits",
		},
		{
			name:    "a driver that publishes its capacity needs enough",
			pod:     user(),
			want:    "b",
			verdict: "fits",
			cluster: of(
				twoZones(),
				node("silent"),
				measured("s", map[string]string{"a": "5Gi", "b": "10Gi"}),
				claim("data").Class("s"),
			),
		},
		{
			name:    "selected-node pins the pod",
			cluster: of(twoZones("x:NoSchedule"), class("s"), claim("data").Class("s").SelectedNode("b")),
			pod:     user(),
			verdict: "blocked",
		},
		{
			name:    "and then no free volume is taken",
			pod:     user(),
			verdict: "unmet_volume",
			cluster: of(twoZones(), class("s").Static(), local("v", "b"), claim("data").Class("s").SelectedNode("b")),
		},
	})
}

func TestAttachLimits(t *testing.T) {
	full := func(limit int32, parts ...sample.Part) sample.Cluster {
		return of(
			node("a").InZone("1"),
			sample.CSINode("a", limit),
			sample.Disk("held", "1"),
			pod("old").Mount("held").On("a"),
			of(parts...),
		)
	}
	checkRules(t, []rule{
		{
			name:    "one more is too many",
			cluster: full(1, sample.Disk("data", "1")),
			pod:     user(),
			verdict: "unmet_volume",
		},
		{
			name:    "one that is yet to be made counts",
			cluster: full(1, class("s"), claim("data").Class("s")),
			pod:     user(),
			verdict: "unmet_volume",
		},
		{
			name:    "a shared volume counts once",
			cluster: full(2, sample.Disk("data", "1"), pod("older").Mount("held").On("a")),
			pod:     user().Mount("held"),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "nothing new passes a node over its limit",
			cluster: full(0),
			pod:     pod("new").Mount("held"),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "a local volume does not count",
			cluster: full(1, class("s"), claim("data").Class("s").BoundTo(volume("v").LocalTo("a"))),
			pod:     user(),
			want:    "a",
			verdict: "fits",
		},
	})
}
