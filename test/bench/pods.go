package main

import (
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const templateHash = "6d4cf56db6"

func (p pod) owner() metav1.OwnerReference {
	version := "apps/v1"
	kind := "ReplicaSet"
	name := p.workload + "-" + templateHash
	switch p.kind {
	case daemon:
		kind = "DaemonSet"
		name = p.workload
	case stateful:
		kind = "StatefulSet"
		name = p.workload
	case job:
		version = "batch/v1"
		kind = "Job"
		name = fmt.Sprintf("%s-run%d", p.workload, p.ordinal)
	}
	return metav1.OwnerReference{APIVersion: version, Kind: kind, Name: name, UID: uid(name), Controller: new(true)}
}

func (p pod) name() string {
	if p.kind == stateful {
		return fmt.Sprint(p.workload, "-", p.ordinal)
	}
	return fmt.Sprintf("%s-%06x", p.owner().Name, p.serial)
}

// labels are the template's, and those that the pod's controller adds.
func (p pod) labels() map[string]string {
	labels := map[string]string{"app": p.workload, "team": p.namespace}
	switch hash := digest(p.workload)[:10]; p.kind {
	case deployment:
		labels[appsv1.DefaultDeploymentUniqueLabelKey] = templateHash
	case daemon:
		labels[appsv1.ControllerRevisionHashLabelKey] = hash
		labels["pod-template-generation"] = "1"
	case stateful:
		labels[appsv1.ControllerRevisionHashLabelKey] = p.workload + "-" + hash
		labels[appsv1.StatefulSetPodNameLabel] = p.name()
		labels[appsv1.PodIndexLabel] = strconv.Itoa(p.ordinal)
	case job:
		owner := p.owner()
		for _, prefix := range []string{"", "batch.kubernetes.io/"} {
			labels[prefix+"job-name"] = owner.Name
			labels[prefix+"controller-uid"] = string(owner.UID)
		}
	}
	return labels
}

func (p pod) key() string { return cachedPods.prefix + p.namespace + "/" + p.name() }

// value is a pod of about 5 KB, with two containers.
func (p pod) value() []byte {
	o := &corev1.Pod{Spec: p.spec(), ObjectMeta: metav1.ObjectMeta{
		Namespace: p.namespace, Name: p.name(), UID: uid(p.key()), CreationTimestamp: anHourAgo,
		Labels:          p.labels(),
		Annotations:     map[string]string{"checksum/config": digest(p.name())},
		OwnerReferences: []metav1.OwnerReference{p.owner()},
	}}
	o.Status = p.status(o.Spec.Containers)
	layout := fmt.Sprint("pod", p.node != "", p.pool != "", p.pinnedTo != "", p.avoids != "", p.memoryMi > 0, p.evicted,
		p.kind, p.spread, p.apart)
	o.ManagedFields = managedFields(layout, &o.Spec, &o.Status)
	o.Spec.NodeName = p.node // Only now, since a scheduler's binding leaves no managed field.
	return encode("v1", "Pod", o)
}

func (p pod) spec() corev1.PodSpec {
	spec := corev1.PodSpec{
		Tolerations: p.tolerations(), Affinity: p.affinity(),
		Containers: []corev1.Container{p.container("app"), p.container("proxy")},
		Volumes: []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: p.workload}},
		}}},
	}
	if p.pool != "" {
		spec.NodeSelector = map[string]string{"pool": p.pool}
	}
	if p.spread {
		spec.TopologySpreadConstraints = overZones(p.workload)
	}
	if p.kind == stateful {
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: "data", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: p.claim().name},
		}})
	}
	if p.memoryMi > 0 {
		spec.Containers[0].Resources = corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceMemory: mebibytes(p.memoryMi)},
		}
		spec.Containers[1].Resources = corev1.ResourceRequirements{}
	}
	return spec
}

