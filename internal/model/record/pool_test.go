package record_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// described gives a pool's facts, each followed by a semicolon.
func described(p *record.Pool) string {
	growth, _ := p.GrowthFor(nil)
	text := fmt.Sprintf("kind %q; %s;", p.Kind, growth)
	for label, taints := range map[string][]corev1.Taint{"taints": p.Taints, "startup": p.StartupTaints} {
		text += " " + label
		for _, t := range taints {
			text += " " + t.ToString()
		}
		text += ";"
	}
	text += " requires"
	for _, r := range p.Requirements {
		text += fmt.Sprintf(" %s:%s:%s", r.Key, r.Operator, strings.Join(r.Values, ","))
	}
	return text + ";"
}

func checkPools[T any](t *testing.T, trim func(*T) *record.Pool, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		var object T
		if err := yaml.Unmarshal([]byte("{"+text+"}"), &object); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got := described(trim(&object)); !strings.Contains(got, want) {
			t.Errorf("%s\n got: %s\nwant: %s", text, got, want)
		}
	}
}

func TestNodePools(t *testing.T) {
	checkPools(t, record.NewNodePool, map[string]string{
		`metadata: {name: hand-written}`: "may_add_node;",
		`metadata: {uid: stored}`:        "not_ready",
		`metadata: {uid: u}, status: {conditions: [{type: Ready, status: "True"}]}`: "may_add_node",
		`status: {conditions: [{type: Ready, status: Unknown}]}`:                    "not_ready",
		`metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`:                     "not_ready",
		`spec: {replicas: 0}`: "fixed",
		`spec: {limits: {cpu: 8}}, status: {resources: {cpu: "8"}}`:                     "at_limit",
		`spec: {limits: {nodes: 2}}, status: {nodes: 2}`:                                "at_limit",
		`spec: {limits: {nodes: 2}}, status: {nodes: 1}`:                                "may_add_node",
		`spec: {limits: {nvidia.com/gpu: 4}}, status: {resources: {nvidia.com/gpu: 4}}`: "may_add_node",
		`spec: {limits: {nvidia.com/gpu: 4}}, status: {resources: {nvidia.com/gpu: 8}}`: "at_limit",
		`spec: {limits: {cpu: 0}}`:                                                      "at_limit",
		`spec: {limits: {nvidia.com/gpu: 0}}, status: {resources: {cpu: 4}}`:            "may_add_node;",
		`spec: {template: {spec: {startupTaints: [{key: a, effect: NoExecute}]}}}`:      "startup a:NoExecute;",

		`metadata: {name: gpu}, spec: {template: {metadata: {labels: {team: ml}}, spec: {
			nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: big}, ` +
			`requirements: [{key: cores, operator: Gte, values: ["4"], minValues: 2}]}}}`: "requires " +
			"karpenter.k8s.aws/ec2nodeclass:In:big karpenter.sh/initialized:In:true " +
			"karpenter.sh/nodepool:In:gpu karpenter.sh/registered:In:true team:In:ml cores:Gte:4;",
	})
}

func TestMachines(t *testing.T) {
	annotated := func(annotations string) string {
		return "metadata: {annotations: {" + strings.NewReplacer(
			"MIN", "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size",
			"MAX", "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size",
			"CA/", "capacity.cluster-autoscaler.kubernetes.io/").Replace(annotations) + "}}"
	}
	const taints = `, spec: {template: {spec: {taints: [{key: a, value: spec, effect: NoSchedule}, ` +
		`{key: b, effect: NoExecute, propagation: OnInitialization}]}}}`
	checkPools(t, record.NewMachines("cluster.x-k8s.io", "MachineSet"), map[string]string{
		annotated(`MAX: "3"`):                                     "may_add_node",
		annotated(`MAX: "3", cluster.x-k8s.io/paused: ""`):        "paused",
		annotated(`MIN: "0"`):                                     `kind "MachineSet"; fixed`,
		annotated(`MIN: "0", MAX: "3"`):                           "may_add_node;",
		annotated(`MIN: "0", MAX: "3"`) + ", spec: {replicas: 3}": "at_limit",

		annotated(`CA/taints: "a=b:NoSchedule, c:NoExecute,broken,d:Sometimes"`) + taints: "taints a=b:NoSchedule c:NoExecute b:NoExecute;",
		annotated(``) + taints: "startup b:NoExecute;",
		annotated(`CA/taints: "startup-taint.cluster-autoscaler.kubernetes.io/a:NoSchedule,` +
			`status-taint.cluster-autoscaler.kubernetes.io/b:NoSchedule"`): "taints;",

		annotated(`CA/labels: "a=b"`) + `, spec: {template: {metadata: {labels: {machine: only, node-role.kubernetes.io/infra: ""}},
			spec: {metadata: {labels: {c: d}}}}}`: "requires a:In:b c:In:d node-role.kubernetes.io/infra:In:;",
	})
}

func TestTheSizeOfMachines(t *testing.T) {
	const prefix = "capacity.cluster-autoscaler.kubernetes.io/"
	for _, c := range []struct {
		annotations map[string]string
		request     record.Amount
		want        record.RefusalCode
	}{
		{map[string]string{prefix + "cpu": "4"}, record.Amount{Name: "cpu", Value: 4000}, record.NoRefusal},
		{map[string]string{prefix + "cpu": "4"}, record.Amount{Name: "cpu", Value: 4001}, record.NodesTooSmall},
		{map[string]string{prefix + "cpu": "1e-999999999"}, record.Amount{Name: "cpu", Value: 4001}, record.NoRefusal},
		{map[string]string{"machine.openshift.io/memoryMb": "8192"}, record.Amount{Name: "memory", Value: 8<<30 + 1}, record.NodesTooSmall},
		{map[string]string{prefix + "gpu-count": "2"}, record.Amount{Name: "nvidia.com/gpu", Value: 3}, record.NodesTooSmall},
		{nil, record.Amount{Name: "nvidia.com/gpu", Value: 1}, record.NoRefusal},
		{
			map[string]string{prefix + "cpu": "4", prefix + "gpu-count": "1", prefix + "gpu-type": "amd.com/gpu"},
			record.Amount{Name: "nvidia.com/gpu", Value: 1}, record.ResourceAbsent,
		},
	} {
		var m record.Machines
		m.Annotations = c.annotations
		pool := record.NewMachines("cluster.x-k8s.io", "MachineSet")(&m)
		if got := pool.SizeRefusal(record.Amounts{c.request}); got.Code != c.want {
			t.Errorf("%v refuses %v with %+v, want the code %d", c.annotations, c.request, got, c.want)
		}
	}
}
