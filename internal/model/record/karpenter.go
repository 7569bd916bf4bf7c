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
				Taints        []corev1.Taint `json:"taints"`
				StartupTaints []corev1.Taint `json:"startupTaints"`
				Requirements  []struct {
					corev1.NodeSelectorRequirement `json:",inline"`
					MinValues                      int `json:"minValues,omitempty"`
				} `json:"requirements"`
				NodeClassRef struct {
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

const (
	nodePoolKind      = "NodePool"
	karpenterGroup    = "karpenter.sh"
	nodePoolLabel     = karpenterGroup + "/nodepool"
	capacityTypeLabel = karpenterGroup + "/capacity-type"
	// resourceNodes is the limit on the number of nodes.
	resourceNodes corev1.ResourceName = "nodes"
)

// karpenterPool is what only a NodePool has.
type karpenterPool struct {
	// classGroup is the API group of its node class, under which its provider names its labels.
	classGroup string
	minValues  []minValues
	// limits has its zeros too. launched is what its nodes add up to.
	limits, launched Amounts
}

type minValues struct {
	key   string
	least int
}

// NewNodePool trims a NodePool. Its requirements mirror Karpenter's NewNodeClaimTemplate.
func NewNodePool(np *NodePool) *Pool {
	key := Key{Name: np.Name}
	limits, badLimit := np.Spec.Limits.parse("spec.limits")
	launched, badStatus := np.Status.Resources.parse("status.resources")
	if bad := cmp.Or(np.Undecoded, badLimit, badStatus); bad != nil {
		return unreadablePool(key, karpenterGroup, nodePoolKind, bad)
	}
	if nodes := launched[resourceNodes]; nodes.IsZero() {
		launched[resourceNodes] = *resource.NewQuantity(np.Status.Nodes, resource.DecimalSI)
	}
	spec := &np.Spec.Template.Spec
	p := &Pool{
		Key:           key,
		Kind:          nodePoolKind,
		Taints:        addTaints(nil, spec.Taints),
		StartupTaints: addTaints(nil, spec.StartupTaints),
		Requirements:  equalities(np.nodeLabels()),
		Growth:        np.growth(),
		karpenter:     &karpenterPool{classGroup: spec.NodeClassRef.Group, limits: newAmounts(limits), launched: newAmounts(launched)},
	}
	for _, r := range spec.Requirements {
		p.Requirements = append(p.Requirements, requirement(r.Key, r.Operator, slices.Clone(r.Values)...))
		if r.MinValues > 1 {
			p.karpenter.minValues = append(p.karpenter.minValues, minValues{CanonicalLabel(r.Key), r.MinValues})
		}
	}
	return p
}

func (np *NodePool) nodeLabels() map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, np.Spec.Template.Metadata.Labels)
	labels[nodePoolLabel] = np.Name
	labels[karpenterGroup+"/registered"] = "true"
	labels[karpenterGroup+"/initialized"] = "true"
	if class := np.Spec.Template.Spec.NodeClassRef; class.Group != "" {
		labels[class.Group+"/"+strings.ToLower(class.Kind)] = class.Name
	}
	return labels
}

func (np *NodePool) growth() Growth {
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
	return MayGrow
}

// AppliedOver returns a NodePool of a manifest with the status of the one that it would update.
func (p *Pool) AppliedOver(installed *Pool) *Pool {
	if p.karpenter == nil || installed.karpenter == nil {
		return p
	}
	applied := *p
	applied.karpenter = new(*p.karpenter)
	applied.karpenter.launched = installed.karpenter.launched
	if p.Growth == MayGrow && installed.Growth == NotReady {
		applied.Growth = NotReady
	}
	return &applied
}

func addTaints(taints, more []corev1.Taint) []corev1.Taint {
	for _, t := range more {
		taints = addTaint(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect})
	}
	return taints
}
