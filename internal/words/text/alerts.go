package text

import (
	"fmt"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// Alert returns the description of a condition's alert: the object, the cause, and last the command to run.
// The sidecar posts it, and the rules read it from a metric, so this is the one place where its names are quoted.
func Alert(c *report.Condition) string {
	a := alert{c}
	return a.sentences() + " Run: " + quote.Command(a.command()...)
}

type alert struct{ *report.Condition }

func (a alert) sentences() string {
	switch a.Kind {
	case report.ZoneDown:
		return fmt.Sprintf("Zone %s has been down since %s: %d of its %d nodes are unreachable or not ready%s.",
			quote.Prose(a.About.Zone), a.time(), a.Affected, a.Of, a.named(", such as ", a.Example.Node))
	case report.WorkloadDown:
		return fmt.Sprintf("%s has been down since %s.%s%s", a.workload(), a.time(), a.loss(), a.whyItStaysDown())
	case report.QuorumLost:
		return fmt.Sprintf("%s has had no majority since %s: only %d of its %d pods can serve.%s%s",
			a.workload(), a.time(), a.Of-a.Affected, a.Of, a.loss(), a.whyItStaysDown())
	case report.LosingAllReplicas:
		return fmt.Sprintf("%s is losing every replica (%s) to %s%s. The last one's deadline is %s.",
			a.workload(), a.pods(), a.evictingTaint(), a.place(", on nodes such as "), a.time())
	case report.CountingDown:
		return fmt.Sprintf("%s will lose %s to %s, the first at %s. Disruption budgets do not apply.",
			a.node(), a.pods(), a.evictingTaint(), a.time())
	case report.EvictionOverdue:
		return fmt.Sprintf("%s should lose %s to %s. The first was due at %s, and the %s eviction controller has not begun to delete it.",
			a.node(), a.pods(), a.evictingTaint(), a.time(), a.taintNoun())
	case report.PodsEvicted:
		return a.evicted()
	case report.PodsBlocked:
		return a.blocked()
	case report.PodsStranded:
		return fmt.Sprintf("%s has the taint %s, and since %s it has held %s that will not leave without help.",
			a.node(), a.key(), a.time(), a.pods())
	case report.StartupStuck:
		return fmt.Sprintf("%s has had the startup taint %s since %s. Who should remove it: %s.", a.node(), a.key(), a.time(), a.remover())
	case report.DisruptionStuck:
		return fmt.Sprintf("%s has had the disruption taint %s since %s, so its drain may be stuck.%s Who should remove it: %s.",
			a.node(), a.key(), a.time(), a.holder(), a.remover())
	case report.DrainStuck:
		return fmt.Sprintf("%s has the taint %s, and since %s it has been left with %s that cannot go.%s",
			a.node(), a.key(), a.time(), a.pods(), a.holder())
	case report.CordonedLong:
		return a.cordoned()
	case report.DaemonSetExcluded:
		return fmt.Sprintf("DaemonSet %s/%s does not tolerate the taint %s, so it starts no pod on %d of the nodes that it selects.",
			quote.Prose(a.About.Workload.Namespace), quote.Prose(a.About.DaemonSet), a.key(), a.Affected)
	case report.ClusterMostlyClosed:
		return fmt.Sprintf("%.4g%% of the general-purpose nodes have had a condition or startup taint for over 10 minutes. "+
			"The taint %s is on %d of them%s.",
			100*a.Size, a.key(), a.Affected, a.place(", such as "))
	default:
		return ""
	}
}

func (a alert) command() []string {
	namespace := a.About.Workload.Namespace
	switch {
	case a.Kind == report.PodsEvicted:
		reason := "TaintManagerEviction"
		if a.OnDevice {
			reason = "DeviceTaintManagerEviction"
		}
		return []string{"kubectl", "get", "events", "--namespace", namespace, "--field-selector", "reason=" + reason}
	case a.Kind == report.DaemonSetExcluded:
		return []string{"kubectl", "get", "daemonset", "--namespace", namespace, quote.Name(a.About.DaemonSet), "--output", "yaml"}
	case a.About.Node != "":
		return []string{"taint-exporter", "explain", "node", quote.Name(a.About.Node)}
	case namespace != "":
		return []string{"taint-exporter", "report", "--namespace", namespace}
	default:
		return []string{"taint-exporter", "report"}
	}
}

func (a alert) loss() string {
	if a.Key == "" {
		return ""
	}
	return fmt.Sprintf(" It lost pods to the %s %s%s.", a.taintNoun(), a.key(), a.place(", on nodes such as "))
}

func (a alert) whyItStaysDown() string {
	switch a.Because {
	case report.NotReplaced:
		return " Its owner makes no new pod until the old one is gone, which a dead node cannot confirm."
	case report.ToleratesDeadNode:
		return " Its pods tolerate the taint, so nothing replaces them."
	case report.EvictionHeldBack:
		return " Kubernetes has not evicted them, so nothing replaces them."
	case report.VolumeHeld:
		return " Its replacement waits for a volume that the dead node still holds."
	case report.ReplacementBlocked:
		return " The taint " + quote.Prose(a.BlockedBy) + " has kept its replacements Pending."
	case report.Unschedulable:
		return " No node could take its replacements."
	default:
		return ""
	}
}

func (a alert) evicted() string {
	cause := "A NoExecute taint that the exporter did not see"
	if a.Key != "" {
		cause = fmt.Sprintf("The NoExecute %s %s", a.taintNoun(), a.key())
	}
	from := ""
	if w := a.Example.Workload; w.Name != "" {
		from = ", from " + a.kindAndName(w)
	}
	return fmt.Sprintf("%s evicted %s in namespace %s, the last at %s%s%s.",
		cause, a.pods(), quote.Prose(a.About.Workload.Namespace), a.time(), from, a.place(" on node "))
}

func (a alert) blocked() string {
	blocking := a.key() + a.named("=", a.About.Taint.Value) + ":" + quote.Prose(string(a.About.Taint.Effect))
	where := "further namespaces"
	if namespace := a.About.Workload.Namespace; namespace != "" {
		where = "namespace " + quote.Prose(namespace)
	}
	who := "One"
	if w := a.Example.Workload; w.Name != "" {
		who = "The " + a.kindAndName(w)
	}
	return fmt.Sprintf("The %s %s keeps %s Pending in %s. %s has waited since %s%s%s.",
		a.taintNoun(), blocking, a.pods(), where, who, a.time(), a.place(", for nodes such as "),
		a.named(", for the pool ", a.Example.Pool))
}

func (a alert) cordoned() string {
	sentences := fmt.Sprintf("%s has been cordoned since %s, by the taint %s, and takes no new pods.", a.node(), a.time(), a.key())
	if a.SetBy != "" {
		sentences += " It was set by " + quote.Prose(a.SetBy) + "."
	}
	return sentences
}

// holder leaves out a budget's counts, which would make a new series of each change.
func (a alert) holder() string {
	h := a.Holder
	if h == nil {
		return ""
	}
	what := terms.HolderKinds.Of(h.Kind).Phrase()
	if h.Name != "" {
		what += " (" + quote.Prose(h.Name) + ")"
	}
	where := "the node itself"
	if h.Pod != nil {
		where = "pod " + quote.Prose(podPath(h.Pod))
	}
	sentences := fmt.Sprintf(" What holds it: %s, at %s.", what, where)
	if h.Operator.Name != "" {
		sentences += fmt.Sprintf(" The operator of the %s manages that budget, and should move the pod.", a.kindAndName(h.Operator))
	}
	return sentences
}

func (a alert) remover() string {
	switch {
	case a.RemovedBy != "":
		return quote.Text(a.RemovedBy)
	case a.SetBy == taint.Kubelet:
		return "the agent that it waits for, since the kubelet only registered the node with it"
	case a.SetBy != "":
		return quote.Prose(a.SetBy) + ", which set it"
	default:
		return "whoever set it"
	}
}

// time is a time rather than an age, which would be wrong by the time that the notification is read.
func (a alert) time() string {
	if a.At.IsZero() {
		return "an unknown time"
	}
	return a.At.UTC().Format(time.DateTime) + " UTC"
}

func (a alert) key() string { return quote.Prose(a.Key) }

func (a alert) node() string { return a.place("Node ") }

func (a alert) workload() string {
	w := a.About.Workload
	return fmt.Sprintf("The %s %s/%s", quote.Prose(w.Type), quote.Prose(w.Namespace), quote.Prose(w.Name))
}

func (alert) kindAndName(w record.Workload) string {
	return quote.Prose(w.Type) + " " + quote.Prose(w.Name)
}

func (a alert) pods() string { return Plural(a.Affected, "pod") }

func (a alert) taintNoun() string {
	if a.OnDevice {
		return "device taint"
	}
	return "taint"
}

func (a alert) evictingTaint() string {
	if a.Key == "" {
		return "a NoExecute taint"
	}
	return "the NoExecute " + a.taintNoun() + " " + a.key()
}

// place names the example's node and its zone after some words, or is empty if there is no node.
func (a alert) place(lead string) string {
	return a.named(lead, a.Example.Node) + a.named(" in zone ", a.Example.Zone)
}

// named puts a name after some words, or is empty if there is no name.
func (alert) named(lead, name string) string {
	if name == "" {
		return ""
	}
	return lead + quote.Prose(name)
}
