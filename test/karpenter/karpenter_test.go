// Package karpenter compares the exporter's judgement of NodePools with a real Karpenter's. `make karpenter` runs it.
package karpenter

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var (
	binary = flag.String("karpenter", "", "the `program` of Karpenter with its simulated cloud, kwok")
	module = flag.String("module", "", "the `folder` of Karpenter's module, which has its CRDs")
	seed   = flag.Uint64("seed", 1, "the seed of the random pools and pods")
	cases  = flag.Int("cases", 200, "how many pods to try, each with pools of its own")
)

func TestMain(m *testing.M) { harness.Main(m) }

// patience is for Karpenter to get through all the pools, or all the pods.
const patience = 3 * time.Minute

// The cloud has an instance type for whatever a pool and a pod can agree on. So each
// refusal of Karpenter's has a reason that the objects show, and the two must agree both ways.
func TestAPoolMayAddANodeExactlyWhereKarpenterLaunchesOne(t *testing.T) {
	if *binary == "" {
		t.Skip("it needs a Karpenter and a network namespace: run `make karpenter`")
	}
	requireOnlyLoopback(t)
	plane := harness.StartControlPlane(t, harness.Options{APIServerFlags: []string{"--enable-priority-and-fairness=false"}})
	scenes := randomScenes(*seed, *cases)
	karpenter := startKarpenter(t, plane)
	for _, s := range scenes {
		plane.Apply(t, s.objects())
	}
	if !karpenter.Running() {
		t.Fatal("Karpenter has ended")
	}
	awaitPools(t, plane, scenes)

	// Karpenter leaves a pod alone until the scheduler has refused it, so the exporter is asked first.
	exporter := plane.StartExporter(t)
	answers := slice.Map(scenes, func(s *scene) answer { return ask(t, exporter, s) })
	for _, s := range scenes {
		pod := sample.PodBuilder{Pod: plane.Pod(t, "default/"+s.name)}
		plane.UpdateStatus(t, pod.Pod, func() { pod.Unschedulable("no nodes available") })
	}
	launched, refusals := awaitDecisions(t, plane, scenes)

	tally := map[string]int{}
	for i, s := range scenes {
		a := answers[i]
		tally[a.outcome()]++
		pools := a.willingPools()
		if pool, isLaunched := launched[s.name]; isLaunched != (len(pools) > 0) || isLaunched && !slices.Contains(pools, pool) {
			t.Errorf("%s: Karpenter launched a node of %q, and the exporter expects one of %q\n%s\n  the exporter: %s\n  Karpenter: %s",
				s.name, pool, pools, s, strings.Join(a.Notes, " "), refusals[s.name])
		}
	}
	t.Logf("Karpenter launched a node for %d of %d pods. The exporter said:", len(launched), len(scenes))
	for _, outcome := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%5d %s", tally[outcome], outcome)
	}
	for _, outcome := range outcomes {
		if *cases >= 200 && tally[outcome] == 0 {
			t.Errorf("no answer says %q, so the cases prove too little", outcome)
		}
	}
}

func requireOnlyLoopback(t *testing.T) {
	for _, address := range story.Must(net.InterfaceAddrs()) {
		if network, isIP := address.(*net.IPNet); isIP && !network.IP.IsLoopback() {
			t.Fatalf("Karpenter would listen on %v: run it in a network namespace of its own, as `make karpenter` does", address)
		}
	}
}

func startKarpenter(t *testing.T, plane *harness.ControlPlane) *harness.Process {
	plane.Kubectl(t, "create", "-f", filepath.Join(*module, "pkg/apis/crds"), "-f", filepath.Join(*module, "kwok/apis/crds"))
	plane.Kubectl(t, "wait", "--for=condition=Established", "customresourcedefinitions", "--all")
	// No node ever registers, so each pod is decided once.
	plane.Kubectl(t, "create", "-f", harness.WriteFile(t, "class.yaml",
		"{apiVersion: karpenter.kwok.sh/v1alpha1, kind: KWOKNodeClass, metadata: {name: default}, spec: {nodeRegistrationDelay: 1h}}"))
	plane.Apply(t, sample.GPUClass(""), sample.GPUClaim("gpu").Template())

	// The harness gives a program no kubeconfig, and Karpenter has no flag for one.
	return harness.StartProcess(t, "env", "KUBECONFIG="+plane.Kubeconfig, *binary, "--disable-leader-election=true", "--log-level=error",
		"--instance-types-file-path="+harness.WriteFile(t, "instance-types.json", instanceTypes()))
}

