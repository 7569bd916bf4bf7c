package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/rest"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var admissionSeed = flag.Uint64("admission-seed", 1, "the seed of the pods that are put through admission")

const pluginObjects = `
{apiVersion: v1, kind: Namespace, metadata: {name: plain}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: selecting, annotations: {scheduler.alpha.kubernetes.io/node-selector: "role=infra,tier=1"}}}
---
apiVersion: v1
kind: Namespace
metadata:
  name: tolerating
  annotations:
    scheduler.alpha.kubernetes.io/defaultTolerations: >
      [{"key":"team","operator":"Equal","value":"a","effect":"NoSchedule"}, {"key":"node.kubernetes.io/unreachable","operator":"Exists"}]
---
apiVersion: v1
kind: Namespace
metadata:
  name: restricted
  annotations:
    scheduler.alpha.kubernetes.io/tolerationsWhitelist: >
      [{"key":"team","operator":"Equal","value":"a"}, {"key":"node.kubernetes.io/memory-pressure","operator":"Exists"},
       {"key":"node.kubernetes.io/not-ready","operator":"Exists"},
       {"key":"node.kubernetes.io/unreachable","operator":"Exists","effect":"NoExecute","tolerationSeconds":300}]
---
{apiVersion: v1, kind: Namespace, metadata: {name: garbled, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: "team=a"}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: containers}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: a, namespace: containers}
spec: {limits: [{type: Container, default: {cpu: 1}, min: {cpu: 200m}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 2}}]}
---
{apiVersion: v1, kind: Namespace, metadata: {name: pods}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: a, namespace: pods}, spec: {limits: [{type: Pod, min: {cpu: 500m}, max: {cpu: 3}}]}}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 250m}}
scheduling: {nodeSelector: {role: sandbox}, tolerations: [{key: team, operator: Exists}]}
`

// Nothing tells the admitter which plugins are on: it has to see that in the one pod that is installed.
func TestPluginsAreInferredAndAdmitAsTheAPIServersDo(t *testing.T) {
	t.Parallel()
	for name, plugins := range map[string]string{
		"off": "LimitRanger",
		"on":  "ExtendedResourceToleration,PodTolerationRestriction,PodNodeSelector",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plane := harness.StartControlPlane(t, harness.Options{APIServerFlags: []string{"--enable-admission-plugins=" + plugins}})
			plane.Kubectl(t, "create", "-f", harness.WriteFile(t, "objects.yaml", pluginObjects))
			plane.Apply(t, sample.Pod("plain/witness").Request("cpu", "1").Request("example.com/gpu", "1"))
			admitter := admitterOf(t, plane)
			for i, a := range admitter.Assumptions {
				switch a.Plugin {
				case manifest.ExtendedResourceToleration, manifest.PodTolerationRestriction:
					if a.On != (name == "on") || a.Evidence != manifest.FromPods {
						t.Fatalf("%+v", a)
					}
				case manifest.PodNodeSelector:
					// No pod can show this one, so an annotation without its plugin takes --admission.
					if !a.On || a.Evidence != manifest.FromAnnotation {
						t.Fatalf("%+v", a)
					}
					admitter.Assumptions[i].On = name == "on"
				}
			}
			reasons := compareAdmission(t, plane, admitter)
			if want := map[string]int{"off": 6, "on": 9}[name]; len(reasons) < want {
				t.Errorf("only these reasons to refuse a pod came up: %v", reasons)
			}
		})
	}
}

