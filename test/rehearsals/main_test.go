// Package rehearsals asks about a drain, a loss or some manifests, then brings it about on a real control plane, and compares.
package rehearsals

import (
	"encoding/json"
	"flag"
	"sync"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var (
	firstSeed  = flag.Uint64("first-seed", 0, "the seed of the first random scene")
	drains     = flag.Uint64("drains", 4, "how many random drains to try")
	rolls      = flag.Uint64("rolls", 2, "how many random rolls to try")
	preflights = flag.Uint64("preflights", 1, "how many random pools to drain node by node")
	losses     = flag.Uint64("losses", 3, "how many random losses to try")
	checks     = flag.Uint64("checks", 3, "how many random clusters to apply random manifests to")
	slowLoss   = flag.Bool("slow-losses", false, "also lose most of a large zone, and a whole cluster, which takes minutes")
)

// A stage is a control plane with the node controller's default timing, which what-if assumes.
type stage struct {
	*harness.ControlPlane
	kubelets *harness.Kubelets
}

func startStage(t testing.TB) stage {
	var flags []string
	if harness.MinorVersion(t) < 32 {
		flags = []string{"--node-monitor-grace-period=50s"} // the default since
	}
	// As on AKS. They move only the pods of the scenes that annotate their namespace, or request an extended resource.
	plugins := []string{"--enable-admission-plugins=ExtendedResourceToleration,PodTolerationRestriction,PodNodeSelector"}
	plane := harness.StartControlPlane(t, harness.Options{
		Scheduler:              true,
		APIServerFlags:         plugins,
		ControllerManagerFlags: flags,
		Controllers: []string{
			harness.NodeLifecycle, harness.TaintEviction, harness.ReplicaSets, harness.DaemonSets, harness.Deployments,
			"statefulset-controller", "job-controller", "disruption-controller", "persistentvolume-binder-controller",
		},
	})
	harness.Binary(t) // built before any clock runs
	return stage{plane, plane.RunKubelets(t)}
}

var sharedStage = harness.Shared(startStage)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // The tests mostly wait, so all run at once.
	harness.Main(m)
}

func (s stage) whatIf(t *testing.T, args ...string) *api.WhatIf {
	t.Helper()
	return askWhatIf(t, append([]string{"--kubeconfig", s.Kubeconfig}, args...))
}

// whatIfInAnHour asks as if nothing had changed for that long.
func (s stage) whatIfInAnHour(t *testing.T, args ...string) *api.WhatIf {
	t.Helper()
	dump := harness.WriteFile(t, "cluster.json", harness.MustRun(t, harness.Binary(t), "dump", "--kubeconfig", s.Kubeconfig))
	return askWhatIf(t, append([]string{"--from-file", dump, "--at", time.Now().Add(time.Hour).Format(time.RFC3339)}, args...))
}

func askWhatIf(t *testing.T, args []string) (w *api.WhatIf) {
	t.Helper()
	out := harness.MustRun(t, harness.Binary(t), append([]string{"what-if", "-o", "json"}, args...)...)
	if err := json.Unmarshal([]byte(out), &w); err != nil {
		t.Fatal(err)
	}
	return w
}

// A troupe runs subtests that mostly wait, more of them at once than t.Parallel would, and counts how they end.
type troupe struct {
	t       *testing.T
	running sync.WaitGroup
	places  chan struct{}

	mu     sync.Mutex
	counts map[string]int
}

func newTroupe(t *testing.T) *troupe {
	t.Parallel()
	sharedStage(t)
	return &troupe{t: t, places: make(chan struct{}, 14), counts: map[string]int{}}
}

func (tr *troupe) run(name string, test func(*testing.T)) {
	tr.places <- struct{}{}
	tr.running.Go(func() {
		defer func() { <-tr.places }()
		tr.t.Run(name, test)
	})
}

func (tr *troupe) count(what string) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.counts[what]++
}

func (tr *troupe) wait() {
	tr.running.Wait()
	counts, _ := json.MarshalIndent(tr.counts, "", " ") // a map of numbers always encodes
	tr.t.Logf("%s", counts)
}
