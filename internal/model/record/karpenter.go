package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NodePool is what is read of Karpenter's kind, in karpenter.sh/v1.
type NodePool struct {
	PoolObject `json:",inline"`

	Spec struct {
		Template struct {
			Metadata templateMeta `json:"metadata"`
			Spec     struct {
				Taints        []corev1.Taint                   `json:"taints"`
				StartupTaints []corev1.Taint                   `json:"startupTaints"`
				Requirements  []corev1.NodeSelectorRequirement `json:"requirements"`
				NodeClassRef  struct {
					Group string `json:"group"`
					Kind  string `json:"kind"`
					Name  string `json:"name"`
				} `json:"nodeClassRef"`
			} `json:"spec"`
		} `json:"template"`
		Limits   quantities `json:"limits"`
		Replicas *int64     `json:"replicas"`
	} `json:"spec"`
	Status struct {
		Resources  quantities `json:"resources"`
		Nodes      int64      `json:"nodes"`
		Conditions []struct {
			Type   string                 `json:"type"`
			Status metav1.ConditionStatus `json:"status"`
		} `json:"conditions"`
	} `json:"status"`
}

type templateMeta struct {
	Labels map[string]string `json:"labels"`
}

// resourceNodes is the limit on the number of nodes.
const resourceNodes corev1.ResourceName = "nodes"

// NewNodePool trims a NodePool. Its requirements mirror Karpenter's NewNodeClaimTemplate.
func NewNodePool(np *NodePool) *Pool {
	limits, badLimit := np.Spec.Limits.parse("spec.limits")
	used, badUse := np.Status.Resources.parse("status.resources")
	if bad := cmp.Or(np.badField, badLimit, badUse); bad != nil {
		return unreadablePool(Key{Name: np.Name}, "karpenter.sh", "NodePool", bad)
	}
	spec := &np.Spec.Template.Spec
	labels := map[string]string{}
	maps.Copy(labels, np.Spec.Template.Metadata.Labels)
	labels["karpenter.sh/nodepool"] = np.Name
	labels["karpenter.sh/registered"] = "true"
	labels["karpenter.sh/initialized"] = "true"
	if class := spec.NodeClassRef; class.Group != "" {
		labels[class.Group+"/"+strings.ToLower(class.Kind)] = class.Name
	}
	p := &Pool{
		Key: Key{Name: np.Name}, Kind: "NodePool", Growth: np.growth(limits, used), Requirements: equalities(labels),
		Taints: addTaints(nil, spec.Taints), StartupTaints: addTaints(nil, spec.StartupTaints),
	}
	for _, r := range spec.Requirements {
		p.Requirements = append(p.Requirements, requirement(r.Key, r.Operator, slices.Clone(r.Values)...))
	}
	// Until it has nodes, its instance types could bring anything.
	if !used.Cpu().IsZero() {
		for _, a := range slices.Concat(newAmounts(used), newAmounts(limits)) {
			if a.Value > 0 && !slices.Contains(p.Resources, a.Name) {
				p.Resources = append(p.Resources, a.Name)
			}
		}
	}
	return p
}

func (np *NodePool) growth(limits, inUse corev1.ResourceList) Growth {
	ready := np.UID == "" // a hand-written pool need not say so
	for _, c := range np.Status.Conditions {
		if c.Type == "Ready" {
			ready = c.Status == metav1.ConditionTrue
		}
	}
	switch {
	case np.Spec.Replicas != nil:
		return Fixed
	case !ready || np.DeletionTimestamp != nil:
		return NotReady
	}
	for name, limit := range limits {
		used := inUse[name]
		if name == resourceNodes && used.IsZero() {
			used = *resource.NewQuantity(np.Status.Nodes, resource.DecimalSI)
		}
		// A limit of no GPUs only narrows the choice of instance types.
		onlyNarrows := limit.IsZero() && (Amount{Name: name}).Extended()
		if !onlyNarrows && used.Cmp(limit) >= 0 {
			return AtLimit
		}
	}
	return MayGrow
}

func addTaints(taints, more []corev1.Taint) []corev1.Taint {
	for _, t := range more {
		taints = addTaint(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect})
	}
	return taints
}
