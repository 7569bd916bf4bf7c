package signals_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestABadPoolHidesNoOther(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{})
	plane.Apply(t,
		sample.Node("general"),
		sample.NodePool("sound").Label("pool", "sound").Taint("team:NoSchedule"),
		sample.NodePool("bad-quantity").Set("lots", "spec", "limits", "cpu"),
		sample.NodePool("bad-type").Set("three", "spec", "replicas"),
		sample.Pod("shop/web").Select("pool", "other"))
	plane.StartExporter(t).Await(t, map[string]float64{
		`taint_exporter_resource_available{resource="nodepools.karpenter.sh"}`: 1,
		`taint_pool_taints{pool="sound"}`:                                      1,
		`taint_pending_pods{verdict="undetermined"}`:                           1,
	})

	got := harness.MustRun(t, harness.Binary(t), "explain", "pod", "shop/web", "--kubeconfig="+plane.Kubeconfig)
	for _, want := range []string{"bad-quantity", "spec.limits.cpu", "bad-type", "spec.replicas"} {
		if !strings.Contains(got, want) {
			t.Errorf("the answer does not name %s:\n%s", want, got)
		}
	}
}

func TestWhatDependsOnAnUnreadableKindIsUndetermined(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{})
	plane.Apply(t,
		sample.Node("closed").InZone("a").Taint("repair:NoSchedule"), sample.Node("open").InZone("b"),
		sample.Disk("volume/data", "a"), sample.Pod("volume/db").Mount("data"),
		sample.NodePool("gpu").Label("pool", "gpu").Taint("gpu:NoSchedule"), sample.Pod("pool/job").Select("pool", "gpu"),
		sample.Pod("neither/web").Pin("closed"))
	expect := func(exporter *harness.Exporter, verdicts map[string]string) {
		t.Helper()
		want := map[string]float64{"taint_exporter_synced": 1}
		for namespace, verdict := range verdicts {
			want[fmt.Sprintf("taint_pending_pods{namespace=%q,verdict=%q}", namespace, verdict)] = 1
		}
		exporter.Await(t, want)
	}
	start := func(name string, denied ...string) *harness.Exporter {
		return harness.StartExporter(t, "--kubeconfig="+plane.NewUser(t, name, harness.AllBut(denied...)...).Kubeconfig)
	}

	expect(start("all"), map[string]string{"volume": "blocked", "pool": "blocked", "neither": "blocked"})
	expect(start("no-volumes", "persistentvolumes"), map[string]string{"volume": "undetermined", "pool": "blocked", "neither": "blocked"})
	expect(start("no-pools", "nodepools.karpenter.sh"), map[string]string{"pool": "undetermined", "neither": "blocked"})

	// A conversion webhook that nobody answers, for a version that the objects are not stored in.
	plane.Kubectl(t, "patch", "crd", "nodepools.karpenter.sh", "--type=json", "--patch", `[
		{"op": "replace", "path": "/spec/versions/0/storage", "value": false},
		{"op": "add", "path": "/spec/versions/-", "value": {"name": "v1beta1", "served": true, "storage": true,
			"schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}}]`)
	plane.Kubectl(t, "annotate", "nodepools.v1beta1.karpenter.sh", "gpu", "stored=again")
	plane.Kubectl(t, "patch", "crd", "nodepools.karpenter.sh", "--type=merge", "--patch", fmt.Sprintf(
		`{"spec": {"conversion": {"strategy": "Webhook", `+
			`"webhook": {"conversionReviewVersions": ["v1"], "clientConfig": {"url": "https://%s/"}}}}}`,
		harness.FreeAddress(t)))
	expect(start("no-webhook"), map[string]string{"pool": "undetermined", "neither": "blocked"})
}
