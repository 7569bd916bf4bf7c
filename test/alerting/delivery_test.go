package alerting_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func awaitFailures(t *testing.T, e *harness.Exporter, alertmanager string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if e.Scrape(t).Sum(fmt.Sprintf("taint_exporter_notifications_failed_total{alertmanager=%q}", alertmanager)) == 0 {
			return fmt.Errorf("no failed post to %s is counted", alertmanager)
		}
		return nil
	})
}

func TestFrozenAndDeadAlertmanagersHoldUpNothingAndCatchUp(t *testing.T) {
	t.Parallel()
	const name = "outage"
	frozen := harness.StartAlertmanager(t, quietConfig)
	dead := harness.StartAlertmanager(t, quietConfig)
	healthy := harness.StartAlertmanager(t, quietConfig)
	frozen.Signal(t, syscall.SIGSTOP)
	dead.Kill()
	// With this timeout, anything that waited for the frozen one would outlast the test.
	exporter := plane(t).StartExporter(t, settle(t, name), configFlag(t, "alertmanager: {timeout: 1h, resend_interval: 1h}"),
		"--alertmanager.url="+frozen.URL, "--alertmanager.url="+dead.URL, "--alertmanager.url="+healthy.URL)

	plane(t).Taint(t, name, repair)
	harness.Eventually(t, holds(t, healthy, imminent, true))
	awaitFailures(t, exporter, dead.URL)

	frozen.Signal(t, syscall.SIGCONT)
	dead.Start(t)
	harness.Eventually(t, holds(t, frozen, imminent, true))
	harness.Eventually(t, holds(t, dead, imminent, true))

	if code := exporter.Stop(t); code != 0 {
		t.Errorf("exit code %d", code)
	}
	if err := holds(t, healthy, imminent, true)(); err != nil {
		t.Errorf("after shutdown: %v", err)
	}
}

