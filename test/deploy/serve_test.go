package deploy

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// basicAuthValues lets in prometheus with the password "sesame".
const basicAuthValues = "web:\n  basicAuth: {users: {prometheus: $2b$04$hqt7SoC61FAWlZH6ZGmGY.62rtaQo25CoJAHHwT2DPpufYnmr/36a}}\n"

func installedPod(t *testing.T, namespace, values string) corev1.Pod {
	t.Helper()
	createRestrictedNamespace(t, namespace)
	install(t, namespace, values)
	return awaitPods(t, namespace, 2, func(corev1.Pod) bool { return true })[0]
}

func TestServesEveryMetricFamily(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	// Nothing listens there, so that the notification counters appear too.
	pod := installedPod(t, "families", fmt.Sprintf(`
namespacesDenylist: [batch]
extraArgs: [--max-pod-series=2]
events: {enabled: true}
config:
  taints: [{key: staged, class: startup}]
  labels: {namespace: {team: [team]}}
  alertmanager: {targets: [{url: "http://%s"}]}
`, harness.FreeAddress(t)))
	replica := func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("StatefulSet", "web").Select("pool", "doomed").Request("cpu", "1")
	}
	plane.Apply(t, harness.Incidents(), sample.Node("doomed").Label("pool", "doomed"), sample.Pod("victim").On("doomed"),
		sample.Node("parked").Unreachable(time.Now()).Taint("node.cloudprovider.kubernetes.io/shutdown:NoSchedule"),
		sample.Node("full").Label("pool", "doomed").Has("cpu", "1"), sample.Pod("filler").Request("cpu", "1").On("full"),
		sample.Replicas(2, "outage/web", func(name string) sample.PodBuilder {
			return replica(name).TolerateFor("repair", 2).On("doomed")
		}),
		replica("outage/web-3"), sample.Pod("refused").RejectedBy("full"))
	families := collector.Catalogue()
	if hasDeviceTaints(t) {
		plane.Apply(t, sample.GPUs("full", 1).Taint(0, time.Now(), sample.GPUDriver+"/xid:NoSchedule"))
	} else {
		families = slices.DeleteFunc(families, func(m collector.Metric) bool {
			return m.Name == "taint_devices" || m.Name == "taint_tolerating_claims"
		})
	}
	exporter := startExporter(t, pod, plane.URL)
	exporter.AwaitReady(t)
	plane.Taint(t, "doomed", "repair:NoExecute")

	harness.Eventually(t, func() error {
		metrics := exporter.Scrape(t)
		var missing []string
		for _, family := range families {
			if len(metrics.Select(family.Name)) == 0 {
				missing = append(missing, family.Name)
			}
		}
		if missing != nil {
			return fmt.Errorf("not served: %v", missing)
		}
		for _, resource := range []string{"nodes", "pods", "daemonsets", "leases"} {
			if metrics.Sum(fmt.Sprintf("taint_exporter_last_contact_timestamp_seconds{resource=%q}", resource)) == 0 {
				return fmt.Errorf("the account has not read %s", resource)
			}
		}
		return metrics.Check(map[string]float64{
			`taint_nodes{key="staged",class="startup"}`: 3,
			`taint_pending_pods{namespace="ml"}`:        2,
			`taint_pending_pods{namespace="batch"}`:     0,
			`taint_evictions_total{key="repair"}`:       3,
		})
	})
}

func TestProbesWorkBehindTLSAndBasicAuth(t *testing.T) {
	t.Parallel()
	const tlsValues = "  tls: {secretName: serving}\n"
	for namespace, c := range map[string]struct {
		values    string
		anonymous int
	}{
		"tls":      {"web:\n" + tlsValues, http.StatusOK},
		"tls-auth": {basicAuthValues + tlsValues, http.StatusUnauthorized},
	} {
		t.Run(namespace, func(t *testing.T) {
			t.Parallel()
			plane := sharedPlane(t)
			certificate := harness.NewCertificate(t)
			pod := installedPod(t, namespace, c.values)
			plane.Create(t, &corev1.Secret{
				ObjectMeta: named(namespace, "serving"),
				StringData: map[string]string{"tls.crt": read(t, certificate.CertFile), "tls.key": read(t, certificate.KeyFile)},
			})
			exporter := startExporter(t, pod, plane.URL)
			exporter.Client = &http.Client{Transport: &http.Transport{TLSClientConfig: certificate.TLS}}

			exporter.URL = "https://prometheus:sesame@" + exporter.Address
			exporter.Await(t, map[string]float64{"taint_exporter_synced": 1})
			exporter.URL = "https://" + exporter.Address
			if status, _ := exporter.Get(t, "/metrics"); status != c.anonymous {
				t.Errorf("a scrape with no password got %d, want %d", status, c.anonymous)
			}

			spec := container(t, pod, "taint-exporter")
			must(t, probe(spec, spec.LivenessProbe, exporter.Address))
			must(t, probe(spec, spec.ReadinessProbe, exporter.Address))
		})
	}
}

func TestWithoutTheAPIServerItLivesAndIsScraped(t *testing.T) {
	t.Parallel()
	pod := installedPod(t, "cut-off", "")
	exporter := startExporter(t, pod, "https://"+harness.FreeAddress(t))

	spec := container(t, pod, "taint-exporter")
	must(t, probe(spec, spec.LivenessProbe, exporter.Address))
	if err := probe(spec, spec.ReadinessProbe, exporter.Address); err == nil || !strings.Contains(err.Error(), "503") {
		t.Errorf("want the readiness probe to get 503, got %v", err)
	}

	prometheus := startExamplePrometheus(t, exporter)
	harness.Eventually(t, func() error {
		return prometheus.Query(t, `ALERTS`).Check(map[string]float64{
			`{alertname="TaintExporterStale"}`: 1,
			`{alertname="TaintExporterDown"}`:  0,
		})
	})
}

func TestOnlyAPasswordOrTheValueOpensTheStatusToOtherPods(t *testing.T) {
	t.Parallel()
	for namespace, c := range map[string]struct {
		values string
		want   int
	}{
		"closed":   {"", http.StatusForbidden},
		"exposed":  {"web: {exposeStatus: true}", http.StatusOK},
		"password": {basicAuthValues, http.StatusOK},
	} {
		t.Run(namespace, func(t *testing.T) {
			t.Parallel()
			exporter := startExporter(t, installedPod(t, namespace, c.values), sharedPlane(t).URL)
			service := release(namespace) + "." + namespace + ".svc:10466"
			for _, visit := range []struct {
				host, path string
				want       int
			}{
				{service, "/", c.want},
				{service, "/api/v1/terms", c.want},
				{service, "/metrics", http.StatusOK},
				{"localhost:10466", "/", http.StatusOK}, // as through kubectl port-forward
			} {
				request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, exporter.URL+visit.path, nil)
				must(t, err)
				request.Host = visit.host
				request.SetBasicAuth("prometheus", "sesame")
				response, err := http.DefaultClient.Do(request)
				must(t, err)
				must(t, response.Body.Close())
				if response.StatusCode != visit.want {
					t.Errorf("%s%s: got %d, want %d", visit.host, visit.path, response.StatusCode, visit.want)
				}
			}
		})
	}
}
