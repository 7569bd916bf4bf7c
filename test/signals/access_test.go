package signals_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/crypto/bcrypt"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// retries is long enough for the exporter to try several times, and so to repeat itself if it were going to.
const retries = 8 * time.Second

func TestCannotReadTheCluster(t *testing.T) {
	t.Parallel()
	listOnly := harness.ListWatch("nodes", "pods", "daemonsets", "leases")
	listOnly[0].Verbs = []string{"list"}
	plane := sharedPlane(t)
	nobody := harness.FreeAddress(t)
	for _, c := range []struct{ name, kubeconfig, cause string }{
		{
			"no permission for pods",
			plane.NewUser(t, "no-pods", harness.ListWatch("nodes", "daemonsets", "leases")...).Kubeconfig,
			`list\b.*\bpods`,
		},
		{"no permission to watch nodes", plane.NewUser(t, "list-only", listOnly...).Kubeconfig, `watch\b.*\bnodes`},
		{"a wrong token", plane.KubeconfigFor(t, plane.URL, harness.WriteFile(t, "token", "wrong")), `(?i)unauthorized|credentials`},
		{
			"an unreachable server",
			plane.KubeconfigFor(t, "https://"+nobody, harness.WriteFile(t, "token", "unused")),
			nobody + `.*connection refused`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			cause := regexp.MustCompile(c.cause)
			exporter := harness.StartExporter(t, "--kubeconfig="+c.kubeconfig)
			saysWhy := func() error {
				if status, body := exporter.Get(t, "/readyz"); status != http.StatusServiceUnavailable || !cause.MatchString(body) {
					return fmt.Errorf("/readyz answers %d %q, want 503 and %s", status, body, cause)
				}
				return exporter.Scrape(t).Check(map[string]float64{"taint_exporter_synced": 0})
			}
			harness.Eventually(t, saysWhy)
			harness.Consistently(t, retries, saysWhy)

			if status, _ := exporter.Get(t, "/healthz"); status != http.StatusOK {
				t.Errorf("/healthz answers %d: a restart would not help", status)
			}
			if lines := complaints(exporter); len(lines) != 1 || !cause.MatchString(lines[0]) {
				t.Errorf("want one complaint, matching %s, got %q", cause, lines)
			}
			if code := exporter.Stop(t); code != 0 {
				t.Errorf("exit code %d on SIGTERM", code)
			}
		})
	}
}

func TestWorksOnWithoutOptionalPermissions(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	for _, missing := range []string{"leases", "daemonsets"} {
		t.Run(missing, func(t *testing.T) {
			t.Parallel()
			name := "no-" + missing
			plane.Apply(t, sample.Node(name).Taint("a:NoExecute"), sample.Pod(name+"/web").TolerateFor("a", 3600).On(name))
			restricted := plane.NewUser(t, name, harness.AllBut(missing)...).Kubeconfig
			exporter := harness.StartExporter(t, "--kubeconfig="+restricted, "--namespace="+name)
			exporter.AwaitReady(t)

			harness.Consistently(t, retries, func() error {
				metrics := exporter.Scrape(t)
				if countdowns := metrics.Select("taint_pod_eviction_timestamp_seconds"); len(countdowns) != 1 {
					return fmt.Errorf("want one countdown, got:\n%v", countdowns)
				}
				return metrics.Check(map[string]float64{"taint_exporter_synced": 1})
			})
			if lines := complaints(exporter); len(lines) != 1 || !strings.Contains(lines[0], missing) {
				t.Errorf("want one complaint, about %s, got %q", missing, lines)
			}
		})
	}
}

func TestWorksOnWithANarrowRoleUntilItIsWidened(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	plane.Apply(t, sample.Node("narrow-a").Label("role", "narrow").InZone("a").Taint("repair:NoSchedule"),
		sample.Node("narrow-b").Label("role", "narrow").InZone("b"), sample.Disk("narrow/data", "a"),
		sample.Pod("narrow/db").Select("role", "narrow").Mount("data"), sample.Pod("narrow/web").Pin("narrow-a"))
	user := plane.NewUser(t, "narrow", harness.ListWatch("nodes", "pods")...)
	exporter := harness.StartExporter(t, "--kubeconfig="+user.Kubeconfig, "--namespace=narrow")
	const available = `taint_exporter_resource_available{resource="persistentvolumeclaims"}`
	exporter.Await(t, map[string]float64{
		"taint_exporter_synced": 1, available: 0, `taint_pending_pods{verdict="undetermined"}`: 1, `taint_blocked_pods{key="repair"}`: 1,
	})
	saysOnce := func(lines []string) error {
		// What the cluster does not serve is not missed.
		all := strings.Join(lines, "\n")
		namesDenied := strings.Contains(all, "persistentvolumeclaims") && strings.Contains(all, "csinodes")
		if len(lines) != 1 || strings.Contains(all, "machinesets") || !namesDenied || !strings.Contains(all, "missing permission") {
			return fmt.Errorf("want one line with all that is denied, got %q", lines)
		}
		return nil
	}
	harness.Eventually(t, func() error { return saysOnce(complaints(exporter)) })
	harness.Consistently(t, retries, func() error { return saysOnce(complaints(exporter)) })

	got := harness.Run(t, harness.Binary(t), "explain", "pod", "narrow/db", "--kubeconfig="+user.Kubeconfig)
	if !strings.Contains(got.Stdout, "undetermined") || !strings.Contains(got.Stdout, "persistentvolumeclaims") {
		t.Errorf("the answer should say what cannot be read:\n%s", got.Stdout)
	}
	if err := saysOnce(strings.Split(got.Stderr, "Warning: ")[1:]); err != nil {
		t.Error(err)
	}

	user.Allow(t, harness.AllBut()...)
	harness.Within(t, 30*time.Second+harness.Patience, func() error {
		return exporter.Scrape(t).Check(map[string]float64{available: 1, `taint_blocked_pods{key="repair"}`: 2})
	})
}

