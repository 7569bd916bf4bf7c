package alerting_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// A zone dies, someone cordons its nodes, and they come back. The real controllers do the rest, and
// each path notifies through the example routing. Only the waits are changed.
func TestAZoneOutageFromFirstPageToAllClear(t *testing.T) {
	t.Parallel()
	const unreachable = corev1.TaintNodeUnreachable
	cluster := harness.StartControlPlane(t, harness.Options{
		Scheduler:              true,
		Controllers:            []string{harness.NodeLifecycle, harness.TaintEviction, harness.Deployments, harness.ReplicaSets},
		ControllerManagerFlags: []string{"--node-monitor-period=1s", "--node-monitor-grace-period=15s", "--node-eviction-rate=100"},
	})
	o := startOnCall(t, cluster, "alerts: {TaintEvictionImminent: {threshold: 2h}, TaintWorkloadDown: {threshold: 5s}}")

	kubelets := map[string]kubelet{}
	for _, name := range []string{"a-1", "a-2", "b-1", "b-2"} {
		kubelets[name] = startKubelet(t, cluster, sample.Node(name).InZone(name[:1]))
		// This one outlasts the outage, so that each node's alert ends with its recovery.
		cluster.Apply(t, sample.Pod("batch/on-"+name).TolerateFor(unreachable, 3600).On(name))
	}
	cluster.Apply(t, sample.Deployment(2, sample.Pod("shop/web").Select(corev1.LabelTopologyZone, "a").TolerateFor(unreachable, 30)))
	alive := func(names ...string) {
		o.meanwhile = func() {
			for _, name := range names {
				kubelets[name].renew()
			}
		}
	}
	alive("a-1", "a-2", "b-1", "b-2")
	o.await(func() error { return bound(t, cluster, "shop", 2) })

	alive("b-1", "b-2")
	o.expect(
		"chat {zone=a} firing: TaintEvictionImminent a-1, TaintEvictionImminent a-2",
		"pager {} firing: TaintWorkloadLosingAllReplicas shop web")
	o.says("chat", "taint "+unreachable, "Node a-1 in zone a", "explain node a-1 --context east")
	o.says("pager", "taint "+unreachable, "deployment shop/web", "2 pods", "in zone a", "--namespace shop --context east")

	cluster.Kubectl(t, "cordon", "a-1", "a-2")
	o.expect(
		"chat {alertname=TaintPodsEvicted} firing: TaintPodsEvicted shop",
		"pager {} firing: TaintWorkloadDown shop web")
	o.says("chat", "taint "+unreachable, "deployment web", "in zone a")
	o.says("pager", "taint "+unreachable, "deployment shop/web", "in zone a")

	alive("a-1", "b-1", "b-2")
	kubelets["a-1"].reportReady()
	o.expect("chat {zone=a} firing: (TaintEvictionImminent a-1), TaintEvictionImminent a-2")
	alive("a-1", "a-2", "b-1", "b-2")
	kubelets["a-2"].reportReady()
	o.expect("chat {zone=a} resolved: (TaintEvictionImminent a-2)")

	// The nodes are back, but the workload is down until they are open.
	o.expectNothing()
	cluster.Kubectl(t, "uncordon", "a-1", "a-2")
	o.expect("pager {} resolved: (TaintWorkloadDown shop web), (TaintWorkloadLosingAllReplicas shop web)")
	if err := bound(t, cluster, "shop", 2); err != nil {
		t.Errorf("at the all-clear: %v", err)
	}
	o.expectNothing()
}

func TestAlertsOutlastTheExporter(t *testing.T) {
	t.Parallel()
	const name = "restart"
	plane(t).Apply(t, sample.Node(name), sample.Replicas(2, name+"/web", func(pod string) sample.PodBuilder {
		return sample.Pod(pod).OwnedBy("StatefulSet", "web").TolerateFor("repair", 230).On(name)
	}))
	o := startOnCall(t, plane(t), "", "--namespace="+name)
	plane(t).Taint(t, name, repair)
	o.expect("chat {} firing: TaintEvictionImminent restart", "pager {} firing: TaintWorkloadLosingAllReplicas restart web")

	o.exporter.Kill()
	o.expectNothing()
	o.exporter.Start(t)
	o.exporter.AwaitReady(t)
	o.expectNothing()
	plane(t).Taint(t, name, "repair-")
	o.expect("chat {} resolved: (TaintEvictionImminent restart)", "pager {} resolved: (TaintWorkloadLosingAllReplicas restart web)")
}

func bound(t *testing.T, cluster *harness.ControlPlane, namespace string, want int) error {
	var pods corev1.PodList
	cluster.List(t, &pods, namespace)
	if got := len(slices.DeleteFunc(pods.Items, func(p corev1.Pod) bool { return p.Spec.NodeName == "" || p.DeletionTimestamp != nil })); got != want {
		return fmt.Errorf("%d pods are bound in %s, want %d", got, namespace, want)
	}
	return nil
}
