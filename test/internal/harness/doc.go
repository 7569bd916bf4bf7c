// Package harness runs the real programs that end-to-end tests need: a Kubernetes control plane, the
// exporter, Prometheus and Alertmanager. Each listens on loopback, ends with the test that started it,
// and has the end of its log shown if that test fails. There is no kubelet: nodes and pods are API
// objects only, and a deleted pod that is bound to a node stays Terminating.
//
//	func TestTaintIsSeen(t *testing.T) {
//		plane := harness.StartControlPlane(t, harness.Options{Controllers: []string{harness.TaintEviction}})
//		plane.Apply(t, sample.Of(sample.Node("n"), sample.Pod("web").TolerateFor("a", 60).On("n")))
//		exporter := plane.StartExporter(t)
//
//		plane.Taint(t, "n", "a=b:NoExecute")
//		exporter.Await(t, map[string]float64{`taint_nodes{key="a"}`: 1})
//
//		prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{Targets: []harness.Target{{Address: exporter.Address}}})
//		harness.Eventually(t, func() error {
//			return prometheus.Query(t, `count(taint_pod_eviction_remaining_seconds)`).Check(map[string]float64{`{}`: 1})
//		})
//	}
//
// A control plane costs several seconds of CPU, so tests that can share one should:
//
//	var plane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
//		return harness.StartControlPlane(t, harness.Options{Scheduler: true})
//	})
//
//	func TestMain(m *testing.M) { harness.Main(m) }
//
//	func TestOne(t *testing.T) { plane(t).Kubectl(t, "get", "nodes") }
//
// Programs come from .tools/bin, which scripts/install-tools fills. A test whose program is missing is
// skipped, or fails if CI=true.
package harness
