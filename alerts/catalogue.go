package alerts

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Metrics that the package reads or writes itself, besides those in definitions.
const (
	syncedMetric        = "taint_exporter_synced"
	sourceMetric        = "taint_exporter_source_info"
	nodeInfoMetric      = "taint_node_info"
	namespaceInfoMetric = "taint_namespace_info"
	postsMetric         = "taint_exporter_notifications_total"
	failedPostsMetric   = "taint_exporter_notifications_failed_total"
)

const (
	critical = "critical"
	warning  = "warning"
	info     = "info"
)

const (
	explainNode     = "taint-exporter explain node <node>"
	reportNamespace = "taint-exporter report --namespace <namespace>"
	findExporter    = "kubectl get pods --all-namespaces --selector app.kubernetes.io/name=taint-exporter"

	theNode     = "<node>[ in zone <zone>]"
	theWorkload = "The <workload_type> <namespace>/<workload>"
	aTaint      = "[the NoExecute <taint> <key>|a NoExecute taint]"
)

var (
	perNode   = []string{"node"}
	setter    = join{metric: "taint_node_taint_setter_info", on: []string{"node", "key"}, take: []string{"set_by"}}
	parked    = join{metric: "taint_node_parked", on: perNode}
	unplanned = is("planned", "false")
	// A PreferNoSchedule taint keeps no pod out, however long it stays.
	blocking = is("effect", "NoSchedule", "NoExecute")
	passing  = is("class", passingClasses()...)
)

func passingClasses() []string {
	classes := slice.Filter(append(slices.Clone(taint.Classes), taint.Device), taint.Class.Passing)
	return slice.Map(classes, func(c taint.Class) string { return string(c) })
}

// catalogue returns every alert with its default settings.
func catalogue() []definition {
	limits := state.DefaultThresholds()
	return slices.Concat(workloadAlerts(limits), podAlerts(limits), nodeAlerts(limits), exporterAlerts())
}

func podAlerts(limits *state.Thresholds) []definition {
	blockage := []string{"namespace", "key", "value", "effect", "class"}
	countdowns := join{metric: "taint_node_countdown_pods", where: selector{unplanned}, on: perNode, take: []string{"key", "class"}, count: "pods"}
	return []definition{{
		name:     "TaintPodsBlocked",
		severity: warning,
		metric:   "taint_oldest_blocked_timestamp_seconds",
		selectors: []selector{
			{is("verdict", "blocked")},
			{is("verdict", "partly_blocked"), passing},
		},
		also:      "taint_oldest_freshly_blocked_timestamp_seconds",
		by:        blockage,
		condition: olderThan, threshold: seconds(limits.Blocked), unit: duration,
		cause: join{
			metric: "taint_urgently_blocked_pods", on: blockage,
			take: []string{"workload", "workload_type", "node", "node_zone", "node_pool"}, count: "pods",
		},
		summary: "A taint is keeping pods Pending.",
		description: "The <taint> <key>[=<value>]:<effect> keeps <pods> Pending [in namespace <namespace>|in further namespaces]. " +
			"[The <workload_type> <workload>|One] has waited since <time>[, for nodes such as <node>][ in zone <node_zone>][, for the pool <node_pool>].",
		command: "taint-exporter report[ --namespace <namespace>]",
	}, {
		name:      "TaintEvictionImminent",
		severity:  warning,
		metric:    "taint_node_next_eviction_timestamp_seconds",
		selectors: []selector{{unplanned}},
		by:        perNode,
		// No hold: it would eat into the default toleration of 300 s.
		condition: dueWithin, threshold: seconds(limits.Imminent), unit: duration,
		cause:       countdowns,
		summary:     "A NoExecute taint is about to evict pods.",
		description: "Node " + theNode + " will lose <pods> to " + aTaint + ", the first at <time>. Disruption budgets do not apply.",
		command:     explainNode,
	}, {
		name:      "TaintEvictionOverdue",
		severity:  warning,
		metric:    "taint_node_next_eviction_timestamp_seconds",
		selectors: []selector{{unplanned}},
		by:        perNode,
		condition: olderThan, threshold: seconds(limits.Overdue), unit: duration,
		cause:   countdowns,
		summary: "A pod is past its eviction deadline and has not been deleted.",
		description: "Node " + theNode + " should lose <pods> to " + aTaint + ". The first was due at <time>, " +
			"and the <taint> eviction controller has not begun to delete it.",
		command: explainNode,
	}, {
		name:      "TaintPodsEvicted",
		severity:  warning,
		metric:    "taint_last_eviction_timestamp_seconds",
		selectors: []selector{{unplanned}},
		by:        []string{"namespace", "key"},
		condition: newerThan, threshold: seconds(limits.Evicted), unit: duration,
		cause: join{
			metric: "taint_recently_evicted_pods", where: selector{unplanned}, on: []string{"namespace", "key"},
			take: []string{"class", "workload", "workload_type", "node", "node_zone"}, count: "pods",
		},
		summary: "A NoExecute taint has evicted pods.",
		description: "[The NoExecute <taint> <key>|A NoExecute taint that the exporter did not see] evicted <pods> in namespace <namespace>, " +
			"the last at <time>[, from <workload_type> <workload>][ on node <node>][ in zone <node_zone>].",
		command: "kubectl get events --namespace <namespace> --field-selector reason=<event_reason>",
	}, {
		name:      "TaintPodsStranded",
		severity:  warning,
		metric:    "taint_node_stranded_since_timestamp_seconds",
		selectors: []selector{{unplanned}},
		by:        perNode,
		condition: olderThan, threshold: seconds(limits.Stranded), unit: duration,
		cause:   join{metric: "taint_node_stranded_pods", on: perNode, take: []string{"key"}, count: "pods"},
		summary: "Pods are stranded on a node that is down.",
		description: "Node " + theNode + " [has the taint <key>|is unreachable or not ready], and since <time> " +
			"it has held <pods> that will not leave without help.",
		command: explainNode,
	}}
}

