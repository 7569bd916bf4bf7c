package rehearsals

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// Where workloads of one file vie for the last room, the scheduler's scores decide who gets it. So a tight
// cluster gets one workload a file, and a roomy one three.
func TestCheckAgainstTheScheduler(t *testing.T) {
	tr := newTroupe(t)
	defer tr.wait()
	for replicas, stalls := range map[int32]bool{1: false, 2: true} {
		tr.run(fmt.Sprint("a rollout of ", replicas, " on two nodes"), func(t *testing.T) {
			s := newScene(fmt.Sprint("rollout", replicas)).nodes(4, "a1", "b1")
			s.open(t, sharedStage(t))
			web := &release{kind: "Deployment", replicas: replicas, template: s.pod("web").Avoid(sample.Pods(host, "app=web"))}
			s.apply(t, web)
			if w := s.apply(t, web)[0]; w.RolloutStalls != stalls || (w.bound < w.Replicas) != stalls {
				t.Errorf("%+v", w)
			}
		})
	}
	for seed := *firstSeed; seed < *firstSeed+*checks; seed++ {
		tr.run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := newDice(seed)
			roomy := seed%3 == 2
			s := randomCluster(d, fmt.Sprint("check", seed), roomy)
			s.open(t, sharedStage(t))
			s.randomAdmission(t, d)
			var installed []*release
			for range 4 {
				file := s.randomFile(t, d, installed, roomy)
				for _, w := range s.apply(t, file...) {
					tr.count("kind " + w.WorkloadType)
					tr.count("verdict " + string(w.Verdict))
					tr.count(fmt.Sprintf("replaces %t, exact %t", w.Replaces > 0, w.bound == w.Placed))
					tr.count(fmt.Sprintf("in waves %t, suspended %t", w.InWaves, w.Suspended))
					if w.RolloutStalls {
						tr.count(fmt.Sprint("may stall, and does: ", w.bound < w.Replicas))
					}
				}
				installed = append(installed, file...)
			}
		})
	}
}

// checked is what check said of a workload, and how many of its new pods were then bound.
type checked struct {
	api.CheckedWorkload
	bound int
}

// apply runs check on the releases, applies them, and compares.
func (s *scene) apply(t *testing.T, releases ...*release) (all []checked) {
	var objects []sample.Object
	byName := map[string]*release{}
	for _, r := range releases {
		r.version++
		objects = append(objects, r.object())
		byName[r.template.Name] = r
	}
	manifests := string(sample.Objects(objects...).Dump())
	file := harness.WriteFile(t, "manifests.json", manifests)
	result := harness.Run(t, harness.Binary(t), "check", "-f", file, "--kubeconfig", s.Kubeconfig, "-o", "json")
	var answer api.Check
	err := json.Unmarshal([]byte(result.Stdout), &answer)
	if err != nil || len(answer.Workloads) != len(releases) || (result.Code == 3) != (answer.Findings > 0) {
		t.Fatalf("%v: %+v", err, result)
	}

	before := s.pods(t)
	s.controllers = sample.Of(s.controllers, sample.Objects(objects...))
	// Only a bare pod meets admission as it is applied.
	isRefusedPod := func(w api.CheckedWorkload) bool { return w.WorkloadType == "pod" && w.Verdict == simulate.Refused }
	applied := harness.Run(t, harness.Tool(t, "kubectl"), "--kubeconfig", s.Kubeconfig, "--cache-dir", t.TempDir(),
		"apply", "--validate=false", "-f", file)
	if (applied.Code != 0) != slices.ContainsFunc(answer.Workloads, isRefusedPod) {
		t.Fatalf("%+v\n%s", applied, result.Stdout)
	}
	for _, r := range slice.Filter(releases, func(r *release) bool { return r.kind == "CronJob" }) {
		s.Kubectl(t, "create", "job", r.template.Name, "--from=cronjob/"+r.template.Name, "-n", s.name)
	}
	var wrong []string
	after := s.await(t, func(pods []corev1.Pod, quiet time.Duration) bool {
		all = nil
		wrong = nil
		for _, w := range answer.Workloads {
			r := byName[w.Workload]
			bound, refused := r.count(pods)
			all = append(all, checked{w, bound})
			if !s.agrees(t, r, &w, bound, refused) {
				wrong = append(wrong, fmt.Sprintf("%s: %d bound and %d refused; check said %d of %d, %s",
					w.Workload, bound, refused, w.Placed, w.Replicas, w.Verdict))
			}
		}
		return len(wrong) == 0 && quiet > 3*time.Second || quiet > 30*time.Second
	})
	if len(wrong) > 0 {
		nodes := sample.Cluster{Nodes: s.start.Nodes}.Dump()
		t.Fatalf("%q\n%s\nnodes: %s\nbefore:\n%s\nafter:\n%s", wrong, manifests, nodes, describe(before), describe(after))
	}
	return all
}

func (s *scene) agrees(t *testing.T, r *release, w *api.CheckedWorkload, bound, refused int) bool {
	if r.kind == "DaemonSet" {
		ds := r.object().(*appsv1.DaemonSet)
		s.Get(t, ds)
		if ds.Status.ObservedGeneration != ds.Generation || int(ds.Status.DesiredNumberScheduled) != w.Replicas {
			return false
		}
	}
	switch {
	case w.Verdict == simulate.Refused, w.Suspended:
		return bound+refused == 0
	case w.InWaves:
		return !w.Finding && bound == w.Placed && refused == w.Replicas-w.Placed
	case w.Placed == w.Replicas:
		return bound == w.Placed || w.RolloutStalls && refused > 0
	case w.Replaces > 0 && !r.recreates:
		// A rolling update stops at the first pods that stay pending.
		return w.Finding && refused > 0 && bound <= w.Placed
	}
	return w.Finding && refused > 0 && bound == w.Placed
}

// count returns how many pods of the latest version have a node, and how many have none.
func (r *release) count(pods []corev1.Pod) (bound, refused int) {
	own := slice.Filter(pods, func(p corev1.Pod) bool {
		return p.Labels["app"] == r.template.Name && p.Labels["version"] == fmt.Sprint(r.version)
	})
	refused = len(slice.Filter(own, pending))
	return len(own) - refused, refused
}

func pending(p corev1.Pod) bool { return p.Spec.NodeName == "" }

// randomFile has new workloads, or a new version of one. That is left out while a pod waits, which would race for the old version's room.
func (s *scene) randomFile(t *testing.T, d dice, installed []*release, roomy bool) (file []*release) {
	renewable := slice.Filter(installed, (*release).renewable)
	if len(renewable) > 0 && !d.oneIn(4) && !slices.ContainsFunc(s.pods(t), pending) {
		r := oneOf(d, renewable...)
		s.randomise(d, r, r.template.Name, nil)
		return []*release{r}
	}
	for len(file) == 0 || roomy && len(file) < 3 {
		r := &release{
			kind: oneOf(d,
				"Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet", "DaemonSet",
				"ReplicaSet", "Job", "Job", "CronJob", "Pod"),
			recreates: d.oneIn(2),
			inOrder:   d.oneIn(2),
		}
		r.recreates = r.recreates && r.kind == "Deployment"
		if r.kind == "StatefulSet" && len(file) == 0 && !d.oneIn(3) {
			r.storageClass = s.name
		}
		r.suspended = r.kind == "Job" && d.oneIn(3)
		s.randomise(d, r, fmt.Sprint("app", len(installed)+len(file)), installed)
		file = append(file, r)
	}
	return file
}
