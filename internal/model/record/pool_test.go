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
	text := fmt.Sprintf("kind %q; %s; resources %v;", p.Kind, p.Growth, p.Resources)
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
	return text + fmt.Sprintf("; size %v;", p.Size)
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
		`metadata: {name: hand-written}`: "may_add_node; resources [];",
		`metadata: {uid: stored}`:        "not_ready",
		`metadata: {uid: u}, status: {conditions: [{type: Ready, status: "True"}]}`: "may_add_node",
		`status: {conditions: [{type: Ready, status: Unknown}]}`:                    "not_ready",
		`metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`:                     "not_ready",
		`spec: {replicas: 0}`: "fixed",
		`spec: {limits: {cpu: 8}}, status: {resources: {cpu: "8"}}`:                "at_limit",
		`spec: {limits: {nodes: 2}}, status: {nodes: 2}`:                           "at_limit",
		`spec: {limits: {cpu: 0}}`:                                                 "at_limit",
		`spec: {limits: {nvidia.com/gpu: 0}}, status: {resources: {cpu: 4}}`:       "may_add_node; resources [cpu];",
		`spec: {limits: {nvidia.com/gpu: 8}}, status: {resources: {cpu: 4}}`:       "resources [cpu nvidia.com/gpu];",
		`spec: {template: {spec: {startupTaints: [{key: a, effect: NoExecute}]}}}`: "startup a:NoExecute;",

		`metadata: {name: gpu}, spec: {template: {metadata: {labels: {team: ml}}, spec: {
			nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: big}, requirements: [{key: cores, operator: Gte, values: ["4"], minValues: 2}]}}}`: "requires " +
			"karpenter.k8s.aws/ec2nodeclass:In:big karpenter.sh/initialized:In:true karpenter.sh/nodepool:In:gpu karpenter.sh/registered:In:true team:In:ml cores:Gte:4;",
	})
}

func TestMachines(t *testing.T) {
	annotated := func(annotations string) string {
		return "metadata: {annotations: {" + strings.NewReplacer(
			"MIN", "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size", "MAX", "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size",
			"CA/", "capacity.cluster-autoscaler.kubernetes.io/").Replace(annotations) + "}}"
	}
	const taints = `, spec: {template: {spec: {taints: [{key: a, value: spec, effect: NoSchedule}, {key: b, effect: NoExecute, propagation: OnInitialization}]}}}`
	checkPools(t, record.NewMachines("cluster.x-k8s.io", "MachineSet"), map[string]string{
		annotated(`MAX: "3"`):                                      `kind "MachineSet"; fixed`,
		annotated(`MIN: "0", MAX: "3"`):                            "may_add_node; resources [];",
		annotated(`MIN: "0", MAX: "3"`) + ", spec: {replicas: 3}":  "at_limit",
		`metadata: {ownerReferences: [{kind: MachineDeployment}]}`: `kind "";`,

		annotated(`CA/taints: "a=b:NoSchedule, c:NoExecute,broken,d:Sometimes"`) + taints: "taints a=b:NoSchedule c:NoExecute;",
		annotated(``) + taints: "startup b:NoExecute;",

		annotated(`CA/cpu: "4", CA/memory: 16G, CA/gpu-count: "2"`):                        "size [4 16G 2];",
		annotated(`CA/cpu: "4", CA/gpu-count: "1", CA/gpu-type: amd.com/gpu`):              "resources [amd.com/gpu cpu];",
		annotated(`machine.openshift.io/vCPU: "2", machine.openshift.io/memoryMb: "8192"`): "size [2 8Gi];",
		annotated(`CA/cpu: "1e-999999999"`):                                                "size [];",

		annotated(`CA/labels: "a=b"`) + `, spec: {template: {metadata: {labels: {machine: only, node-role.kubernetes.io/infra: ""}},
			spec: {metadata: {labels: {c: d}}}}}`: "requires a:In:b c:In:d node-role.kubernetes.io/infra:In:;",
	})
}
