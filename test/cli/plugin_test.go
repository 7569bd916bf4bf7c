package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// stillPlane has no controller and no scheduler, so its objects stay as they are.
var stillPlane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	plane := harness.StartControlPlane(t, harness.Options{})
	plane.Apply(t, sample.Node("gpu-1").Taint("gpu=true:NoSchedule"), sample.Node("gpu-2").Taint("gpu=true:NoSchedule"),
		sample.Pod("default/web"))
	plane.Apply(t, sample.Pod("ml/train")) // afterwards, so that it is never the one that has waited longer
	return plane
})

// kubectlWithPlugin returns what runs kubectl with the plugin on its PATH.
func kubectlWithPlugin(t *testing.T) func(args ...string) harness.Result {
	dir := t.TempDir()
	for _, name := range []string{"kubectl-taints", "kubectl_complete-taints"} {
		must(t, os.Symlink(harness.Binary(t), filepath.Join(dir, name)))
	}
	kubectl := harness.Tool(t, "kubectl")
	kubeconfig := stillPlane(t).Kubeconfig
	return func(args ...string) harness.Result {
		return harness.Run(t, "env", append([]string{"PATH=" + dir, "KUBECONFIG=" + kubeconfig, kubectl}, args...)...)
	}
}

func TestKubectlRunsThePlugin(t *testing.T) {
	t.Parallel()
	kubectl := kubectlWithPlugin(t)
	name := strings.TrimSpace(kubectl("get", "pods", "-n", "ml", "-o", "name").Stdout)
	for want, args := range map[string][]string{
		"kubectl taints [flags]": {"--help"},
		"on 2 nodes":             {},
		"  kubectl taints explain pod default/web --context test\n": {"--context", "test"},
		"gpu:NoSchedule- --context test\n":                          {"explain", "pod/web", "--context", "test"},
		"Pod ml/train: blocked":                                     {"-n", "ml", "explain", name},
	} {
		if got := kubectl(append([]string{"taints"}, args...)...); got.Code != 0 || !strings.Contains(got.Stdout, want) {
			t.Errorf("%q: %+v\nwant %q", args, got, want)
		}
	}
}

func TestKubectlCompletesThePluginsNames(t *testing.T) {
	t.Parallel()
	kubectl := kubectlWithPlugin(t)
	for line, want := range map[string]string{
		"explain node g":        "gpu-1 gpu-2 :4",
		"what-if gpu-2":         "gpu-2 :4",
		"explain pod w":         "web :4",
		"explain pod m":         "ml/ :6",
		"explain pod ml/":       "ml/train :4",
		"explain -n ml pod/":    "pod/train :4",
		"report --namespace ml": "ml :4",
	} {
		got := kubectl(append([]string{"__complete", "taints"}, strings.Fields(line)...)...)
		if strings.Join(strings.Fields(got.Stdout), " ") != want {
			t.Errorf("%s: %+v\nwant %q", line, got, want)
		}
	}
}

func TestAsReadsWithAnotherUsersPermissions(t *testing.T) {
	t.Parallel()
	plane := stillPlane(t)
	as := func(args ...string) harness.Result {
		return harness.Run(t, harness.Binary(t), append([]string{"report", "--kubeconfig", plane.Kubeconfig, "--as"}, args...)...)
	}
	if got := as("visitor"); got.Code != 1 || !strings.Contains(got.Stderr, `User "visitor" cannot list`) {
		t.Errorf("a user with no role: %+v", got)
	}
	reader := plane.NewUser(t, "reader", harness.ListWatch("nodes", "pods")...)
	for _, args := range [][]string{{reader.Name}, {"visitor", "--as-group", "system:masters"}} {
		if got := as(args...); got.Code != 0 || !strings.Contains(got.Stdout, "on 2 nodes") {
			t.Errorf("%q: %+v", args, got)
		}
	}
}