func listOf[T any](t *testing.T, plane *harness.ControlPlane, resource string) []T {
	var list struct{ Items []T }
	if err := json.Unmarshal([]byte(plane.Kubectl(t, "get", resource, "--output=json")), &list); err != nil {
		t.Fatal(err)
	}
	return list.Items
}

// awaitPools waits until Karpenter has found each pool ready, and counted its nodes.
func awaitPools(t *testing.T, plane *harness.ControlPlane, scenes []*scene) {
	type pool struct {
		Status struct {
			Nodes      *int
			Conditions []metav1.Condition
		}
	}
	wantNodes := len(slice.Filter(scenes, func(s *scene) bool { return s.node.Node != nil }))
	harness.Within(t, patience, func() error {
		time.Sleep(2 * time.Second)
		nodes := 0
		for _, p := range listOf[pool](t, plane, "nodepools") {
			if p.Status.Nodes == nil || !meta.IsStatusConditionTrue(p.Status.Conditions, "Ready") {
				return fmt.Errorf("a pool has the status %+v", p.Status)
			}
			nodes += *p.Status.Nodes
		}
		if nodes != wantNodes {
			return fmt.Errorf("the pools count %d nodes of %d", nodes, wantNodes)
		}
		return nil
	})
}

// awaitDecisions returns, by pod, the pool that launched a node for it and what Karpenter said against it.
func awaitDecisions(t *testing.T, plane *harness.ControlPlane, scenes []*scene) (launched, refusals map[string]string) {
	// A pod whose NodeClaim the API server refuses gets no Event, so it is enough that nothing has happened for some rounds.
	const quiet = 40 * time.Second
	launched, refusals = map[string]string{}, map[string]string{}
	changed := time.Now()
	harness.Within(t, patience, func() error {
		time.Sleep(2 * time.Second)
		before := len(launched) + len(refusals)
		for _, claim := range listOf[metav1.PartialObjectMetadata](t, plane, "nodeclaims") {
			launched[claim.Labels[sceneLabel]] = claim.Labels[poolLabel]
		}
		for _, e := range listOf[corev1.Event](t, plane, "events") {
			if e.Reason == "FailedScheduling" {
				refusals[e.InvolvedObject.Name] = ownPart(e.Message, e.InvolvedObject.Name)
			}
		}
		if len(launched)+len(refusals) > before {
			changed = time.Now()
		}
		if len(launched) == 0 || time.Since(changed) < quiet {
			return fmt.Errorf("of %d pods %d have a node coming, and %d are refused", len(scenes), len(launched), len(refusals))
		}
		return nil
	})
	return launched, refusals
}

// ownPart leaves out of a message, which has a part for each pool of the cluster, those on the pools of other scenes.
func ownPart(message, scene string) string {
	parts := slice.Filter(strings.Split(message, "; "), func(part string) bool {
		return !strings.Contains(part, "key "+sceneLabel) && (strings.Contains(part, scene) || !strings.Contains(part, "NodePool="))
	})
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), "; ")
}

// answer is the part of a pod's JSON that Karpenter can confirm.
type answer struct {
	Notes []string
	Pools []struct {
		Name, State string
		Taints      []corev1.Taint
	}
}

func ask(t *testing.T, exporter *harness.Exporter, s *scene) (a answer) {
	status, body := exporter.Get(t, "/api/v1/pods/default/"+s.name)
	if err := json.Unmarshal([]byte(body), &a); err != nil || status != http.StatusOK {
		t.Fatalf("%d %s: %v", status, body, err)
	}
	return a
}

func (a answer) willingPools() (names []string) {
	for _, p := range a.Pools {
		if p.State == "may_add_node" && len(p.Taints) == 0 {
			names = append(names, p.Name)
		}
	}
	return names
}

const taintsRefuse = "a taint"

// outcomes are the words by which the notes tell each rule.
var outcomes = []string{
	"None of its nodes does", "may add a node", "at its limit", "minValues", "resource claim",
	"Karpenter ignores", "does not define", "another value", taintsRefuse,
}

func (a answer) outcome() string {
	notes := strings.Join(a.Notes, " ")
	for _, words := range outcomes {
		if strings.Contains(notes, words) {
			return words
		}
	}
	if len(a.Pools) > 0 {
		return taintsRefuse
	}
	return "another reason"
}
