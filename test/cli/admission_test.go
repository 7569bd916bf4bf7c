package cli

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/source/live"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

const admissionObjects = `
{apiVersion: v1, kind: Namespace, metadata: {name: limited}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: a, namespace: limited}, spec: {limits: [{type: Container, default: {cpu: 2}, max: {memory: 1Gi}}]}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 10, globalDefault: true}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: patient}, value: 500, preemptionPolicy: Never}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 250m}}
scheduling: {nodeSelector: {sandbox: "true"}, tolerations: [{key: sandbox, operator: Exists}]}
`

// scheduling is what the scheduler reads of a pod that admission may have changed.
func scheduling(pod *corev1.Pod) []string {
	spec := pod.Spec
	neverPreempts := spec.PreemptionPolicy != nil && *spec.PreemptionPolicy == corev1.PreemptNever
	facts := []string{fmt.Sprint(*spec.Priority, neverPreempts, spec.NodeSelector)}
	for _, t := range spec.Tolerations {
		facts = append(facts, t.String())
	}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	for _, port := range spec.Containers[0].Ports {
		facts = append(facts, fmt.Sprint(port.HostPort))
	}
	return append(facts, requests.Cpu().String(), requests.Memory().String())
}

func admitterOf(t *testing.T, plane *harness.ControlPlane) *manifest.Admitter {
	client, err := live.Connect(plane.Kubeconfig, "")
	must(t, err)
	view, err := client.Snapshot(t.Context(), state.New(state.Options{}), slog.Default(), func(string, int) {})
	must(t, err)
	return manifest.NewAdmitter(view.Snapshot(), client.Admission(t.Context(), nil, slog.Default()), &manifest.Set{})
}

func TestManifestsAreReadAndAdmittedAsKubectlAndTheAPIServerDo(t *testing.T) {
	t.Parallel()
	plane := stillPlane(t)
	plane.Kubectl(t, "create", "-f", harness.WriteFile(t, "objects.yaml", admissionObjects))
	admission := admitterOf(t, plane)

	const app = "containers: [{name: app, image: app"
	specs := []string{
		"", "priorityClassName: patient", "priorityClassName: system-node-critical", "priorityClassName: absent",
		"runtimeClassName: sandbox", "runtimeClassName: absent", "runtimeClassName: sandbox\n  nodeSelector: {sandbox: other}",
		"tolerations: [{operator: Exists}]", "tolerations: [{operator: Exists, effect: NoSchedule}]",
		"tolerations: [{key: node.kubernetes.io/unreachable, value: other}]",
		"hostNetwork: yes\n  " + app + ", ports: [{containerPort: 80.0}]}]", `hostNetwork: "yes"`,
		app + ", resources: {limits: {cpu: .5}, requests: {memory: 1e6}}}]",
		app + ", resources: {limits: {cpu: 1}, requests: {cpu: 2}}}]",
		"nodeSelector: {a: b, a: c}", "nodeSelector: {on: a}", "nodeSelector: {<<: {a: b}, c: d}", "nodeSelecter: {a: b}",
	}
	scalars := []string{"true", "yes", "N", "'yes'", "!!str on", "yEs", "1.0", "0x1F", "1_000", "1e3", "2026-01-31", "1.2.3", "~", "a b"}
	for _, value := range scalars {
		specs = append(specs, "nodeSelector: {a: "+value+"}")
	}
	const inJSON = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q}, ` +
		`"spec": {"containers": [{"name": "a", "image": "a", "ports": [{"containerPort": %s}]}]}}`
	pods := []string{fmt.Sprintf(inJSON, "a", "80.0"), fmt.Sprintf(inJSON, "a", "80.5"), fmt.Sprintf(inJSON, "My_Pod", "80")}
	for _, spec := range specs {
		if !strings.Contains(spec, app) {
			spec += "\n  " + app + "}]"
		}
		pods = append(pods, "apiVersion: v1\nkind: Pod\nmetadata: {name: a, labels: {app: a}}\nspec:\n  "+spec)
	}
	cache := t.TempDir()
	for i, pod := range pods {
		path := harness.WriteFile(t, "pod.yaml", pod)
		namespace := []string{"limited", "default"}[i%2]
		applied := harness.Run(t, harness.Tool(t, "kubectl"), "--kubeconfig", plane.Kubeconfig, "--cache-dir", cache,
			"create", "--dry-run=server", "-o", "json", "-n", namespace, "-f", path)

		var got *corev1.Pod
		set, err := files.Files{Paths: []string{path}}.Manifests(namespace)
		if err == nil {
			got, _ = set.Workloads[0].Pod(0)
			if refusal := admission.Admit(got).Refusal; refusal != nil {
				err = fmt.Errorf("refused: %+v", refusal)
			}
		}
		if (err == nil) != (applied.Code == 0) {
			t.Errorf("%s\nhere: %v\nkubectl: %s", pod, err, applied.Stderr)
		} else if err == nil {
			var want corev1.Pod
			must(t, json.Unmarshal([]byte(applied.Stdout), &want))
			if diff := cmp.Diff(scheduling(&want), scheduling(got)); diff != "" {
				t.Errorf("%s\n(-real +here)\n%s", pod, diff)
			}
		}
	}
}
