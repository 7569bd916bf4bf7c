package answers

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// These explanations rest on fields that are read for them alone, and that must survive the trimming of what a server sends.
func TestExplanationsFromALiveServer(t *testing.T) {
	t.Parallel()
	// With no controller and no scheduler the cluster holds still.
	plane := harness.StartControlPlane(t, harness.Options{})
	pod := func(name, node string) sample.PodBuilder {
		return sample.Pod("shop/"+name).Select(corev1.LabelHostname, node)
	}
	plane.Apply(t,
		sample.Node("reserved").Taint("team=shop:NoSchedule"),
		sample.CSINode("reserved", 10),
		sample.DaemonSet(sample.Pod("shop/vault-csi").Label("app", "vault")),
		pod("mounting", "reserved").Tolerate("team=shop").MountInline("vault.example.com").On("reserved").Phase(corev1.PodPending),

		sample.Node("booting").Taint("node.cloudprovider.kubernetes.io/uninitialized:NoSchedule"),
		pod("controller", "booting").OwnedBy("Deployment", "cloud-controller-manager").Tolerate("").On("booting").Crashing(),
		pod("dns", "booting"),

		sample.Node("back").Ready().Taint(unreachable+":NoExecute"),
		pod("hasty", "back").TolerateFor(unreachable+":NoExecute", 0),
	)
	run := func(command string) string {
		args := strings.Fields(strings.Replace(command, "LIVE", "--kubeconfig="+plane.Kubeconfig, 1))
		return harness.MustRun(t, harness.Binary(t), args...)
	}
	for command, want := range map[string]string{
		"explain pod LIVE shop/mounting":          "The DaemonSet shop/vault-csi is kept off node reserved",
		"explain pod LIVE shop/dns":               "keeps crashing on node booting",
		"explain pod LIVE shop/hasty":             "Node back is Ready again",
		"explain taint LIVE team":                 "It is on 1 node. 1 workload tolerates it by its key, and 1 tolerates every key.",
		"__complete explain taint LIVE te":        "team\n",
		"__complete explain workload LIVE shop/v": "shop/vault-csi\n",
	} {
		if got := run(command); !strings.Contains(got, want) {
			t.Errorf("%s: no %q in\n%s", command, want, got)
		}
	}
}
