package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// fixOf has first the fixes that edit a manifest, then those that change the cluster, and last those that only look.
func fixOf(fix explain.Fix) api.Fix {
	switch f := fix.(type) {
	case explain.TolerateOnPod:
		return tolerationFix(api.Tolerate, f.Tolerations, tolerateWhen[f.When])
	case explain.TolerateOnAgent:
		return tolerationFix(api.TolerateDaemonSet, f.Tolerations, fmt.Sprintf(
			"If the DaemonSet %s is what gives nodes %s, give its template these tolerations.", f.Agent.DaemonSet, providedBy(f.Agent)))
	case explain.TolerateOnClaim:
		return claimFix(f)
	case explain.HonorTaints:
		return api.Fix{
			Kind: api.EditSpread,
			Description: "Add this to each of the template's topologySpreadConstraints, " +
				"so that nodes with taints that it does not tolerate do not count.",
			Text: "nodeTaintsPolicy: Honor",
		}
	case explain.AvoidVirtualNodes:
		return api.Fix{
			Kind: api.EditTemplate,
			Description: "If it is not meant for such nodes, keep it off them with this in its template. " +
				"Add the expression to any terms that it has.",
			Text: fmt.Sprintf(avoidLabel, f.Label.Key, f.Label.Value),
		}
	case explain.UseScheduler:
		return api.Fix{
			Kind:        api.EditTemplate,
			Description: fmt.Sprintf("If %s was meant, correct the pod's template.", f.Name),
			Text:        "schedulerName: " + strconv.Quote(f.Name),
		}

	case explain.RemoveTaints:
		return commandFix(removalText(f), removalCommands(f)...)
	case explain.DeleteRules:
		return commandFix("If the devices are fit for use, delete the rule that taints them.",
			kubectl(slices.Concat([]string{"delete", "devicetaintrule"}, slice.Map(f.Rules, quote.Name))...))
	case explain.MarkOutOfService:
		return commandFix("Only if the machine is surely off: "+
			"mark it out of service, and Kubernetes removes its pods and detaches their volumes.",
			kubectl("taint", "node", quote.Name(f.Node), f.Taint.ToString()))
	case explain.DeleteNode:
		return commandFix("Only if the machine is surely off: delete the node, and Kubernetes removes its pods.",
			kubectl("delete", "node", quote.Name(f.Node)))
	case explain.Cordon:
		return commandFix("To end the loop meanwhile, cordon the node. The pod then stays Pending.", kubectl("cordon", quote.Name(f.Node)))

	case explain.AskRemover:
		return describeNodeFix(f.Node, removerText(f))
	case explain.AskWhoTainted:
		return describeNodeFix(f.Node, fmt.Sprintf(
			"Somebody added %s to a running node at about the time that the pod began to wait, or since. Find out who, and why.",
			theTaints(f.Taints)))
	case explain.AskWhomReserved:
		return describeNodeFix(f.Node, "Ending the cordon is not enough here. Find out whom the other taints reserve the node for.")
	case explain.InspectDeadNode:
		return describeNodeFix(f.Node, "Find out whether the node will come back.")
	case explain.InspectDevice:
		return lookFix(fmt.Sprintf("The driver set %s, and removes it when the device recovers. Find out what is wrong with %s.",
			f.Key, f.Device),
			kubectl("get", "resourceslices", "--output", "yaml", "--field-selector", "spec.driver="+f.Device.Driver))
	case explain.InspectVictim:
		return describePodFix(f.Victim,
			fmt.Sprintf("Find out what keeps %s from going: a finalizer, a long grace period or its kubelet.", f.Victim.Name))
	case explain.ReadEvents:
		return lookFix("See what an autoscaler says about the pod.",
			inNamespace(f.Pod.Namespace(), "get", "events", "--field-selector", "involvedObject.name="+f.Pod.Name))
	case explain.InspectPod:
		return describePodFix(f.Pod, "See what the node says about the pod.")
	case explain.InspectController:
		description := fmt.Sprintf("Find out why %s %s.", podPath(f.Pod), failureText(f.Pod))
		if f.Pod.Is(record.Crashing) {
			return lookFix(description, kubectl("logs", quote.Name(f.Pod.Name), "--namespace", quote.Name(f.Pod.Namespace()), "--previous"))
		}
		return describePodFix(f.Pod, description)
	case explain.InspectDriver:
		return lookFix(fmt.Sprintf("See which drivers the node has, and look at the pod that should run %s there.", f.Driver),
			kubectl("describe", "csinode", quote.Name(f.Node)))
	case explain.FindScheduler:
		return lookFix(fmt.Sprintf("Find out whether the scheduler %s is installed and running.", f.Name),
			kubectl("get", "deployments", "--all-namespaces"))
	case explain.RaisePriority:
		return lookFix("Give the DaemonSet a PriorityClass above that of the pods on the node, so that it can preempt one.",
			kubectl("get", "priorityclasses"))
	case explain.MakeRoom:
		return lookFix("Or move a pod off the node.",
			kubectl("get", "pods", "--all-namespaces", "--field-selector", "spec.nodeName="+f.Node))
	}
	return api.Fix{}
}

