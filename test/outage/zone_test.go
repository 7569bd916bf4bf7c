// Package outage_test lives through outages, and checks each workload's page against a record of when it really served:
// once on a real control plane, and many times on a model of it.
package outage_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	namespace = "shop"
	// threshold stands for the minute after which each outage pages.
	threshold = 5 * time.Second
	// delivery is how long a change may take to reach Alertmanager on a busy machine.
	delivery = 15 * time.Second
	// tolerated stands for the five minutes of an ordinary pod on a dead node.
	tolerated = 15 * time.Second
	// A sidecar's alerts expire after four of these, so the test outlasts any that a restart has dropped.
	resend = 8 * time.Second
)

var configuration = fmt.Sprintf(`
alerts:
  TaintWorkloadDown: {threshold: %[1]s}
  TaintQuorumLost: {threshold: %[1]s}
  TaintZoneDown: {threshold: %[1]s}
labels: {workload: {tier: [tier]}}
alertmanager: {resend_interval: %[2]s}
`, threshold, resend)

// expectation is what a workload needs, and which page it should get when it lacks that.
type expectation struct {
	// needs is how many of its pods must serve.
	needs int
	// alert is empty if it should never page.
	alert string
	// after is how long after the loss the page is due.
	after time.Duration
}

var expectations = map[string]expectation{
	"ledger":  {1, "TaintWorkloadDown", threshold},             // a lone StatefulSet
	"gateway": {1, "TaintWorkloadDown", threshold},             // tolerates a dead node for ever
	"orders":  {1, "TaintWorkloadDown", threshold},             // an operator owns it
	"web":     {1, "TaintWorkloadDown", tolerated + threshold}, // its replacements are blocked
	"zk":      {2, "TaintQuorumLost", threshold},
	"search":  {needs: 1}, // one replica is in the other zone
	"draft":   {needs: 1}, // it has never run
}

// Three of a zone's four nodes die. The exporter restarts, the nodes are deleted, new ones come, and
// the exporter restarts again while the replacements are bound and not yet ready.
func TestAZoneOutage(t *testing.T) {
	t.Parallel()
	z := startZone(t)
	z.await("every workload serves", z.allServe)
	z.await("Prometheus scrapes", z.isScraped)

	doomed := []string{"a-1", "a-2", "a-3"}
	z.mayBecomeReady = false
	z.kubelets.Stop(doomed...)
	z.await("every page fires", func() bool { return z.allPage() && z.fires("TaintZoneDown a") })
	z.checkCommandAgrees()

	z.restartExporter()
	for _, name := range doomed {
		z.plane.Delete(t, sample.Node(name).Node)
	}
	z.await("the dead nodes' pods are collected", func() bool {
		return !slices.ContainsFunc(z.pods, func(p corev1.Pod) bool { return slices.Contains(doomed, p.Spec.NodeName) })
	})
	z.watch(3 * time.Second)

	z.kubelets.Register(t, doomedNode("a-5").Label("zk", "yes").Node, doomedNode("a-6").Label("zk", "yes").Node)
	z.await("the replacements are bound", func() bool {
		return !slices.ContainsFunc(z.pods, func(p corev1.Pod) bool { return p.Spec.NodeName == "" && p.Labels["app"] != "draft" })
	})
	z.restartExporter()
	z.watch(4*resend + 3*time.Second)

	z.mayBecomeReady = true
	z.await("every workload serves again", z.allServe)
	z.await("every page resolves", func() bool { return len(z.latest().pages["rules"])+len(z.latest().pages["sidecar"]) == 0 })
	for workload, expected := range expectations {
		for path := range z.alertmanagers {
			z.checkRecord(path, workload, expected)
		}
	}
}

// zone is the test's cluster, and its record.
type zone struct {
	t             *testing.T
	plane         *harness.ControlPlane
	kubelets      *harness.Kubelets
	exporter      *harness.Exporter
	prometheus    *harness.Prometheus
	alertmanagers map[string]*harness.Alertmanager

	mayBecomeReady bool
	pods           []corev1.Pod
	record         []moment
}

// moment is what was so at one time, by the API server and by each path's Alertmanager.
type moment struct {
	at      time.Time
	serving map[string]int
	// pages has each path's critical alerts, by their name and their workload or zone.
	pages map[string]map[string]harness.Alert
}

func doomedNode(name string) sample.NodeBuilder {
	return sample.Node(name).InZone("a").Label("pool", "doomed")
}

// gated makes a pod that is ready only when the test says so.
func gated(name string) sample.PodBuilder {
	pod := sample.Pod(namespace+"/"+name).Label("tier", "gold")
	pod.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/warm"}}
	return pod
}

