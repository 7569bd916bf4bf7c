// Package deploy tests the chart, the manifest and the examples with real Helm and a real API server.
package deploy

import (
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var chart = harness.Path("deploy", "helm", "taint-exporter")

// sharedPlane serves every test, each in a namespace of its own.
var sharedPlane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	options := harness.Options{Controllers: []string{harness.TaintEviction, harness.Deployments, harness.ReplicaSets}}
	if hasDeviceTaints(t) {
		options.APIServerFlags = []string{"--feature-gates=DRADeviceTaints=true"}
	}
	return harness.StartControlPlane(t, options)
})

func hasDeviceTaints(t testing.TB) bool { return harness.MinorVersion(t) >= 34 }

func createRestrictedNamespace(t *testing.T, name string) {
	t.Helper()
	sharedPlane(t).Create(t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}})
}

// helm runs a command on the chart, with values given as YAML.
func helm(t *testing.T, values string, args ...string) harness.Result {
	t.Helper()
	return harness.Run(t, harness.Tool(t, "helm"), append(args, chart, "--values", harness.WriteFile(t, "values.yaml", values))...)
}

func mustHelm(t *testing.T, values string, args ...string) string {
	t.Helper()
	result := helm(t, values, args...)
	if result.Code != 0 {
		t.Fatalf("helm %q: exit code %d\n%s%s", args, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// install installs or upgrades the release "taint-exporter-NAMESPACE", and returns its notes.
func install(t *testing.T, namespace, values string) string {
	t.Helper()
	kubeconfig := sharedPlane(t).Kubeconfig
	return mustHelm(t, values, "upgrade", "--install", "--kubeconfig", kubeconfig, "--namespace", namespace, release(namespace))
}

// release is also the name of the release's objects.
func release(namespace string) string { return "taint-exporter-" + namespace }

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

// fetch fills in an object of which the name is set.
func fetch[T harness.Object](t *testing.T, object T) T {
	t.Helper()
	if !sharedPlane(t).Get(t, object) {
		t.Fatalf("there is no %T %s/%s", object, object.GetNamespace(), object.GetName())
	}
	return object
}

// objectsOf decodes the documents of one kind.
func objectsOf[T any](t *testing.T, manifest, kind string) []T {
	t.Helper()
	var objects []T
	for document := range strings.SplitSeq(manifest, "\n---\n") {
		if decode[metav1.TypeMeta](t, document).Kind == kind {
			objects = append(objects, decode[T](t, document))
		}
	}
	return objects
}

func theOnly[T any](t *testing.T, manifest, kind string) T {
	t.Helper()
	objects := objectsOf[T](t, manifest, kind)
	if len(objects) != 1 {
		t.Fatalf("want one %s, got %d", kind, len(objects))
	}
	return objects[0]
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
