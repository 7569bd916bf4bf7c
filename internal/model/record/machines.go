package record

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Machines is what is read of the kinds that cluster-autoscaler's clusterapi provider scales: Cluster API's
// MachineDeployment, MachineSet and MachinePool, and OpenShift's MachineSet.
type Machines struct {
	PoolObject `json:",inline"`

	Spec struct {
		Replicas int64 `json:"replicas"`
		Template struct {
			Metadata templateMeta `json:"metadata"`
			Spec     struct {
				// Metadata is OpenShift's, for the node.
				Metadata templateMeta `json:"metadata"`
				Taints   []struct {
					corev1.Taint `json:",inline"`
					Propagation  string `json:"propagation"`
				} `json:"taints"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
}

const (
	capacityPrefix  = "capacity.cluster-autoscaler.kubernetes.io/"
	openShiftPrefix = "machine.openshift.io/"
)

// MachineAnnotations returns the prefixes of the annotations that are read of the kinds of an API group.
func MachineAnnotations(group string) []string {
	return []string{group + "/", capacityPrefix, openShiftPrefix}
}

// NewMachines returns the function that trims objects of one of those kinds.
func NewMachines(group, kind string) func(*Machines) *Pool {
	return func(m *Machines) *Pool {
		p := &Pool{Key: Key{m.Namespace, m.Name}}
		if slices.ContainsFunc(m.OwnerReferences, func(o metav1.OwnerReference) bool { return o.Kind == "MachineDeployment" }) {
			return p
		}
		if m.badField != nil {
			return unreadablePool(p.Key, group, kind, m.badField)
		}
		p.Kind = kind
		p.Growth = m.growth(group)
		p.Requirements = equalities(m.nodeLabels())
		p.Size = newAmounts(m.size())
		p.PublishesDevices = m.Annotations[capacityPrefix+"dra-driver"] != ""
		if p.Size.Of(corev1.ResourceCPU) > 0 {
			for _, a := range p.Size {
				p.Resources = append(p.Resources, a.Name)
			}
		}
		// The annotation comes first, since it wins on the same key and effect.
		for _, spec := range m.listed("taints") {
			pair, effect, _ := strings.Cut(spec, ":")
			key, value, _ := strings.Cut(pair, "=")
			// The autoscaler too passes over what does not parse.
			if t := (corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}); key != "" && slices.Contains(effects, t.Effect) {
				p.Taints = addTaint(p.Taints, t)
			}
		}
		for _, t := range m.Spec.Template.Spec.Taints {
			t.TimeAdded = nil
			if t.Propagation == "OnInitialization" {
				p.StartupTaints = addTaint(p.StartupTaints, t.Taint)
			} else {
				p.Taints = addTaint(p.Taints, t.Taint)
			}
		}
		return p
	}
}

var effects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}

func (m *Machines) growth(group string) Growth {
	bound := func(which string) (int64, bool) {
		n, err := strconv.ParseInt(m.Annotations[group+"/cluster-api-autoscaler-node-group-"+which+"-size"], 10, 64)
		return n, err == nil
	}
	_, hasLeast := bound("min")
	switch most, hasMost := bound("max"); {
	case !hasLeast || !hasMost:
		return Fixed
	case m.DeletionTimestamp != nil:
		return NotReady
	case m.Spec.Replicas >= most:
		return AtLimit
	}
	return MayGrow
}

// listed splits a capacity annotation at its commas.
func (m *Machines) listed(name string) []string {
	return strings.FieldsFunc(m.Annotations[capacityPrefix+name], func(r rune) bool { return r == ',' || r == ' ' })
}

// syncedLabel matches the labels that Cluster API copies from a machine to its node.
var syncedLabel = regexp.MustCompile(`^(node-role\.kubernetes\.io|([^/]+\.)?(node-restriction\.kubernetes\.io|node\.cluster\.x-k8s\.io))/`)

func (m *Machines) nodeLabels() map[string]string {
	labels := map[string]string{}
	for key, value := range m.Spec.Template.Metadata.Labels {
		if syncedLabel.MatchString(key) {
			labels[key] = value
		}
	}
	maps.Copy(labels, m.Spec.Template.Spec.Metadata.Labels)
	for _, pair := range m.listed("labels") {
		key, value, _ := strings.Cut(pair, "=")
		labels[key] = value
	}
	return labels
}

func (m *Machines) size() corev1.ResourceList {
	a, size := m.Annotations, corev1.ResourceList{}
	add := func(name corev1.ResourceName, texts ...string) {
		for _, text := range texts {
			if q, ok := parseQuantity(text); ok && q.Sign() > 0 {
				size[name] = q
				return
			}
		}
	}
	add(corev1.ResourceCPU, a[capacityPrefix+"cpu"], a[openShiftPrefix+"vCPU"])
	add(corev1.ResourceMemory, a[capacityPrefix+"memory"], a[openShiftPrefix+"memoryMb"]+"Mi")
	add(corev1.ResourceEphemeralStorage, a[capacityPrefix+"ephemeral-disk"])
	add(corev1.ResourceName(cmp.Or(a[capacityPrefix+"gpu-type"], "nvidia.com/gpu")), a[capacityPrefix+"gpu-count"], a[openShiftPrefix+"GPU"])
	return size
}
