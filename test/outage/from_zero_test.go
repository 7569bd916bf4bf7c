package outage_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestADeploymentThatWasCreatedEmptyHasNotRun(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{Controllers: []string{harness.Deployments, harness.ReplicaSets}})
	plane.Apply(t, sample.Node("a").Taint("team:NoSchedule"))

	// The controller is slow while it starts, so the first few Deployments may not count.
	var name string
	for i := 0; name == ""; i++ {
		candidate := fmt.Sprint("web", i)
		plane.Apply(t, sample.Deployment(0, sample.Pod(candidate)))
		rolledOut := "--for=jsonpath={.status.conditions[?(@.type=='Progressing')].reason}=NewReplicaSetAvailable"
		plane.Kubectl(t, "wait", rolledOut, "deployment/"+candidate)
		var d appsv1.Deployment
		decode(t, plane.Kubectl(t, "get", "deployment", candidate, "-o", "json"), &d)
		if d.Status.Conditions[len(d.Status.Conditions)-1].LastUpdateTime.Equal(&d.CreationTimestamp) {
			name = candidate
		}
	}
	plane.Kubectl(t, "scale", "--replicas=1", "deployment/"+name)
	plane.Kubectl(t, "wait", "--for=jsonpath={.status.replicas}=1", "deployment/"+name)

	dump := harness.WriteFile(t, "dump.json", harness.MustRun(t, harness.Binary(t), "dump", "--kubeconfig", plane.Kubeconfig))
	later := time.Now().Add(time.Hour).Format(time.RFC3339)
	var summary api.Summary
	decode(t, harness.MustRun(t, harness.Binary(t), "report", "--from-file", dump, "--at", later, "-o", "json"), &summary)
	if summary.FindingKinds[report.PodsBlocked] != 1 || summary.FindingKinds[report.WorkloadDown] != 0 {
		t.Errorf("an hour later: %v", summary.FindingKinds)
	}
}

func decode[T any](t *testing.T, text string, into *T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}
