package text

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// addNodes forks the cluster with the files' nodes. One that exists keeps its pods, and what the file leaves unsaid.
func (c *checker) addNodes() {
	c.fork = c.Fork(slice.Map(c.set.Nodes, func(node *corev1.Node) *state.Node {
		node = node.DeepCopy()
		old := c.Node(node.Name)
		if old == nil {
			old = &state.Node{}
		}
		// Without the labels that every kubelet sets, most DaemonSets would not so much as select it.
		given := map[string]string{corev1.LabelHostname: node.Name, corev1.LabelOSStable: "linux"}
		if old.Record != nil {
			maps.Insert(given, old.Record.Labels.All())
		}
		node.Labels = labels.Merge(given, node.Labels)

		n := *old
		n.Name, n.Record = node.Name, record.NewNode(node)
		if old.Record != nil && len(n.Record.Allocatable) == 0 {
			n.Record.UID, n.Record.Allocatable = old.Record.UID, old.Record.Allocatable
		}
		return n.WithTaints(slice.Map(n.Record.Taints, func(t corev1.Taint) taint.Applied {
			applied := c.Describe(t)
			applied.Since, applied.Source = c.Now, taint.FromFirstSight
			return applied
		}), c.Now)
	})...)
}

// addPools puts the files' pools into the fork. One that exists stays at its limit, or not ready.
func (c *checker) addPools() {
	c.fork.Pools = slices.Clone(c.fork.Pools)
	for _, written := range c.set.Pools {
		pool := record.NewNodePool(written)
		added := schedule.Pool{Pool: pool, Taints: slice.Map(pool.Taints, c.Describe)}
		c.addedPools = append(c.addedPools, pool)
		i := slices.IndexFunc(c.fork.Pools, func(p schedule.Pool) bool { return p.Key == pool.Key && p.Kind == pool.Kind })
		if i < 0 {
			c.fork.Pools = append(c.fork.Pools, added)
			continue
		}
		if was := c.fork.Pools[i].Growth; pool.Growth == record.MayGrow && was != record.Fixed {
			pool.Growth = was
		}
		c.fork.Pools[i] = added
	}
}

// addObjects puts into the fork the files' other objects, and the namespaces that its workloads would need.
func (c *checker) addObjects() {
	namespaces := slices.Clone(c.set.Namespaces)
	known, _ := record.Namespaces.In(c.Objects)
	for _, w := range c.set.Workloads {
		if known[record.Key{Name: w.Namespace}] == nil {
			ns := &corev1.Namespace{}
			ns.Name = w.Namespace
			namespaces = slices.Insert(namespaces, 0, ns)
		}
	}
	add(c.fork, record.Namespaces, true, slice.Map(namespaces, func(ns *corev1.Namespace) *record.Namespace {
		ns = ns.DeepCopy()
		ns.SetLabels(labels.Merge(ns.Labels, labels.Set{corev1.LabelMetadataName: ns.Name}))
		return record.NewNamespace(ns)
	}))
	add(c.fork, record.StorageClasses, true, slice.Map(c.set.StorageClasses, record.NewStorageClass))
	classes, _ := record.StorageClasses.In(c.fork.Objects)
	for _, key := range slices.SortedFunc(maps.Keys(classes), record.Key.Compare) {
		if classes[key].Default {
			c.defaultClass = &key.Name
		}
	}

	add(c.fork, record.ResourceClaimTemplates, true, slice.Map(c.set.DeviceClaimTemplates, record.NewResourceClaimTemplate))

	// Applying a claim or a volume again leaves it bound.
	add(c.fork, record.ResourceClaims, false, slice.Map(c.set.DeviceClaims, record.NewResourceClaim))
	add(c.fork, record.Volumes, false, slice.Map(c.set.Volumes, record.NewVolume))
	claims := slice.Map(c.set.Claims, c.newClaim)
	add(c.fork, record.Claims, false, claims)
	c.ownClaims = record.Table[*record.Claim]{}
	for _, claim := range claims {
		c.ownClaims[claim.Key] = claim
	}
}

