package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// recipe returns the page's shell block that holds the words.
func recipe(t *testing.T, page, words string) string {
	text, err := os.ReadFile(harness.Path("docs", page))
	must(t, err)
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		if strings.Contains(block[1], words) {
			return block[1]
		}
	}
	t.Fatalf("%s has no shell block with %q", page, words)
	return ""
}

// shell runs a script in the folder, as a user who has the tools and the cluster.
func shell(t *testing.T, plane *harness.ControlPlane, dir, script string) harness.Result {
	installed := t.TempDir()
	must(t, os.Symlink(harness.Binary(t), filepath.Join(installed, "taint-exporter")))
	path := []string{installed, filepath.Dir(harness.Tool(t, "kubectl")), filepath.Dir(harness.Tool(t, "helm")), os.Getenv("PATH")}
	return harness.Run(t, "env", "PATH="+strings.Join(path, ":"), "KUBECONFIG="+plane.Kubeconfig, "bash", "-ec", `cd "$0"`+"\n"+script, dir)
}

func TestTheDocumentedDumpIsRead(t *testing.T) {
	t.Parallel()
	got := shell(t, stillPlane(t), t.TempDir(), recipe(t, "tasks/saved-clusters.md", "taint-exporter dump"))
	if got.Code != 0 || !strings.Contains(got.Stdout, "on 2 nodes") || got.Complaints() != "" {
		t.Errorf("%+v", got)
	}
}

// It adds to the shared cluster for a while, so it does not run in parallel.
func TestTheDocumentedPipelineStopsBeforeItDoesHarm(t *testing.T) {
	plane := stillPlane(t)
	dir := t.TempDir()
	write := func(name, text string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	write("chart/templates/web.yaml", `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web}]
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
`)
	plane.Apply(t, sample.Namespace("shop", ""))
	release := recipe(t, "tasks/gate.md", "helm template")
	deployment := sample.Deployment(1, sample.Pod("shop/web")).Others[0]
	for _, step := range []struct {
		values, says string
		code         int
	}{
		{"tolerations: []", "shop/web (deployment)  0 of 1  blocked", 3},
		{"tolerations: [{key: gpu, value: true}]", "manifests.yaml:14: Deployment shop/web: spec.template.spec.tolerations[0].value", 1},
		{"tolerations: [{key: gpu, value: 'true'}]", "deployment.apps/web created", 0},
	} {
		write("chart/values.yaml", step.values)
		got := shell(t, plane, dir, release)
		if got.Code != step.code || !strings.Contains(got.Stdout+got.Stderr, step.says) || plane.Get(t, deployment) != (step.code == 0) {
			t.Errorf("%s: %+v", step.values, got)
		}
	}

	maintenance := "NODE=old\n" + recipe(t, "tasks/upgrade.md", "what-if --drain")
	node := sample.Node("old").Taint("shop:NoSchedule")
	pod := sample.Pod("shop/web-1").OwnedBy("Deployment", "web").Tolerate("shop").On("old")
	plane.Apply(t, node, pod)
	defer plane.Delete(t, deployment, node.Node)
	if got := shell(t, plane, dir, maintenance); got.Code != 3 || !plane.Get(t, node.Node) || node.Spec.Unschedulable {
		t.Errorf("a pod has nowhere to go: %+v", got)
	}
	plane.Delete(t, pod.Pod)
	if got := shell(t, plane, dir, maintenance); got.Code != 0 || !strings.Contains(got.Stdout, "node/old drained") {
		t.Errorf("an empty node: %+v", got)
	}
}

func TestTheDocumentedCommandsRun(t *testing.T) {
	t.Parallel()
	const home = "HOME=$PWD NODE=gpu-1; mkdir -p .local/bin; PATH=$HOME/.local/bin:$PATH\n"
	for _, c := range []struct{ page, words, want string }{
		{"tasks/gate.md", "kubectl create deployment", "default/web (deployment)  3 of 3"},
		{"start.md", "ln -s", "Node gpu-1"},
	} {
		got := shell(t, stillPlane(t), t.TempDir(), home+recipe(t, c.page, c.words))
		if got.Code != 0 || !strings.Contains(got.Stdout, c.want) {
			t.Errorf("%+v\nwant %q", got, c.want)
		}
	}
}
