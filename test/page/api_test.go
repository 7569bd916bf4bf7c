package page

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/crypto/bcrypt"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestTheAPIAnswersAsTheCommandsDo(t *testing.T) {
	t.Parallel()
	for _, options := range [][]string{nil, {"--redact-values", "--exclude-namespace=shop"}} {
		flags := append(fromDump(t, sample.Incidents(savedAt)), options...)
		exporter := harness.StartExporter(t, flags...)
		for command, route := range map[string]string{
			"report":                           "report",
			"explain pod ml/notebook-0":        "pods/ml/notebook-0",
			"explain node failing-1":           "nodes/failing-1",
			"explain taint special:NoSchedule": "taints?taint=special:NoSchedule",
			"preflight -l pool --force":        "preflight?selector=pool&force=true",
			"what-if --roll -l pool --surge 0 --max-unavailable 2 --cordon-all": "what-if?action=roll" +
				"&selector=pool&surge=0&maxUnavailable=2&cordonAll=true",
			"what-if gpu-1 special- a=b:NoExecute": "what-if?node=gpu-1&taint=special-&taint=a=b:NoExecute",
			"what-if -l pool a:NoExecute":          "what-if?selector=pool&taint=a:NoExecute",
		} {
			var printed, served object
			output := harness.MustRun(t, harness.Binary(t), slices.Concat(strings.Fields(command), flags, []string{"-o", "json"})...)
			_, body := exporter.Get(t, "/api/v1/"+route)
			must(t, json.Unmarshal([]byte(output), &printed))
			must(t, json.Unmarshal([]byte(body), &served))
			if diff := cmp.Diff(printed, served); diff != "" {
				t.Errorf("%s %v (-command +API):\n%s", command, options, diff)
			}
		}
	}
}

var statusPaths = []string{"/", "/assets/app.js", "/runbooks/", "/runbooks/TaintPodsBlocked", "/api/v1/report", "/api/v1/changes"}

func TestTLSAndAuthCoverThePage(t *testing.T) {
	t.Parallel()
	certificate := harness.NewCertificate(t)
	hash, err := bcrypt.GenerateFromPassword([]byte("password"), bcrypt.MinCost)
	must(t, err)
	exporter := harness.StartExporter(t, "--demo", "--web.config.file="+harness.WriteFile(t, "web.yml", fmt.Sprintf(
		"{tls_server_config: {cert_file: %q, key_file: %q}, basic_auth_users: {user: %q}}",
		certificate.CertFile, certificate.KeyFile, hash)))
	exporter.Client = &http.Client{Transport: &http.Transport{TLSClientConfig: certificate.TLS}}
	for start, want := range map[string]int{"https://": 401, "https://user:wrong@": 401, "https://user:password@": 200} {
		exporter.URL = start + exporter.Address
		for _, path := range statusPaths {
			if code, _ := exporter.Get(t, path); code != want {
				t.Errorf("%s%s: got %d, want %d", exporter.URL, path, code, want)
			}
		}
	}

	p := newTab(t)
	p.do("Security.setIgnoreCertificateErrors", object{"ignore": true})
	p.visit("https://user:password@" + exporter.Address)
	p.shows("h1", "workloads are down")
}

func TestThePageCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	exporter := harness.StartExporter(t, "--demo", "--web.disable-status")
	exporter.Await(t, map[string]float64{`taint_exporter_synced{}`: 1})
	for _, path := range statusPaths {
		if code, _ := exporter.Get(t, path); code != http.StatusNotFound {
			t.Errorf("%s: got %d, want 404", path, code)
		}
	}
}
