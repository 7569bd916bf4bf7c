package alerting_test

import (
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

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
