package text_test

import (
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func TestCheckInfersTheAdmissionPlugins(t *testing.T) {
	const gpu = "nvidia.com/gpu"
	gpuNode := func(label string) sample.NodeBuilder {
		return sample.Node("gpu").Label(label, "x").Has(gpu, "4").Taint(gpu + "=present:NoSchedule")
	}
	gpuPod := func(name string) sample.PodBuilder { return sample.Pod(name).Request(gpu, "1").On("gpu") }
	annotated := func(key, value string) sample.Part {
		meta := metav1.ObjectMeta{Name: "default", Annotations: map[string]string{key: value}}
		return sample.Objects(&corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: meta})
	}
	older := func(p sample.PodBuilder) sample.PodBuilder {
		p.CreationTimestamp = metav1.NewTime(story.Second(-99))
		return p
	}
	newer := func(p sample.PodBuilder) sample.PodBuilder {
		p.CreationTimestamp = metav1.NewTime(story.Second(-9))
		return p
	}
	var (
		web      = workload("Deployment", "web", "", "")
		training = strings.Replace(web, "cpu: 1", gpu+": 1", 1)
		compares = workload("Deployment", "web", "", "tolerations: [{key: sla, operator: Gt, value: '900'}]")
		team     = sample.Node("team").Label("role", "infra").Taint("team=a:NoSchedule")
		defaults = annotated(record.DefaultTolerationsAnnotation, `[{"key":"team","value":"a"}]`)
		selector = annotated(record.NodeSelectorAnnotation, "role=infra")
		given    = gpuPod("given").Admitted().Tolerate(gpu + ":NoSchedule")
		compared = sample.Pod("compared")
	)
	compared.Spec.Tolerations = []corev1.Toleration{{Key: "sla", Operator: corev1.TolerationOpLt, Value: "1"}}
	limitRange := func(item string) string {
		return "---\nkind: LimitRange\nmetadata: {name: lr}\nspec: {limits: [" + item + "]}\n"
	}
	for name, c := range map[string]struct {
		cluster   []sample.Part
		manifests string
		said      map[manifest.Plugin]bool
		verdict   string
		says      string
	}{
		"a provider": {
			[]sample.Part{gpuNode("eks.amazonaws.com/nodegroup")},
			training,
			nil,
			"fits",
			"on: the nodes' labels show that this is EKS. If that is wrong, pass --admission=-Ext",
		},
		"no sign": {[]sample.Part{gpuNode("a")}, training, nil, "blocked", "off: that is the default"},
		"the flag": {
			[]sample.Part{gpuNode("a")},
			training,
			map[manifest.Plugin]bool{manifest.ExtendedResourceToleration: true},
			"fits",
			"",
		},
		"the flag overrules a pod": {
			[]sample.Part{gpuNode("a"), given},
			training,
			map[manifest.Plugin]bool{manifest.ExtendedResourceToleration: false},
			"blocked",
			"",
		},
		"a pod that was given the toleration": {
			[]sample.Part{gpuNode("a"), given},
			training,
			nil,
			"fits",
			"on: the tolerations of the installed pods",
		},
		"one that brought its own": {
			[]sample.Part{gpuNode("a"), gpuPod("own").Tolerate(gpu + ":NoSchedule").Admitted()},
			training,
			nil,
			"blocked",
			"off: that is the default",
		},
		"one that lacks it, on a provider": {
			[]sample.Part{gpuNode("eks.amazonaws.com/nodegroup"), gpuPod("bare").Admitted()},
			training,
			nil,
			"blocked",
			"off: the tolerations",
		},
		"the newest pod counts": {
			[]sample.Part{
				gpuNode("a"),
				older(gpuPod("bare").Admitted()),
				newer(gpuPod("new").Admitted().Tolerate(gpu + ":NoSchedule")),
			},
			training,
			nil,
			"fits",
			"on: the",
		},

		"default tolerations": {[]sample.Part{team, defaults}, web, nil, "fits", "on: a namespace has its annotation"},
		"which GKE does not apply": {
			[]sample.Part{team, gpuNode("cloud.google.com/gke-nodepool"), defaults},
			web,
			nil,
			"blocked",
			"off: the nodes' labels show that this is GKE",
		},
		"a manifest leaves them be": {
			[]sample.Part{team, defaults},
			web + "---\nkind: Namespace\nmetadata: {name: default}",
			nil,
			"fits",
			"PodTolerationRestriction",
		},
		"allowed tolerations": {
			[]sample.Part{sample.Node("a"), annotated(record.AllowedTolerationsAnnotation, `[{"key":"team"}]`)},
			web,
			nil,
			"refused",
			"namespace default does not allow their toleration of node.kubernetes.io/not-ready",
		},
		"a node selector": {[]sample.Part{team, sample.Node("a"), selector}, web, nil, "blocked", "PodNodeSelector"},
		"OpenShift's": {
			[]sample.Part{team, sample.Node("a"), annotated(record.OpenShiftNodeSelectorAnnotation, "role=infra")},
			web,
			nil,
			"blocked",
			"PodNodeSelector",
		},
		"one in the files": {
			[]sample.Part{team, sample.Node("a")},
			web + "---\nkind: Namespace\nmetadata: {name: default, annotations: {" + record.NodeSelectorAnnotation + ": role=infra}}",
			nil,
			"blocked",
			"PodNodeSelector",
		},
		"one that conflicts": {
			[]sample.Part{team, selector},
			workload("Job", "j", "", "nodeSelector: {role: web}"),
			nil,
			"refused",
			"conflicts with that of namespace default over role",
		},
		"a DaemonSet's controller does not see it": {[]sample.Part{sample.Node("b").Label("role", "infra"), sample.Node("a"), selector},
			workload("DaemonSet", "d", "", ""), nil, "no_matching_node", "would stay pending on a."},

		"Gt":         {[]sample.Part{sample.Node("a")}, compares, nil, "refused", "--admission=TaintTolerationComparisonOperators"},
		"Gt, in use": {[]sample.Part{sample.Node("a"), compared}, compares, nil, "fits", "on: the tolerations"},
		"over a maximum": {
			[]sample.Part{sample.Node("a")},
			web + limitRange("{type: Pod, max: {cpu: 500m}}"),
			nil,
			"refused",
			"LimitRange lr needs the pod to have a cpu limit of at most 500m",
		},
		"over a default limit": {
			[]sample.Part{sample.Node("a")},
			strings.Replace(web, "limits", "requests", 1) + limitRange("{type: Container, default: {cpu: 500m}}"),
			nil,
			"refused",
			"a cpu limit of 500m, which is below its request",
		},
	} {
		t.Run(name, func(t *testing.T) {
			view := story.Begin(c.cluster...).View()
			got := story.Must(text.AnswerCheck(t.Context(), view, manifestsOf(c.manifests), manifest.Admission{Plugins: c.said}, 0))
			w := got.Workloads[0]
			words := w.Summary + strings.Join(got.Notes, " ")
			if string(w.Verdict) != c.verdict || w.Finding == (c.verdict == "fits") || !strings.Contains(words, c.says) {
				t.Errorf("%s, finding %t: %s", w.Verdict, w.Finding, words)
			}
			if c.said != nil && strings.Contains(words, "--admission") {
				t.Errorf("what the user said is no assumption: %s", words)
			}
		})
	}
}

