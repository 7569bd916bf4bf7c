package text_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// workload is a manifest whose pods ask for one CPU. spec is for its own spec, and pod for its template's.
func workload(kind, name, spec, pod string) string {
	return fmt.Sprintf("---\nkind: %s\nmetadata: {name: %s}\n"+
		"spec: {selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}, spec: {"+
		"containers: [{image: app, resources: {limits: {cpu: 1}}}], %s}}, %s}\n", kind, name, pod, spec)
}

func manifestsOf(manifests string) *manifest.Set {
	return story.Must(files.Files{Paths: []string{"-"}, Stdin: strings.NewReader(manifests)}.Manifests("default"))
}

func check(t testing.TB, view state.View, manifests string) *api.Check {
	t.Helper()
	installed := manifest.Admission{}
	installed.PriorityClasses.Whole = true
	return story.Must(text.AnswerCheck(context.Background(), view, manifestsOf(manifests), installed, 0))
}

func outcomes(c *api.Check) string {
	var lines []string
	for _, w := range c.Workloads {
		line := fmt.Sprintf("%s %d/%d %s", w.Workload, w.Placed, w.Replicas, w.Verdict)
		for _, fact := range []struct {
			holds bool
			word  string
		}{
			{w.Finding, "fails"},
			{len(w.Pools) > 0, "pool"},
			{len(w.Victims) > 0, "preempts"},
			{w.RolloutStalls, "stalls"},
			{w.InWaves, "waves"},
			{len(w.Risks) > 0, fmt.Sprint(w.Risks)},
		} {
			if fact.holds {
				line += " " + fact.word
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestCheck(t *testing.T) {
	small := func(name string) sample.NodeBuilder { return sample.Node(name).Has("cpu", "2") }
	running := func(name, node string) sample.PodBuilder { return sample.Pod(name).On(node).Request("cpu", "1") }
	web := func(name, node string) sample.PodBuilder { return running(name, node).OwnedBy("Deployment", "web") }
	const (
		urgent  = "---\nkind: PriorityClass\nmetadata: {name: urgent}\nvalue: 9\n"
		gpuNode = "---\nkind: Node\nmetadata: {name: new}\nspec: {taints: [{key: gpu, effect: NoSchedule}]}\nstatus: {capacity: {cpu: 2}}\n"
		gpuPool = "---\napiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: gpu}\n" +
			"spec: {weight: 1, template: {spec: {taints: [{key: gpu, effect: NoSchedule}]}}}\n"
		inPool = "nodeSelector: {karpenter.sh/nodepool: gpu}"
		oneGPU = "---\napiVersion: resource.k8s.io/v1\nkind: ResourceClaimTemplate\nmetadata: {name: one}\n" +
			"spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}}\n"
		claims = "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]"
		nearDB = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [" +
			"{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}"
		zoneB = "---\nkind: StorageClass\nmetadata: {name: b, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}\n" +
			"provisioner: a\n" +
			"volumeBindingMode: WaitForFirstConsumer\n" +
			"allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [b]}]}]\n"
	)
	defaultClass := func(name, zone string, created float64) sample.ClassBuilder {
		class := sample.StorageClass(name).InZone(zone)
		class.Annotations = map[string]string{record.DefaultClassAnnotation: "true"}
		class.CreationTimestamp = metav1.NewTime(story.Second(created))
		return class
	}
	agent := sample.DaemonSet(sample.Pod("agent").Request("cpu", "1"))
	for name, c := range map[string]struct {
		cluster         []sample.Part
		manifests, want string
	}{
		"the workloads share the room": {
			[]sample.Part{small("a")},
			workload("Job", "one", "parallelism: 1", "") + workload("Deployment", "two", "replicas: 2", ""),
			"two 1/2 no_room fails; one 1/1 fits",
		},
		"it replaces its old self": {[]sample.Part{small("a"), web("w-1", "a"), web("w-2", "a"), web("w-3", "")},
			workload("Deployment", "web", "replicas: 2, strategy: {type: Recreate}", ""), "web 2/2 fits"},
		"a rolling update wants room for one more": {[]sample.Part{small("a"), web("w-1", "a"), web("w-2", "a")},
			workload("Deployment", "web", "replicas: 2", ""), "web 2/2 fits stalls"},
		"even if it grows into the last room": {
			[]sample.Part{small("a"), web("w-1", "a")},
			workload("Deployment", "web", "replicas: 2", ""),
			"web 2/2 fits stalls",
		},
		"unless a pod may be away": {[]sample.Part{small("a"), web("w-1", "a"), web("w-2", "a")},
			workload("Deployment", "web", "replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 1}}", ""), "web 2/2 fits"},
		"or a pool may add that": {[]sample.Part{small("a"), web("w-1", "a"), web("w-2", "a"), sample.NodePool("general")},
			workload("Deployment", "web", "replicas: 2", ""), "web 2/2 fits"},
		"one that shrinks makes room": {[]sample.Part{small("a"), web("w-1", "a"), web("w-2", "a")},
			workload("Job", "new", "", "") + workload("Deployment", "web", "replicas: 1", ""), "new 1/1 fits; web 1/1 fits"},
		"with no replicas given it keeps its number": {[]sample.Part{small("a"), small("b"), web("w-1", "a"), web("w-2", "a")},
			workload("Deployment", "web", "", ""), "web 2/2 fits"},
		"or takes its autoscaler's": {
			[]sample.Part{small("a")},
			workload("Deployment", "web", "", "") +
				"---\nkind: HorizontalPodAutoscaler\nmetadata: {name: a}\n" +
				"spec: {minReplicas: 3, scaleTargetRef: {kind: Deployment, name: web}}",
			"web 2/3 no_room fails",
		},
		"a pod that waits comes first": {[]sample.Part{small("a"), running("early", "")},
			workload("Deployment", "web", "replicas: 2", ""), "web 1/2 no_room fails"},
		"affinity to a later workload": {[]sample.Part{small("a")},
			workload("Deployment", "web", "", nearDB) + workload("Deployment", "db", "", ""), "web 1/1 fits; db 1/1 fits"},
		"priority": {
			[]sample.Part{small("a"), running("idle", "a")},
			workload("Job", "low", "", "") + workload("Job", "high", "parallelism: 2", "priorityClassName: urgent") + urgent,
			"low 0/1 no_room fails; high 2/2 fits preempts",
		},
		"a class that does not exist": {
			[]sample.Part{small("a")},
			workload("Job", "j", "", "priorityClassName: urgent"),
			"j 0/1 refused fails",
		},
		"a class that cannot be seen": {
			[]sample.Part{small("a")},
			workload("Job", "j", "", "runtimeClassName: kata"),
			"j 1/1 undetermined fails",
		},
		"a claim that cannot be seen": {
			[]sample.Part{small("a")},
			workload("Job", "j", "", "volumes: [{name: d, ephemeral: {volumeClaimTemplate: {spec: {}}}}]"),
			"j 1/1 undetermined fails",
		},
		"a Job runs in waves": {[]sample.Part{small("a")}, workload("Job", "j", "parallelism: 40", ""), "j 2/40 fits waves"},
		"or on new nodes": {
			[]sample.Part{small("a"), sample.NodePool("general")},
			workload("Job", "j", "parallelism: 40", ""),
			"j 2/40 no_room pool",
		},
		"unless its pods need each other": {
			[]sample.Part{small("a")},
			workload("Job", "j", "parallelism: 4", "subdomain: j"),
			"j 2/4 no_room fails",
		},
		"a suspended Job makes no pod": {
			[]sample.Part{small("a").Cordon()},
			workload("Job", "j", "suspend: true, parallelism: 9", ""),
			"j 0/0 fits",
		},
		"no workload": {[]sample.Part{small("a").Cordon(), agent}, "kind: ConfigMap\nmetadata: {name: a}", ""},
		"a custom kind replaces its old self": {
			[]sample.Part{small("a"), running("w-1", "a").OwnedBy("CloneSet", "web"), running("w-2", "a").OwnedBy("CloneSet", "web")},
			workload("CloneSet\napiVersion: apps.kruise.io/v1alpha1", "web", "replicas: 3", ""),
			"web 2/3 no_room fails",
		},
		"a custom DaemonSet": {
			[]sample.Part{small("a"), small("b")},
			workload("DaemonSet\napiVersion: apps.kruise.io/v1alpha1", "d", "", ""),
			"d 2/2 fits",
		},
		"the templates of one object share the room": {
			[]sample.Part{small("a")},
			"apiVersion: ray.io/v1\nkind: RayCluster\nmetadata: {name: r}\n" +
				"spec: {head: {template: &t {spec: {containers: [{name: a, resources: {limits: {cpu: 1}}}]}}}, " +
				"workers: [{replicas: 2, template: *t}]}",
			"r 1/2 no_room fails; r 1/1 fits",
		},
		"a billion replicas": {
			[]sample.Part{small("a")},
			workload("Deployment", "web", "replicas: 1000000000", ""),
			"web 2/1000000000 no_room fails",
		},
		"scaled to zero": {
			[]sample.Part{small("a").Taint("x:NoSchedule")},
			workload("Deployment", "web", "replicas: 0", ""),
			"web 0/0 fits",
		},
		"nodeName passes NoSchedule": {
			[]sample.Part{small("a").Taint("x:NoSchedule"), small("b")},
			workload("Job", "j", "parallelism: 3", "nodeName: a"),
			"j 2/3 no_room fails",
		},
		"but not NoExecute": {
			[]sample.Part{small("a").Taint("x:NoExecute"), small("b")},
			workload("Job", "j", "", "nodeName: a"),
			"j 0/1 rejected fails",
		},
		"risks fail nothing": {[]sample.Part{small("a").Has("nvidia.com/gpu", "1").Taint("gpu:NoSchedule")},
			workload("Job", "all", "", "tolerations: [{operator: Exists}]") + workload("Job", "gpu", "", "tolerations: [{key: gpu}]"),
			"all 1/1 fits [tolerates_all]; gpu 1/1 fits [on_gpu_node_without_gpu]"},

		"a request that would overflow": {
			[]sample.Part{small("a")},
			workload("Job", "j", "", "initContainers: [{name: i, image: i, resources: {requests: {cpu: '9223372036854775807'}}}]"),
			"j 0/1 no_room fails",
		},
		"pods on a node that comes with the files count once": {[]sample.Part{small("a"), web("w-1", "new"), web("w-2", "new")},
			workload("Deployment", "web", "", "") + "---\nkind: Node\nmetadata: {name: new}\n", "web 2/2 fits"},
		"of two default classes the newest wins": {
			[]sample.Part{
				small("b").InZone("b"),
				defaultClass("a-old", "a", -9),
				defaultClass("new", "b", -1),
				defaultClass("z-old", "a", -5),
			},
			workload("StatefulSet", "db", "replicas: 1, "+claims, ""),
			"db 1/1 fits",
		},
		"a claim template takes the default class": {
			[]sample.Part{small("a").InZone("a"), small("b").InZone("b"), sample.StorageClass("other")},
			workload("StatefulSet", "db", "replicas: 3, "+claims, "") + zoneB,
			"db 2/3 no_room fails",
		},
		"a claim that exists stays where it is": {
			[]sample.Part{
				small("a").InZone("a").Cordon(),
				small("b").InZone("b"),
				sample.StorageClass("other"),
				sample.Disk("data-db-0", "a"),
			},
			workload("StatefulSet", "db", "replicas: 2, "+claims, "") + zoneB,
			"db 0/2 blocked fails",
		},
		"and holds up no other in parallel": {
			[]sample.Part{
				small("a").InZone("a").Cordon(),
				small("b").InZone("b"),
				sample.StorageClass("other"),
				sample.Disk("data-db-0", "a"),
			},
			workload("StatefulSet", "db", "replicas: 2, podManagementPolicy: Parallel, "+claims, "") + zoneB,
			"db 1/2 blocked fails",
		},

		"a pool may take it": {
			[]sample.Part{small("a"), sample.NodePool("general")},
			workload("Deployment", "web", "replicas: 3", ""),
			"web 2/3 no_room pool",
		},
		"its limit has room for all": {[]sample.Part{small("a"), sample.NodePool("general").Limit("cpu", "4")},
			workload("Deployment", "web", "replicas: 5", ""), "web 2/5 no_room pool"},
		"or only for some": {[]sample.Part{small("a"), sample.NodePool("general").Limit("cpu", "4")},
			workload("Deployment", "web", "replicas: 6", ""), "web 2/6 no_room fails"},
		"applying a pool lifts its limit": {[]sample.Part{small("a"), sample.NodePool("gpu").Limit("cpu", "8").Launched("cpu", "8")},
			workload("Job", "j", "", inPool+", tolerations: [{key: gpu}]") + gpuPool, "j 0/1 no_matching_node pool"},
		"a pool refuses it": {[]sample.Part{small("a"), sample.NodePool("gpu").Label("gpu", "a").Taint("gpu:NoSchedule")},
			workload("Job", "j", "", "nodeSelector: {gpu: a}"), "j 0/1 blocked fails"},
		"a pool is not ready": {
			[]sample.Part{small("a"), sample.NodePool("general").Ready("False")},
			workload("Deployment", "web", "replicas: 3", ""),
			"web 2/3 no_room fails",
		},
		"a pool comes with the files": {
			[]sample.Part{small("a")},
			workload("Job", "with", "", inPool+", tolerations: [{key: gpu}]") + workload("Job", "without", "", inPool) + gpuPool,
			"without 0/1 blocked fails; with 0/1 no_matching_node pool",
		},
		"applying it again makes it no readier": {[]sample.Part{small("a"), sample.NodePool("gpu").Ready("False")},
			workload("Job", "j", "", inPool+", tolerations: [{key: gpu}]") + gpuPool, "j 0/1 no_matching_node fails"},
		"a pool alone asks about the installed DaemonSets": {[]sample.Part{small("a"), agent}, gpuPool, "agent 1/1 blocked fails"},
		"a device claim's template comes with the files": {
			[]sample.Part{
				small("a"),
				sample.GPUClass(""),
				sample.GPUs("a", 1),
				sample.GPUClaim("other"),
				sample.GPUClaim("other").Template(),
			},
			workload("Job", "j", "parallelism: 2", "resourceClaims: [{name: gpu, resourceClaimTemplateName: one}]") + oneGPU,
			"j 1/2 fits waves",
		},

		"a DaemonSet may miss some nodes": {
			[]sample.Part{small("a"), small("b").Taint("x:NoSchedule"), small("c").Cordon()},
			workload("DaemonSet", "d", "", ""),
			"d 2/2 fits",
		},
		"but not all": {
			[]sample.Part{small("b").Taint("x:NoSchedule")},
			workload("DaemonSet", "d", "", ""),
			"d 0/0 blocked fails",
		},
		"nor one from the files": {
			[]sample.Part{small("a")},
			workload("DaemonSet", "d", "", "nodeSelector: {kubernetes.io/os: linux}") + gpuNode,
			"d 0/0 blocked fails",
		},
		"it needs room on each": {
			[]sample.Part{small("a"), small("b"), web("w-1", "b"), web("w-2", "b")},
			workload("DaemonSet", "d", "", ""),
			"d 1/2 no_room fails",
		},
		"which another may free": {
			[]sample.Part{small("a"), web("w-1", "a"), web("w-2", "a")},
			workload("DaemonSet", "d", "", "") + workload("Deployment", "web", "replicas: 1, strategy: {type: Recreate}", ""),
			"d 1/1 fits; web 1/1 fits",
		},
		"its spread counts no other node": {
			[]sample.Part{small("a").InZone("1"), small("b").InZone("1"), small("c").InZone("1"), small("d").InZone("2")},
			workload("DaemonSet", "d", "", "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "+
				"topologyKey: topology.kubernetes.io/zone, "+
				"labelSelector: {matchLabels: {app: d}}}]"),
			"d 4/4 fits",
		},
		"it does not avoid its old self": {[]sample.Part{small("a"), running("d-a", "a").OwnedBy("DaemonSet", "d").Label("app", "d")},
			workload("DaemonSet", "d", "", "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "+
				"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: d}}}]}}"), "d 1/1 fits"},
		"or makes it": {[]sample.Part{small("a"), small("b"), web("w-1", "b"), web("w-2", "b")},
			workload("DaemonSet", "d", "", "priorityClassName: system-node-critical"), "d 2/2 fits preempts"},
		"and may lose it": {
			[]sample.Part{small("a")},
			workload("DaemonSet", "d", "", "") + workload("Job", "j", "parallelism: 2", "priorityClassName: urgent") + urgent,
			"d 0/1 no_room fails; j 2/2 fits",
		},
		"a node alone asks about the installed ones": {[]sample.Part{small("a"), agent}, gpuNode, "agent 1/1 blocked fails"},
		"which take their room on it": {
			[]sample.Part{small("a").Cordon(), agent},
			strings.Replace(gpuNode, "NoSchedule", "PreferNoSchedule", 1) + workload("Deployment", "j", "replicas: 2", ""),
			"j 1/2 partly_blocked fails",
		},
	} {
		t.Run(name, func(t *testing.T) {
			view := story.Begin(c.cluster...).View()
			for range 2 { // the second time shows that the first changed nothing
				if got := outcomes(check(t, view, c.manifests)); got != c.want {
					t.Errorf("got  %s\nwant %s", got, c.want)
				}
			}
		})
	}
}

func TestCheckNamesThePoolsThatADaemonSetWouldMiss(t *testing.T) {
	view := story.Begin(sample.Node("a"), sample.NodePool("gpu").Taint("gpu=a:NoSchedule")).View()
	w := check(t, view, workload("DaemonSet", "d", "", "tolerations: [{key: own}]")).Workloads[0]
	describe := func(m api.Missed) string { return fmt.Sprint(m.Taints, m.Nodes, m.Pools) }
	story.Listed(t, w.Coverage.Missed, describe, "[gpu=a:NoSchedule] [] [gpu]")
	const want = "tolerations:\n- key: \"gpu\"\n  operator: Equal\n  value: \"a\"\n  effect: NoSchedule\n- key: \"own\""
	if w.Finding || w.Fixes[0].Text != want {
		t.Errorf("%+v", w)
	}
}

func TestEveryKindThatFailsAGateCanBeAccepted(t *testing.T) {
	for _, kind := range slices.Concat(simulate.CheckKinds(), simulate.WhatIfKinds()) {
		if !slices.ContainsFunc(report.AllKinds(), func(k report.KindInfo) bool { return k.Kind == kind }) {
			t.Errorf("accept does not know %s", kind)
		}
	}
}

func TestACustomKindReplacesThePodsOfTheWorkloadsThatItMade(t *testing.T) {
	const (
		template = "template: {spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 1}}}]}}"
		config   = "apiVersion: apps.openshift.io/v1\nkind: DeploymentConfig\nmetadata: {name: web}\nspec: {replicas: 1, " + template + "}"
		jobSet   = "apiVersion: jobset.x-k8s.io/v1alpha2\nkind: JobSet\nmetadata: {name: web}\n" +
			"spec: {replicatedJobs: [{template: {spec: {" + template + "}}}]}"
		ofJobSet = "jobset.sigs.k8s.io/jobset-name"
	)
	installed := func(kind, owner string) sample.PodBuilder {
		return sample.Pod("old").OwnedBy(kind, owner).On("a").Request("cpu", "1")
	}
	for name, c := range map[string]struct {
		pod       sample.PodBuilder
		manifests string
		replaces  int
	}{
		"a DeploymentConfig": {installed("ReplicationController", "web-3").Label("deploymentconfig", "web"), config, 1},
		"a JobSet":           {installed("Job", "web-workers-0").Label(ofJobSet, "web"), jobSet, 1},
		"another JobSet":     {installed("Job", "web-2-workers-0").Label(ofJobSet, "web-2"), jobSet, 0},
		"only a like name":   {installed("Job", "web-migrate").Label("app", "web"), jobSet, 0},
		"only the label":     {installed("Job", "other").Label(ofJobSet, "web"), jobSet, 0},
		"a built-in kind":    {installed("Deployment", "web-canary").Label("deployment", "web"), workload("Deployment", "web", "", ""), 0},
	} {
		got := check(t, story.Begin(sample.Node("a").Has("cpu", "1"), c.pod).View(), c.manifests).Workloads[0]
		if got.Replaces != c.replaces || got.Placed != c.replaces {
			t.Errorf("%s: it replaces %d and places %d, want %d", name, got.Replaces, got.Placed, c.replaces)
		}
	}
}