// k3s has no such Lease, and neither has this control plane.
func TestAMissingLeaseIsMentioned(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{})
	const mention = "The Lease kube-system/kube-controller-manager does not exist"
	if result := harness.Run(t, harness.Binary(t), "report", "--kubeconfig="+plane.Kubeconfig); strings.Count(result.Stderr, mention) != 1 {
		t.Errorf("report says:\n%s", result.Stderr)
	}
	exporter := plane.StartExporter(t)
	once := func() error {
		if log := exporter.Log(); strings.Count(log, mention) != 1 || len(complaints(exporter)) > 0 {
			return fmt.Errorf("serve says:\n%s", log)
		}
		return nil
	}
	harness.Eventually(t, once)
	harness.Consistently(t, time.Second, once)
}

var complaint = regexp.MustCompile(`(?mi)^.*\blevel=(warn|error).*$`)

// complaints returns the warnings and errors in the exporter's log.
func complaints(exporter *harness.Exporter) []string {
	return complaint.FindAllString(exporter.Log(), -1)
}

func TestOnlyListsAndWatches(t *testing.T) {
	t.Parallel()
	auditLog := filepath.Join(t.TempDir(), "audit.log")
	plane := harness.StartControlPlane(t, harness.Options{APIServerFlags: []string{
		"--audit-log-path=" + auditLog,
		"--audit-policy-file=" + harness.WriteFile(t, "policy.yaml",
			"apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata, users: ['system:serviceaccount:default:almighty']}]"),
	}})
	all := []string{rbacv1.ResourceAll}
	user := plane.NewUser(t, "almighty", rbacv1.PolicyRule{APIGroups: all, Resources: all, Verbs: all})
	plane.Apply(t, harness.Incidents())
	exporter := harness.StartExporter(t, "--kubeconfig="+user.Kubeconfig)
	exporter.AwaitReady(t)
	plane.Taint(t, "general-1", "a:NoExecute")
	exporter.Await(t, map[string]float64{`taint_nodes{key="a"}`: 1})
	for _, args := range [][]string{{"report"}, {"explain", "pod", "default/guest"}, {"what-if", "general-2", "a:NoExecute"}} {
		harness.MustRun(t, harness.Binary(t), append(args, "--kubeconfig="+user.Kubeconfig)...)
	}
	exporter.Stop(t)

	log, err := os.ReadFile(auditLog)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]bool{}
	discovery := regexp.MustCompile(`^/apis(/[^/]+/[^/]+)?$`)
	for line := range strings.Lines(string(log)) {
		var event struct {
			Verb, RequestURI string
			ObjectRef        struct{ Resource, Name string }
		}
		// The server may be in the middle of its last line.
		if err := json.Unmarshal([]byte(line), &event); err == nil && (event.Verb != "get" || !discovery.MatchString(event.RequestURI)) {
			got[strings.TrimSpace(event.Verb+" "+event.ObjectRef.Resource+" "+event.ObjectRef.Name)] = true
		}
	}
	want := map[string]bool{}
	served := strings.Fields(plane.Kubectl(t, "api-resources", "-o", "name"))
	for _, r := range kinds.Resources() {
		if resource := strings.TrimSpace(r.Plural + " " + r.Only.Name); !r.Discovered || slices.Contains(served, r.Plural+"."+r.Group) {
			want["list "+resource] = true
			want["watch "+resource] = true
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("requests in the audit log (-want +got):\n%s", diff)
	}
}

func TestTLSAndBasicAuth(t *testing.T) {
	t.Parallel()
	certificate := harness.NewCertificate(t)
	hash, err := bcrypt.GenerateFromPassword([]byte("right"), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	exporter := harness.StartExporter(t, "--demo", "--web.config.file="+harness.WriteFile(t, "web.yml", fmt.Sprintf(
		"{tls_server_config: {cert_file: %q, key_file: %q}, basic_auth_users: {prometheus: %q}}",
		certificate.CertFile, certificate.KeyFile, hash)))
	exporter.Client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: certificate.TLS.RootCAs}}}

	exporter.URL = "https://prometheus:right@" + exporter.Address
	exporter.AwaitReady(t)
	exporter.Await(t, map[string]float64{`taint_exporter_source_info{source="demo"}`: 1})

	for base, want := range map[string]int{
		"https://prometheus:right@": http.StatusOK,
		"https://prometheus:wrong@": http.StatusUnauthorized,
		"https://":                  http.StatusUnauthorized,
	} {
		exporter.URL = base + exporter.Address
		for _, path := range []string{"/metrics", "/healthz", "/readyz", "/", "/api/v1/report"} {
			if status, _ := exporter.Get(t, path); status != want {
				t.Errorf("%s%s answers %d, want %d", exporter.URL, path, status, want)
			}
		}
	}
	if status, _, _ := harness.Fetch(exporter.Client, "http://prometheus:right@"+exporter.Address+"/metrics"); status == http.StatusOK {
		t.Error("the metrics are served without TLS too")
	}
}