func TestPreemptingAndUnreadKindsFailOnlyAGateThatNamesThem(t *testing.T) {
	view := story.Begin(sample.Node("a").Has("cpu", "1"), sample.Pod("idle").On("a").Request("cpu", "1")).View()
	got := check(t, view, workload("Deployment", "web", "", "priorityClassName: system-node-critical")+
		"---\napiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: db}")
	want := map[report.Kind]int{report.PodsPreempted: 1, report.NotRead: 1}
	if got.Findings != 0 || !maps.Equal(got.Kinds, want) || len(got.NotRead) != 1 || got.NotRead[0].Kind != "Cluster" {
		t.Errorf("%+v", got)
	}
}

func TestCheckFailsOnAdmissionThatIsWithheld(t *testing.T) {
	var noLimitRanges, noClasses manifest.Admission
	noLimitRanges.LimitRanges.Withheld = true
	noClasses.PriorityClasses.Withheld = true
	pluginOff := noLimitRanges
	pluginOff.Plugins = map[manifest.Plugin]bool{manifest.LimitRanger: false}

	roomy := sample.Of(sample.Node("a"))
	placeholder := sample.Pod("placeholder").On("a").Request("cpu", "1")
	placeholder.Spec.Priority = new(int32(-10))
	full := sample.Of(sample.Node("a").Has("cpu", "1"), placeholder)
	web := workload("Deployment", "web", "", "")
	for name, c := range map[string]struct {
		cluster         sample.Cluster
		installed       manifest.Admission
		manifests, want string
	}{
		"LimitRanges":              {roomy, noLimitRanges, web, "web 1/1 undetermined fails"},
		"with their plugin off":    {roomy, pluginOff, web, "web 1/1 fits"},
		"with no pod to refuse":    {roomy, noLimitRanges, workload("Deployment", "web", "replicas: 0", ""), "web 0/0 fits"},
		"files saved by hand":      {roomy, manifest.Admission{}, web, "web 1/1 fits"},
		"a priority with no say":   {roomy, noClasses, web, "web 1/1 fits"},
		"a priority that preempts": {full, noClasses, web, "web 1/1 undetermined fails preempts"},
		"a class, beside a pool": {sample.Of(sample.NodePool("spare")), noClasses,
			workload("Deployment", "web", "", "priorityClassName: urgent"), "web 0/1 undetermined fails pool"},
	} {
		got := story.Must(text.AnswerCheck(t.Context(), story.Begin(c.cluster).View(), manifestsOf(c.manifests), c.installed, 0))
		if outcomes(got) != c.want {
			t.Errorf("%s: got %q, want %q", name, outcomes(got), c.want)
		}
	}
}
