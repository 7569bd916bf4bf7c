package verdicts

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// profile is the only schedulerName that the scheduler serves, so it leaves the cluster's own pods alone.
const profile = "twins"

// scheduler is the real kube-scheduler, with an extender that notes each node which passed every filter, and
// each candidate for preemption, and then refuses them all. So it tells all that it could do with a pod, and
// does none of it: any number of pods can be put to one unchanging cluster.
type scheduler struct {
	plane   *harness.ControlPlane
	process *harness.Process

	mu      sync.Mutex
	options map[string]options // by the twin's name
	twins   int
}

// options is what the scheduler could do with a pod.
type options struct {
	feasible []string
	victims  map[string][]string // by node
	message  string
}

// nodes are those that the pod could get, if need be by preemption.
func (o options) nodes() []string {
	return slices.Concat(o.feasible, slices.Sorted(maps.Keys(o.victims)))
}

func (o options) placed() bool { return len(o.nodes()) > 0 }

// adopt adds a node if other options have it.
func (o *options) adopt(other options, node string) {
	if slices.Contains(other.nodes(), node) && !slices.Contains(o.nodes(), node) {
		o.feasible = append(o.feasible, node)
	}
}

// String is "a b" for feasible nodes, else "a(victim victim) b(victim)", and empty if there is no way.
func (o options) String() string {
	if len(o.feasible) > 0 {
		return strings.Join(o.feasible, " ")
	}
	var words []string
	for _, node := range o.nodes() {
		words = append(words, node+"("+strings.Join(o.victims[node], " ")+")")
	}
	return strings.Join(words, " ")
}

// schedule makes the cluster the plane's only one until the test ends. The scheduler is started afterwards,
// since only at its start does it wait for its caches.
func schedule(t *testing.T, cluster sample.Cluster) *scheduler {
	t.Helper()
	s := &scheduler{plane: sharedPlane(t), options: map[string]options{}}
	t.Cleanup(func() { s.plane.Clear(t) })
	s.plane.Apply(t, cluster)
	extender := httptest.NewServer(s)
	t.Cleanup(extender.Close)
	s.process = harness.StartProcess(t, harness.Tool(t, "kube-scheduler"), "--secure-port=0",
		"--config="+harness.WriteFile(t, "scheduler.yaml", fmt.Sprintf(`
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: %q, qps: 1000, burst: 1000}
leaderElection: {leaderElect: false}
profiles: [{schedulerName: %s}]
extenders: [{urlPrefix: %q, filterVerb: filter, preemptVerb: preempt, httpTimeout: 2m}]
`, s.plane.Kubeconfig, profile, extender.URL)))
	return s
}

// restart makes sure that the scheduler has seen a change.
func (s *scheduler) restart(t *testing.T) {
	t.Helper()
	s.process.Kill()
	s.process.Start(t)
}

func (s *scheduler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var args struct {
		Pod               corev1.Pod
		Nodes             corev1.NodeList
		NodeNameToVictims map[string]struct{ Pods []corev1.Pod }
	}
	if err := json.NewDecoder(r.Body).Decode(&args); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	refused := map[string]string{}
	victims := map[string][]string{}
	for _, node := range args.Nodes.Items {
		refused[node.Name] = "feasible"
	}
	for node, candidate := range args.NodeNameToVictims {
		for _, pod := range candidate.Pods {
			victims[node] = append(victims[node], pod.Name)
		}
		slices.Sort(victims[node])
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.options[args.Pod.Name]
	if r.URL.Path == "/filter" {
		o.feasible = slices.Sorted(maps.Keys(refused))
	} else {
		o.victims = victims
	}
	s.options[args.Pod.Name] = o
	_ = json.NewEncoder(w).Encode(map[string]map[string]string{"FailedAndUnresolvableNodes": refused})
}

// try puts a twin of each pod to the scheduler.
func (s *scheduler) try(t *testing.T, pods ...*corev1.Pod) []options {
	t.Helper()
	names := make([]string, len(pods))
	for i, pod := range pods {
		s.twins++
		twin := sample.Pod(fmt.Sprintf("%s/twin-%d", pod.Namespace, s.twins))
		twin.Labels = pod.Labels
		twin.Spec = pod.Spec
		s.plane.Apply(t, twin.Scheduler(profile))
		names[i] = twin.Namespace + "/" + twin.Name
	}
	all := make([]options, len(pods))
	for i, name := range names {
		var twin *corev1.Pod
		harness.Eventually(t, func() error {
			twin = s.plane.Pod(t, name)
			if len(twin.Status.Conditions) == 0 {
				return fmt.Errorf("the scheduler has not looked at %s", name)
			}
			return nil
		})
		s.mu.Lock()
		all[i] = s.options[twin.Name]
		s.mu.Unlock()
		all[i].message = twin.Status.Conditions[0].Message
		s.plane.Delete(t, twin)
	}
	return all
}
