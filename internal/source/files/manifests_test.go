package files

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

const web = `# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      hostNetwork: yes

      nodeSelector:
        example.com/gpu: "true"
      tolerations:
      - key: spot
        operator: Exists
      - key: gpu
        value: "true"
      containers:
      - name: app
        env:
        - {name: PORT, value: "80"}
        resources:
          limits: {cpu: 1}
        image: app
`

func readManifests(text string) (set *manifest.Set, log string, err error) {
	var logged bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&logged, nil))
	set, err = Files{Paths: []string{"-"}, Stdin: strings.NewReader(text), Logger: logger}.Manifests("shop")
	return set, logged.String(), err
}

func TestEveryKindOfWorkloadIsRead(t *testing.T) {
	const template = "selector: {matchLabels: {a: b}}, " +
		"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: app}]}}"
	set, log, err := readManifests(strings.Join([]string{
		web, "# Source: an empty template",
		"apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: 80}]}",
		"kind: StatefulSet\nmetadata: {name: db, namespace: data}\nspec: {replicas: 3.0, " + template + "}",
		"kind: DaemonSet\nmetadata: {name: agent}\nspec: {" + template + "}",
		"kind: ReplicaSet\nmetadata: {name: old}\nspec: {replicas: 4, replicas: 5, " + template + "}",
		"kind: Job\nmetadata: {generateName: migrate-}\nspec: {parallelism: 9, completions: 6, " + template + "}",
		"kind: Job\nmetadata: {generateName: migrate-}\nspec: {" + template + "}",
		"kind: CronJob\nmetadata: {name: backup}\nspec: {jobTemplate: {spec: {parallelism: 7, " + template + "}}}",
		"kind: Pod\nmetadata: {name: debug}\nspec: {containers: [{name: app, image: app}]}",
		"apiVersion: autoscaling/v1\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\n" +
			"spec: {minReplicas: 3, targetCPUUtilizationPercentage: 80}",
	}, "\n---\n"))
	if err != nil || log != "" {
		t.Fatal(err, log)
	}
	var got []string
	for _, w := range set.Workloads {
		got = append(got, fmt.Sprintf("%s %s/%s", w.Kind, w.Namespace, w.Name))
		if w.Replicas != nil {
			got[len(got)-1] += fmt.Sprint(" ", *w.Replicas)
		}
	}
	want := []string{
		"Deployment shop/web 2", "StatefulSet data/db 3", "DaemonSet shop/agent", "ReplicaSet shop/old 5",
		"Job shop/migrate- 6", "Job shop/migrate- 1", "CronJob shop/backup 7", "Pod shop/debug 1",
	}
	if diff := cmp.Diff(want, got); diff != "" || !set.Workloads[0].Template.Spec.HostNetwork || *set.Autoscalers[0].Spec.MinReplicas != 3 {
		t.Errorf("%s\n%+v", diff, set)
	}
}