// add leaves a kind alone that cannot be read, or the few objects in the files would pass for all.
func add[R record.Object](fork *state.Snapshot, kind record.Kind[R], replace bool, records []R) {
	old, known := kind.In(fork.Objects)
	if !known || len(records) == 0 {
		return
	}
	table := record.Table[R]{}
	maps.Copy(table, old)
	for _, r := range records {
		if _, exists := old[r.ID()]; replace || !exists {
			table[r.ID()] = r
		}
	}
	fork.Objects[string(kind)] = table
}

// setClass mirrors the DefaultStorageClass admission plugin.
func (c *checker) setClass(spec *corev1.PersistentVolumeClaimSpec) {
	if spec.StorageClassName == nil {
		spec.StorageClassName = c.defaultClass
	}
}

func (c *checker) newClaim(claim *corev1.PersistentVolumeClaim) *record.Claim {
	claim = claim.DeepCopy()
	c.setClass(&claim.Spec)
	return record.NewClaim(claim)
}

// newPod returns the workload's nth pod as it would reach the scheduler. edit, if any, has the last word.
func (c *checker) newPod(w *applicant, n int, edit func(*corev1.Pod)) (*record.Pod, manifest.Outcome) {
	pod, claims := w.Pod(n)
	pod.CreationTimestamp.Time, pod.Spec.SchedulingGates = c.Now, nil
	outcome := c.admission.Admit(pod)
	for i := range pod.Spec.Volumes {
		if e := pod.Spec.Volumes[i].Ephemeral; e != nil && e.VolumeClaimTemplate != nil {
			c.setClass(&e.VolumeClaimTemplate.Spec)
		}
	}
	if edit != nil {
		edit(pod)
	}
	p := record.NewPod(pod).With(record.Proposed)

	// Where claims cannot be read, those of a workload that is not installed are taken to be new.
	existing, known := record.Claims.In(c.fork.Objects)
	for i := range p.Claims {
		key := record.Key{Namespace: w.Namespace, Name: p.Claims[i].Name}
		if existing[key] != nil || !known && len(w.old) > 0 || p.Claims[i].Template != nil {
			continue
		}
		p.Claims[i].Template = c.ownClaims[key]
		if at := slices.IndexFunc(claims, func(claim *corev1.PersistentVolumeClaim) bool { return claim.Name == key.Name }); at >= 0 {
			p.Claims[i].Template = c.newClaim(claims[at])
		}
	}
	return p, outcome
}

// pinTo puts a node affinity in the place of a node's name, as the DaemonSet controller does.
func pinTo(node string, pod *corev1.Pod) {
	spec := &pod.Spec
	spec.NodeName, spec.Affinity = "", cmp.Or(spec.Affinity, &corev1.Affinity{})
	spec.Affinity.NodeAffinity = cmp.Or(spec.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := &spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	*required = cmp.Or(*required, &corev1.NodeSelector{NodeSelectorTerms: make([]corev1.NodeSelectorTerm, 1)})
	for i := range (*required).NodeSelectorTerms {
		term := &(*required).NodeSelectorTerms[i]
		term.MatchFields = append(term.MatchFields,
			corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}})
	}
}

// asKubelet leaves of a pod that names its node only what that node's kubelet looks at.
func asKubelet(pod *corev1.Pod) {
	spec := &pod.Spec
	if spec.NodeName == "" {
		return
	}
	pinTo(spec.NodeName, pod)
	spec.Tolerations = append(spec.Tolerations, corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
	spec.PreemptionPolicy = new(corev1.PreemptNever)
	spec.TopologySpreadConstraints, spec.Affinity.PodAffinity, spec.Affinity.PodAntiAffinity = nil, nil, nil
}
