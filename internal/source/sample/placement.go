package sample

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Select adds to the node selector.
func (p PodBuilder) Select(key, value string) PodBuilder {
	if p.Spec.NodeSelector == nil {
		p.Spec.NodeSelector = map[string]string{}
	}
	p.Spec.NodeSelector[key] = value
	return p
}

// Require sets the required node affinity.
func (p PodBuilder) Require(terms ...corev1.NodeSelectorTerm) PodBuilder {
	p.affinity().NodeAffinity = &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms},
	}
	return p
}

// NodesWith is a node selector term with one requirement.
func NodesWith(key string, operator corev1.NodeSelectorOperator, values ...string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: operator, Values: values}}}
}

// Pin ties the pod to one node by name, as the DaemonSet controller does.
func (p PodBuilder) Pin(node string) PodBuilder {
	return p.Require(nodeNamed(node))
}

func nodeNamed(name string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{
		{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{name}},
	}}
}

// Priority sets the priority, and names a class after it.
func (p PodBuilder) Priority(value int32) PodBuilder {
	p.Spec.Priority = &value
	p.Spec.PriorityClassName = fmt.Sprint("priority", value)
	return p
}

// PriorityWithoutPreemption is Priority with preemptionPolicy: Never.
func (p PodBuilder) PriorityWithoutPreemption(value int32) PodBuilder {
	p.Priority(value)
	p.Spec.PreemptionPolicy = new(corev1.PreemptNever)
	p.Spec.PriorityClassName += "-never"
	return p
}

// HostPort asks for a TCP port on every address of the node.
func (p PodBuilder) HostPort(port int32) PodBuilder {
	return p.HostPortOn("", port, corev1.ProtocolTCP)
}

// HostPortOn asks for a port on one address of the node.
func (p PodBuilder) HostPortOn(ip string, port int32, protocol corev1.Protocol) PodBuilder {
	c := &p.Spec.Containers[0]
	c.Ports = append(c.Ports, corev1.ContainerPort{ContainerPort: port, HostPort: port, HostIP: ip, Protocol: protocol})
	return p
}

// Spread adds topology spread constraints.
func (p PodBuilder) Spread(constraints ...Constraint) PodBuilder {
	for _, c := range constraints {
		p.Spec.TopologySpreadConstraints = append(p.Spec.TopologySpreadConstraints, corev1.TopologySpreadConstraint(c))
	}
	return p
}

// Constraint is a topology spread constraint. Its methods return a changed copy.
type Constraint corev1.TopologySpreadConstraint

// Over spreads the selected pods over the values of a node label, strictly and with a maxSkew of 1.
func Over(topologyKey, selector string) Constraint {
	return Constraint{MaxSkew: 1, TopologyKey: topologyKey, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: Selector(selector)}
}

// Skew sets maxSkew.
func (c Constraint) Skew(n int32) Constraint {
	c.MaxSkew = n
	return c
}

// Domains sets minDomains.
func (c Constraint) Domains(n int32) Constraint {
	c.MinDomains = &n
	return c
}

// HonorTaints sets nodeTaintsPolicy: Honor.
func (c Constraint) HonorTaints() Constraint {
	c.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	return c
}

// IgnoreAffinity sets nodeAffinityPolicy: Ignore.
func (c Constraint) IgnoreAffinity() Constraint {
	c.NodeAffinityPolicy = new(corev1.NodeInclusionPolicyIgnore)
	return c
}

// Per sets matchLabelKeys.
func (c Constraint) Per(keys ...string) Constraint {
	c.MatchLabelKeys = keys
	return c
}

// Anyway makes the constraint a preference.
func (c Constraint) Anyway() Constraint {
	c.WhenUnsatisfiable = corev1.ScheduleAnyway
	return c
}

// Near adds a term of required pod affinity.
func (p PodBuilder) Near(term Term) PodBuilder {
	terms := &ensure(&p.affinity().PodAffinity).RequiredDuringSchedulingIgnoredDuringExecution
	*terms = append(*terms, corev1.PodAffinityTerm(term))
	return p
}

// Avoid adds a term of required pod anti-affinity.
func (p PodBuilder) Avoid(term Term) PodBuilder {
	terms := &ensure(&p.affinity().PodAntiAffinity).RequiredDuringSchedulingIgnoredDuringExecution
	*terms = append(*terms, corev1.PodAffinityTerm(term))
	return p
}

// Term is a pod affinity term. Its methods return a changed copy.
type Term corev1.PodAffinityTerm

// Pods is the selected pods of the pod's own namespace, on nodes that share the value of a label.
func Pods(topologyKey, selector string) Term {
	return Term{TopologyKey: topologyKey, LabelSelector: Selector(selector)}
}

// In lists the term's namespaces.
func (t Term) In(namespaces ...string) Term {
	t.Namespaces = namespaces
	return t
}

// InSelected sets the namespace selector.
func (t Term) InSelected(selector string) Term {
	t.NamespaceSelector = Selector(selector)
	return t
}

func (p PodBuilder) affinity() *corev1.Affinity { return ensure(&p.Spec.Affinity) }

func ensure[T any](field **T) *T {
	if *field == nil {
		*field = new(T)
	}
	return *field
}