func TestAMistakeInAManifestIsNamedByLineAndField(t *testing.T) {
	const spec = "Deployment shop/web: spec.template.spec."
	for _, c := range []struct{ old, new, want string }{
		{`value: "true"`, `value: true`, ":22: " + spec + "tolerations[1].value: must be a string, not true; put it in quotes"},
		{`value: "true"`, `value: yes`, ":22: " + spec + "tolerations[1].value: must be a string, not true"},
		{`value: "true"`, `value: “true”`, ":22: " + spec + `tolerations[1].value: "\u201ctrue\u201d" is no valid value`},
		{`gpu: "true"`, `gpu: off`, ":17: " + spec + "nodeSelector.example.com/gpu: must be a string, not false"},
		{`value: "80"`, `value: 80`, ":26: " + spec + "containers[0].env[0].value: must be a string"},
		{"hostNetwork: yes", `hostNetwork: "yes"`, ":14: " + spec + "hostNetwork: must be true or false"},
		{
			"hostNetwork: yes",
			"priorityClasName: high",
			":14: " + spec + `priorityClasName: unknown field; did you mean "priorityClassName"?`,
		},
		{"hostNetwork: yes", "replicas: 3", ":14: " + spec + "replicas: unknown field here; it belongs under spec"},
		{
			"hostNetwork: yes",
			"topologySpreadConstraints: [{maxSkew: 1, topologyKey: a}]",
			":14: " + spec + "topologySpreadConstraints[0].whenUnsatisfiable: missing",
		},
		{"operator: Exists", "operator: exists", ":20: " + spec + "tolerations[0].operator: unknown value"},
		{
			"limits: {cpu: 1}",
			"limits: {cpu: 1}\n          requests: {cpu: 2}",
			":29: " + spec + "containers[0].resources.requests.cpu: must not be above",
		},
		{"name: web", "name: My_Web", ":5: Deployment shop/My_Web: metadata.name: must be lower-case"},
		{
			"replicas: 2",
			"tolerations: []",
			":7: Deployment shop/web: spec.tolerations: unknown field here; it belongs under spec.template.spec",
		},
		{"replicas: 2", "replica: 2", `:7: Deployment shop/web: spec.replica: unknown field; did you mean "replicas"?`},
		{"replicas: 2", "replicas: -2", ":7: Deployment shop/web: spec.replicas: must not be negative"},
		{"matchLabels: {app: web}", "matchLabels: {app: shop}", ":8: Deployment shop/web: spec.selector: does not match"},
		{"  selector:\n    matchLabels: {app: web}\n", "", ":6: Deployment shop/web: spec.selector: missing"},
		{"image: app", "", ":24: " + spec + "containers[0].image: missing"},
		{"apps/v1", "extensions/v1beta1", `:2: Deployment shop/web: apiVersion: unknown value "extensions/v1beta1"`},
		{"kind: Deployment", "kind: Deploymnet", `did you mean "Deployment"?`},
	} {
		if _, _, err := readManifests(strings.Replace(web, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\n got: %v\nwant: %s", c.new, err, c.want)
		}
	}

	pod := `{"kind":"Pod","metadata":{"name":"a"},"spec":{"containers":[{},{"image":5}]}}`
	for _, text := range []string{indented(pod), indented(kubectlList(pod)), asYAML(kubectlList(pod)), largeYAML(pod)} {
		before, _, _ := strings.Cut(text, "image")
		want := fmt.Sprintf(":%d: pod shop/a: spec.containers[1].image", 1+strings.Count(before, "\n"))
		if _, _, err := readManifests(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.400s\n got: %v\nwant: %s", text, err, want)
		}
	}
}

func TestAnUnknownFieldIsSaid(t *testing.T) {
	const want = ":14: Deployment shop/web: spec.template.spec.fromTheFuture: unknown field"
	if _, log, err := readManifests(strings.Replace(web, "hostNetwork", "fromTheFuture", 1)); err != nil || !strings.Contains(log, want) {
		t.Errorf("got %v, %s", err, log)
	}
}

func TestPodTemplatesAreFoundInAnyKind(t *testing.T) {
	const pod = "{spec: {containers: [{name: app}]}}"
	object := func(apiVersion, kind, spec string) string {
		spec = strings.ReplaceAll(spec, "POD", pod)
		return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: a}\nspec: %s\n", apiVersion, kind, spec)
	}
	rollout := object("argoproj.io/v1alpha1", "Rollout", "{replicas: 2, template: POD}")
	knative := object("serving.knative.dev/v1", "Service", "{template: {spec: {timeoutSeconds: 5, containers: [{image: a/b}]}}}")
	jobSet := object("jobset.x-k8s.io/v1alpha2", "JobSet",
		"{replicatedJobs: [{replicas: 2, template: {spec: {parallelism: 3, template: POD}}}]}")
	suspendedJobSet := object("jobset.x-k8s.io/v1alpha2", "JobSet",
		"{suspend: true, replicatedJobs: [{template: {spec: {template: POD}}}]}")
	rayCluster := object("ray.io/v1", "RayCluster", "{headGroupSpec: {template: POD}, workerGroupSpecs: [{replicas: 4, template: POD}]}")
	validatingPolicy := object("kyverno.io/v1", "Policy", "{pattern: POD, spec: {template: {spec: {containers: [{name: '*'}]}}}}")
	mutatingPolicy := object("kyverno.io/v1", "Policy", "{mutate: {patchStrategicMerge: {spec: {template: POD}}}}")
	wrappedDeployment := object("example.io/v1", "Work", "{manifest: {apiVersion: apps/v1, kind: Deployment, spec: {template: POD}}}")
	repeatedField := `{"apiVersion":"a.io/v1","kind":"App",` +
		`"spec":{"template":{"spec":{"containers":[{"name":"a"}],"tolerations":[],"tolerations":[]}}}}`
	misspelledField := strings.Replace(rollout, "containers", "tolerattions: [], containers", 1)
	badQuantity := strings.Replace(rollout, "name: app", "name: app, resources: {limits: {cpu: lots}}", 1)

	for text, want := range map[string]string{
		rollout:           "Rollout 2;",
		rollout + rollout: "Rollout 2;",
		object("v1", "ReplicationController", "{template: POD}"):                           "ReplicationController;",
		object("apps.openshift.io/v1", "DeploymentConfig", "{replicas: 0, template: POD}"): "DeploymentConfig 0;",

		knative:         "Service;",
		jobSet:          "JobSet 6;",
		suspendedJobSet: "JobSet 0;",
		rayCluster:      "RayCluster 1 spec.headGroupSpec.template;RayCluster 4 spec.workerGroupSpecs[0].template;",

		object("postgresql.cnpg.io/v1", "Cluster", "{instances: 3}"):                        "not read: Cluster;",
		object("monitoring.coreos.com/v1", "Prometheus", "{containers: [{name: sidecar}]}"): "not read: Prometheus;",

		validatingPolicy:  "not read: Policy;",
		mutatingPolicy:    "not read: Policy;",
		wrappedDeployment: "not read: Work;",

		object("resource.k8s.io/v2", "ResourceClaimTemplate", "{}"):                     "not read: ResourceClaimTemplate;",
		object("networking.k8s.io/v1", "Ingress", "{}") + object("v1", "Service", "{}"): "",

		repeatedField:   "spec.template.spec.tolerations: appears twice",
		misspelledField: `:5: Rollout shop/a: spec.template.spec.tolerattions: unknown field; did you mean`,
		badQuantity:     "spec.template.spec.containers[0].resources.limits.cpu: must be a quantity",
	} {
		set, _, err := readManifests(text)
		if err != nil {
			if want == "" || !strings.Contains(err.Error(), want) {
				t.Errorf("%s%v", text, err)
			}
			continue
		}
		got := ""
		for _, w := range set.Workloads {
			line := w.Kind
			if w.Replicas != nil {
				line = fmt.Sprint(w.Kind, " ", *w.Replicas, " ", w.TemplatePath)
			}
			got += strings.TrimSpace(line) + ";"
		}
		for _, o := range set.NotRead {
			got += "not read: " + o.Kind + ";"
		}
		if got != want {
			t.Errorf("%s got %s\nwant %s", text, got, want)
		}
	}
}

