package countdowns_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestStartInMidCountdown(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	plane.RerunAfterStall(t, reaction, func(run int) error {
		return startInMidCountdown(t, plane, fmt.Sprint("midway-", run))
	})
}

func startInMidCountdown(t *testing.T, plane *harness.ControlPlane, namespace string) error {
	const seconds = 25
	deletions := plane.WatchDeletions(t)
	pod := func(name string) sample.PodBuilder { return sample.Pod(namespace+"/"+name).TolerateFor("a", seconds) }
	undated := sample.Node(namespace + "-kubectl")
	dated := sample.Node(namespace + "-dated")
	plane.Apply(t, undated, dated, pod("kubectl").On(undated.Name), pod("dated").On(dated.Name), pod("bound-later"))

	time.Sleep(4 * time.Second) // So that an estimate from the pods' creation would be wrong.
	plane.Kubectl(t, "taint", "node", undated.Name, addA)
	plane.Update(t, dated.Node, func() { dated.TaintSince(time.Now(), addA) })
	time.Sleep(4 * time.Second)
	plane.Bind(t, namespace+"/bound-later", undated.Name)
	plane.Apply(t, pod("created-later").On(undated.Name))
	last := time.Now()
	time.Sleep(4 * time.Second) // And one from the exporter's start.

	exporter := plane.StartExporter(t, "--namespace="+namespace)
	w := newWitness(t, exporter, deletions, reaction)
	metrics := exporter.Scrape(t)
	var errs []error
	for _, selector := range []string{
		fmt.Sprintf(`taint_node_taint_added_timestamp_seconds{node=%q,source="managed_fields"}`, undated.Name),
		fmt.Sprintf(`taint_node_taint_added_timestamp_seconds{node=%q,source="time_added"}`, dated.Name),
		`taint_pod_eviction_timestamp_seconds{pod="created-later",basis="estimated",key="a"}`,
	} {
		if len(metrics.Select(selector)) != 1 {
			errs = append(errs, fmt.Errorf("no series %s", selector))
		}
	}
	w.watchUntil(last.Add(seconds * time.Second))
	for _, name := range []string{"kubectl", "dated", "bound-later", "created-later"} {
		errs = append(errs, w.judge(namespace+"/"+name, last))
	}
	return errors.Join(append(errs, w.conclude(t, 4))...)
}

// leaderReaction is longer than the usual one, since a new leader fills its caches before it starts any timer.
const leaderReaction = 3 * time.Second

// The timers live in the leader's memory, so a new leader starts them all again.
func TestChangeOfLeader(t *testing.T) {
	t.Parallel()
	const period = 20 * time.Second
	plane := harness.StartControlPlane(t, harness.Options{Controllers: []string{harness.TaintEviction}, StreamingLists: true})
	deletions := plane.WatchDeletions(t)
	// The least privilege that the documentation asks for: this one Lease, by name.
	user := plane.NewUser(t, "exporter", harness.ListWatch("nodes", "pods", "daemonsets", "leases")...)
	early := harness.StartExporter(t, "--kubeconfig="+user.Kubeconfig)
	early.AwaitReady(t)

	plane.RerunAfterStall(t, leaderReaction, func(run int) error {
		node := fmt.Sprint("node-", run)
		pod := sample.Pod(fmt.Sprint("web-", run)).TolerateFor("a", int64(period.Seconds())).On(node)
		plane.Apply(t, sample.Node(node), pod)
		witnesses := map[string]*witness{"running throughout": newWitness(t, early, deletions, leaderReaction)}

		plane.Taint(t, node, addA)
		time.Sleep(8 * time.Second)
		killed := time.Now()
		plane.ChangeLeader(t)
		changed := time.Now()
		time.Sleep(3 * time.Second)
		witnesses["started afterwards"] = newWitness(t, plane.StartExporter(t), deletions, leaderReaction)

		for name, w := range witnesses {
			w.watchUntil(changed.Add(period))
			if err := errors.Join(w.judge(id(pod), changed), w.conclude(t, 1)); err != nil {
				return fmt.Errorf("the exporter %s: %w", name, err)
			}
		}
		if at, _ := deletions.At(id(pod)); at.Sub(killed) < period {
			return fmt.Errorf("the pod was deleted %v after the leader's end: the new one did not start its timer again", at.Sub(killed))
		}
		return nil
	})
}