func TestTLSAndAuthentication(t *testing.T) {
	t.Parallel()
	const password, token, wrong = "s3cret-password", "s3cret-token", "s3cret-mistake"
	certificate := harness.NewCertificate(t)
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	web := "--web.config.file=" + harness.WriteFile(t, "web.yml", fmt.Sprintf(
		"{tls_server_config: {cert_file: %q, key_file: %q}, basic_auth_users: {s3cret-user: %q}}",
		certificate.CertFile, certificate.KeyFile, hash))
	byFile := harness.StartWebhook(t)
	byURL := harness.StartWebhook(t)
	byToken := harness.StartWebhook(t)
	basic := harness.StartAlertmanager(t, byFile.Config(), web)
	inURL := harness.StartAlertmanager(t, byURL.Config(), web)
	gateway := startGateway(t, certificate, token, harness.StartAlertmanager(t, byToken.Config()))

	passwordFile := harness.WriteFile(t, "password", wrong)
	exporter := harness.StartExporter(t, "--demo", "--log.level=debug",
		fmt.Sprintf("--alertmanager.url=https://s3cret-user:%s@%s/?key=s3cret", password, inURL.Address),
		configFlag(t, fmt.Sprintf(`
alertmanager:
  http_config: {tls_config: {ca_file: %[1]q}}
  targets:
    - url: https://%[3]s
      http_config: {tls_config: {ca_file: %[1]q}, basic_auth: {username: s3cret-user, password_file: %[4]q}}
    - url: %[5]s
      http_config: {tls_config: {ca_file: %[1]q, cert_file: %[1]q, key_file: %[2]q}, authorization: {credentials: %[6]s}}
    - url: https://s3cret-user:%[7]s@%[3]s/untrusted?key=s3cret
      http_config: {}
`, certificate.CertFile, certificate.KeyFile, basic.Address, passwordFile, gateway, token, password)))

	awaitFailures(t, exporter, "https://"+basic.Address)
	awaitFailures(t, exporter, "https://"+basic.Address+"/untrusted")
	if err := os.WriteFile(passwordFile, []byte(password+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, webhook := range []*harness.Webhook{byFile, byURL, byToken} {
		alert := awaitNotification(t, webhook, "TaintStartupStuck", "firing")
		if alert.Labels["source"] != "demo" || !strings.HasPrefix(alert.Annotations["summary"], "[DEMO") {
			t.Errorf("the alert is not marked as a demo: %v", alert)
		}
	}

	_, page := exporter.Get(t, "/")
	shown := fmt.Sprint(exporter.Log(), exporter.Scrape(t), page, byURL.Notifications())
	if before, _, found := strings.Cut(shown, "s3cret"); found {
		t.Errorf("a credential is shown after %q", before[max(0, len(before)-200):])
	}
	for _, cause := range []string{"401 Unauthorized", "certificate signed by unknown authority"} {
		if !strings.Contains(exporter.Log(), cause) {
			t.Errorf("the log does not say %q", cause)
		}
	}
}

// startGateway asks for a client certificate and a bearer token, as Alertmanager has no tokens of its own.
func startGateway(t *testing.T, certificate harness.Certificate, token string, behind *harness.Alertmanager) string {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: behind.Address})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	server.TLS = certificate.TLS.Clone()
	server.TLS.ClientAuth = tls.RequireAndVerifyClientCert
	server.TLS.ClientCAs = certificate.TLS.RootCAs
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

func TestExampleConfigurationMutesEchoes(t *testing.T) {
	t.Parallel()
	example, err := os.ReadFile(harness.Path("alerts", "alertmanager.example.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	alertmanager := harness.StartAlertmanager(t, string(example))
	// Label sets, each with the state it should end in. Every cluster is a case of its own.
	want := map[string]string{
		"TaintZoneDown cluster=z zone=a":                                      "active",
		"TaintEvictionImminent cluster=z node=a1 zone=a":                      "suppressed",
		"TaintPodsStranded cluster=z node=a2 zone=a":                          "suppressed",
		"TaintEvictionImminent cluster=z node=b1 zone=b":                      "active",
		"TaintWorkloadDown cluster=z namespace=shop workload=db":              "active",
		"TaintQuorumLost cluster=z namespace=shop workload=db":                "suppressed",
		"TaintWorkloadLosingAllReplicas cluster=z namespace=shop workload=db": "suppressed",
		"TaintQuorumLost cluster=z namespace=shop workload=queue":             "active",
		"TaintEvictionOverdue cluster=a node=n1":                              "active",
		"TaintEvictionImminent cluster=a node=n1":                             "suppressed",
		"TaintEvictionImminent cluster=a node=n2":                             "active",
		"TaintStartupStuck cluster=b node=n1 key=cni":                         "active",
		"TaintPodsBlocked cluster=b class=startup key=cni":                    "suppressed",
		"TaintPodsBlocked cluster=b class=custom key=gpu":                     "active",
		"TaintClusterMostlyClosed cluster=c":                                  "active",
		"TaintPodsBlocked cluster=c class=condition key=not-ready":            "suppressed",
		"TaintPodsBlocked cluster=c class=custom key=cni":                     "active",
		"TaintDisruptionStuck cluster=d node=n1 key=drain":                    "active",
		"TaintNodeCordonedLong cluster=d node=n1":                             "suppressed",
		"TaintDrainStuck cluster=d node=n2":                                   "active",
		"TaintNodeCordonedLong cluster=d node=n2":                             "suppressed",
		"TaintClusterMostlyClosed cluster=e source=demo":                      "active",
		"TaintPodsBlocked cluster=e class=condition key=not-ready":            "active",
	}
	for labels := range want {
		harness.MustRun(t, harness.Tool(t, "amtool"), append([]string{"alert", "add", "--alertmanager.url=" + alertmanager.URL,
			"--annotation=labels=" + fmt.Sprintf("%q", labels)}, strings.Fields("alertname="+labels)...)...)
	}
	harness.Eventually(t, func() error {
		got := map[string]string{}
		for _, a := range alertmanager.Alerts(t) {
			got[a.Annotations["labels"]] = a.Status
		}
		for labels, state := range want {
			if got[labels] != state {
				return fmt.Errorf("%s is %q, want %s", labels, got[labels], state)
			}
		}
		return nil
	})
}
