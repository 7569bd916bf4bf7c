package signals_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// machines is an autoscaled group at zero whose nodes would have the label pool=NAME and the taint NAME.
func machines(t *testing.T, apiVersion, kind, name string) *unstructured.Unstructured {
	group, _, _ := strings.Cut(apiVersion, "/")
	var object unstructured.Unstructured
	if err := yaml.Unmarshal(fmt.Appendf(nil, `
apiVersion: %s
kind: %s
metadata:
  name: %[3]s
  namespace: machines
  annotations:
    %[4]s/cluster-api-autoscaler-node-group-min-size: "0"
    %[4]s/cluster-api-autoscaler-node-group-max-size: "5"
    capacity.cluster-autoscaler.kubernetes.io/labels: pool=%[3]s
spec: {replicas: 0, template: {spec: {taints: [{key: %[3]s, effect: NoSchedule}]}}}
`, apiVersion, kind, name, group), &object); err != nil {
		t.Fatal(err)
	}
	return &object
}

func TestPoolsComeAndGo(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{StreamingLists: true})
	pools := map[string]string{
		"karpenter": "nodepools.karpenter.sh", "deployment": "machinedeployments.cluster.x-k8s.io", "set": "machinesets.cluster.x-k8s.io",
		"machine-pool": "machinepools.cluster.x-k8s.io", "openshift": "machinesets.machine.openshift.io",
	}
	plane.Apply(t, sample.Node("general"))
	for name := range pools {
		plane.Apply(t, sample.Pod(name+"/web").Select("pool", name))
	}
	user := plane.NewUser(t, "pools", harness.AllBut()...)
	exporter := harness.StartExporter(t, "--kubeconfig="+user.Kubeconfig, "--log.level=debug")
	await := func(present float64) {
		t.Helper()
		want := map[string]float64{"taint_exporter_synced": 1}
		for name, resource := range pools {
			want[fmt.Sprintf("taint_exporter_resource_available{resource=%q}", resource)] = present
			want[fmt.Sprintf("taint_pool_taints{key=%q}", name)] = present
			want[fmt.Sprintf("taint_blocked_pods{namespace=%q,key=%[1]q}", name)] = present
			want[fmt.Sprintf(`taint_pending_pods{namespace=%q,verdict="no_matching_node"}`, name)] = 1 - present
		}
		harness.Within(t, 30*time.Second+harness.Patience, func() error { return exporter.Scrape(t).Check(want) })
	}
	await(0)
	harness.Eventually(t, func() error {
		if log := exporter.Log(); strings.Count(log, "karpenter") != 1 || strings.Count(log, "does not serve") != 1 {
			return fmt.Errorf("want one line about what is not served:\n%s", log)
		}
		return nil
	})

	karpenter := sample.NodePool("karpenter").Label("pool", "karpenter").Taint("karpenter:NoSchedule")
	plane.Create(t, karpenter.Unstructured,
		machines(t, "cluster.x-k8s.io/v1beta2", "MachineDeployment", "deployment"),
		machines(t, "cluster.x-k8s.io/v1beta1", "MachineSet", "set"),
		machines(t, "cluster.x-k8s.io/v1beta1", "MachinePool", "machine-pool"),
		machines(t, "machine.openshift.io/v1beta1", "MachineSet", "openshift"))
	await(1)

	resources := slices.Collect(maps.Values(pools))
	saved := harness.WriteFile(t, "cluster.json", plane.Kubectl(t, "get", "nodes,pods,"+strings.Join(resources, ","), "-A", "-o", "json"))
	for _, source := range []string{"--kubeconfig=" + user.Kubeconfig, "--from-file=" + saved} {
		for name := range pools {
			got := harness.Run(t, harness.Binary(t), "explain", "pod", name+"/web", source)
			if !strings.Contains(got.Stdout, name+"/web: blocked") {
				t.Errorf("%s:\n%s%s", source, got.Stdout, got.Stderr)
			}
		}
	}

	plane.Kubectl(t, "patch", "nodepool", "karpenter", "--type=merge", `--patch={"spec":{"template":{"spec":{"taints":null}}}}`)
	exporter.Await(t, map[string]float64{`taint_blocked_pods{namespace="karpenter"}`: 0, `taint_blocked_pods`: 4})

	plane.Kubectl(t, "delete", "customresourcedefinitions", "--all")
	await(0)
	if status, _ := exporter.Get(t, "/readyz"); status != http.StatusOK || len(complaints(exporter)) > 0 {
		t.Errorf("/readyz answers %d, and the log has %q", status, complaints(exporter))
	}
}
