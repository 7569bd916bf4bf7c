package sample

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// DaemonSet makes a DaemonSet with the name, the labels and the spec of the template. Its pods are labelled app=name.
func DaemonSet(template PodBuilder) Cluster {
	meta, selector, pod := template.asWorkload()
	return Cluster{DaemonSets: []*appsv1.DaemonSet{{
		TypeMeta: kind("apps/v1", "DaemonSet"), ObjectMeta: meta,
		Spec: appsv1.DaemonSetSpec{Selector: selector, Template: pod},
	}}}
}

// Deployment is like DaemonSet. It has pods only where its controller runs.
func Deployment(replicas int32, template PodBuilder) Cluster {
	meta, selector, pod := template.asWorkload()
	return Objects(&appsv1.Deployment{
		TypeMeta: kind("apps/v1", "Deployment"), ObjectMeta: meta,
		Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: selector, Template: pod},
	})
}

// StatefulSet is like Deployment. Its pods start all at once, and the pod web-0 mounts the claim data as data-web-0.
func StatefulSet(replicas int32, template PodBuilder, claims ...ClaimBuilder) Cluster {
	meta, selector, pod := template.asWorkload()
	set := &appsv1.StatefulSet{
		TypeMeta: kind("apps/v1", "StatefulSet"), ObjectMeta: meta,
		Spec: appsv1.StatefulSetSpec{
			Replicas:            &replicas,
			Selector:            selector,
			Template:            pod,
			PodManagementPolicy: appsv1.ParallelPodManagement,
		},
	}
	for _, claim := range claims {
		set.Spec.VolumeClaimTemplates = append(set.Spec.VolumeClaimTemplates,
			corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: claim.Name}, Spec: claim.Spec})
	}
	return Objects(set)
}

// Established gives the Deployments and StatefulSets of a cluster a creation time, and the status of one that has rolled out.
func (c Cluster) Established(created time.Time) Cluster {
	for _, object := range c.Others {
		switch owner := object.(type) {
		case *appsv1.Deployment:
			owner.CreationTimestamp = metav1.NewTime(created)
			owner.Status.Conditions = []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
			}
		case *appsv1.StatefulSet:
			owner.CreationTimestamp = metav1.NewTime(created)
		}
	}
	return c
}

func (p PodBuilder) asWorkload() (metav1.ObjectMeta, *metav1.LabelSelector, corev1.PodTemplateSpec) {
	own := map[string]string{"app": p.Name}
	template := corev1.PodTemplateSpec{Spec: p.Spec}
	template.Labels = labels.Merge(p.Labels, own)
	return namespaced(p.Namespace + "/" + p.Name), &metav1.LabelSelector{MatchLabels: own}, template
}

// JobBuilder changes its Job in place.
type JobBuilder struct{ *batchv1.Job }

// Job is like Deployment, for one pod that is not restarted.
func Job(backoffLimit int32, template PodBuilder) JobBuilder {
	meta, _, pod := template.asWorkload()
	pod.Spec.RestartPolicy = corev1.RestartPolicyNever
	return JobBuilder{&batchv1.Job{
		TypeMeta: kind("batch/v1", "Job"), ObjectMeta: meta,
		Spec: batchv1.JobSpec{BackoffLimit: &backoffLimit, Template: pod},
	}}
}

// OnDisruption adds a rule of the pod failure policy for pods that are evicted or preempted.
func (j JobBuilder) OnDisruption(action batchv1.PodFailurePolicyAction) JobBuilder {
	disrupted := batchv1.PodFailurePolicyOnPodConditionsPattern{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}
	j.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
		{Action: action, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{disrupted}},
	}}
	return j
}

func (j JobBuilder) addTo(c *Cluster) { Objects(j.Job).addTo(c) }