func workloadAlerts(limits *state.Thresholds) []definition {
	workload := []string{"namespace", "workload", "workload_type"}
	replicas := join{metric: "taint_workload_affected_pods", on: workload, take: []string{"key", "class", "node", "node_zone", "blocked_by"}, count: "pods"}
	return []definition{{
		name:      "TaintWorkloadLosingAllReplicas",
		severity:  critical,
		metric:    "taint_workload_last_replica_eviction_timestamp_seconds",
		selectors: []selector{{unplanned}},
		also:      "taint_workload_lost_timestamp_seconds",
		by:        workload,
		condition: dueWithin, threshold: seconds(limits.LosingAll), unit: duration,
		cause:   replicas,
		summary: "NoExecute taints are about to evict every replica of a workload.",
		description: theWorkload + " is losing every replica[ (<pods>)] to " + aTaint +
			"[, on nodes such as <node>][ in zone <node_zone>]. The last one's deadline is <time>.",
		command: reportNamespace,
	}, {
		name:      "TaintWorkloadDown",
		severity:  critical,
		metric:    "taint_workload_down_since_timestamp_seconds",
		by:        workload,
		condition: olderThan, threshold: seconds(limits.Down), unit: duration,
		cause:   replicas,
		summary: "A taint has evicted a workload's last replica, and its replacements are blocked.",
		description: theWorkload + " is down. It lost its last replica to " + aTaint + "[ on node <node>][ in zone <node_zone>], " +
			"and since <time> [the taint <blocked_by> has kept its replacements|its replacements have been] Pending.",
		command: reportNamespace,
	}}
}