func TestWhatMustBeRenderedGetsTheCommandAndNoVerdict(t *testing.T) {
	dir := tree{
		"web.yaml":                      web,
		"my overlay/kustomization.yaml": "resources: [web.yaml]",
		"my overlay/web.yaml":           web,
		"shop/Chart.yaml":               "name: shop",
		"shop/templates/web.yaml":       web,
		"shop.tgz":                      gzipped(tree{"shop/Chart.yaml": "name: shop", "shop/templates/web.yaml": web}.tar()),
		"renamed.txt":                   "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n---\n" + web,
	}.folder(t)
	t.Chdir(dir)
	const kustomize, helm = "kubectl kustomize 'my overlay' | taint-exporter check -f -", "helm template shop | taint-exporter check -f -"
	for path, want := range map[string]string{
		".":                             kustomize,
		"my overlay":                    kustomize,
		"my overlay/kustomization.yaml": kustomize,
		"renamed.txt":                   "kubectl kustomize FOLDER",
		"shop/":                         helm,
		"shop/Chart.yaml":               helm,
		"shop/templates":                helm,
		"shop/templates/web.yaml":       helm,
		"shop.tgz":                      "helm template shop.tgz",
	} {
		if _, err := (Files{Paths: []string{path}, Recursive: true}).Manifests("shop"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}

func TestSubfoldersAreReadOnlyOnRequest(t *testing.T) {
	dir := tree{"web.yaml": web, "extras/api.yaml": strings.Replace(web, "name: web", "name: api", 1)}.folder(t)
	for recursive, want := range map[bool]int{false: 1, true: 2} {
		var log bytes.Buffer
		set := must(Files{Paths: []string{dir}, Recursive: recursive, Logger: slog.New(slog.NewTextHandler(&log, nil))}.Manifests("shop"))
		warned := strings.Contains(log.String(), "extras was not read")
		if len(set.Workloads) != want || len(set.SkippedFolders) != 2-want || warned == recursive {
			t.Errorf("recursive %v: %d workloads, and %s", recursive, len(set.Workloads), &log)
		}
	}
}

func TestAnyBrokenFileInAFolderOfManifestsIsAnError(t *testing.T) {
	dir := tree{"web.yaml": web, "other.yaml": "a: ["}.folder(t)
	_, err := Files{Paths: []string{dir}}.Manifests("shop")
	if err == nil || !strings.Contains(err.Error(), "other.yaml:1: invalid YAML") {
		t.Error(err)
	}
}
