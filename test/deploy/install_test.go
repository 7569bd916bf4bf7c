package deploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// operatorKind lets the API server store a kind of the operator's. tools/operator checks the fields.
const operatorKind = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

func TestInstallUpgradeUninstall(t *testing.T) {
	t.Parallel()
	const namespace = "lifecycle"
	plane := sharedPlane(t)
	createRestrictedNamespace(t, namespace)

	// The operator's kinds do not exist yet.
	notes := install(t, namespace, "")
	if !strings.Contains(notes, "No alerts are installed") || !strings.Contains(notes, "labelled release:") {
		t.Errorf("the notes do not say what is left to do:\n%s", notes)
	}
	awaitPods(t, namespace, 2, func(corev1.Pod) bool { return true })

	kinds := harness.WriteFile(t, "kinds.yaml",
		fmt.Sprintf(operatorKind, "ServiceMonitor", "servicemonitors")+fmt.Sprintf(operatorKind, "PrometheusRule", "prometheusrules"))
	plane.Kubectl(t, "create", "--filename", kinds)
	harness.Eventually(t, func() error {
		served := harness.Run(t, harness.Tool(t, "kubectl"), "--kubeconfig", plane.Kubeconfig, "get", "servicemonitors,prometheusrules")
		if served.Code != 0 {
			return fmt.Errorf("the operator's kinds are not served: %s", served.Stderr)
		}
		return nil
	})

	install(t, namespace, read(t, "testdata/every-value.yaml"))
	awaitPods(t, namespace, 1, func(p corev1.Pod) bool { return p.Spec.ServiceAccountName == "watcher" })

	installed := func() []string {
		return strings.Fields(plane.Kubectl(t, "get", "--all-namespaces", "--output=name",
			"--selector=app.kubernetes.io/instance="+release(namespace),
			"deployments,services,configmaps,secrets,serviceaccounts,poddisruptionbudgets,networkpolicies,"+
				"clusterroles,clusterrolebindings,roles,rolebindings,servicemonitors,prometheusrules"))
	}
	// One of each kind, and the dashboards.
	if got, want := installed(), 13+len(dashboardFiles(t, harness.Path("dashboards"))); len(got) != want {
		t.Errorf("want %d objects, got %q", want, got)
	}
	harness.MustRun(t, harness.Tool(t, "helm"), "uninstall", "--kubeconfig", plane.Kubeconfig, "--namespace", namespace, release(namespace))
	if left := installed(); len(left) > 0 {
		t.Errorf("uninstalling left %q", left)
	}
}

// Without this, the other tests could not tell an admitted pod from a namespace that admits anything.
func TestRestrictedNamespaceRefusesALooserPod(t *testing.T) {
	t.Parallel()
	const namespace = "loose"
	createRestrictedNamespace(t, namespace)
	install(t, namespace, "containerSecurityContext: {allowPrivilegeEscalation: true}")
	harness.Eventually(t, func() error {
		status := fetch(t, &appsv1.Deployment{ObjectMeta: named(namespace, release(namespace))}).Status
		if !strings.Contains(fmt.Sprint(status.Conditions), "violates PodSecurity") {
			return fmt.Errorf("no pod was refused: %v", status.Conditions)
		}
		return nil
	})
}

func TestManifest(t *testing.T) {
	t.Parallel()
	sharedPlane(t).Kubectl(t, "apply", "--validate=strict", "--warnings-as-errors", "--filename", harness.Path("deploy", "manifest.yaml"))
	pod := awaitPods(t, "taint-exporter", 2, func(corev1.Pod) bool { return true })[0]
	assertLeastPrivilege(t, pod)
	startExporter(t, pod, sharedPlane(t).URL).AwaitReady(t)
}

// awaitPods returns the pods that the controllers have made, and so the API server admitted.
func awaitPods(t *testing.T, namespace string, atLeast int, wanted func(corev1.Pod) bool) []corev1.Pod {
	t.Helper()
	var pods []corev1.Pod
	harness.Eventually(t, func() error {
		var list corev1.PodList
		sharedPlane(t).List(t, &list, namespace)
		pods = slices.DeleteFunc(list.Items, func(p corev1.Pod) bool { return !wanted(p) })
		if len(pods) < atLeast {
			return fmt.Errorf("%d pods in %s, want %d", len(pods), namespace, atLeast)
		}
		return nil
	})
	return pods
}

// assertLeastPrivilege compares what the pod's account may do with what any account may.
func assertLeastPrivilege(t *testing.T, pod corev1.Pod) {
	t.Helper()
	allowed := func(account, namespace string) (rules []string) {
		for line := range strings.Lines(sharedPlane(t).Kubectl(t, "auth", "can-i", "--list", "--no-headers",
			"--namespace", namespace, "--as", "system:serviceaccount:"+pod.Namespace+":"+account)) {
			rules = append(rules, strings.Join(strings.Fields(line), " "))
		}
		return rules
	}
	anyone := allowed("anyone", "default")
	for _, namespace := range []string{pod.Namespace, "kube-system"} {
		want := needed(namespace)
		harness.Eventually(t, func() error {
			anyoneMay := func(rule string) bool { return slices.Contains(anyone, rule) }
			got := slices.DeleteFunc(allowed(pod.Spec.ServiceAccountName, namespace), anyoneMay)
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				return fmt.Errorf("in %s the account may %q, want %q", namespace, got, want)
			}
			return nil
		})
	}
}