func nodeAlerts(limits *state.Thresholds) []definition {
	return []definition{{
		name:      "TaintStartupStuck",
		severity:  warning,
		metric:    "taint_node_taint_added_timestamp_seconds",
		selectors: []selector{{is("class", "startup"), blocking}},
		unless:    parked,
		cause:     setter,
		by:        []string{"node", "key"},
		condition: olderThan, threshold: seconds(limits.Stuck[taint.Startup]), unit: duration,
		summary:     "A startup taint has not been removed from a node.",
		description: "Node " + theNode + " has had the startup taint <key> since <time>. Who should remove it: <remover>.",
		command:     explainNode,
		removersOf:  "startup",
	}, {
		name:      "TaintDisruptionStuck",
		severity:  warning,
		metric:    "taint_node_taint_added_timestamp_seconds",
		selectors: []selector{{is("class", "disruption"), blocking}},
		unless:    parked,
		cause:     setter,
		by:        []string{"node", "key"},
		condition: olderThan, threshold: seconds(limits.Stuck[taint.Disruption]), unit: duration,
		summary:     "A node that was marked for removal is still there.",
		description: "Node " + theNode + " has had the disruption taint <key> since <time>, so its drain may be stuck. Who should remove it: <remover>.",
		command:     explainNode,
		removersOf:  "disruption",
	}, {
		name:      "TaintNodeCordonedLong",
		severity:  info,
		metric:    "taint_node_taint_added_timestamp_seconds",
		selectors: []selector{{is("class", "cordon"), blocking}},
		unless:    parked,
		cause:     setter,
		by:        []string{"node", "key"},
		condition: olderThan, threshold: seconds(limits.Stuck[taint.Cordon]), unit: duration,
		summary:     "A node has been cordoned for a long time.",
		description: "Node " + theNode + " has been cordoned since <time>, by the taint <key>, and takes no new pods.[ It was set by <set_by>.]",
		command:     explainNode,
	}, {
		name:      "TaintDaemonSetExcluded",
		severity:  info,
		off:       true, // many exclusions are meant
		metric:    "taint_daemonset_excluded_nodes",
		selectors: []selector{{is("class", "custom")}},
		by:        []string{"namespace", "daemonset", "key"},
		condition: anyAbove, threshold: 0, unit: count, hold: 30 * time.Minute,
		summary:     "A taint is keeping a DaemonSet off nodes that it selects.",
		description: "DaemonSet <namespace>/<daemonset> does not tolerate the taint <key>, so it starts no pod on <number> of the nodes that it selects.",
		command:     "kubectl get daemonset --namespace <namespace> <daemonset> --output yaml",
	}, {
		name:      "TaintClusterMostlyClosed",
		severity:  critical,
		metric:    "taint_closed_nodes_ratio",
		condition: anyAbove, threshold: limits.ClosedRatio, unit: ratio,
		cause:   join{metric: "taint_closed_nodes", take: []string{"key", "node", "node_zone"}, count: "nodes"},
		summary: "Taints have closed much of the cluster to new pods.",
		description: "<percent> of the general-purpose nodes have had a condition or startup taint for over 10 minutes" +
			"[. The taint <key> is on <nodes> of them, such as <node>][ in zone <node_zone>].",
		command: "taint-exporter report",
	}}
}

func exporterAlerts() []definition {
	return []definition{{
		name:      "TaintExporterDown",
		severity:  warning,
		metric:    "up",
		condition: notScraped, hold: 5 * time.Minute, aboutExporter: true,
		summary:     "No taint-exporter can be scraped.",
		description: "Prometheus reaches no replica of taint-exporter, so taint problems may go unreported.",
		command:     findExporter,
	}, {
		name:      "TaintExporterStale",
		severity:  warning,
		metric:    syncedMetric,
		condition: allBelow, threshold: 1, hold: 5 * time.Minute, aboutExporter: true,
		summary:     "taint-exporter has no current view of the cluster.",
		description: "taint-exporter cannot list and watch nodes and pods, so new taint problems go unreported. Its log and /readyz say why.",
		command:     findExporter,
	}, {
		name:     "TaintExporterNotificationsFailing",
		severity: warning,
		metric:   failedPostsMetric,
		by:       []string{"alertmanager"},
		// One failure keeps the condition true for the whole window, so the hold must be well beyond it.
		condition: grewWithin, threshold: seconds(5 * time.Minute), hold: 15 * time.Minute, aboutExporter: true,
		summary:     "taint-exporter cannot deliver alerts to an Alertmanager.",
		description: "Posts from taint-exporter to the Alertmanager <alertmanager> keep failing. Its log says why.",
		command:     findExporter,
	}, {
		name:      "TaintExporterHeartbeat",
		severity:  "none",
		off:       true,
		condition: always, aboutExporter: true,
		summary:     "taint-exporter is running and reaches Alertmanager.",
		description: "This alert always fires. Route it to a service that raises the alarm when it stops arriving.",
	}}
}
