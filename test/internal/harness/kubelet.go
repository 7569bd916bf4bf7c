package harness

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Kubelets stand in for those of every node.
type Kubelets struct {
	plane *ControlPlane
	// beating has the nodes that were given heartbeats, and false for those that have stopped.
	beating sync.Map
}

// RunKubelets does, until the test ends, the things that controllers need of a kubelet: a pod that is bound
// runs, and is ready unless it has a readiness gate; one that is being deleted goes.
func (c *ControlPlane) RunKubelets(t testing.TB) *Kubelets {
	t.Helper()
	k := &Kubelets{plane: c}
	c.watchPods(t, func(pod *corev1.Pod, gone bool) {
		if !gone && pod.Spec.NodeName != "" {
			go func() { _ = k.sync(pod) }() // An error means that the pod has changed, or that the server has gone.
		}
	})
	done := make(chan struct{})
	t.Cleanup(func() { close(done) })
	go func() {
		for tick := time.Tick(10 * time.Second); ; {
			select {
			case <-done:
				return
			case <-tick:
				for node, beating := range k.beating.Range {
					if beating.(bool) {
						go k.renew(node.(string)) // In turn, a busy machine would let the last ones die.
					}
				}
			}
		}
	}()
	return k
}

func (k *Kubelets) sync(pod *corev1.Pod) error {
	switch beating, known := k.beating.Load(pod.Spec.NodeName); {
	case known && !beating.(bool):
	case pod.DeletionTimestamp != nil && len(pod.Finalizers) > 0 && pod.Status.Phase == corev1.PodRunning:
		// Such a pod outlasts its containers, and whoever owns the finalizer may wait for them to stop.
		const stopped = `{"metadata":{"resourceVersion":%q},"status":{"phase":"Failed"}}`
		return k.plane.patch(pod, fmt.Sprintf(stopped, pod.ResourceVersion), "status")
	case pod.DeletionTimestamp != nil:
		return do(k.plane.named(http.MethodDelete, pod).Body(&metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
		}), nil)
	case pod.Status.Phase == corev1.PodPending:
		ready := corev1.ConditionTrue
		if len(pod.Spec.ReadinessGates) > 0 {
			ready = corev1.ConditionFalse
		}
		const running = `{"metadata":{"resourceVersion":%q},"status":{"phase":"Running","conditions":[{"type":"Ready","status":%q}]}}`
		return k.plane.patch(pod, fmt.Sprintf(running, pod.ResourceVersion, ready), "status")
	}
	return nil
}

// Register creates nodes that are ready, and renews their Leases, as NodeLifecycle wants.
func (k *Kubelets) Register(t testing.TB, nodes ...*corev1.Node) {
	t.Helper()
	for _, node := range nodes {
		node = node.DeepCopy()
		node.Status.Conditions = []corev1.NodeCondition{
			{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: metav1.Now()},
		}
		// The controller takes no renewal for later than a missing one.
		lease := nodeLease(node.Name)
		lease.Spec.RenewTime = new(metav1.NowMicro())
		k.plane.Create(t, node, lease)
		k.beating.Store(node.Name, true)
	}
}

// Stop has registered nodes send one last heartbeat, and then do nothing more.
func (k *Kubelets) Stop(nodes ...string) {
	var all sync.WaitGroup
	for _, node := range nodes {
		k.beating.Store(node, false)
		all.Go(func() { k.renew(node) })
	}
	all.Wait()
}

func (k *Kubelets) renew(node string) {
	// One that fails is made up for by the next.
	_ = k.plane.patch(nodeLease(node), fmt.Sprintf(`{"spec":{"renewTime":%q}}`, time.Now().UTC().Format(metav1.RFC3339Micro)))
}

func nodeLease(node string) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: node}}
}
