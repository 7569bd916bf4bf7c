package alerting_test

import (
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// kubelet does as much of a kubelet's work as keeps a node alive, when told to.
type kubelet struct {
	t       *testing.T
	cluster *harness.ControlPlane
	node    *corev1.Node
	lease   *coordinationv1.Lease
}

func startKubelet(t *testing.T, cluster *harness.ControlPlane, node sample.NodeBuilder) kubelet {
	k := kubelet{t, cluster, node.Node,
		&coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: node.Name}}}
	cluster.Create(t, k.node, k.lease)
	k.reportReady()
	return k
}

func (k kubelet) renew() {
	k.cluster.Update(k.t, k.lease, func() { k.lease.Spec.RenewTime = new(metav1.NowMicro()) })
}

func (k kubelet) reportReady() {
	k.renew()
	k.cluster.UpdateStatus(k.t, k.node, func() {
		k.node.Status.Conditions = []corev1.NodeCondition{
			{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now()},
		}
	})
}
