package sample

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// PoolBuilder changes its Karpenter NodePool in place.
type PoolBuilder struct{ *unstructured.Unstructured }

// NodePool starts a pool that is ready, with no taints and no requirements.
func NodePool(name string) PoolBuilder {
	p := PoolBuilder{&unstructured.Unstructured{}}
	p.SetAPIVersion("karpenter.sh/v1")
	p.SetKind("NodePool")
	p.Set(named("nodepool", name), "metadata")
	class := map[string]string{"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}
	p.Set(class, "spec", "template", "spec", "nodeClassRef")
	return p.Ready(corev1.ConditionTrue)
}

// Ready sets the condition of that name.
func (p PoolBuilder) Ready(status corev1.ConditionStatus) PoolBuilder {
	return p.Set([]map[string]string{{"type": "Ready", "status": string(status)}}, "status", "conditions")
}

// Label sets a label of the pool's nodes.
func (p PoolBuilder) Label(key, value string) PoolBuilder {
	return p.Set(value, "spec", "template", "metadata", "labels", key)
}

// Taint adds taints, written as key[=value]:Effect, to the pool's nodes.
func (p PoolBuilder) Taint(specs ...string) PoolBuilder { return p.addTaints("taints", specs) }

// StartupTaint is Taint for those that something removes once the node is up.
func (p PoolBuilder) StartupTaint(specs ...string) PoolBuilder {
	return p.addTaints("startupTaints", specs)
}

// Require adds a requirement. Karpenter has the operators Gte and Lte too.
func (p PoolBuilder) Require(key string, operator corev1.NodeSelectorOperator, values ...string) PoolBuilder {
	return p.add("requirements", corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: values})
}

// Set puts a value, as it encodes in JSON, at a path.
func (p PoolBuilder) Set(value any, path ...string) PoolBuilder {
	encoded, err := json.Marshal(value)
	utilruntime.Must(err)
	var plain any
	utilruntime.Must(utiljson.Unmarshal(encoded, &plain))
	utilruntime.Must(unstructured.SetNestedField(p.Object, plain, path...))
	return p
}

func (p PoolBuilder) addTaints(field string, specs []string) PoolBuilder {
	for _, spec := range specs {
		p.add(field, Taint(spec))
	}
	return p
}

func (p PoolBuilder) add(field string, item any) PoolBuilder {
	path := []string{"spec", "template", "spec", field}
	list, _, err := unstructured.NestedSlice(p.Object, path...)
	utilruntime.Must(err)
	return p.Set(append(list, item), path...)
}

func (p PoolBuilder) addTo(c *Cluster) { Objects(p.Unstructured).addTo(c) }

// RequireAtLeast adds a requirement that any value meets, with minValues.
func (p PoolBuilder) RequireAtLeast(values int, key string) PoolBuilder {
	return p.add("requirements", struct {
		corev1.NodeSelectorRequirement
		MinValues int `json:"minValues"`
	}{corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpExists}, values})
}

// Limit sets one of a NodePool's limits.
func (p PoolBuilder) Limit(resource, quantity string) PoolBuilder {
	return p.Set(quantity, "spec", "limits", resource)
}

// Launched says how much of a resource a NodePool's nodes have.
func (p PoolBuilder) Launched(resource, quantity string) PoolBuilder {
	return p.Set(quantity, "status", "resources", resource)
}
