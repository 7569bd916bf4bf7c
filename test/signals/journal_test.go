package signals_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// changesOn returns the log's lines about a node, in short.
func changesOn(node string, exporter *harness.Exporter) (lines []string) {
	for line := range strings.Lines(exporter.Log()) {
		var f struct{ Change, Node, Key, Value, Pod, Workload, Manager string }
		if json.Unmarshal([]byte(line), &f) == nil && f.Node == node {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(f.Change, f.Key, f.Value, f.Pod, f.Workload, f.Manager)), " "))
		}
	}
	return lines
}

func TestChangesAreLoggedWithTheirManager(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	const node = "logged"
	plane.Apply(t, sample.Node(node), sample.Pod("logged/db-0").OwnedBy("StatefulSet", "db").On(node))
	exporter := plane.StartExporter(t, "--log.format=json")
	silent := plane.StartExporter(t, "--log.format=json", "--log.disable-changes")

	var want []string
	for _, step := range []struct {
		kubectl string
		logs    []string
	}{
		{"taint node logged team=a:NoSchedule --field-manager=provisioner", []string{"added team a provisioner"}},
		{"taint node logged repair=disk:NoExecute", []string{
			"added repair disk kubectl-taint",
			"evicted repair disk db-0 db kubectl-taint",
		}},
		{"taint node logged repair- --field-manager=repairer", []string{"removed repair disk repairer"}},
		{"cordon logged", []string{"added node.kubernetes.io/unschedulable kubectl"}},
	} {
		plane.Kubectl(t, strings.Fields(step.kubectl)...)
		want = append(want, step.logs...)
		harness.Eventually(t, func() error {
			if diff := cmp.Diff(want, changesOn(node, exporter)); diff != "" {
				return fmt.Errorf("after kubectl %s (-want +got):\n%s", step.kubectl, diff)
			}
			return nil
		})
	}
	silent.Stop(t)
	if changesOn(node, silent) != nil {
		t.Errorf("logged although it is turned off: %q", changesOn(node, silent))
	}

	// The repairer now owns the list, and with it a taint that it never set.
	if _, body := exporter.Get(t, "/api/v1/nodes/"+node); !strings.Contains(body, `"provisioner"`) {
		t.Errorf("the exporter has forgotten who set the taint: %s", body)
	}
	answer := harness.MustRun(t, harness.Binary(t), "explain", "node", node, "-o", "json", "--kubeconfig="+plane.Kubeconfig)
	if strings.Contains(answer, "repairer") {
		t.Errorf("the last writer is taken for the one who set it: %s", answer)
	}
}
