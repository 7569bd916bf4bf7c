package verdicts

import (
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// An upgrade may leave the exporter with the role of its first release.
func TestARoleWithoutVolumes(t *testing.T) {
	plane := sharedPlane(t)
	t.Cleanup(func() { plane.Clear(t) })
	mounting, plain := user().Unschedulable(""), pod("plain").Select(zone, "2")
	plane.Apply(t, twoZones("x:NoSchedule"), sample.Disk("data", "2"), mounting, plain)
	released := plane.NewUser(t, "released", harness.ListWatch("nodes", "pods", "daemonsets", "leases")...)
	exporter := harness.StartExporter(t, "--kubeconfig="+released.Kubeconfig)

	exporter.AwaitReady(t)
	awaitVerdict(t, exporter, plain.Pod, "blocked")
	if e := explain(t, exporter, mounting.Pod); e.Verdict != "undetermined" || !strings.Contains(e.Summary, "cannot read persistentvolumeclaims") {
		t.Errorf("%s: %s", e.Verdict, e.Summary)
	}
	harness.Eventually(t, func() error {
		warnings := strings.Count(exporter.Log(), "level=warn")
		return expect(warnings == 1 && strings.Contains(exporter.Log(), "persistentvolumeclaims"), "want one warning of what it lacks:\n%s", exporter.Log())
	})
}
