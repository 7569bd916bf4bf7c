// Package devices_test checks what the exporter says of device taints against what the real
// device taint eviction controller and scheduler then do.
package devices_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var seeds = flag.Uint64("seeds", 24, "how many random cases each test takes")

const extendedResource = "example.com/gpu"

// sharedPlane has Kubernetes 1.34's alpha features on. Tests keep to nodes and namespaces of their own.
var sharedPlane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	if version := harness.MustRun(t, harness.Tool(t, "kube-apiserver"), "--version"); !strings.Contains(version, "v1.34.") {
		t.Skipf("the gates and the rules' API version are those of Kubernetes 1.34, and this is %s", version)
	}
	const gates = "--feature-gates=DRADeviceTaints=true,DRAExtendedResource=true,DRAPartitionableDevices=true,DRAConsumableCapacity=true"
	plane := harness.StartControlPlane(t, harness.Options{
		Controllers: []string{"device-taint-eviction-controller", "resourceclaim-controller"}, Scheduler: true,
		APIServerFlags:         []string{gates, "--runtime-config=resource.k8s.io/v1alpha3=true"},
		ControllerManagerFlags: []string{gates}, SchedulerFlags: []string{gates},
	})
	plane.Apply(t, sample.GPUClass(extendedResource))
	return plane
})

func TestMain(m *testing.M) { harness.Main(m) }

// alpha returns the rule as Kubernetes 1.34 serves it, with more fields for its selector.
func alpha(t testing.TB, rule sample.RuleBuilder, selector map[string]any) *unstructured.Unstructured {
	t.Helper()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(rule.DeviceTaintRule)
	if err != nil {
		t.Fatal(err)
	}
	delete(fields, "status")
	for name, value := range selector {
		if err := unstructured.SetNestedField(fields, value, "spec", "deviceSelector", name); err != nil {
			t.Fatal(err)
		}
	}
	converted := &unstructured.Unstructured{Object: fields}
	converted.SetAPIVersion("resource.k8s.io/v1alpha3")
	return converted
}

// hold creates a bound pod and its claim, whose status it writes itself: the scheduler of 1.34 would leave the tolerations out.
func hold(t testing.TB, plane *harness.ControlPlane, pod sample.PodBuilder, claim sample.DeviceClaimBuilder, devices ...int) {
	t.Helper()
	plane.Apply(t, pod.Claiming())
	plane.Get(t, pod.Pod)
	plane.Apply(t, claim.HeldBy(pod, devices...))
}

// deletions returns the second in which the deletion of each terminating pod began. It lists them, since a busy server drops a watch.
func deletions(t testing.TB, plane *harness.ControlPlane, namespace string) map[string]time.Time {
	t.Helper()
	var pods corev1.PodList
	plane.List(t, &pods, namespace)
	began := map[string]time.Time{}
	for _, p := range pods.Items {
		if p.DeletionTimestamp != nil {
			began[p.Name] = p.DeletionTimestamp.Add(-time.Duration(*p.DeletionGracePeriodSeconds) * time.Second)
		}
	}
	return began
}

func ask[Answer any](t testing.TB, exporter *harness.Exporter, path string) (answer Answer) {
	t.Helper()
	status, body := exporter.Get(t, "/api/v1/"+path)
	if err := json.Unmarshal([]byte(body), &answer); err != nil || status != http.StatusOK {
		t.Fatalf("%s: %d %v\n%s", path, status, err, body)
	}
	return answer
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
