package main

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

const (
	nodeCores    = 32
	nodeMemoryMi = 128 << 10
)

var (
	anHourAgo = metav1.NewTime(time.Now().Add(-time.Hour))
	aDayAgo   = metav1.NewTime(time.Now().Add(-24 * time.Hour))
)

// object is a comparable description of something in etcd.
type object interface {
	key() string
	value() []byte
}

func (c cluster) objects() map[string]object {
	all := make(map[string]object, len(c.nodes)+len(c.pods))
	add := func(objects ...object) {
		for _, o := range objects {
			all[o.key()] = o
		}
	}
	for _, n := range c.nodes {
		add(n, csiNode(n.name))
		if n.hasDevices {
			add(n.resourceSlice())
		}
	}
	for _, p := range c.pods {
		add(p)
		if p.kind == stateful {
			add(p.claim(), volume{p.claim()})
		}
		if p.ordinal == 0 && (p.kind == deployment || p.kind == stateful) {
			add(p.workloadObject())
		}
		// The API server makes its own.
		if p.namespace != metav1.NamespaceSystem {
			add(namespace(p.namespace))
		}
	}
	return all
}

// encode writes an object as the API server stores it.
func encode(apiVersion, kind string, object interface{ Marshal() ([]byte, error) }) []byte {
	raw, err := object.Marshal()
	utilruntime.Must(err)
	envelope, err := (&runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: apiVersion, Kind: kind}, Raw: raw}).Marshal()
	utilruntime.Must(err)
	return append([]byte("k8s\x00"), envelope...)
}

// digest and uid look random, yet stay the same when an object is written again.
func digest(of string) string {
	sum := sha256.Sum256([]byte(of))
	return hex.EncodeToString(sum[:])
}

func uid(of string) types.UID {
	d := digest(of)
	return types.UID(d[:8] + "-" + d[8:12] + "-" + d[12:16] + "-" + d[16:20] + "-" + d[20:32])
}

type namespace string

func (n namespace) key() string { return cachedNamespaces.prefix + string(n) }

func (n namespace) value() []byte {
	return encode("v1", "Namespace", &corev1.Namespace{
		ObjectMeta: metav1.ObjectMeta{Name: string(n), UID: uid(n.key()), CreationTimestamp: aDayAgo},
	})
}

func (n node) key() string { return cachedNodes.prefix + n.name }

func (n node) value() []byte {
	zone := zoneOf(n.index)
	room := corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewQuantity(nodeCores, resource.DecimalSI),
		corev1.ResourceMemory: mebibytes(nodeMemoryMi),
		corev1.ResourcePods:   *resource.NewQuantity(110, resource.DecimalSI),
	}
	ready := corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: aDayAgo}
	if n.down() {
		ready.Status = corev1.ConditionUnknown
		ready.LastTransitionTime = metav1.NewTime(n.lost)
	}
	o := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: n.name, UID: uid(n.key()), CreationTimestamp: aDayAgo, Labels: map[string]string{
			corev1.LabelHostname: n.name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
			corev1.LabelTopologyZone: zone, corev1.LabelInstanceTypeStable: "general-32", "pool": poolName(n.pool()),
		}},
		Spec:   corev1.NodeSpec{Taints: n.taints(), ProviderID: fmt.Sprintf("cloud:///%s/%s", zone, uid(n.name))},
		Status: corev1.NodeStatus{Capacity: room, Allocatable: room, Conditions: []corev1.NodeCondition{ready}},
	}
	if n.touches > 0 {
		o.Labels["example.com/touches"] = strconv.Itoa(n.touches)
	}
	for i := range 25 {
		image := fmt.Sprintf("registry.example/app-%d", i)
		o.Status.Images = append(o.Status.Images, corev1.ContainerImage{
			Names:     []string{image + "@sha256:" + digest(n.name+image)},
			SizeBytes: 1e8,
		})
	}
	o.ManagedFields = managedFields(fmt.Sprint("node", len(o.Spec.Taints) > 0), &o.Spec, &o.Status)
	return encode("v1", "Node", o)
}

func mebibytes(n int) resource.Quantity {
	return *resource.NewQuantity(int64(n)<<20, resource.BinarySI)
}

// managedByLayout saves working the entries out for each object, which would take longer than all the rest of a fill.
var managedByLayout sync.Map

// managedFields returns the entries for objects of one layout, that is with the same fields set.
func managedFields[Spec, Status any](layout string, spec *Spec, status *Status) []metav1.ManagedFieldsEntry {
	if entries, known := managedByLayout.Load(layout); known {
		return entries.([]metav1.ManagedFieldsEntry)
	}
	entry := func(manager, subresource, part string, value any) metav1.ManagedFieldsEntry {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(value)
		utilruntime.Must(err)
		raw, err := json.Marshal(fieldSet{"f:" + part: fieldsOf(content)})
		utilruntime.Must(err)
		fields := &metav1.FieldsV1{}
		utilruntime.Must(fields.UnmarshalJSON(raw))
		return metav1.ManagedFieldsEntry{
			Manager: manager, Subresource: subresource, Operation: metav1.ManagedFieldsOperationUpdate,
			APIVersion: "v1", Time: &aDayAgo, FieldsType: "FieldsV1", FieldsV1: fields,
		}
	}
	entries := []metav1.ManagedFieldsEntry{entry("kube-controller-manager", "", "spec", spec), entry("kubelet", "status", "status", status)}
	managedByLayout.Store(layout, entries)
	return entries
}

type fieldSet map[string]fieldSet

// fieldsOf names the fields that are set in decoded JSON. List items count where they have a name or a type.
func fieldsOf(value any) fieldSet {
	set := fieldSet{}
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			fields := fieldsOf(field)
			if _, isMap := field.(map[string]any); field != nil && field != "" && (!isMap || len(fields) > 0) {
				set["f:"+name] = fields
			}
		}
	case []any:
		for _, item := range value {
			fields, _ := item.(map[string]any)
			for _, key := range []string{"name", "type"} {
				if id, has := fields[key]; has {
					set[fmt.Sprintf("k:{%q:%q}", key, id)] = fieldsOf(item)
				}
			}
		}
	}
	return set
}
