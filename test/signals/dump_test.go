package signals_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

const secret = "hunter2"

// withSecrets has the secret wherever people put theirs.
const withSecrets = `
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: default, annotations: {token: hunter2}}
spec:
  selector: {matchLabels: {app: agent}}
  template: &pod
    metadata: {labels: {app: agent}, annotations: {token: hunter2}}
    spec:
      containers: [{name: main, image: hunter2, args: [hunter2], env: [{name: hunter2, value: hunter2}]}]
      volumes: [{name: key, secret: {secretName: hunter2}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: default}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: db, env: [{name: PASSWORD, value: hunter2}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: pinned, namespace: default, annotations: {token: hunter2}}
spec:
  nodeName: undated
  containers: [{name: main, image: web, command: [hunter2], env: [{name: hunter2, value: hunter2}]}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: secret, annotations: {storageclass.kubernetes.io/is-default-class: "false"}}
provisioner: example.com/disks
parameters: {key: hunter2}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: secret}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  csi: {driver: example.com, volumeHandle: hunter2, volumeAttributes: {key: hunter2}}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: secret, annotations: {token: hunter2}}
spec: {template: {spec: {userData: hunter2, taints: [{key: secret, effect: NoSchedule}]}}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: large, namespace: default}
spec: {limits: [{type: Container, defaultRequest: {cpu: "999"}, default: {cpu: "999"}}]}
`

// moment matches an answer's source, and what depends on the fraction of a second at which it is asked for.
var moment = regexp.MustCompile(`"(source|at|since|remainingSeconds|afterSeconds)": ?("[^"]*"|[-0-9.e]+)`)

func TestADumpAnswersAsTheClusterDoes(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{})
	cluster := harness.Incidents()
	plane.Apply(t, cluster, sample.Node("undated"), sample.NodePool("plain"))
	plane.Kubectl(t, "taint", "node", "undated", "repair:NoExecute")
	plane.Kubectl(t, "cordon", "undated")
	plane.Kubectl(t, "apply", "-f", harness.WriteFile(t, "secrets.yaml", withSecrets))
	time.Sleep(2 * time.Second) // so that the newest object does not date the dump

	live := "--kubeconfig=" + plane.Kubeconfig
	began := time.Now().Truncate(time.Second)
	dump := harness.MustRun(t, harness.Binary(t), "dump", live)
	if at := strings.Index(dump, secret); at >= 0 {
		t.Errorf("the dump has a secret: %s", dump[max(at-200, 0):at+len(secret)])
	}
	saved := "--from-file=" + harness.WriteFile(t, "cluster.json", dump)
	var report struct{ At time.Time }
	output := harness.MustRun(t, harness.Binary(t), "report", "-o", "json", saved)
	if err := json.Unmarshal([]byte(output), &report); err != nil || report.At.Before(began) {
		t.Errorf("a dump taken at %v is judged at %v (%v)", began, report.At, err)
	}

	manifest := harness.WriteFile(t, "web.json", string(sample.Deployment(2, sample.Pod("default/new")).Dump()))
	questions := [][]string{
		{"report"}, {"check", "-f", manifest}, {"explain", "node", "undated"},
		{"what-if", "--drain", cluster.Nodes[1].Name}, {"what-if", "--lose", "-l", corev1.LabelTopologyZone},
		{"what-if", cluster.Nodes[2].Name, "repair:NoExecute"},
	}
	for _, pod := range cluster.Pods {
		if pod.Spec.NodeName == "" {
			questions = append(questions, []string{"explain", "pod", pod.Namespace + "/" + pod.Name})
		}
	}
	for _, question := range questions {
		ask := func(flags ...string) harness.Result {
			return harness.Run(t, harness.Binary(t), slices.Concat(question, []string{"-o", "json"}, flags)...)
		}
		want := ask(live)
		var asked struct{ At string }
		if err := json.Unmarshal([]byte(want.Stdout), &asked); err != nil {
			t.Fatalf("%v: %v\n%s", question, err, want.Stderr)
		}
		got := ask(saved, "--at="+asked.At)
		if want.Code != got.Code {
			t.Errorf("%v: exits with %d and %d\n%s%s", question, want.Code, got.Code, want.Stderr, got.Stderr)
		}
		if diff := cmp.Diff(moment.ReplaceAllString(want.Stdout, ""), moment.ReplaceAllString(got.Stdout, "")); diff != "" {
			t.Errorf("%v (-live +dump):\n%s", question, diff)
		}
	}
}

func TestADumpLeavesOutWhatItCannotRead(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{})
	dumpWithout := func(resource string) harness.Result {
		user := plane.NewUser(t, "no-"+resource, harness.AllBut(resource)...)
		return harness.Run(t, harness.Binary(t), "dump", "--kubeconfig="+user.Kubeconfig)
	}

	got := dumpWithout("poddisruptionbudgets")
	if got.Code != 0 || strings.Contains(got.Stdout, "PodDisruptionBudgetList") || !strings.Contains(got.Stderr, "poddisruptionbudgets") {
		t.Errorf("without budgets: %+v", got)
	}
	for _, empty := range []string{"PersistentVolumeList", "NodePoolList"} {
		if !strings.Contains(got.Stdout, `"`+empty+`","items":[]`) {
			t.Errorf("the dump has no empty %s:\n%s", empty, got.Stdout)
		}
	}
	if got := dumpWithout("pods"); got.Code != 1 || got.Stdout != "" || !strings.Contains(got.Stderr, "list pods") {
		t.Errorf("without pods: %+v", got)
	}
}
