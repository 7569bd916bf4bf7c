package record

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// Constraints is what a pod demands of the other pods, interned. Preferences are left out.
type Constraints struct {
	Spread                 []Spread
	Affinity, AntiAffinity []PodTerm
	Ports                  []HostPort
}

// Spread is a topology spread constraint that the scheduler enforces.
type Spread struct {
	TopologyKey                      string
	Selector                         Selector
	MaxSkew, MinDomains              int
	HonorsNodeAffinity, HonorsTaints bool
}

// PodTerm is a required pod affinity or anti-affinity term.
type PodTerm struct {
	TopologyKey       string
	Selector          Selector
	Namespaces        []string
	NamespaceSelector labels.Selector
}

// Local reports a term that covers its own pod's namespace, and no other.
func (t *PodTerm) Local() bool { return t.NamespaceSelector == nil && len(t.Namespaces) == 0 }

// HostPort is a port of the node. An empty IP is all of its addresses.
type HostPort struct {
	IP       string
	Protocol corev1.Protocol
	Port     int32
}

// Conflicts mirrors the scheduler's HostPortInfo.CheckConflict.
func (p HostPort) Conflicts(other HostPort) bool {
	addressesOverlap := p.IP == other.IP || p.IP == "" || other.IP == ""
	return p.Port == other.Port && p.Protocol == other.Protocol && addressesOverlap
}

// Selector picks pods by their labels.
type Selector struct{ labels.Selector }

// NewSelector compiles a selector. One that is nil or does not parse matches nothing.
func NewSelector(s *metav1.LabelSelector) Selector {
	compiled, err := metav1.LabelSelectorAsSelector(s)
	if err != nil {
		compiled = labels.Nothing()
	}
	return Selector{compiled}
}

// Picks reports whether the pod's labels match.
func (s Selector) Picks(p *Pod) bool { return s.Matches(podLabels{p}) }

// Anchor returns a label of which each matching pod's template has one of the values. The key is "" if there is none.
func (s Selector) Anchor() (key string, values []string) {
	requirements, _ := s.Requirements()
	for i := range requirements {
		r := &requirements[i]
		listsValues := r.Operator() == selection.Equals || r.Operator() == selection.In
		if listsValues && !isOwnLabel(r.Key()) {
			return r.Key(), slice.SortedSet(r.ValuesUnsorted())
		}
	}
	return "", nil
}

// ByTemplate reports whether it treats all pods of one template alike.
func (s Selector) ByTemplate() bool {
	requirements, _ := s.Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return isOwnLabel(r.Key()) })
}

var (
	constraintSets intern.Table[Constraints]
	unconstrained  = &Constraints{}
)

func newConstraints(pod *corev1.Pod) *Constraints {
	ports := hostPorts(&pod.Spec)
	spread := requiredSpread(pod)
	affinity, antiAffinity := requiredPodTerms(pod)
	if len(ports)+len(spread)+len(affinity)+len(antiAffinity) == 0 {
		return unconstrained
	}

	description := corev1.PodSpec{
		Containers:                []corev1.Container{{Ports: ports}},
		TopologySpreadConstraints: spread,
		Affinity: &corev1.Affinity{
			PodAffinity:     &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: affinity},
			PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: antiAffinity},
		},
	}
	key, _ := description.Marshal() // strings and numbers always encode
	return constraintSets.Get(intern.Bytes(key), func() *Constraints {
		return &Constraints{
			Spread:       slice.Map(spread, newSpread),
			Affinity:     slice.Map(affinity, newPodTerm),
			AntiAffinity: slice.Map(antiAffinity, newPodTerm),
			Ports:        slice.Map(ports, newHostPort),
		}
	})
}

// hostPorts mirrors the scheduler's GetHostPorts: of the init containers only sidecars count.
func hostPorts(spec *corev1.PodSpec) (ports []corev1.ContainerPort) {
	for i := range spec.InitContainers {
		if c := &spec.InitContainers[i]; isSidecar(c) {
			ports = appendHostPorts(ports, c, spec.HostNetwork)
		}
	}
	for i := range spec.Containers {
		ports = appendHostPorts(ports, &spec.Containers[i], spec.HostNetwork)
	}
	return ports
}