func ordinary(name string) sample.PodBuilder {
	return gated(name).TolerateFor(unreachable, int64(tolerated.Seconds()))
}

func apart(name string) sample.PodBuilder {
	return ordinary(name).Avoid(sample.Pods(corev1.LabelHostname, "app="+name))
}

func startZone(t *testing.T) *zone {
	z := &zone{t: t, mayBecomeReady: true}
	z.plane = harness.StartControlPlane(t, harness.Options{
		Scheduler: true,
		Controllers: []string{
			harness.NodeLifecycle, harness.TaintEviction, harness.Deployments, harness.ReplicaSets,
			"statefulset-controller", "disruption-controller", "pod-garbage-collector-controller",
		},
		// By default the node controller would hold the evictions back, and that pages only after five minutes.
		ControllerManagerFlags: []string{
			"--node-monitor-period=1s",
			"--node-monitor-grace-period=25s",
			"--node-eviction-rate=100",
			"--unhealthy-zone-threshold=0.9",
		},
	})
	z.kubelets = z.plane.RunKubelets(t)
	z.kubelets.Register(t,
		doomedNode("a-1").Label("zk", "yes").Node, doomedNode("a-2").Label("zk", "yes").Node, doomedNode("a-3").Node,
		sample.Node("a-4").InZone("a").Taint("team=data:NoSchedule").Node,
		sample.Node("b-1").InZone("b").Label("zk", "yes").Node)
	z.plane.Apply(t,
		sample.StatefulSet(1, ordinary("ledger").Select("pool", "doomed")),
		sample.Deployment(1, gated("gateway").Tolerate(unreachable+":NoExecute").Select("pool", "doomed")),
		sample.Deployment(2, ordinary("web").Select("pool", "doomed")),
		sample.StatefulSet(3, apart("zk").Select("zk", "yes")), sample.Budget(namespace+"/zk", "app=zk").MaxUnavailable("1"),
		sample.Deployment(1, ordinary("draft").Select(corev1.LabelHostname, "a-4")))
	for _, node := range []string{"a-3", "b-1"} {
		search := ordinary("search-"+node).Label("app", "search").OwnedByOperator("Search", "search").Select(corev1.LabelHostname, node)
		z.plane.Apply(t, search)
	}

	const silent = "{route: {receiver: none}, receivers: [{name: none}]}"
	z.alertmanagers = map[string]*harness.Alertmanager{
		"rules":   harness.StartAlertmanager(t, silent),
		"sidecar": harness.StartAlertmanager(t, silent),
	}
	config := "--config.file=" + harness.WriteFile(t, "config.yaml", configuration)
	z.exporter = z.plane.StartExporter(t, config, "--alertmanager.url="+z.alertmanagers["sidecar"].URL)
	z.prometheus = harness.StartPrometheus(t, harness.PrometheusOptions{
		Targets:       []harness.Target{{Address: z.exporter.Address}},
		RuleFiles:     []string{harness.WriteFile(t, "rules.yaml", harness.MustRun(t, harness.Binary(t), "rules", config))},
		Alertmanagers: []string{z.alertmanagers["rules"].Address},
	})
	return z
}

func (z *zone) restartExporter() {
	z.exporter.Kill()
	z.watch(2 * time.Second)
	z.exporter.Start(z.t)
	z.exporter.AwaitReady(z.t)
}

// observe adds a moment to the record, and then does the work of the operator and of the pods' readiness.
func (z *zone) observe() {
	var nodes corev1.NodeList
	var pods corev1.PodList
	z.plane.List(z.t, &nodes, "")
	z.plane.List(z.t, &pods, namespace)
	z.pods = pods.Items
	healthy := map[string]bool{}
	for _, n := range nodes.Items {
		healthy[n.Name] = !slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == unreachable })
	}

	now := moment{at: time.Now(), serving: map[string]int{}, pages: map[string]map[string]harness.Alert{}}
	for path, alertmanager := range z.alertmanagers {
		now.pages[path] = criticalAlerts(alertmanager.Alerts(z.t))
	}
	for _, p := range z.pods {
		isReady := slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
		switch {
		case !healthy[p.Spec.NodeName] || p.DeletionTimestamp != nil:
		case isReady:
			now.serving[p.Labels["app"]]++
		case z.mayBecomeReady && p.Status.Phase == corev1.PodRunning:
			z.plane.UpdateStatus(z.t, &p, func() { sample.PodBuilder{Pod: &p}.ReadySince(time.Now()) })
		}
	}
	z.record = append(z.record, now)
	if !slices.ContainsFunc(z.pods, func(p corev1.Pod) bool { return p.Name == "orders-1" }) {
		z.plane.Apply(z.t, ordinary("orders-1").Label("app", "orders").OwnedByOperator("Database", "orders").Select("pool", "doomed"))
	}
}

