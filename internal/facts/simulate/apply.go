package simulate

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// applied is a fork of the cluster with the objects of some manifests in it, but for the pods of their workloads.
type applied struct {
	Cluster
	set       *manifest.Set
	admission *manifest.Admitter

	// pools are those of the manifests, as the fork has them.
	pools []*record.Pool
	// defaultClass is the storage class of a claim that names none, or nil.
	defaultClass *string
	// ownClaims are those of the manifests.
	ownClaims record.Table[*record.Claim]
}

// apply mirrors kubectl apply. installed is what the cluster's admission consults.
func (c Cluster) apply(set *manifest.Set, installed manifest.Admission) *applied {
	c.Snapshot = c.Fork(slice.Map(set.Nodes, c.appliedNode)...)
	a := &applied{Cluster: c, set: set, admission: manifest.NewAdmitter(c.Snapshot, installed, set)}
	a.addPools()
	a.addNamespaces()
	a.addStorage()
	addObjects(a.Snapshot, record.ResourceClaimTemplates, replaceExisting,
		slice.Map(set.DeviceClaimTemplates, record.NewResourceClaimTemplate))
	addObjects(a.Snapshot, record.ResourceClaims, keepExisting, slice.Map(set.DeviceClaims, record.NewResourceClaim))
	return a
}

// appliedNode returns a node of the manifests. One that exists keeps its pods, and what the manifest leaves unsaid.
func (c Cluster) appliedNode(written *corev1.Node) *state.Node {
	var n state.Node
	if existing := c.Node(written.Name); existing != nil {
		n = *existing
	}
	old := n.Record

	// Without the labels that every kubelet sets, most DaemonSets would not so much as select it.
	implied := map[string]string{corev1.LabelHostname: written.Name, corev1.LabelOSStable: "linux"}
	if old != nil {
		maps.Insert(implied, old.Labels.All())
	}
	written = written.DeepCopy()
	written.Labels = labels.Merge(implied, written.Labels)

	n.Name = written.Name
	n.Record = record.NewNode(written)
	if old != nil && len(n.Record.Allocatable) == 0 {
		n.Record.UID = old.UID
		n.Record.Allocatable = old.Allocatable
	}
	return n.WithTaints(slice.Map(n.Record.Taints, c.taintOfNewNode), c.Now)
}

func (c Cluster) taintOfNewNode(t corev1.Taint) taint.Applied {
	described := c.Describe(t)
	described.Since = c.Now
	described.Source = taint.FromFirstSight
	return described
}

// addPools leaves a pool that exists its nodes, and its readiness.
func (a *applied) addPools() {
	// The fork's NodePools are in this order, but under redaction they have lost their names.
	installed := record.Pools(a.Objects)
	a.Pools = slices.Clone(a.Pools)
	for _, written := range a.set.Pools {
		pool := record.NewNodePool(written)
		at := slices.IndexFunc(installed, func(p *record.Pool) bool { return p.Key == pool.Key && p.Kind == pool.Kind })
		if at < 0 {
			at = len(a.Pools)
			a.Pools = append(a.Pools, schedule.Pool{})
		} else {
			pool = pool.AppliedOver(installed[at])
		}
		a.Pools[at] = a.DescribePool(pool)
		a.pools = append(a.pools, a.Pools[at].Pool)
	}
}

// addNamespaces also adds those that the workloads would need.
func (a *applied) addNamespaces() {
	existing, _ := record.Namespaces.In(a.Objects)
	var namespaces []*corev1.Namespace
	for _, w := range a.set.Workloads {
		if existing[record.Key{Name: w.Namespace}] == nil {
			namespaces = append(namespaces, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Namespace}})
		}
	}
	namespaces = append(namespaces, a.set.Namespaces...)
	addObjects(a.Snapshot, record.Namespaces, replaceExisting, slice.Map(namespaces, newNamespace))
}

// newNamespace adds the label that the API server gives every namespace.
func newNamespace(ns *corev1.Namespace) *record.Namespace {
	ns = ns.DeepCopy()
	ns.Labels = labels.Merge(ns.Labels, labels.Set{corev1.LabelMetadataName: ns.Name})
	return record.NewNamespace(ns)
}

func (a *applied) addStorage() {
	addObjects(a.Snapshot, record.StorageClasses, replaceExisting, slice.Map(a.set.StorageClasses, a.newStorageClass))
	a.defaultClass = defaultClass(a.Objects)

	// Applying a claim or a volume again leaves it bound.
	addObjects(a.Snapshot, record.Volumes, keepExisting, slice.Map(a.set.Volumes, record.NewVolume))
	claims := slice.Map(a.set.Claims, a.newClaim)
	addObjects(a.Snapshot, record.Claims, keepExisting, claims)
	a.ownClaims = record.Table[*record.Claim]{}
	for _, claim := range claims {
		a.ownClaims[claim.Key] = claim
	}
}

// newStorageClass dates a class as the API server would.
func (a *applied) newStorageClass(written *storagev1.StorageClass) *record.StorageClass {
	class := record.NewStorageClass(written)
	class.Created = a.Now
	if installed, _ := record.StorageClasses.In(a.Objects); installed[class.Key] != nil {
		class.Created = installed[class.Key].Created
	}
	return class
}

// defaultClass mirrors GetDefaultClass: of several defaults it takes the newest, and then the first by name.
func defaultClass(objects record.Objects) *string {
	classes, _ := record.StorageClasses.In(objects)
	defaults := slice.Filter(slices.Collect(maps.Values(classes)), func(c *record.StorageClass) bool { return c.Default })
	if len(defaults) == 0 {
		return nil
	}
	newest := slices.MinFunc(defaults, func(a, b *record.StorageClass) int {
		return cmp.Or(b.Created.Compare(a.Created), a.Compare(b.Key))
	})
	return &newest.Name
}

// setClass mirrors the DefaultStorageClass admission plugin.
func (a *applied) setClass(spec *corev1.PersistentVolumeClaimSpec) {
	if spec.StorageClassName == nil {
		spec.StorageClassName = a.defaultClass
	}
}

func (a *applied) newClaim(claim *corev1.PersistentVolumeClaim) *record.Claim {
	claim = claim.DeepCopy()
	a.setClass(&claim.Spec)
	return record.NewClaim(claim)
}

// onExisting says what becomes of an object that has a namesake in the manifests.
type onExisting bool

const (
	keepExisting    onExisting = false
	replaceExisting onExisting = true
)

// addObjects leaves a kind alone that cannot be read, or the few objects in the manifests would pass for all.
func addObjects[R record.Object](fork *state.Snapshot, kind record.Kind[R], namesakes onExisting, records []R) {
	existing, known := kind.In(fork.Objects)
	if !known || len(records) == 0 {
		return
	}
	table := record.Table[R]{}
	maps.Copy(table, existing)
	for _, r := range records {
		if _, exists := existing[r.ID()]; !exists || namesakes == replaceExisting {
			table[r.ID()] = r
		}
	}
	fork.Objects[string(kind)] = table
}
