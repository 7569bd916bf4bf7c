package alerts

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

const (
	critical = string(report.Critical)
	warning  = string(report.Warning)
	info     = string(report.Info)
)

var (
	perWorkload  = []string{"namespace", "workload", "workload_type"}
	perNode      = []string{"node"}
	perNodeTaint = []string{"node", "key"}
)

// catalogue returns every alert with its default settings.
func catalogue() []definition { return slices.Concat(clusterAlerts(), healthAlerts()) }

func clusterAlerts() []definition {
	defaults := state.DefaultThresholds()
	alerts := []definition{{
		name: "TaintZoneDown", kind: report.ZoneDown, severity: critical, onePer: []string{"zone"},
		summary: "Most nodes of a zone are unreachable or not ready.",
	}, {
		name: "TaintWorkloadDown", kind: report.WorkloadDown, severity: critical, onePer: perWorkload,
		summary: "No pod of a workload serves, and it will not recover by itself.",
	}, {
		name: "TaintQuorumLost", kind: report.QuorumLost, severity: critical, onePer: perWorkload,
		summary: "Dead nodes or taints have cost a set of pods its majority.",
	}, {
		name: "TaintWorkloadLosingAllReplicas", kind: report.LosingAllReplicas, severity: critical, onePer: perWorkload,
		summary: "NoExecute taints are about to evict every replica of a workload.",
	}, {
		name: "TaintClusterMostlyClosed", kind: report.ClusterMostlyClosed, severity: critical,
		summary: "Taints have closed much of the cluster to new pods.",
		unit:    ratio, threshold: defaults.ClosedRatio,
	}, {
		name: "TaintPodsBlocked", kind: report.PodsBlocked, severity: warning,
		onePer:  []string{"namespace", "key", "value", "effect", "class"},
		summary: "A taint is keeping pods Pending.",
	}, {
		name: "TaintEvictionImminent", kind: report.CountingDown, severity: warning, onePer: perNode,
		summary: "A NoExecute taint is about to evict pods.",
	}, {
		name: "TaintEvictionOverdue", kind: report.EvictionOverdue, severity: warning, onePer: perNode,
		summary: "A pod is past its eviction deadline and has not been deleted.",
	}, {
		name: "TaintPodsEvicted", kind: report.PodsEvicted, severity: warning, onePer: []string{"namespace", "key"},
		summary: "A NoExecute taint has evicted pods.",
	}, {
		name: "TaintPodsStranded", kind: report.PodsStranded, severity: warning, onePer: perNode,
		summary: "Pods are stranded on a node that is down.",
	}, {
		name: "TaintStartupStuck", kind: report.StartupStuck, severity: warning, onePer: perNodeTaint,
		summary: "A startup taint has not been removed from a node.",
	}, {
		name: "TaintDisruptionStuck", kind: report.DisruptionStuck, severity: warning, onePer: perNodeTaint,
		summary: "A node that was marked for removal is still there.",
	}, {
		name: "TaintDrainStuck", kind: report.DrainStuck, severity: warning, onePer: perNode,
		summary: "A node is being drained, and only pods that cannot go are left.",
	}, {
		name: "TaintNodeCordonedLong", kind: report.CordonedLong, severity: info, onePer: perNodeTaint,
		summary: "A node has been cordoned for a long time.",
	}, {
		name: "TaintDaemonSetExcluded", kind: report.DaemonSetExcluded, severity: info, onePer: []string{"namespace", "daemonset", "key"},
		summary: "A taint is keeping a DaemonSet off nodes that it selects.",
		unit:    count, threshold: float64(defaults.ExcludedNodes),
		hold: 30 * time.Minute,
		off:  true, // many exclusions are meant
	}}
	for i := range alerts {
		if d := &alerts[i]; d.kind.Timing() != report.Untimed {
			d.unit = duration
			d.threshold = d.kind.Threshold(defaults).Seconds()
		}
	}
	return alerts
}
