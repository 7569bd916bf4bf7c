package dump

import (
	"bytes"
	"cmp"
	"hash/crc64"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An identity names an object as errors do: "pod shop/web-1".
type identity string

func identify(kind, namespace, name string) identity {
	if kind == "Node" || kind == "Pod" {
		kind = strings.ToLower(kind)
	}
	switch {
	case name == "":
		return identity(kind)
	case kind != "node":
		name = cmp.Or(namespace, metav1.NamespaceDefault) + "/" + name
	}
	return identity(kind + " " + printable(name))
}

const controllerManagerLease identity = "Lease kube-system/kube-controller-manager"

type sighting struct {
	place
	checksum uint64
}

// accept hands an object to the sink, unless it has had the same one before.
func (l *loader) accept(o object) error {
	l.recognised++
	if o.value == nil {
		if strings.HasSuffix(o.kind, "List") {
			return l.readJSON(newInput(o.place, bytes.NewReader(o.text)))
		}
		if len(l.passedOver) < 100 {
			l.passedOver[o.kind] = true
		}
		return nil
	}
	id := identify(o.kind, o.value.GetNamespace(), o.value.GetName())
	if o.kind == "Lease" && id != controllerManagerLease {
		return nil
	}
	sum, err := checksum(o.value)
	if err != nil {
		return o.errorf("%s: %w", id, err)
	}
	if first, ok := l.seen[id]; ok {
		if first.checksum != sum {
			return o.errorf("%s: differs from the one at %s; keep only one of them", id, first.place)
		}
		return nil
	}
	if len(l.seen) == maxObjects {
		return o.errorf("more than the limit of %d objects", maxObjects)
	}
	l.seen[id] = sighting{o.place, sum}

	l.noteMeta(o.value)
	switch value := o.value.(type) {
	case *corev1.Node:
		l.noteNode(value)
		l.sink.Node(value)
	case *corev1.Pod:
		l.notePod(value)
		l.sink.Pod(value)
	case *appsv1.DaemonSet:
		l.sink.DaemonSet(value)
	case *coordinationv1.Lease:
		l.note((*metav1.Time)(value.Spec.AcquireTime), (*metav1.Time)(value.Spec.RenewTime))
		l.sink.Lease(value)
		return nil
	}
	l.usable++
	return nil
}

// checksum leaves out managedFields, which kubectl hides and the raw API shows.
func checksum(value apiObject) (uint64, error) {
	managed := value.GetManagedFields()
	defer value.SetManagedFields(managed)
	value.SetManagedFields(nil)
	encoded, err := value.Marshal()
	return crc64.Checksum(encoded, crc64.MakeTable(crc64.ECMA)), err
}

// note keeps the newest of the moments that had passed when the dump was made.
func (l *loader) note(moments ...*metav1.Time) {
	for _, moment := range moments {
		if moment != nil && moment.After(l.newest) {
			l.newest = moment.Time
		}
	}
}

func (l *loader) noteMeta(meta metav1.Object) {
	l.note(new(meta.GetCreationTimestamp()))
	for _, entry := range meta.GetManagedFields() {
		l.note(entry.Time)
	}
	// deletionTimestamp is the end of the grace period; only its start has surely passed.
	if end, grace := meta.GetDeletionTimestamp(), meta.GetDeletionGracePeriodSeconds(); end != nil && grace != nil {
		if start := time.Unix(end.Unix()-*grace, 0); !start.After(end.Time) {
			l.note(&metav1.Time{Time: start})
		}
	}
}

func (l *loader) noteNode(node *corev1.Node) {
	for _, taint := range node.Spec.Taints {
		l.note(taint.TimeAdded)
	}
	for _, condition := range node.Status.Conditions {
		l.note(&condition.LastHeartbeatTime, &condition.LastTransitionTime)
	}
}

func (l *loader) notePod(pod *corev1.Pod) {
	l.note(pod.Status.StartTime)
	for _, condition := range pod.Status.Conditions {
		l.note(&condition.LastTransitionTime)
	}
	for i := range pod.Status.ContainerStatuses {
		state := pod.Status.ContainerStatuses[i].State
		if state.Running != nil {
			l.note(&state.Running.StartedAt)
		}
		if state.Terminated != nil {
			l.note(&state.Terminated.FinishedAt)
		}
	}
}
