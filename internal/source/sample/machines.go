package sample

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// MachineDeployment starts a pool of Cluster API, from "name" or "namespace/name". It is of the cluster "here",
// has no node, and cluster-autoscaler may give it ten.
func MachineDeployment(name string) PoolBuilder {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion("cluster.x-k8s.io/v1beta2")
	object.SetKind("MachineDeployment")
	return PoolBuilder{object}.
		Set(namespaced(name), "metadata").
		Annotate("cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size", "10").
		OfCluster("here", 0)
}

// OfCluster says which cluster a MachineDeployment's nodes join, and how many it has.
func (p PoolBuilder) OfCluster(name string, replicas int) PoolBuilder {
	return p.Set(name, "spec", "clusterName").Set(replicas, "spec", "replicas")
}

// Annotate sets an annotation.
func (p PoolBuilder) Annotate(key, value string) PoolBuilder {
	return p.Set(value, "metadata", "annotations", key)
}

// Capacity sets one of the annotations that describe a pool's nodes to cluster-autoscaler.
func (p PoolBuilder) Capacity(name, value string) PoolBuilder {
	return p.Annotate("capacity.cluster-autoscaler.kubernetes.io/"+name, value)
}

// MadeBy annotates the node as Cluster API does, for a MachineSet of the cluster "here".
func (n NodeBuilder) MadeBy(machineSet string) NodeBuilder {
	set := namespaced(machineSet)
	metav1.SetMetaDataAnnotation(&n.ObjectMeta, "cluster.x-k8s.io/cluster-name", "here")
	metav1.SetMetaDataAnnotation(&n.ObjectMeta, "cluster.x-k8s.io/cluster-namespace", set.Namespace)
	metav1.SetMetaDataAnnotation(&n.ObjectMeta, "cluster.x-k8s.io/owner-kind", "MachineSet")
	metav1.SetMetaDataAnnotation(&n.ObjectMeta, "cluster.x-k8s.io/owner-name", set.Name)
	return n
}
