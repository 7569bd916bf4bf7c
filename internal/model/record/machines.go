package record

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Machines is what is read of the kinds that cluster-autoscaler's clusterapi provider scales: Cluster API's
// MachineDeployment, MachineSet and MachinePool, and OpenShift's MachineSet.
type Machines struct {
	PoolObject `json:",inline"`

	Spec struct {
		ClusterName string `json:"clusterName,omitempty"`
		Replicas    int64  `json:"replicas"`
		Template    struct {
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
	capacityPrefix   = "capacity.cluster-autoscaler.kubernetes.io/"
	clusterAPIPrefix = "cluster.x-k8s.io/"
	openShiftPrefix  = "machine.openshift.io/"

	machineDeploymentKind = "MachineDeployment"
	machineSetKind        = "MachineSet"
)

// nodeGroup is what only a pool of cluster-autoscaler has.
type nodeGroup struct {
	// cluster is the one that its nodes join. It is empty for OpenShift's, which always join their own.
	cluster  string
	replicas int64
	// deployment is the MachineDeployment that owns it, or "".
	deployment string

	// size is what one node has, as far as is known.
	size             Amounts
	publishesDevices bool
	// hasNodes is true if the pool's labels, taints and size are those of its nodes, and not of its annotations.
	hasNodes bool
}

// MachineAnnotations returns the prefixes of the annotations that are read of the kinds of an API group.
func MachineAnnotations(group string) []string {
	return []string{group + "/", capacityPrefix, openShiftPrefix}
}

// NewMachines returns the function that trims objects of one of those kinds.
// The pool is the autoscaler's template for when it has no node: see TemplateNodeInfo in its clusterapi provider.
func NewMachines(group, kind string) func(*Machines) *Pool {
	return func(m *Machines) *Pool {
		key := Key{m.Namespace, m.Name}
		if deployment := m.deployment(); deployment != "" {
			return &Pool{Key: key, Kind: kind, group: &nodeGroup{deployment: deployment}}
		}
		if m.Undecoded != nil {
			return unreadablePool(key, group, kind, m.Undecoded)
		}
		p := &Pool{
			Key:          key,
			Kind:         kind,
			Requirements: equalities(m.nodeLabels()),
			Growth:       m.growth(group),
			group: &nodeGroup{
				cluster:          m.Spec.ClusterName,
				replicas:         m.Spec.Replicas,
				size:             newAmounts(m.size()),
				publishesDevices: m.Annotations[capacityPrefix+"dra-driver"] != "",
			},
		}
		m.addTaintsTo(p)
		return p
	}
}

func (m *Machines) deployment() string {
	for _, owner := range m.OwnerReferences {
		if owner.Kind == machineDeploymentKind {
			return owner.Name
		}
	}
	return ""
}

func (m *Machines) addTaintsTo(p *Pool) {
	// The annotation comes first, since it wins on the same key and effect.
	all := m.annotatedTaints()
	for _, t := range m.Spec.Template.Spec.Taints {
		t.TimeAdded = nil
		all = append(all, t.Taint)
		// Something removes such a taint, but the autoscaler does not know that, and keeps it in its template.
		if t.Propagation == "OnInitialization" {
			p.StartupTaints = addTaint(p.StartupTaints, t.Taint)
		}
	}
	for _, t := range all {
		switch {
		case hasAnyPrefix(t.Key, startupTaintPrefixes):
			p.StartupTaints = addTaint(p.StartupTaints, t)
		case !isStrippedFromTemplate(t.Key):
			p.Taints = addTaint(p.Taints, t)
		}
	}
}

// annotatedTaints passes over what does not parse, as the autoscaler does.
func (m *Machines) annotatedTaints() (all []corev1.Taint) {
	for _, spec := range m.listed("taints") {
		pair, effect, _ := strings.Cut(spec, ":")
		key, value, _ := strings.Cut(pair, "=")
		t := corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
		if key != "" && slices.Contains(taint.Effects, t.Effect) {
			all = append(all, t)
		}
	}
	return all
}

var startupTaintPrefixes = []string{
	"startup-taint.cluster-autoscaler.kubernetes.io/",
	"ignore-taint.cluster-autoscaler.kubernetes.io/",
}

const statusTaintPrefix = "status-taint.cluster-autoscaler.kubernetes.io/"

// isStrippedFromTemplate mirrors the part of SanitizeTaints that goes by prefixes.
func isStrippedFromTemplate(key string) bool {
	return hasAnyPrefix(key, startupTaintPrefixes) || strings.HasPrefix(key, statusTaintPrefix)
}

func hasAnyPrefix(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// growth needs only the maximum size, since a missing minimum is 0.
func (m *Machines) growth(group string) Growth {
	maxSize, err := strconv.ParseInt(m.Annotations[group+"/cluster-api-autoscaler-node-group-max-size"], 10, 64)
	_, paused := m.Annotations[group+"/paused"]
	switch {
	case err != nil:
		return Fixed
	case m.DeletionTimestamp != nil:
		return NotReady
	case paused:
		return Paused
	case m.Spec.Replicas >= maxSize:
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
	size := corev1.ResourceList{}
	setFirst := func(name corev1.ResourceName, texts ...string) {
		for _, text := range texts {
			if q, ok := parseQuantity(text); ok && q.Sign() > 0 {
				size[name] = q
				return
			}
		}
	}
	a := m.Annotations
	gpu := corev1.ResourceName(cmp.Or(a[capacityPrefix+"gpu-type"], "nvidia.com/gpu"))
	setFirst(corev1.ResourceCPU, a[capacityPrefix+"cpu"], a[openShiftPrefix+"vCPU"])
	setFirst(corev1.ResourceMemory, a[capacityPrefix+"memory"], a[openShiftPrefix+"memoryMb"]+"Mi")
	setFirst(corev1.ResourceEphemeralStorage, a[capacityPrefix+"ephemeral-disk"])
	setFirst(gpu, a[capacityPrefix+"gpu-count"], a[openShiftPrefix+"GPU"])
	return size
}

// genericLabels are on the template of a pool at zero, whatever its annotations: see buildGenericLabels.
var genericLabels = []string{corev1.LabelArchStable, corev1.LabelOSStable, corev1.LabelHostname}

// templateRefusal finds a label that a pod needs and the autoscaler's template lacks.
func (p *Pool) templateRefusal(wanted []Requirement) Refusal {
	for _, r := range wanted {
		key := CanonicalLabel(r.Key)
		inTemplate := slices.Contains(genericLabels, key) || len(onKey(p.Requirements, key)) > 0
		if inTemplate || r.AcceptsAbsence() {
			continue
		}
		if p.group.hasNodes {
			return Refusal{Code: LabelUndefined, Name: r.Key}
		}
		return Refusal{Code: LabelNotInTemplate, Name: r.Key}
	}
	return Refusal{}
}
