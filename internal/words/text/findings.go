package text

import (
	"fmt"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// findingList describes ranked findings, up to the limit.
func (q *question) findingList(ranked []report.Finding) []api.Finding {
	return slice.Map(cut(q, "findingList", ranked), finding)
}

// presentFindings is findingList for findings about the cluster as it is, which have a message.
func (q *question) presentFindings(ranked []report.Finding) []api.Finding {
	return slice.Map(cut(q, "findingList", ranked), presentFinding)
}

// accepts reports whether the configuration's accept covers a finding.
func (q *question) accepts(kind report.Kind, subject report.Subject) bool {
	return slices.ContainsFunc(q.Accept, func(a state.Acceptance) bool { return report.Accepts(a, kind, subject) })
}

func finding(f report.Finding) api.Finding {
	described := api.Finding{
		Kind:     f.Kind,
		Severity: f.Severity,
		Subject: api.Subject{
			Namespace:    f.Workload.Namespace,
			Workload:     f.Workload.Name,
			WorkloadType: f.Workload.Type,
			Pod:          f.Pod,
			Node:         f.Node,
			Zone:         f.Zone,
			Key:          f.Key,
		},
		Because:  f.Cause.Because,
		Planned:  f.Planned,
		Accepted: f.Accepted,
		Count:    f.Count,
		At:       stamp(f.At),
	}
	if f.Holder != nil {
		described.HeldBy = &api.FindingHolder{Kind: f.Holder.Kind, Name: f.Holder.Name}
	}
	return described
}

func presentFinding(f report.Finding) api.Finding {
	described := finding(f)
	described.Message = findingText(f)
	return described
}

// findingText names no time, which would be wrong a moment later.
func findingText(f report.Finding) string {
	cause := f.Cause
	switch f.Kind {
	case report.ClusterMostlyClosed:
		return fmt.Sprintf("Most general-purpose nodes have long been closed, by taints such as %s.", f.Key)
	case report.ZoneDown:
		return fmt.Sprintf("Zone %s is down: %d of its %d nodes are unreachable or not ready.", f.Zone, cause.Affected, cause.Of)
	case report.WorkloadDown:
		return fmt.Sprintf("%s is down. %s", capital(subjectText(f)), outageText(f))
	case report.QuorumLost:
		serving := cause.Of - cause.Affected
		return fmt.Sprintf("%s has no quorum: %d of its %d pods can serve. %s", capital(subjectText(f)), serving, cause.Of, outageText(f))
	case report.LosingAllReplicas:
		return fmt.Sprintf("%s is losing every replica to %s.", capital(subjectText(f)), keyText(f))

	case report.CountingDown:
		return fmt.Sprintf("%s will be evicted by %s.", capital(podsText(f)), keyText(f))
	case report.EvictionOverdue:
		return fmt.Sprintf("%s should have been evicted by %s, and %s still there.",
			capital(podsText(f)), keyText(f), agree(f.Count, "is", "are"))
	case report.PodsEvicted:
		return fmt.Sprintf("%s %s evicted by %s.", capital(podsText(f)), agree(f.Count, "was", "were"), keyText(f))
	case report.PodsBlocked:
		return fmt.Sprintf("%s %s kept Pending by %s.", capital(podsText(f)), agree(f.Count, "is", "are"), keyText(f))
	case report.PodsPartlyBlocked:
		return fmt.Sprintf("%s %s kept off the nodes that have room by %s.", capital(podsText(f)), agree(f.Count, "is", "are"), keyText(f))
	case report.Undetermined:
		if u := f.Unchecked; u != nil {
			return fmt.Sprintf("Whether %s cannot be told without %s.", uncheckedText(u), u.Resource)
		}
		return fmt.Sprintf("Whether a taint blocks %s cannot be told, because something that it needs cannot be read.", podsText(f))
	case report.PodsStranded:
		return fmt.Sprintf("%s will not leave %s %s.", capital(podsText(f)), agree(f.Count, "the dead node", "dead nodes such as"), f.Node)
	case report.PodsRejected:
		return fmt.Sprintf("%s %s refused by a kubelet over %s.", capital(podsText(f)), agree(f.Count, "was", "were"), keyText(f))

	case report.StartupStuck:
		return fmt.Sprintf("Node %s still has the startup taint %s.", f.Node, f.Key)
	case report.DisruptionStuck:
		return fmt.Sprintf("Node %s is marked for removal by %s, and is still there.", f.Node, keyText(f)) + holderSuffix(f)
	case report.DrainStuck:
		return fmt.Sprintf("The drain of node %s is stuck.", f.Node) + holderSuffix(f)
	case report.CordonedLong:
		return fmt.Sprintf("Node %s is still cordoned.", f.Node)
	case report.TaintsEveryDevice:
		return fmt.Sprintf("A DeviceTaintRule with an empty selector puts %s on every device.", keyText(f))

	case report.BlocksDrains:
		return budgetHolderText(f.Holder, heldText(f))
	case report.UnexpectedToleration:
		return capital(subjectText(f)) + " " + violationText(f.Violation)
	case report.ToleratesAll:
		return capital(subjectText(f)) + " tolerates every taint."
	case report.NeverLeavesDeadNode:
		return capital(subjectText(f)) + " would never leave a dead node."
	case report.ToleratesCordon:
		return capital(subjectText(f)) + " tolerates the cordon, so it may return to a node that is being drained."
	case report.OnGPUNodeWithoutGPU:
		return capital(subjectText(f)) + " runs on a GPU node, and requests no GPU."
	}
	return terms.FindingKinds.Of(f.Kind).Meaning
}

func uncheckedText(u *report.Unchecked) string {
	switch u.Kind {
	case report.WorkloadDown:
		return theWorkload(u.Workload) + " has run before, and so is down,"
	case report.QuorumLost:
		return theWorkload(u.Workload) + " needs the majority that it has lost"
	default:
		return "a disruption budget holds the drain of node " + u.Node
	}
}

func holderSuffix(f report.Finding) string {
	if f.Holder == nil {
		return ""
	}
	return " " + holderText(f.Holder)
}

func heldText(f report.Finding) string {
	if f.Workload.Name == "" {
		return subjectText(f)
	}
	return "a pod of " + subjectText(f)
}

// outageText tells how an outage began, which may no longer be what keeps it going.
func outageText(f report.Finding) string {
	switch f.Cause.Because {
	case report.NotReplaced:
		return fmt.Sprintf("Node %s died with its pod, and its owner makes no new pod until the old one is gone.", f.Node)
	case report.ToleratesDeadNode:
		return fmt.Sprintf("Node %s died with its pod, which tolerates that and so is not replaced.", f.Node)
	case report.EvictionHeldBack:
		return fmt.Sprintf("Node %s died with its pod, and Kubernetes did not evict the pod in time.", f.Node)
	case report.VolumeHeld:
		return fmt.Sprintf("Node %s died with the volume that its replacement needs.", f.Node)
	case report.ReplacementBlocked:
		return fmt.Sprintf("The taint %s has kept a replacement Pending.", f.Cause.BlockedBy)
	case report.DeadNodes:
		return fmt.Sprintf("It lost its majority when node %s died.", f.Node)
	}
	return terms.Becauses.Of(f.Cause.Because).Meaning
}

// subjectText names a finding's workload, or its pod if that has none.
func subjectText(f report.Finding) string {
	if f.Workload.Name == "" {
		return fmt.Sprintf("pod %s/%s", f.Workload.Namespace, f.Pod)
	}
	return theWorkload(f.Workload)
}

func theWorkload(w record.Workload) string {
	return fmt.Sprintf("the %s %s/%s", w.Type, w.Namespace, w.Name)
}

// podsText names a finding's pod, or counts them.
func podsText(f report.Finding) string {
	if f.Count > 1 {
		return fmt.Sprintf("%d pods of %s", f.Count, theWorkload(f.Workload))
	}
	return fmt.Sprintf("pod %s/%s", f.Workload.Namespace, f.Pod)
}

func keyText(f report.Finding) string {
	if f.Key == "" {
		return "a taint"
	}
	return "the taint " + f.Key
}
