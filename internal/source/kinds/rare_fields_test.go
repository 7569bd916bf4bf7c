package kinds

import (
	"errors"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/taint-exporter/taint-exporter/internal/source/wire"
)

const restartsAll = "{name: a, restartPolicyRules: [{action: RestartAllContainers}]}"

// rareObjects have fields that change a record only in a combination that the random objects do not hit.
var rareObjects = []struct {
	name     string
	kind     Kind
	manifest string
}{
	{"a container that restarts all", pods, "spec: {containers: [" + restartsAll + "]}"},
	{"an init container that restarts all", pods, "spec: {initContainers: [" + restartsAll + "]}"},
	{"a claim that was made from a template", pods, `
spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: one-gpu}]}
status: {resourceClaimStatuses: [{name: gpu, resourceClaimName: web-gpu-x7k2p}]}`},
	{"rejected by its kubelet", pods, `
spec: {nodeName: a}
status: {phase: Failed, reason: TaintToleration}`},
	{"evicted by a taint", pods, `
status: {conditions: [{type: DisruptionTarget, status: "True", reason: DeletionByTaintManager}]}`},
	{"a resize that is infeasible", pods, `
spec: {containers: [{name: a, resources: {requests: {cpu: 64}}}]}
status:
  conditions: [{type: PodResizePending, status: "True", reason: Infeasible}]
  containerStatuses: [{name: a, allocatedResources: {cpu: 1}, resources: {requests: {cpu: 1}}}]`},

	{"a container that restarts all", daemonSets, "spec: {template: {spec: {containers: [" + restartsAll + "]}}}"},
	{"an init container that restarts all", daemonSets, "spec: {template: {spec: {initContainers: [" + restartsAll + "]}}}"},

	{"made by Cluster API", nodes, `
metadata:
  annotations:
    cluster.x-k8s.io/cluster-name: tenant
    cluster.x-k8s.io/cluster-namespace: fleet
    cluster.x-k8s.io/owner-kind: MachinePool
    cluster.x-k8s.io/owner-name: workers`},
	{"made by OpenShift", nodes, "metadata: {annotations: {machine.openshift.io/machine: machines/workers-x7k2p}}"},

	{"rolled out", deployments, `
status: {conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}`},
	{"scaled from zero for the first time", deployments, `
metadata: {generation: 2, creationTimestamp: "2026-01-01T10:00:00Z"}
status:
  conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable, lastUpdateTime: "2026-01-01T10:00:00Z"}]`},

	{"available", volumes, `
spec: {capacity: {storage: 10Gi}}
status: {phase: Available}`},
	{"on a local disk", volumes, "spec: {local: {path: /data}}"},

	{"with no maximum volume size", csiCapacities, "capacity: 10Gi"},
}

// checkManifest puts one object through the comparisons that the random ones go through.
func (k Kind) checkManifest(t *testing.T, manifest string) error {
	source := k.NewDecoder()
	if err := yaml.UnmarshalStrict([]byte(manifest), source.Object); err != nil {
		t.Fatal(err)
	}
	masked := k.NewDecoder()
	if err := k.compareDecoders(masked, encoded(t, source.Object)); err != nil {
		return err
	}
	return k.compareSaved(masked)
}

func TestMasksHoldWhatRecordsRarelyRead(t *testing.T) {
	for _, c := range rareObjects {
		t.Run(c.kind.Name()+"/"+c.name, func(t *testing.T) {
			if err := c.kind.checkManifest(t, c.manifest); err != nil {
				t.Error(err)
			}
		})
	}
}

// checkInformerFields looks for what an informer reads of every kind, whether or not the record has it.
func (k Kind) checkInformerFields(t *testing.T) error {
	source := k.NewDecoder().Object
	source.SetNamespace("shop")
	source.SetName("web")
	source.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})

	reader, err := wire.NewReader(runtime.ContentTypeProtobuf, nil)
	if err != nil {
		t.Fatal(err)
	}
	masked := k.NewDecoder()
	if err := masked.Decode(reader, encoded(t, source)); err != nil {
		return err
	}
	got := masked.Object
	if got.GetNamespace() != "shop" || got.GetName() != "web" {
		return fmt.Errorf("the mask turns shop/web into %s/%s", got.GetNamespace(), got.GetName())
	}
	if got.GetAnnotations()[metav1.InitialEventsAnnotationKey] != "true" {
		return errors.New("the mask drops the annotation that ends a streamed list")
	}
	return nil
}

func TestMasksHoldWhatInformersRead(t *testing.T) {
	for _, k := range All {
		if k.NewDecoder().Mask == nil {
			continue
		}
		if err := k.checkInformerFields(t); err != nil {
			t.Errorf("%s: %v", k.Name(), err)
		}
	}
}
