package verdicts

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/yaml"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// A trial tests the explanation of one pod with twins: copies of the pod that differ in one way each.
type trial struct {
	explanation
	pod     *corev1.Pod
	cluster sample.Cluster
	twins   map[string]*twin // by spec, so that equal ones are asked once

	self *twin
	// weightless asks for no CPU and no memory.
	weightless *twin
	// honoring has nodeTaintsPolicy: Honor. So has countingDedicated, which tolerates the dedicated taints so that their nodes still count.
	honoring, countingDedicated *twin
	// cured has a twin for the taints of each node, and named one for each cure in the explanation.
	cured, named []cure
	// allCured tolerates every taint that could be blamed.
	allCured *twin
	// fixed has the tolerations that the fix shows.
	fixed *twin
	// grounds is nil unless the explanation blames a dedicated taint.
	grounds *grounds
}

type twin struct {
	pod *corev1.Pod
	options
}

type cure struct {
	*twin
	taints []corev1.Taint
}

func newTrial(t *testing.T, cluster sample.Cluster, p *corev1.Pod, e explanation) *trial {
	tr := &trial{explanation: e, pod: p, cluster: cluster, twins: map[string]*twin{}}
	if p.Status.NominatedNodeName != "" {
		return tr
	}
	tr.self = tr.twin()
	tr.allCured = tr.self
	if e.Verdict == "fits" {
		return tr
	}
	tr.weightless = tr.twin(without(corev1.ResourceCPU, corev1.ResourceMemory))
	tr.honoring = tr.twin(honor)
	tr.countingDedicated = tr.honoring
	if len(p.Spec.TopologySpreadConstraints) > 0 {
		dedicated := []corev1.Taint{sample.Taint(gpu + "=present:NoSchedule"), sample.Taint(controlPlane + ":NoSchedule")}
		tr.countingDedicated = tr.twin(honor, tolerating(dedicated))
	}
	var all []corev1.Taint
	for _, n := range tr.cluster.Nodes {
		if taints := untolerated(p, n); len(taints) > 0 {
			tr.cured = append(tr.cured, cure{tr.twin(tolerating(taints)), taints})
			if !isDedicated(taints) && !has(taints, shutdown) {
				all = append(all, taints...)
			}
		}
	}
	tr.allCured = tr.twin(tolerating(all))

	// Where the explanation says that the blamed nodes are also full, it promises a place only to a pod that needs no room.
	var lacks []corev1.ResourceName
	for _, group := range e.NodeGroups {
		if group.Blamed {
			lacks = append(lacks, group.Lacks...)
		}
	}
	for _, c := range e.Cures {
		tr.named = append(tr.named, cure{tr.twin(tolerating(c.Taints), without(lacks...)), c.Taints})
		if isDedicated(c.Taints) {
			tr.grounds = tr.newGrounds()
		}
	}
	for _, fix := range e.Fixes {
		if fix.Kind == "toleration" {
			var shown corev1.PodSpec
			if err := yaml.UnmarshalStrict([]byte(fix.Text), &shown); err != nil {
				t.Fatal(err)
			}
			tr.fixed = tr.twin(func(spec *corev1.PodSpec) { spec.Tolerations = shown.Tolerations }, without(lacks...))
		}
	}
	return tr
}

func (tr *trial) twin(changes ...func(*corev1.PodSpec)) *twin {
	p := tr.pod.DeepCopy()
	for _, change := range changes {
		change(&p.Spec)
	}
	key, _ := json.Marshal(p.Spec)
	if tr.twins[string(key)] == nil {
		tr.twins[string(key)] = &twin{pod: p}
	}
	return tr.twins[string(key)]
}

func honor(spec *corev1.PodSpec) {
	for i := range spec.TopologySpreadConstraints {
		spec.TopologySpreadConstraints[i].NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	}
}

func without(resources ...corev1.ResourceName) func(*corev1.PodSpec) {
	return func(spec *corev1.PodSpec) {
		for _, name := range resources {
			delete(spec.Containers[0].Resources.Requests, name)
			delete(spec.Containers[0].Resources.Limits, name)
		}
	}
}

