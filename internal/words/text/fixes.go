package text

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// fixes are the ways past the likeliest cure, the one that a careful operator would choose first.
func (x *pending) fixes() (fixes []api.Fix) {
	if x.HonorHelps {
		fixes = append(fixes, api.Fix{
			Kind: api.EditSpread, Text: "nodeTaintsPolicy: Honor",
			Description: "Add this to each of the template's topologySpreadConstraints, so that the nodes whose taints it does not tolerate do not count.",
		})
	}
	if stuck := slice.Filter(x.Awaited, x.stuck); len(stuck) > 0 {
		fixes = append(fixes, api.Fix{
			Kind: api.Investigate, Description: "Find out what keeps " + stuck[0].Name + " from going: a finalizer, a long grace period or its kubelet.",
			Text: fmt.Sprintf("kubectl describe pod %s --namespace %s", shellWord(stuck[0].Name), shellWord(stuck[0].Namespace())),
		})
	}
	if len(x.Cures) == 0 {
		return fixes
	}
	cure := x.Cures[0]
	taints := slice.Map(cure.Taints, func(b schedule.Blamed) *taint.Applied { return &b.Applied })
	if x.blamesDevices() {
		return append(fixes, x.deviceFixes(cure)...)
	}
	if len(cure.Nodes) == 0 {
		return append(fixes, x.TolerationFix(x.pod, taints, "If the pod belongs on that pool's nodes, give its template these tolerations."))
	}
	return append(fixes, x.nodeFixes(cure, taints)...)
}

func (x *pending) nodeFixes(cure schedule.Cure, taints []*taint.Applied) []api.Fix {
	nodes, where := x.nodeNames(cure.Nodes), "the node"
	if len(cure.Nodes) > len(nodes) {
		where = fmt.Sprintf("%d of the %d nodes", len(nodes), len(cure.Nodes))
	} else if len(nodes) > 1 {
		where = "the nodes"
	}
	tolerate := func(description string) []api.Fix { return []api.Fix{x.TolerationFix(x.pod, taints, description)} }
	look, open := investigation(nodes[0], taints), removalFix(nodes, taints, fmt.Sprintf("Open %s to all pods.", where))
	passing := slice.Filter(taints, func(t *taint.Applied) bool { return t.Class.Passing() })
	switch {
	case len(passing) == 0:
		return slices.Concat(x.newcomers(nodes[0], cure), tolerate("If the pod belongs on these nodes, give its template these tolerations."), open)
	case !slices.ContainsFunc(passing, func(t *taint.Applied) bool { return !t.Awaits(x.pod.Workload.Name) }):
		return append(tolerate("This looks like the agent that the startup taint waits for, so give its template these tolerations."), look...)
	case x.pod.PerNode() && !slices.ContainsFunc(passing, func(t *taint.Applied) bool { return t.Class != taint.Startup || t.Agent() != "" }):
		return append(tolerate("If this is the agent that the startup taint waits for, give its template these tolerations."), look...)
	case look == nil && len(passing) < len(taints):
		look = inspect(nodes[0], "Ending the cordon is not enough here. Find out whom the other taints reserve the node for.")
	}
	risk := "The pod may then land on a node that is not fit to run it."
	if slices.ContainsFunc(taints, func(t *taint.Applied) bool { return t.Key == corev1.TaintNodeUnreachable }) {
		risk = "The pod may then be bound to a node that is down, and not start until that is back."
	}
	return slices.Concat(look, open, tolerate("As a last resort, give the pod's template these tolerations. "+risk))
}

// newcomers points at the taints that have just come to a running node: somebody may have had a reason, or made a mistake.
func (x *pending) newcomers(node string, cure schedule.Cure) []api.Fix {
	fresh := slice.Filter(cure.Taints, func(b schedule.Blamed) bool { return b.Fresh })
	if len(fresh) == 0 || x.pod.Since().IsZero() {
		return nil
	}
	return inspect(node, fmt.Sprintf("%s came to a running node shortly before the pod began to wait, or since. Find out who added that, and why.",
		names(slice.Map(fresh, schedule.Blamed.String))))
}

func inspect(node, description string) []api.Fix {
	return []api.Fix{{Kind: api.Investigate, Description: description, Text: "kubectl describe node " + shellWord(node)}}
}

// countdownFixes are the ways to end a countdown that these taints keep up.
func (q *Question) countdownFixes(p *record.Pod, n *state.Node, taints []*taint.Applied) []api.Fix {
	fixes := slices.Concat(investigation(n.Name, taints), removalFix([]string{n.Name}, taints, "Take the taint off the node, which cancels the countdown."))
	// Tolerating a dead node for ever is how pods get stranded.
	if len(taints) == 0 || slices.ContainsFunc(taints, func(t *taint.Applied) bool { return t.Class.Passing() }) {
		return OrEmpty(fixes)
	}
	stay := q.TolerationFix(p, taints, "To let future pods stay, give the template these tolerations, in this order: only the first match counts.")
	if slices.ContainsFunc(taints, func(t *taint.Applied) bool { return t.Source.Exact() && !t.OnRunningNode }) {
		return slices.Insert(fixes, 0, stay) // a taint that came with its node reserves it
	}
	return append(fixes, stay)
}