func compareAdmission(t *testing.T, plane *harness.ControlPlane, admitter *manifest.Admitter) map[manifest.RefusalReason]int {
	client, err := rest.HTTPClientFor(plane.Config)
	must(t, err)
	random := rand.New(rand.NewPCG(*admissionSeed, 0))
	reasons := map[manifest.RefusalReason]int{}
	for range 500 {
		pod := randomPod(random)
		written, err := json.Marshal(pod)
		must(t, err)
		dryRun := plane.URL + "/api/v1/namespaces/" + pod.Namespace + "/pods?dryRun=All"
		answer, err := client.Post(dryRun, "application/json", bytes.NewReader(written))
		must(t, err)
		body, err := io.ReadAll(answer.Body)
		must(t, errors.Join(err, answer.Body.Close()))

		refusal := admitter.Admit(pod).Refusal
		switch {
		case (refusal == nil) != (answer.StatusCode == http.StatusCreated):
			t.Fatalf("%s\nhere: %+v\nthere: %s", written, refusal, body)
		case refusal != nil:
			reasons[refusal.Reason]++
			continue
		}
		var want corev1.Pod
		must(t, json.Unmarshal(body, &want))
		if diff := cmp.Diff(effective(&want), effective(pod)); diff != "" {
			t.Fatalf("%s\n(-real +here)\n%s", written, diff)
		}
	}
	return reasons
}

// effective is what the scheduler and the taint controller make of a pod. Tolerations that change nothing may differ.
func effective(pod *corev1.Pod) []string {
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	facts := []string{fmt.Sprint(pod.Spec.NodeSelector), requests.Cpu().String()}
	tolerations := taint.NewTolerations(pod.Spec.Tolerations)
	keys := []string{"team", "example.com/gpu", corev1.TaintNodeMemoryPressure, corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady}
	for _, key := range keys {
		for _, value := range []string{"a", "b"} {
			tolerated := tolerations.First(&corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffectNoSchedule}) != nil
			facts = append(facts, fmt.Sprint(key, value, tolerated))
			if first := tolerations.First(&corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffectNoExecute}); first != nil {
				facts = append(facts, key+value+taint.DescribePeriod(first))
			}
		}
	}
	return facts
}

func randomPod(random *rand.Rand) *corev1.Pod {
	oneOf := func(words ...string) string { return words[random.IntN(len(words))] }
	namespace := oneOf("plain", "selecting", "tolerating", "restricted", "restricted", "garbled", "containers", "containers", "pods")
	p := sample.Pod(namespace + "/new")
	spec := &p.Spec
	if random.IntN(3) == 0 {
		spec.Containers = append(spec.Containers, corev1.Container{Name: "second", Image: "app"})
	}
	if random.IntN(4) == 0 {
		spec.InitContainers = []corev1.Container{{Name: "first", Image: "app"}}
	}
	amounts := []string{"100m", "500m", "1", "1500m", "3"}
	for _, list := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range list {
			r := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
			request := random.IntN(len(amounts))
			limit := request + random.IntN(len(amounts)-request)
			if random.IntN(3) > 0 {
				r.Requests[corev1.ResourceCPU] = resource.MustParse(amounts[request])
			}
			if random.IntN(2) > 0 {
				r.Limits[corev1.ResourceCPU] = resource.MustParse(amounts[limit])
			}
			if random.IntN(6) == 0 {
				r.Limits["example.com/gpu"] = resource.MustParse("1")
			}
			list[i].Resources = r
		}
	}
	tolerations := []corev1.Toleration{
		{Operator: "Exists"}, {Key: "team", Operator: "Exists"}, {Key: "team", Value: "a"},
		{Key: "team", Operator: "Equal", Value: "a", Effect: "NoSchedule"}, {Key: "team", Operator: "Equal", Value: "b"},
		{Key: "team", Operator: "Equal", Value: "a", Effect: "NoExecute", TolerationSeconds: new(int64(5))},
		{Key: "example.com/gpu", Operator: "Equal", Value: "a", Effect: "NoSchedule"}, {Key: "sla", Operator: "Gt", Value: "900"},
		{Key: corev1.TaintNodeUnreachable, Operator: "Exists", Effect: "NoExecute", TolerationSeconds: new(int64(60))},
		{Key: corev1.TaintNodeUnreachable, Operator: "Exists", Effect: "NoExecute", TolerationSeconds: new(int64(600))},
	}
	for range random.IntN(3) {
		spec.Tolerations = append(spec.Tolerations, tolerations[random.IntN(len(tolerations))])
	}
	if random.IntN(3) == 0 {
		p.Select("role", oneOf("infra", "web"))
	}
	if random.IntN(5) == 0 {
		spec.RuntimeClassName = new("sandbox")
	}
	return p.Pod
}
