package cli

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// None of the tools is run: their layouts are filled from a real API server.
func TestABundleGivesTheReportOfADump(t *testing.T) {
	t.Parallel()
	plane := stillPlane(t)
	var pods corev1.PodList
	plane.List(t, &pods, "ml")
	kindless, err := json.MarshalIndent(pods.Items, "", "  ")
	must(t, err)
	get := func(args ...string) string { return plane.Kubectl(t, append([]string{"get"}, args...)...) }
	saved := func(args ...string) string { return get(append(args, "-o", "yaml", "--show-managed-fields")...) }

	at := time.Now().Format(time.RFC3339)
	report := func(path string) string {
		return harness.MustRun(t, harness.Binary(t), "report", "-o", "json", "--at", at, "--from-file", path)
	}
	want := report(harness.WriteFile(t, "dump.yaml", saved("nodes,pods", "-A")))
	for name, files := range map[string]map[string]string{
		"troubleshoot.sh": {
			"cluster-resources/nodes.json":        get("--raw", "/api/v1/nodes"),
			"cluster-resources/pods/default.json": get("--raw", "/api/v1/namespaces/default/pods"),
			"cluster-resources/pods/ml.json":      string(kindless),
			"cluster-resources/resources.json":    "[" + get("--raw", "/api/v1") + "]",
			"cluster-info/cluster_version.json":   get("--raw", "/version"),
		},
		"Rancher": {
			"yamls/cluster/v1/nodes.yaml":           asRancherWrites(saved("nodes")),
			"yamls/namespaced/default/v1/pods.yaml": asRancherWrites(saved("pods")),
			"yamls/namespaced/ml/v1/pods.yaml":      asRancherWrites(saved("pods", "-n", "ml")),
		},
		"must-gather": {
			"cluster-scoped-resources/core/nodes/gpu-1.yaml": saved("node", "gpu-1"),
			"cluster-scoped-resources/core/nodes/gpu-2.yaml": saved("node", "gpu-2"),
			"namespaces/default/core/pods.yaml":              saved("pods"),
			"namespaces/ml/core/pods.yaml":                   saved("pods", "-n", "ml"),
			"namespaces/ml/pods/train/train.yaml":            saved("pod", "train", "-n", "ml"),
			"namespaces/ml/pods/train/app/metrics.json":      "# TYPE up gauge\nup 1\n",
		},
	} {
		dir := t.TempDir()
		archive := filepath.Join(t.TempDir(), "bundle.tar.gz")
		for file, text := range files {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700))
			must(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
		}
		harness.MustRun(t, "tar", "-czf", archive, "-C", dir, ".")
		for _, path := range []string{dir, archive, zipped(t, dir)} {
			if got := report(path); got != want {
				t.Errorf("%s in %s:\n%s\nwant\n%s", name, path, got, want)
			}
		}
	}
}

var asRancherWrites = strings.NewReplacer(": null\n", ": \"null\"\n", ": \"\"\n", ": \"null\"\n").Replace

func zipped(t *testing.T, dir string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	must(t, w.AddFS(os.DirFS(dir)))
	must(t, w.Close())
	return harness.WriteFile(t, "bundle.zip", out.String())
}
