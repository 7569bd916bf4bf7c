package alerting_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestPrometheusReportsThatTheSidecarCannotDeliver(t *testing.T) {
	t.Parallel()
	const failing = "TaintExporterNotificationsFailing"
	nowhere := "http://" + harness.FreeAddress(t)
	exporter := harness.StartExporter(t, "--demo", "--alertmanager.url="+nowhere)
	rules := harness.MustRun(t, harness.Binary(t), "rules", "--with-sidecar", configFlag(t, "alerts: {"+failing+": {for: 0s}}"))
	webhook := harness.StartWebhook(t)
	harness.StartPrometheus(t, harness.PrometheusOptions{
		Targets: []harness.Target{{Address: exporter.Address}}, RuleFiles: []string{harness.WriteFile(t, "rules.yaml", rules)},
		Alertmanagers: []string{harness.StartAlertmanager(t, webhook.Config()).Address},
	})
	alert := awaitNotification(t, webhook, failing, "firing")
	if description := alert.Annotations["description"]; !strings.Contains(description, nowhere) {
		t.Errorf("the alert does not say which Alertmanager: %s", description)
	}
	if alert.Labels["source"] != "demo" || !strings.HasPrefix(alert.Annotations["summary"], "[DEMO") {
		t.Errorf("the alert is not marked as a demo: %v", alert)
	}
	if n := webhook.Notifications(); len(n) != 1 {
		t.Errorf("the rules send what the sidecar does: %v", n)
	}
}

func TestAResolutionHoldsAgainstAReplicaThatLostTheAPIServer(t *testing.T) {
	t.Parallel()
	const (
		name   = "partition"
		resend = 4 * time.Second
	)
	webhook := harness.StartWebhook(t)
	alertmanager := harness.StartAlertmanager(t, webhook.Config())
	flags := []string{
		settle(t, name),
		"--alertmanager.url=" + alertmanager.URL,
		configFlag(t, "alertmanager: {resend_interval: "+resend.String()+"}"),
	}
	address, cut := forward(t, strings.TrimPrefix(plane(t).URL, "https://"))
	user := plane(t).NewUser(t, name, harness.ListWatch("nodes", "pods")...)
	cutOff := harness.StartExporter(t, append(flags, "--kubeconfig="+plane(t).KubeconfigFor(t, "https://"+address, user.TokenFile))...)
	cutOff.AwaitReady(t)

	plane(t).Taint(t, name, repair)
	awaitNotification(t, webhook, imminent, "firing")
	cut()
	cutOff.Await(t, map[string]float64{"taint_exporter_synced": 0})
	staysAs := func(firing bool, period time.Duration) {
		t.Helper()
		harness.Consistently(t, period, holds(t, alertmanager, imminent, firing))
	}
	staysAs(true, 5*resend) // longer than a post lasts

	// Its successor cannot reach the cluster either, and has only Alertmanager's word for what was firing.
	cutOff.Kill()
	cutOff.Start(t)
	staysAs(true, 5*resend)

	other := plane(t).StartExporter(t, flags...)
	harness.Eventually(t, func() error {
		// The first post may be from before it had synced.
		if other.Scrape(t).Sum("taint_exporter_notifications_total") < 2 {
			return errors.New("the second replica has not posted the alert")
		}
		return nil
	})
	plane(t).Taint(t, name, "repair-")
	awaitNotification(t, webhook, imminent, "resolved")
	staysAs(false, 3*resend)
	if n := webhook.Notifications(); len(n) != 2 {
		t.Errorf("want one notification of the alert and one of its end, got %v", n)
	}
}

func TestAResolutionHoldsWhenOurClockIsAhead(t *testing.T) {
	t.Parallel()
	const name = "skew"
	webhook := harness.StartWebhook(t)
	alertmanager := harness.StartAlertmanager(t, webhook.Config())
	// Nothing is sent twice, so the first resolution must do.
	plane(t).StartExporter(t, settle(t, name), configFlag(t, "alertmanager: {resend_interval: 1h}"),
		"--alertmanager.url="+withClockBehind(t, alertmanager, 20*time.Second))
	plane(t).Taint(t, name, repair)
	harness.Eventually(t, holds(t, alertmanager, imminent, true))
	plane(t).Taint(t, name, "repair-")
	harness.Eventually(t, holds(t, alertmanager, imminent, false))
}

// withClockBehind returns the address of an Alertmanager as it would be if its clock were slow.
func withClockBehind(t *testing.T, alertmanager *harness.Alertmanager, skew time.Duration) string {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: alertmanager.Address})
	proxy.ModifyResponse = func(response *http.Response) error {
		response.Header.Set("Date", time.Now().Add(-skew).UTC().Format(http.TimeFormat))
		return nil
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var posted []struct {
			Labels   map[string]string `json:"labels"`
			StartsAt time.Time         `json:"startsAt"`
			EndsAt   time.Time         `json:"endsAt"`
		}
		if json.NewDecoder(request.Body).Decode(&posted) == nil {
			for i := range posted {
				posted[i].StartsAt = posted[i].StartsAt.Add(skew)
				posted[i].EndsAt = posted[i].EndsAt.Add(skew)
			}
			body, _ := json.Marshal(posted)
			request.Body = io.NopCloser(bytes.NewReader(body))
			request.ContentLength = int64(len(body))
		}
		proxy.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// forward relays connections to an address until it is cut.
func forward(t *testing.T, to string) (address string, cut func()) {
	listener, err := net.Listen("tcp", harness.FreeAddress(t))
	if err != nil {
		t.Fatal(err)
	}
	closed := make(chan struct{})
	cut = sync.OnceFunc(func() {
		_ = listener.Close()
		close(closed)
	})
	t.Cleanup(cut)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", to)
			if err != nil {
				_ = client.Close()
				continue
			}
			go func() { _, _ = io.Copy(server, client) }()
			go func() { _, _ = io.Copy(client, server) }()
			go func() {
				<-closed
				_ = client.Close()
				_ = server.Close()
			}()
		}
	}()
	return listener.Addr().String(), cut
}
