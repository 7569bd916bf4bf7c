package verdicts

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// sharedExporter watches all the clusters come and go, so what it says also shows that it forgets.
var sharedExporter = harness.Shared(func(t testing.TB) *harness.Exporter { return sharedPlane(t).StartExporter(t) })

// explanation is the part of a pod's JSON that the scheduler can confirm.
type explanation struct {
	Verdict    string
	Summary    string
	Notes      []string
	Cures      []struct{ Taints []corev1.Taint }
	Fixes      []struct{ Kind, Text string }
	NodeGroups []struct {
		Blamed bool
		Lacks  []corev1.ResourceName
	}
}

func (e explanation) mayPreempt() bool {
	return strings.Contains(strings.Join(e.Notes, " "), "may yet preempt")
}

func (e explanation) advisesHonor() bool { return len(e.Fixes) > 0 && e.Fixes[0].Kind == "spread" }

// explain gives no verdict for a pod that the exporter has not seen.
func explain(t *testing.T, exporter *harness.Exporter, p *corev1.Pod) (e explanation) {
	t.Helper()
	status, body := exporter.Get(t, "/api/v1/pods/"+p.Namespace+"/"+p.Name)
	if err := json.Unmarshal([]byte(body), &e); err != nil || status != http.StatusOK && status != http.StatusNotFound {
		t.Fatalf("%d %s: %v", status, body, err)
	}
	return e
}

func awaitVerdict(t *testing.T, exporter *harness.Exporter, p *corev1.Pod, want string) {
	t.Helper()
	harness.Within(t, harness.Patience/8, func() error {
		if e := explain(t, exporter, p); e.Verdict != want {
			return fmt.Errorf("the verdict on %s is %q, want %s: %s", p.Name, e.Verdict, want, e.Summary)
		}
		return nil
	})
}

// keep saves a cluster that got a wrong answer, for --from-file.
func keep(t *testing.T, name string, cluster sample.Cluster) {
	path := harness.Path(".tools", "build", name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, cluster.Dump(), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Log("the cluster is in ", path)
}