func (q *Question) rejectionFixes(p *record.Pod, taints []*taint.Applied) []api.Fix {
	if len(taints) == 0 {
		return []api.Fix{}
	}
	return append(investigation(p.Node(), taints), q.TolerationFix(p, taints, "If the pod belongs on this node, give its template these tolerations."))
}

// strandedFixes are the ways off a dead node.
func strandedFixes(p *record.Pod, n *state.Node) []api.Fix {
	const caution = "Only if the machine is surely off: "
	node := shellWord(n.Name)
	look := inspect(n.Name, "Find out whether the node will come back.")[0]
	outOfService := corev1.Taint{Key: corev1.TaintNodeOutOfService, Value: "nodeshutdown", Effect: corev1.TaintEffectNoExecute}
	if p.Tolerations.First(&outOfService) != nil && !p.Is(record.Terminating) {
		return []api.Fix{look, {Kind: api.RunCommand, Description: caution + "delete the node, and Kubernetes removes its pods.", Text: "kubectl delete node " + node}}
	}
	return []api.Fix{look, {
		Kind: api.RunCommand, Description: caution + "mark it out of service, and Kubernetes removes its pods and detaches their volumes.",
		Text: fmt.Sprintf("kubectl taint node %s %s", node, outOfService.ToString()),
	}}
}

// investigation points at whoever should have removed a taint. A cordon has its own command.
func investigation(node string, taints []*taint.Applied) []api.Fix {
	var sentences []string
	for _, t := range taints {
		switch {
		case t.FollowsCondition():
			sentences = append(sentences, t.Key+" goes when the node recovers.")
		case t.RemovedBy != "" && !t.IsCordon():
			sentences = append(sentences, fmt.Sprintf("%s is removed by %s.", t.Key, t.RemovedBy))
		case t.Class == taint.Startup:
			sentences = append(sentences, t.Key+" should go once the node is ready for pods.")
		}
	}
	if len(sentences) == 0 {
		return nil
	}
	return inspect(node, strings.Join(slices.Compact(sentences), " ")+" Find out why that has not happened.")
}

// removalFix offers nothing where a taint is permanent by design, or its controller would put it back.
func removalFix(nodes []string, taints []*taint.Applied, description string) []api.Fix {
	names := strings.Join(slice.Map(nodes, shellWord), " ")
	var commands, specs []string
	for _, t := range taints {
		switch {
		case t.IsCordon():
			commands = append(commands, "kubectl uncordon "+names)
		case t.Class == taint.Dedicated, t.Class == taint.Disruption, t.FollowsCondition():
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
	if slices.ContainsFunc(taints, func(t *taint.Applied) bool { return t.Class == taint.Startup }) {
		description += " Do so only once what the startup taint waits for works there, or pods may start without it."
	}
	return []api.Fix{{Kind: api.RunCommand, Description: description, Text: strings.Join(commands, "\n")}}
}

// TolerationFix shows the pod's whole list, since pasting one replaces what was there. The new ones come first, where they count.
func (q *Question) TolerationFix(p *record.Pod, taints []*taint.Applied, description string) api.Fix {
	return q.tolerationFix(api.Tolerate, p.Tolerations, taints, description)
}

func (q *Question) tolerationFix(kind api.FixKind, ts *taint.Tolerations, taints []*taint.Applied, description string) api.Fix {
	fix := api.Fix{Kind: kind, Description: description, Text: "tolerations:", Tolerations: slice.Map(taints, (*taint.Applied).Toleration)}
	for _, t := range fix.Tolerations {
		fix.Text += tolerationYAML(t)
	}
	for _, t := range ts.List {
		if t.Value != "" && q.RedactValues {
			t.Value = q.showValue(t.Value)
			fix.Description = description + " Put back the values that are redacted."
		}
		fix.Text += tolerationYAML(t)
	}
	return fix
}

func tolerationYAML(t corev1.Toleration) string {
	var fields []string
	add := func(has bool, format string, value any) {
		if has {
			fields = append(fields, fmt.Sprintf(format, value))
		}
	}
	add(t.Key != "", "key: %q", t.Key)
	add(t.Operator != "", "operator: %s", t.Operator)
	add(t.Value != "", "value: %q", t.Value)
	add(t.Effect != "", "effect: %s", t.Effect)
	if t.TolerationSeconds != nil {
		add(true, "tolerationSeconds: %d", *t.TolerationSeconds)
	}
	return "\n- " + strings.Join(fields, "\n  ")
}

var plainWord = regexp.MustCompile(`^[\w][\w./:=-]*$`)

// shellWord makes a name safe to paste. A server's names always are; a file's need not be.
func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
