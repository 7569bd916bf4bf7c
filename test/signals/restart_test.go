package signals_test

import (
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestStartInMidCountdown(t *testing.T) {
	t.Parallel()
	const seconds = 25
	plane := sharedPlane(t)
	deletions := plane.WatchDeletions(t)
	pod := func(name string) sample.PodBuilder { return sample.Pod("midway/"+name).TolerateFor("a", seconds) }
	plane.Apply(t, sample.Node("midway-kubectl"), sample.Node("midway-dated"),
		pod("kubectl").On("midway-kubectl"), pod("dated").On("midway-dated"), pod("bound-later"))

	time.Sleep(4 * time.Second) // So that an estimate from the pods' creation would be wrong.
	plane.Kubectl(t, "taint", "node", "midway-kubectl", addA)
	dated := sample.Node("midway-dated")
	plane.Update(t, dated.Node, func() { dated.TaintSince(time.Now(), addA) })
	time.Sleep(4 * time.Second)
	plane.Bind(t, "midway/bound-later", "midway-kubectl")
	plane.Apply(t, pod("created-later").On("midway-kubectl"))
	last := time.Now()
	time.Sleep(4 * time.Second) // And one from the exporter's start.

	exporter := plane.StartExporter(t, "--namespace=midway")
	w := newWitness(t, exporter)
	metrics := exporter.Scrape(t)
	for _, selector := range []string{
		`taint_node_taint_added_timestamp_seconds{node="midway-kubectl",source="managed_fields"}`,
		`taint_node_taint_added_timestamp_seconds{node="midway-dated",source="time_added"}`,
		`taint_pod_eviction_timestamp_seconds{pod="created-later",basis="estimated",key="a"}`,
	} {
		if len(metrics.Select(selector)) != 1 {
			t.Errorf("no series %s", selector)
		}
	}
	w.watchUntil(last.Add(seconds * time.Second))
	for _, name := range []string{"kubectl", "dated", "bound-later", "created-later"} {
		w.judge(t, "midway/"+name, last, deletions)
	}
	w.conclude(t, 4)
}

// The timers live in the leader's memory, so a new leader starts them all again.
func TestChangeOfLeader(t *testing.T) {
	t.Parallel()
	const seconds = 20
	plane := harness.StartControlPlane(t, harness.Options{Controllers: []string{harness.TaintEviction}, StreamingLists: true})
	plane.Apply(t, sample.Node("node"), sample.Pod("web").TolerateFor("a", seconds).On("node"))
	deletions := plane.WatchDeletions(t)
	// The least privilege that the documentation asks for: this one Lease, by name.
	user := plane.NewUser(t, "exporter", harness.ListWatch("nodes", "pods", "daemonsets", "leases")...)
	early := harness.StartExporter(t, "--kubeconfig="+user.Kubeconfig)
	early.AwaitReady(t)
	witnesses := map[string]*witness{"running throughout": newWitness(t, early)}

	plane.Taint(t, "node", addA)
	tainted := time.Now()
	time.Sleep(8 * time.Second)
	killed := time.Now()
	plane.ChangeLeader(t)
	changed := time.Now()
	time.Sleep(3 * time.Second)
	witnesses["started afterwards"] = newWitness(t, plane.StartExporter(t))

	for name, w := range witnesses {
		t.Run(name, func(t *testing.T) {
			// A leader that is slow to start is about as slow to fill its caches, and its timers wait for those.
			w.took(changed.Sub(killed) / 8)
			w.watchUntil(changed.Add(seconds * time.Second))
			w.judge(t, "default/web", changed, deletions)
			w.conclude(t, 1)
		})
	}
	if at, _ := deletions.At("web"); at.Sub(killed) < seconds*time.Second {
		t.Errorf("the pod was deleted %v after the taint: the new leader did not start its timer again", at.Sub(tainted))
	}
}
