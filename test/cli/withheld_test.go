package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestCheckFailsUntilItMayReadTheLimitRangesOfEachNamespace(t *testing.T) {
	t.Parallel()
	plane := stillPlane(t)
	user := plane.NewUser(t, "deployer", harness.AllBut()...)

	const pod = "---\n{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: %s}, " +
		"spec: {tolerations: [{key: gpu, operator: Exists}], containers: [{name: app, image: app}]}}\n"
	namespaces := []string{"team-a", "team-b"}
	var pods string
	for _, namespace := range namespaces {
		plane.Kubectl(t, "create", "namespace", namespace)
		pods += fmt.Sprintf(pod, namespace)
	}
	manifests := harness.WriteFile(t, "pods.yaml", pods)
	check := func(source ...string) error {
		result := harness.Run(t, harness.Binary(t), append([]string{"check", "-f", manifests}, source...)...)
		if result.Code == 0 {
			return nil
		}
		return fmt.Errorf("exit %d: %s", result.Code, result.Stdout)
	}
	wantUnchecked := func(source ...string) {
		t.Helper()
		if err := check(source...); err == nil || !strings.Contains(err.Error(), "limitranges cannot be read") {
			t.Errorf("with %v: %v", source, err)
		}
	}

	dump := harness.MustRun(t, harness.Binary(t), "dump", "--kubeconfig", user.Kubeconfig)
	wantUnchecked("--from-file", harness.WriteFile(t, "dump.json", dump))
	for _, namespace := range namespaces {
		wantUnchecked("--kubeconfig", user.Kubeconfig)
		plane.Kubectl(t, "create", "role", "limits", "-n", namespace, "--verb=list", "--resource=limitranges")
		plane.Kubectl(t, "create", "rolebinding", "limits", "-n", namespace, "--role=limits", "--user", user.Name)
	}
	harness.Eventually(t, func() error { return check("--kubeconfig", user.Kubeconfig) })
}
