package simulate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// newPod returns a workload's nth pod as it would reach the scheduler. edit, if any, has the last word.
func (a *applied) newPod(r *rollout, n int, edit func(*corev1.Pod)) (*record.Pod, manifest.Outcome) {
	pod, claims := r.Pod(n)
	pod.CreationTimestamp.Time = a.Now
	pod.Spec.SchedulingGates = nil
	if r.daemonSet != nil {
		pod.Spec.Tolerations = slices.Clone(r.daemonSet.Pod.Tolerations.List) // with the controller's own
	}
	admission := a.admission.Admit(pod)
	for _, volume := range pod.Spec.Volumes {
		if e := volume.Ephemeral; e != nil && e.VolumeClaimTemplate != nil {
			a.setClass(&e.VolumeClaimTemplate.Spec)
		}
	}
	if edit != nil {
		edit(pod)
	}
	p := record.NewPod(pod).With(record.Proposed)
	a.addNewClaims(r, p, claims)
	return p, admission
}

// addNewClaims gives a pod the claims that do not exist yet: those in the manifests, and those that its StatefulSet would make.
func (a *applied) addNewClaims(r *rollout, p *record.Pod, ofStatefulSet []*corev1.PersistentVolumeClaim) {
	existing, known := record.Claims.In(a.Objects)
	// Where claims cannot be read, only those of a workload that is not installed are taken to be new.
	if !known && len(r.existing) > 0 {
		return
	}
	for i := range p.Claims {
		mounted := &p.Claims[i]
		key := record.Key{Namespace: r.Namespace, Name: mounted.Name}
		if existing[key] != nil || mounted.Template != nil {
			continue
		}
		mounted.Template = a.ownClaims[key]
		for _, claim := range ofStatefulSet {
			if claim.Name == mounted.Name {
				mounted.Template = a.newClaim(claim)
			}
		}
	}
}

// asDaemonPod gives a pod what the DaemonSet controller would, but for the choice of its node.
func (r *rollout) asDaemonPod(pod *corev1.Pod) {
	spec := &pod.Spec
	spec.NodeName = ""
	// Each pod selects its own node alone, where a spread that heeds this has no other pod to count.
	for i := range spec.TopologySpreadConstraints {
		c := &spec.TopologySpreadConstraints[i]
		if c.NodeAffinityPolicy == nil || *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor {
			c.LabelSelector = nil
			c.MatchLabelKeys = nil
		}
	}
}

// pinTo puts a node affinity in the place of a node's name, as the DaemonSet controller does.
func pinTo(node string, pod *corev1.Pod) {
	spec := &pod.Spec
	spec.NodeName = ""
	spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
	spec.Affinity.NodeAffinity = cmp.Or(spec.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	affinity := spec.Affinity.NodeAffinity
	if affinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{
			NodeSelectorTerms: make([]corev1.NodeSelectorTerm, 1),
		}
	}
	byName := corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}
	terms := affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	for i := range terms {
		terms[i].MatchFields = append(terms[i].MatchFields, byName)
	}
}

// asKubeletSeesIt leaves of a pod that names its node only what that node's kubelet looks at.
func asKubeletSeesIt(pod *corev1.Pod) {
	spec := &pod.Spec
	if spec.NodeName == "" {
		return
	}
	pinTo(spec.NodeName, pod)
	spec.Tolerations = append(spec.Tolerations,
		corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
	spec.PreemptionPolicy = new(corev1.PreemptNever)
	spec.TopologySpreadConstraints = nil
	spec.Affinity.PodAffinity = nil
	spec.Affinity.PodAntiAffinity = nil
}
