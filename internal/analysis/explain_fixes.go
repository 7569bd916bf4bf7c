package analysis

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// FixKind says what a fix asks for.
type FixKind string

// The kinds of fixes.
const (
	// Tolerate: Text is YAML for the pod's spec.
	Tolerate FixKind = "toleration"
	// RunCommand: Text is a shell command.
	RunCommand FixKind = "command"
	// Investigate: something else should have removed the taint, and Text is a command that shows the node.
	Investigate FixKind = "investigate"
)

// Fix is one way out for a pod. Nothing is ever applied.
type Fix struct {
	Kind        FixKind             `json:"kind"`
	Description string              `json:"description"`
	Text        string              `json:"text"`
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

// admissions are the ways onto a group of nodes, past these taints.
func admissions(group NodeGroup, taints []*NodeTaint) []Fix {
	where := "the node"
	switch shown := len(group.ExampleNodes); {
	case group.Nodes > shown:
		where = fmt.Sprintf("%d of the %d nodes", shown, group.Nodes)
	case shown > 1:
		where = "the nodes"
	}
	remove := removalFix(group.ExampleNodes, taints, fmt.Sprintf("Open %s to all pods.", where))
	if slices.ContainsFunc(taints, func(t *NodeTaint) bool { return t.Class.Passing() }) {
		tolerate := tolerationFix(taints, "As a last resort, add this to the pod's template. The pod may then land on a node that is not fit to run it.")
		return slices.Concat(investigation(group.first.name, taints), remove, tolerate)
	}
	return slices.Concat(tolerationFix(taints, "If the pod belongs on these nodes, add this to its template."), remove)
}

// rescues are the ways to end a countdown that these taints keep up.
func rescues(h *host, taints []*NodeTaint) []Fix {
	fixes := slices.Concat(investigation(h.name, taints), removalFix([]string{h.name}, taints, "Take the taint off the node, which cancels the countdown."))
	// Tolerating a dead node for ever is how pods get stranded.
	if len(taints) > 0 && !slices.ContainsFunc(taints, func(t *NodeTaint) bool { return t.Class.Passing() }) {
		fixes = append(fixes, tolerationFix(taints, "To let future pods stay, put this first in the template's tolerations: only the first match counts.")...)
	}
	return orEmpty(fixes)
}

// releases are the ways off a dead node.
func releases(h *host, p *Pod) []Fix {
	const caution = "Only if the machine is surely off: "
	node := shellWord(h.name)
	look := Fix{Kind: Investigate, Description: "Find out whether the node will come back.", Text: "kubectl describe node " + node}
	outOfService := corev1.Taint{Key: corev1.TaintNodeOutOfService, Value: "nodeshutdown", Effect: corev1.TaintEffectNoExecute}
	if p.tolerations.first(&outOfService) != nil && !p.is(terminating) {
		return []Fix{look, {Kind: RunCommand, Description: caution + "delete the node, and Kubernetes removes its pods.", Text: "kubectl delete node " + node}}
	}
	return []Fix{look, {
		Kind: RunCommand, Description: caution + "mark it out of service, and Kubernetes removes its pods and detaches their volumes.",
		Text: fmt.Sprintf("kubectl taint node %s %s", node, outOfService.ToString()),
	}}
}

// investigation points at whoever should have removed a taint. A cordon has its own command.
func investigation(node string, taints []*NodeTaint) []Fix {
	var sentences []string
	for _, t := range taints {
		switch {
		case t.followsCondition():
			sentences = append(sentences, t.Key+" goes when the node recovers.")
		case t.RemovedBy != "" && !isCordon(t.actual):
			sentences = append(sentences, fmt.Sprintf("%s is removed by %s.", t.Key, t.RemovedBy))
		}
	}
	if len(sentences) == 0 {
		return nil
	}
	description := strings.Join(slices.Compact(sentences), " ") + " Find out why that has not happened."
	return []Fix{{Kind: Investigate, Description: description, Text: "kubectl describe node " + shellWord(node)}}
}

// followsCondition reports a taint that a controller keeps in step with the node's health.
func (t Taint) followsCondition() bool {
	return t.Class == Condition && t.Key != corev1.TaintNodeOutOfService
}

// removalFix offers nothing where a taint is permanent by design, or its controller would put it back.
func removalFix(nodes []string, taints []*NodeTaint, description string) []Fix {
	names := strings.Join(mapped(nodes, shellWord), " ")
	var commands, specs []string
	for _, t := range taints {
		switch {
		case isCordon(t.actual):
			commands = append(commands, "kubectl uncordon "+names)
		case t.Class == Dedicated, t.Class == Disruption, t.followsCondition():
			return nil
		default:
			specs = append(specs, shellWord(fmt.Sprintf("%s:%s-", t.Key, t.Effect)))
		}
	}
	if len(specs) > 0 {
		commands = append(commands, fmt.Sprintf("kubectl taint node %s %s", names, strings.Join(specs, " ")))
	}
	if len(commands) == 0 {
		return nil
	}
	return []Fix{{Kind: RunCommand, Description: description, Text: strings.Join(commands, "\n")}}
}

// tolerationFix is as narrow as the values that may be shown allow.
func tolerationFix(taints []*NodeTaint, description string) []Fix {
	fix := Fix{Kind: Tolerate, Description: description, Text: "tolerations:"}
	for _, t := range taints {
		one := corev1.Toleration{Key: t.Key, Operator: corev1.TolerationOpExists, Effect: t.Effect}
		value := ""
		if t.Value != "" {
			one.Operator, one.Value = corev1.TolerationOpEqual, t.Value
			value = fmt.Sprintf("\n  value: %q", t.Value)
		}
		fix.Tolerations = append(fix.Tolerations, one)
		fix.Text += fmt.Sprintf("\n- key: %q\n  operator: %s%s\n  effect: %s", one.Key, one.Operator, value, one.Effect)
	}
	return []Fix{fix}
}

var plainWord = regexp.MustCompile(`^[\w][\w./:=-]*$`)

// shellWord makes a name safe to paste. A server's names always are; a file's need not be.
func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