func criticalAlerts(all []harness.Alert) map[string]harness.Alert {
	critical := map[string]harness.Alert{}
	for _, a := range all {
		if a.Labels["severity"] == "critical" {
			critical[a.Labels["alertname"]+" "+cmp.Or(a.Labels["workload"], a.Labels["zone"])] = a
		}
	}
	return critical
}

func (z *zone) latest() moment { return z.record[len(z.record)-1] }

func (z *zone) await(what string, done func() bool) {
	z.t.Helper()
	harness.Eventually(z.t, func() error {
		z.observe()
		if done() {
			return nil
		}
		now := z.latest()
		return fmt.Errorf("waiting until %s: serving %v, by rules %q, by sidecar %q",
			what, now.serving, slices.Sorted(maps.Keys(now.pages["rules"])), slices.Sorted(maps.Keys(now.pages["sidecar"])))
	})
}

func (z *zone) watch(period time.Duration) {
	harness.Consistently(z.t, period, func() error {
		z.observe()
		return nil // the record is checked at the end
	})
}

func (z *zone) isScraped() bool {
	return z.prometheus.Query(z.t, "taint_exporter_synced").Sum("taint_exporter_synced") == 1
}

func (z *zone) allServe() bool {
	serving := z.latest().serving
	for workload, expected := range expectations {
		if workload != "draft" && serving[workload] < expected.needs {
			return false
		}
	}
	return serving["zk"] == 3
}

// fires reports an alert that both paths have.
func (z *zone) fires(alert string) bool {
	_, byRules := z.latest().pages["rules"][alert]
	_, bySidecar := z.latest().pages["sidecar"][alert]
	return byRules && bySidecar
}

func (z *zone) allPage() bool {
	for workload, expected := range expectations {
		if expected.alert != "" && !z.fires(expected.alert+" "+workload) {
			return false
		}
	}
	return true
}

// checkCommandAgrees runs the command that the pages name.
func (z *zone) checkCommandAgrees() {
	config := "--config.file=" + harness.WriteFile(z.t, "config.yaml", configuration)
	output := harness.MustRun(z.t, harness.Binary(z.t), "report",
		"--kubeconfig="+z.plane.Kubeconfig, config, "--namespace="+namespace, "--output=json")
	var summary api.Summary
	if err := json.Unmarshal([]byte(output), &summary); err != nil {
		z.t.Fatal(err)
	}
	var critical []api.Finding
	for _, f := range summary.FindingList {
		if f.Severity == report.Critical {
			critical = append(critical, f)
		}
	}
	line := func(f api.Finding) string { return fmt.Sprintln(f.Kind, f.Subject.Workload, f.Subject.Zone) }
	story.Listed(z.t, critical, line,
		"zone_down a", "workload_down gateway", "workload_down ledger", "workload_down orders", "workload_down web", "quorum_lost zk")
}

// checkRecord compares one workload's pages on one path with when it served.
func (z *zone) checkRecord(path, workload string, expected expectation) {
	serves := func(m moment) bool { return m.serving[workload] >= expected.needs }
	began := slices.IndexFunc(z.record, serves)
	var lost, recovered time.Time
	for _, m := range z.record[max(began, 0):] {
		switch {
		case !serves(m) && lost.IsZero():
			lost = m.at
		case serves(m) && !lost.IsZero() && recovered.IsZero():
			recovered = m.at
		}
	}

	fired := false
	for _, m := range z.record {
		when := fmt.Sprintf("by %s, %s after %s was lost", path, m.at.Sub(lost).Round(time.Second), workload)
		alert, firing := m.pages[path][expected.alert+" "+workload]
		isDown := expected.alert != "" && !m.at.Before(lost) && m.at.Before(recovered)
		mayFire := expected.alert != "" && !m.at.Before(lost.Add(-time.Second)) && m.at.Before(recovered.Add(delivery))
		mustFire := isDown && (fired || m.at.After(lost.Add(expected.after+delivery)))
		isPaged := slices.ContainsFunc(slices.Collect(maps.Values(m.pages[path])), func(a harness.Alert) bool {
			return a.Labels["workload"] == workload
		})
		switch {
		case isPaged && !mayFire:
			z.t.Errorf("%s: it is paged, and should not be", when)
			return
		case !firing && mustFire:
			z.t.Errorf("%s: it is down, and %s does not fire", when, expected.alert)
			return
		case firing && alert.Labels["tier"] != "gold":
			z.t.Errorf("%s: the page lacks its pods' routing label: %v", when, alert.Labels)
			return
		case firing && !fired:
			z.t.Logf("%s: %s", when, alert.Annotations["description"])
		}
		fired = fired || firing
	}
}
