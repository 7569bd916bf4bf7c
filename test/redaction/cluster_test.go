package redaction

import (
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// marker starts every value and name that --redact-values must hide. The rest of each says where it was put.
const marker = "zq7"

var markers = regexp.MustCompile(`(?i)` + marker + `[a-z-]*`)

const (
	poolLabel = "karpenter.sh/nodepool"
	startup   = "node.cilium.io/agent-not-ready"
)

// secretive has a marker in every place that redaction covers, and some trouble that brings each to light.
func secretive(now time.Time) sample.Cluster {
	long := now.Add(-2 * time.Hour)
	node := func(name string) sample.NodeBuilder {
		return sample.Node(name).InZone("eu-1a").Label(poolLabel, "zq7-pool-label").Label("owner", "zq7-node-label")
	}
	replica := func(name string) sample.PodBuilder {
		return sample.Pod("shop/"+name+"-1").OwnedBy("Deployment", name).Label("app", name).Created(long)
	}
	waiting := func(name string) sample.PodBuilder {
		return replica(name).Unschedulable("1 node(s) had untolerated taint {team: zq7-scheduler-message}")
	}
	holder := replica("holder").On("gpu").Claiming()

	return sample.Of(
		node("open"),
		node("reserved").Label("team", "zq7-selector").TaintSince(long, "team=zq7-taint:NoSchedule"),
		node("repaired").TaintSince(now, "repair=zq7-evicting:NoExecute"),
		node("booting").TaintSince(long, startup+"=zq7-startup:NoSchedule"),
		node("dead").Unreachable(long),
		node("gpu"),

		sample.NodePool("zq7-closed-pool").
			Label("size", "zq7-big").
			Taint("team=zq7-pool-taint:NoSchedule").
			StartupTaint("warm=zq7-pool-startup:NoSchedule"),
		sample.NodePool("zq7-open-pool").Label("size", "zq7-small"),

		waiting("near-miss").Select("team", "zq7-selector").Tolerate("team=zq7-toleration"),
		waiting("booted").Pin("booting"),
		waiting("for-closed-pool").Select("size", "zq7-big"),
		waiting("for-open-pool").Select("size", "zq7-small"),
		waiting("picky").Require(sample.NodesWith("owner", corev1.NodeSelectorOpIn, "zq7-affinity")),
		replica("guest").TolerateFor("repair=zq7-evicting", 200).Tolerate("repair=zq7-evicting").On("repaired").Ready(),
		replica("tenant").Tolerate("team=zq7-taint").On("reserved").Ready(),
		sample.Pod("shop/ledger-0").OwnedBy("StatefulSet", "ledger").Tolerate("").On("dead").Ready(),
		sample.Pod("shop/backup-1").OwnedBy("Job", "backup").Tolerate("team=zq7-taint").On("reserved"),
		sample.DaemonSet(sample.Pod("shop/logs").Label("app", "logs").Tolerate("team=zq7-daemon-toleration")),

		sample.GPUClass("example.com/gpu"),
		sample.GPUs("gpu", 2).Taint(0, now, "sick=zq7-device-taint:NoExecute").Taint(1, long, "firmware=zq7-other-device:NoSchedule"),
		holder,
		sample.GPUClaim("shop/holder-1").TolerateFor("sick=zq7-device-taint:NoExecute", 3600).HeldBy(holder, 0),
		waiting("trainer").Claiming(),
		sample.GPUClaim("shop/trainer-1").Tolerate("firmware=zq7-claim-toleration"),
	)
}

// shownOtherwise are the markers that the sweep must find without the flag. Otherwise it would prove nothing by finding none with it.
var shownOtherwise = []string{
	"zq7-pool-label", "zq7-node-label", "zq7-selector", "zq7-affinity", "zq7-scheduler-message",
	"zq7-taint", "zq7-evicting", "zq7-startup", "zq7-late",
	"zq7-toleration",
	"zq7-closed-pool", "zq7-open-pool", "zq7-pool-taint", "zq7-pool-startup",
	"zq7-device-taint", "zq7-other-device", "zq7-claim-toleration",
}

// manifests are what check is asked about, and deviceRule what a what-if is.
func manifests() sample.Cluster {
	return sample.Of(
		sample.Deployment(2, sample.Pod("shop/new").Label("app", "new").Select("team", "zq7-selector").Tolerate("team=zq7-manifest")),
		sample.Deployment(2, sample.Pod("shop/newer").Label("app", "newer").Select("size", "zq7-new")),
		sample.DaemonSet(sample.Pod("shop/agent").Label("app", "agent")),
		sample.Node("added").Taint("team=zq7-added-node:NoSchedule"),
		sample.NodePool("zq7-added-pool").Label("size", "zq7-new").Taint("team=zq7-added-taint:NoSchedule"),
	)
}

func deviceRule(now time.Time) sample.Cluster {
	return sample.Of(sample.DeviceRule("tried", "drain=zq7-tried-rule:NoExecute", now).On("gpu"))
}