// appendHostPorts fills in what the API server would.
func appendHostPorts(ports []corev1.ContainerPort, c *corev1.Container, hostNetwork bool) []corev1.ContainerPort {
	for _, p := range c.Ports {
		if hostNetwork {
			p.HostPort = cmp.Or(p.HostPort, p.ContainerPort)
		}
		if p.HostPort <= 0 {
			continue
		}
		if p.HostIP == "0.0.0.0" {
			p.HostIP = ""
		}
		protocol := cmp.Or(p.Protocol, corev1.ProtocolTCP)
		ports = append(ports, corev1.ContainerPort{HostIP: p.HostIP, Protocol: protocol, HostPort: p.HostPort})
	}
	return ports
}

func newHostPort(p corev1.ContainerPort) HostPort {
	return HostPort{IP: p.HostIP, Protocol: p.Protocol, Port: p.HostPort}
}

func requiredSpread(pod *corev1.Pod) (required []corev1.TopologySpreadConstraint) {
	for _, c := range pod.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable == corev1.DoNotSchedule {
			c.LabelSelector = withOwnValues(c.LabelSelector, pod, metav1.LabelSelectorOpIn, c.MatchLabelKeys)
			required = append(required, c)
		}
	}
	return required
}

func requiredPodTerms(pod *corev1.Pod) (affinity, antiAffinity []corev1.PodAffinityTerm) {
	a := valueOf(pod.Spec.Affinity)
	if a.PodAffinity != nil {
		affinity = mergedTerms(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, pod)
	}
	if a.PodAntiAffinity != nil {
		antiAffinity = mergedTerms(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, pod)
	}
	return affinity, antiAffinity
}

func mergedTerms(terms []corev1.PodAffinityTerm, pod *corev1.Pod) []corev1.PodAffinityTerm {
	return slice.Map(terms, func(t corev1.PodAffinityTerm) corev1.PodAffinityTerm {
		t.LabelSelector = withOwnValues(t.LabelSelector, pod, metav1.LabelSelectorOpIn, t.MatchLabelKeys)
		t.LabelSelector = withOwnValues(t.LabelSelector, pod, metav1.LabelSelectorOpNotIn, t.MismatchLabelKeys)
		return t
	})
}

// withOwnValues merges matchLabelKeys into a selector, unless the API server has.
func withOwnValues(s *metav1.LabelSelector, pod *corev1.Pod, operator metav1.LabelSelectorOperator, keys []string) *metav1.LabelSelector {
	if s == nil {
		return nil
	}
	for _, key := range keys {
		value, labelled := pod.Labels[key]
		merged := slices.ContainsFunc(s.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
			return r.Key == key && r.Operator == operator && len(r.Values) == 1
		})
		if !labelled || merged {
			continue
		}
		own := metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}}
		s = s.DeepCopy()
		s.MatchExpressions = append(s.MatchExpressions, own)
	}
	return s
}

func newSpread(c corev1.TopologySpreadConstraint) Spread {
	s := Spread{
		TopologyKey:        intern.String(c.TopologyKey),
		Selector:           NewSelector(c.LabelSelector),
		MaxSkew:            int(c.MaxSkew),
		MinDomains:         1,
		HonorsNodeAffinity: c.NodeAffinityPolicy == nil || *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor,
		HonorsTaints:       valueOf(c.NodeTaintsPolicy) == corev1.NodeInclusionPolicyHonor,
	}
	if c.MinDomains != nil {
		s.MinDomains = int(*c.MinDomains)
	}
	return s
}

func newPodTerm(t corev1.PodAffinityTerm) PodTerm {
	term := PodTerm{
		TopologyKey: intern.String(t.TopologyKey),
		Selector:    NewSelector(t.LabelSelector),
		Namespaces:  slices.Clone(t.Namespaces),
	}
	if t.NamespaceSelector != nil {
		term.NamespaceSelector = NewSelector(t.NamespaceSelector).Selector
	}
	return term
}
