package verdicts

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var (
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first random cluster")
	clusters  = flag.Uint64("clusters", 4, "how many random clusters to try")
)

func TestRandomClusters(t *testing.T) {
	plane := sharedPlane(t)
	watching := sharedExporter(t)
	tally := coverage{}
	for seed := *firstSeed; seed < *firstSeed+*clusters; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			cluster := randomCluster(seed)
			s := schedule(t, cluster)
			// An exporter that starts now is sure to have seen it all.
			exporter := plane.StartExporter(t)
			var trials []*trial
			for _, p := range cluster.Pods {
				if p.Spec.NodeName == "" {
					e := explain(t, exporter, p)
					awaitVerdict(t, watching, p, e.Verdict)
					trials = append(trials, newTrial(t, cluster, p, e))
				}
			}
			runTwins(t, s, cluster, trials)
			for _, trial := range trials {
				tally.count(trial)
				if err := trial.judge(); err != nil {
					t.Errorf("%s/%s is called %s, but %v\n%s", trial.pod.Namespace, trial.pod.Name, trial.Verdict, err, trial)
				}
			}
			if t.Failed() {
				keep(t, fmt.Sprintf("seed-%d.json", seed), cluster)
			}
		})
	}
	tally.check(t)
}

// runTwins puts every twin to the scheduler. Pods that are being deleted stay on a dead node only because it is
// dead, and are about to leave a cordoned one, so whether a twin could use such a node is asked again without them.
func runTwins(t *testing.T, s *scheduler, cluster sample.Cluster, trials []*trial) {
	var twins []*twin
	for _, trial := range trials {
		twins = slices.AppendSeq(twins, maps.Values(trial.twins))
	}
	ask := func(twins []*twin) []options {
		var pods []*corev1.Pod
		for _, twin := range twins {
			pods = append(pods, twin.pod)
		}
		return s.try(t, pods...)
	}
	for i, o := range ask(twins) {
		twins[i].options = o
	}
	var emptied []*corev1.Node
	for _, n := range cluster.Nodes {
		isClosed := isDead(n) || n.Spec.Unschedulable
		var lingering []harness.Object
		for _, p := range cluster.Pods {
			if isClosed && p.Spec.NodeName == n.Name && p.DeletionTimestamp != nil {
				lingering = append(lingering, p)
			}
		}
		s.plane.Delete(t, lingering...)
		if len(lingering) > 0 {
			emptied = append(emptied, n)
		}
	}
	if len(emptied) == 0 {
		return
	}
	s.restart(t)
	twins = slices.DeleteFunc(twins, func(twin *twin) bool {
		return !slices.ContainsFunc(emptied, func(n *corev1.Node) bool { return len(untolerated(twin.pod, n)) == 0 })
	})
	for i, o := range ask(twins) {
		for _, n := range emptied {
			twins[i].adopt(o, n.Name)
		}
	}
}