func tolerating(taints []corev1.Taint) func(*corev1.PodSpec) {
	return func(spec *corev1.PodSpec) {
		for _, name := range names(taints) {
			spec.Tolerations = append(spec.Tolerations, sample.Toleration(name))
		}
	}
}

func names(taints []corev1.Taint) (all []string) {
	for _, taint := range taints {
		all = append(all, taint.ToString())
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func untolerated(p *corev1.Pod, n *corev1.Node) []corev1.Taint {
	taints := slices.Clone(n.Spec.Taints)
	if hasBareCordon(n) {
		taints = append(taints, sample.Taint(corev1.TaintNodeUnschedulable+":NoSchedule"))
	}
	return slices.DeleteFunc(taints, func(taint corev1.Taint) bool {
		return taint.Effect == corev1.TaintEffectPreferNoSchedule ||
			slices.ContainsFunc(p.Spec.Tolerations, func(t corev1.Toleration) bool {
				return t.ToleratesTaint(logr.Discard(), &taint, false)
			})
	})
}

func hasBareCordon(n *corev1.Node) bool {
	return n.Spec.Unschedulable && !hasTaint(n, corev1.TaintNodeUnschedulable)
}

func has(taints []corev1.Taint, keys ...string) bool {
	return slices.ContainsFunc(taints, func(t corev1.Taint) bool { return slices.Contains(keys, t.Key) })
}

func isDedicated(taints []corev1.Taint) bool { return has(taints, gpu, controlPlane) }

// judge returns what the scheduler has shown to be wrong.
func (tr *trial) judge() error {
	if tr.pod.Status.NominatedNodeName != "" {
		return expect(tr.Verdict == "preempting", "it has a nominated node")
	}
	return errors.Join(tr.self.compare(tr.cluster, tr.pod), tr.judgeVerdict(), tr.judgeHonor(),
		expect(len(tr.Fixes) == 0 || !strings.Contains(tr.Fixes[0].Text, "kubectl taint"), "its first fix is to remove a taint"))
}

// judgeHonor expects the advice to set nodeTaintsPolicy: Honor exactly where that works. The advice
// counts on a cordon getting its taint, which no controller here sees to.
func (tr *trial) judgeHonor() error {
	if tr.honoring == nil || slices.ContainsFunc(tr.cluster.Nodes, hasBareCordon) {
		return nil
	}
	return expect(tr.advisesHonor() == (len(tr.honoring.feasible) > 0),
		"Honor is advised: %v, and with it the pod could go to %q", tr.advisesHonor(), tr.honoring)
}

func (tr *trial) judgeVerdict() error {
	switch {
	case len(tr.self.feasible) > 0:
		return expect(tr.Verdict == "fits", "it could go to %v", tr.self)
	case tr.Verdict == "fits" || tr.Verdict == "undetermined":
		return errors.New("the scheduler refuses it")
	case tr.self.placed() != tr.mayPreempt():
		return fmt.Errorf("it could preempt %q", tr.self)
	case tr.self.placed():
		return expect(len(tr.Cures) == 0, "it needs no cure")
	case tr.blames():
		return tr.judgeBlame()
	}
	return errors.Join(expect(len(tr.Cures) == 0, "it has cures"), expect(!tr.curable(), "a taint is missed"))
}

func (tr *trial) blames() bool { return tr.Verdict == "blocked" || tr.Verdict == "partly_blocked" }

// curable is the scheduler's word that taints block the pod: it has no place for it, and has one for a twin that tolerates them.
func (tr *trial) curable() bool {
	return !tr.self.placed() && (tr.allCured.placed() || slices.ContainsFunc(tr.cured, tr.toBlame))
}

// toBlame reports whether the cure works, and no rule excuses its taints.
func (tr *trial) toBlame(c cure) bool {
	return c.placed() && !has(c.taints, shutdown) && (!isDedicated(c.taints) || tr.asksForDedicated() || tr.dedicatedHoldSpreadDown())
}

// dedicatedHoldSpreadDown needs a domain with no open node. Without one, Honor can help only
// by leaving out the pods on dedicated nodes, and those raise a domain's count, not lower the minimum.
func (tr *trial) dedicatedHoldSpreadDown() bool {
	openEitherWay := func(name string) bool { return slices.Contains(tr.countingDedicated.nodes(), name) }
	return tr.hasClosedDomain() && tr.honoring.placed() && !slices.ContainsFunc(tr.honoring.nodes(), openEitherWay)
}

// hasClosedDomain reports whether, for one of the pod's spread constraints, a domain has no node that is selected and open.
func (tr *trial) hasClosedDomain() bool {
	type domain struct{ key, value string }
	isOpen := map[domain]bool{}
	for _, n := range tr.cluster.Nodes {
		selected, _ := nodeaffinity.GetRequiredNodeAffinity(tr.pod).Match(n)
		open := selected && len(untolerated(tr.pod, n)) == 0
		for _, c := range tr.pod.Spec.TopologySpreadConstraints {
			d := domain{c.TopologyKey, n.Labels[c.TopologyKey]}
			isOpen[d] = isOpen[d] || open
		}
	}
	return slices.Contains(slices.Collect(maps.Values(isOpen)), false)
}

// asksForDedicated looks at the selector, the node affinity and GPUs. For volumes and pod affinity see grounds.
func (tr *trial) asksForDedicated() bool {
	return !slices.ContainsFunc(tr.cluster.Nodes, func(n *corev1.Node) bool {
		selected, _ := nodeaffinity.GetRequiredNodeAffinity(tr.pod).Match(n)
		return selected && tr.offers(n, gpu) && !isDedicated(untolerated(tr.pod, n))
	})
}

func (tr *trial) offers(n *corev1.Node, resources ...corev1.ResourceName) bool {
	return !slices.ContainsFunc(resources, func(name corev1.ResourceName) bool {
		return n.Status.Allocatable.Name(name, "").Cmp(*tr.pod.Spec.Containers[0].Resources.Requests.Name(name, "")) < 0
	})
}

func (tr *trial) judgeBlame() error {
	openSuits := slices.ContainsFunc(tr.cluster.Nodes, func(n *corev1.Node) bool {
		return slices.Contains(tr.weightless.feasible, n.Name) && tr.offers(n, corev1.ResourceCPU, corev1.ResourceMemory)
	})
	errs := []error{
		expect(len(tr.named) > 0, "it has no cure"),
		expect(tr.Verdict == "partly_blocked" || !openSuits, "open nodes suit it and are only full: %v", tr.weightless),
		expect(tr.fixed == nil || tr.fixed.placed(), "the toleration that is shown does not get it placed"),
	}
	for _, named := range tr.named {
		errs = append(errs,
			expect(named.placed(), "the blame is false: it is not placed with %v: %s", names(named.taints), named.message),
			expect(!has(named.taints, shutdown), "a parked node is blamed"),
			expect(!isDedicated(named.taints) || tr.mayBlameDedicated(),
				"it does not ask for the nodes with %v, nor do they hold its spread down", names(named.taints)))
		for _, c := range tr.cured {
			within := !slices.ContainsFunc(names(c.taints), func(name string) bool { return !slices.Contains(names(named.taints), name) })
			errs = append(errs, expect(!tr.toBlame(c) || !within || len(c.taints) == len(named.taints),
				"%v is enough, and the rest of %v are bystanders", names(c.taints), names(named.taints)))
		}
	}
	if slices.ContainsFunc(tr.cured, tr.toBlame) {
		for _, named := range tr.named {
			hasRoom := slices.ContainsFunc(tr.cured, func(c cure) bool { return c.twin == named.twin })
			errs = append(errs, expect(hasRoom, "%v also needs room, and another cure does not", names(named.taints)))
		}
	}
	return errors.Join(errs...)
}

func expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// String is the evidence.
func (tr *trial) String() string {
	lines := map[string]bool{}
	for _, c := range tr.cured {
		lines[fmt.Sprintf("  tolerating %v: %v", names(c.taints), c.nodes())] = true
	}
	if tr.self != nil {
		lines[fmt.Sprintf("  tolerating all that could be blamed: %v", tr.allCured.nodes())] = true
		lines["  the scheduler: "+tr.self.message] = true
	}
	return "  the exporter: " + tr.Summary + "\n" + strings.Join(slices.Sorted(maps.Keys(lines)), "\n")
}