const avoidLabel = `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
      - matchExpressions:
        - {key: %s, operator: NotIn, values: [%s]}`

func commandFix(description string, commands ...string) api.Fix {
	return api.Fix{Kind: api.RunCommand, Description: description, Text: strings.Join(commands, "\n")}
}

func lookFix(description, command string) api.Fix {
	return api.Fix{Kind: api.Investigate, Description: description, Text: command}
}

func describeNodeFix(node, description string) api.Fix {
	return lookFix(description, kubectl("describe", "node", quote.Name(node)))
}

func describePodFix(p *record.Pod, description string) api.Fix {
	return lookFix(description, onPod("describe", p))
}

func removerText(f explain.AskRemover) string {
	var all []string
	for _, t := range f.Taints {
		all = slice.AppendNew(all, whoRemovesText(t, f.Node))
	}
	return sentences(all...)
}

func whoRemovesText(t *taint.Applied, node string) string {
	switch {
	case t.Key == corev1.TaintNodeUnreachable:
		return fmt.Sprintf("Node %s is marked unreachable. Find out whether it will come back.", node)
	case t.Key == corev1.TaintNodeNotReady:
		return fmt.Sprintf("Node %s is marked not ready. Find out why.", node)
	case t.FollowsCondition():
		return fmt.Sprintf("The taint %s goes when node %s recovers. Find out what is wrong there.", t.Key, node)
	case t.RemovedBy != "":
		return fmt.Sprintf("The taint %s should be removed by %s. Find out what holds that up.", t.Key, t.RemovedBy)
	}
	return fmt.Sprintf("The taint %s should go once node %s is ready for pods. Find out what holds that up.", t.Key, node)
}

func removalText(f explain.RemoveTaints) string {
	nodes := agree(f.Total, "the node", "the nodes")
	if f.Total > len(f.Nodes) {
		nodes = fmt.Sprintf("%d of the %d nodes", len(f.Nodes), f.Total)
	}
	text := fmt.Sprintf("Open %s to all pods.", nodes)
	switch {
	case slices.ContainsFunc(f.Taints, func(t taint.Taint) bool { return t.Key == corev1.TaintNodeOutOfService }):
		text = fmt.Sprintf("Remove %s once %s healthy.", corev1.TaintNodeOutOfService, agree(f.Total, "the node is", "the nodes are"))
	case f.EndsCountdown:
		text = "Take the taint off the node, which cancels the countdown."
	}
	if slices.ContainsFunc(f.Taints, func(t taint.Taint) bool { return t.Class == taint.Startup }) {
		text += " Do so only once what the startup taint waits for works there, or pods may start without it."
	}
	return text
}

func removalCommands(f explain.RemoveTaints) (commands []string) {
	nodes := slice.Map(f.Nodes, quote.Name)
	var removals []string
	for _, t := range f.Taints {
		if t.IsCordon() {
			commands = append(commands, kubectl(slices.Concat([]string{"uncordon"}, nodes)...))
		} else {
			removals = append(removals, fmt.Sprintf("%s:%s-", quote.Name(t.Key), t.Effect))
		}
	}
	if len(removals) > 0 {
		commands = append(commands, kubectl(slices.Concat([]string{"taint", "node"}, nodes, removals)...))
	}
	return commands
}
