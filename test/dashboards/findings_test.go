package dashboards_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestTilesShowTheExportersFindings(t *testing.T) {
	t.Parallel()
	const starting = "node.cilium.io/agent-not-ready:NoSchedule"
	now := time.Now().Truncate(time.Second)
	node := func(name string, age time.Duration, taint string) sample.NodeBuilder {
		return sample.Node(name).InZone("a").Label("karpenter.sh/nodepool", "general").TaintSince(now.Add(-age), taint)
	}
	web := func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", "web").Select("for", "web")
	}
	dump := sample.Of(
		node("soft", 5*time.Hour, "readiness.k8s.io/warm:PreferNoSchedule"),
		node("cordoned", 48*time.Hour, corev1.TaintNodeUnschedulable+":NoSchedule").Cordon(),
		node("under-a-raised-threshold", 20*time.Minute, starting),
		node("over-a-raised-threshold", 40*time.Minute, starting),
		node("over-a-lowered-threshold", 6*time.Minute, "karpenter.sh/disrupted:NoSchedule"),
		node("accepted", 40*time.Minute, starting),

		node("repair", 30*time.Minute, "repair:NoExecute").Label("for", "web"),
		web("shop/web-1").Created(now.Add(-time.Hour)).On("repair").Evicted(now.Add(-30*time.Minute)),
		web("shop/web-2").Created(now.Add(-30*time.Minute)),
	).Dump()
	config := harness.WriteFile(t, "config.yaml", `
alerts: {TaintStartupStuck: {threshold: 30m}, TaintDisruptionStuck: {threshold: 5m}}
accept: [{kind: startup_stuck, node: accepted}]`)
	exporter := harness.StartExporter(t,
		"--from-file", harness.WriteFile(t, "dump.json", string(dump)),
		"--at", now.Format(time.RFC3339),
		"--config.file", config)

	b := scrape(t, replicas("", exporter.Address))
	b.origin = now
	b.await(nil, screen{
		"overview/Stuck taints": "3 (orange)",
		"overview/Warnings":     "3 (orange)",
		"overview/Nodes with a stuck taint": lines(
			"Age | Node | Key | Zone | Pool",
			"2d | cordoned | node.kubernetes.io/unschedulable | a | general",
			"40m | over-a-raised-threshold | node.cilium.io/agent-not-ready | a | general",
			"6m | over-a-lowered-threshold | karpenter.sh/disrupted | a | general"),
		"overview/Critical":       "1 (red)",
		"overview/Workloads down": "1 (red)",
		"evictions/Workloads that are down": lines(
			"Down for | Namespace | Workload | Finding | Why",
			"30m | shop | web | workload_down | blocked"),
	}.withState("Saved dump (purple)"))
}

// lostZone has two of a zone's three nodes dead, with a set's majority on them, and a drain that a budget holds elsewhere.
func lostZone(now time.Time) sample.Cluster {
	long := now.Add(-24 * time.Hour)
	node := func(name string) sample.NodeBuilder { return sample.Node(name).InZone(name[:1]).Created(long) }
	member := func(set, name, node string) sample.PodBuilder {
		return sample.Pod("shop/"+name).OwnedBy("StatefulSet", set).Label("app", set).Admitted().Created(long).On(node).Ready()
	}
	return sample.Of(
		node("a-1").Unreachable(now.Add(-3*time.Minute)), node("a-2").Unreachable(now.Add(-3*time.Minute)), node("a-3"),
		node("b-1").Cordon().TaintSince(now.Add(-20*time.Minute), corev1.TaintNodeUnschedulable+":NoSchedule"),
		member("db", "db-0", "a-1"), member("db", "db-1", "a-2"), member("db", "db-2", "a-3"),
		sample.Budget("shop/db", "app=db").MaxUnavailable("1"),
		member("cache", "cache-0", "a-1"),
		member("queue", "queue-0", "b-1"), sample.Budget("shop/queue", "app=queue").MinAvailable("1"))
}

func TestOutagesAndHeldDrainsAreListedOnceForTwoReplicas(t *testing.T) {
	t.Parallel()
	now := time.Now().Truncate(time.Second)
	flags := []string{"--from-file", harness.WriteFile(t, "dump.json", string(lostZone(now).Dump())), "--at", now.Format(time.RFC3339)}
	b := scrape(t, replicas("", harness.StartExporter(t, flags...).Address, harness.StartExporter(t, flags...).Address))
	b.origin = now
	want := screen{}
	for _, page := range []string{"overview", "evictions"} {
		want[page+"/Zones that are down"] = lines("Down for | Dead nodes | Zone", "3m | 2 | a")
		want[page+"/Drains that are held"] = lines("Held for | Node | Held by", "20m | b-1 | budget")
		want[page+"/Workloads that are down"] = lines(
			"Down for | Namespace | Workload | Finding | Why",
			"3m | shop | cache | workload_down | not_replaced",
			"3m | shop | db | quorum_lost | dead_nodes")
	}
	b.await(nil, want)
}