func (p pod) container(name string) corev1.Container {
	c := corev1.Container{
		Name:  name,
		Image: "registry.example/" + p.workload + "/" + name + ":1.4.2",
		Args:  []string{"--port=8080", "--log-level=info"},
		Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8080, Protocol: corev1.ProtocolTCP}},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{
				corev1.ResourceCPU:    *resource.NewMilliQuantity(250, resource.DecimalSI),
				corev1.ResourceMemory: mebibytes(256),
			},
			Limits: corev1.ResourceList{corev1.ResourceMemory: mebibytes(512)},
		},
		ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: "/ready", Port: intstr.FromInt32(8080)},
		}},
		VolumeMounts: []corev1.VolumeMount{{Name: "config", MountPath: "/etc/app"}},
	}
	for i := range 8 {
		c.Env = append(c.Env, corev1.EnvVar{Name: "SETTING_" + strconv.Itoa(i), Value: p.workload + "-value-" + strconv.Itoa(i)})
	}
	return c
}

func (p pod) tolerations() (all []corev1.Toleration) {
	if p.wildcard {
		return []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	}
	if p.tolerates != "" {
		all = append(all, corev1.Toleration{
			Key:      dedicatedKey,
			Operator: corev1.TolerationOpEqual,
			Value:    p.tolerates,
			Effect:   corev1.TaintEffectNoSchedule,
		})
	}
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		all = append(all, corev1.Toleration{
			Key:               key,
			Operator:          corev1.TolerationOpExists,
			Effect:            corev1.TaintEffectNoExecute,
			TolerationSeconds: new(int64(300)),
		})
	}
	return all
}

func (p pod) affinity() *corev1.Affinity {
	var term corev1.NodeSelectorTerm
	switch {
	case p.apart:
		return apartOnHosts(p.workload)
	case p.pinnedTo != "":
		term.MatchFields = []corev1.NodeSelectorRequirement{{
			Key:      metav1.ObjectNameField,
			Operator: corev1.NodeSelectorOpIn,
			Values:   []string{p.pinnedTo},
		}}
	case p.avoids != "":
		var open []string
		for pool := range pools {
			if !reserved(pool) {
				open = append(open, poolName(pool))
			}
		}
		term.MatchExpressions = []corev1.NodeSelectorRequirement{
			{Key: "pool", Operator: corev1.NodeSelectorOpNotIn, Values: open},
			{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpNotIn, Values: []string{p.avoids}},
		}
	default:
		return nil
	}
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}},
	}}
}

func (p pod) status(containers []corev1.Container) corev1.PodStatus {
	if p.node == "" {
		return corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{
			{
				Type:               corev1.PodScheduled,
				Status:             corev1.ConditionFalse,
				Reason:             corev1.PodReasonUnschedulable,
				LastTransitionTime: anHourAgo,
			},
		}}
	}
	status := corev1.PodStatus{Phase: corev1.PodRunning, StartTime: &anHourAgo, QOSClass: corev1.PodQOSBurstable}
	for _, kind := range []corev1.PodConditionType{
		corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady, corev1.PodScheduled,
	} {
		status.Conditions = append(status.Conditions, corev1.PodCondition{
			Type:               kind,
			Status:             corev1.ConditionTrue,
			LastTransitionTime: anHourAgo,
		})
	}
	if p.evicted {
		status.Conditions = append(status.Conditions, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "DeletionByTaintManager", LastTransitionTime: metav1.Now(),
		})
	}
	for _, c := range containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: c.Name, Image: c.Image, ImageID: "sha256:" + digest(c.Image), Ready: true, RestartCount: int32(p.restarts),
			ContainerID: "containerd://" + digest(fmt.Sprint(c.Name, p.serial, p.restarts)),
			State:       corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: anHourAgo}},
		})
	}
	return status
}

func daemonSet(agent string) *appsv1.DaemonSet {
	labels := map[string]string{"app": agent}
	return &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: agent},
		Spec: appsv1.DaemonSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       pod{workload: agent, wildcard: true}.spec(),
			},
		},
	}
}
