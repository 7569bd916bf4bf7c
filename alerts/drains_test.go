package alerts_test

import (
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

const drainStuck = "TaintDrainStuck worker-1"

// guarded has a pod on worker-1 that its budget can never let go, and one that is free.
func guarded() sample.Cluster {
	return sample.Of(workers(2), running("shop/free", "Job", "free", "worker-1"),
		running("shop/db-0", "StatefulSet", "db", "worker-1").Label("app", "db").Ready(),
		sample.StatefulSet(1, sample.Pod("shop/db")).Established(weeksAgo), sample.Budget("shop/db", "app=db").MinAvailable("1"))
}

func TestADrainIsStuckOnceOnlyHeldPodsAreLeft(t *testing.T) {
	w := begin(t, "", guarded())
	w.cordon("worker-1")
	w.wait(16 * time.Minute)
	w.silent()
	w.deletePods("shop/free")
	w.wait(tick)
	w.firing(drainStuck)
	w.says(drainStuck, "Node worker-1 has the taint node.kubernetes.io/unschedulable, "+
		"and since 2026-03-02 00:00:01 UTC it has been left with 1 pod that cannot go. "+
		"What holds it: a disruption budget (shop/db), at pod shop/db-0. Run: taint-exporter explain node worker-1")

	w.unreadable = []string{"poddisruptionbudgets"}
	w.wait(time.Minute)
	w.restart()
	w.wait(time.Minute)
	w.unbroken(drainStuck)
	w.deletePods("shop/db-0")
	w.wait(tick)
	w.firing()
}

func TestANodeMarkedForRemovalRaisesOneAlertAtATime(t *testing.T) {
	const disrupted = "TaintDisruptionStuck worker-1 karpenter.sh/disrupted"
	w := begin(t, "alerts: {TaintDisruptionStuck: {threshold: 20m}}", guarded())
	w.taint("karpenter.sh/disrupted:NoSchedule", "worker-1")
	w.deletePods("shop/free")
	w.wait(15 * time.Minute)
	w.silent()
	w.wait(5 * time.Minute)
	w.firing(drainStuck)
	w.wait(tick)
	w.firing(disrupted)
	w.says(disrupted, "What holds it: a disruption budget (shop/db), at pod shop/db-0. Who should remove it: Karpenter.")
}

func TestAStuckDrainGivesWayToNoAlertThatIsOff(t *testing.T) {
	w := begin(t, "alerts: {TaintDisruptionStuck: {threshold: 20m, enabled: false}}", guarded())
	w.taint("karpenter.sh/disrupted:NoSchedule", "worker-1")
	w.deletePods("shop/free")
	w.wait(25 * time.Minute)
	w.firing(drainStuck)
	w.unbroken(drainStuck)
}
