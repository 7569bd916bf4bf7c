package kinds

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

var leases = newKind(state.Leader,
	Resource{
		Group: coordinationv1.GroupName, Plural: "leases", Kind: "Lease", Namespaced: true,
		Only:    types.NamespacedName{Namespace: metav1.NamespaceSystem, Name: "kube-controller-manager"},
		Without: "countdowns do not start over when the controller manager restarts or its leader changes",
	},
	schema[coordinationv1.Lease, time.Time]{versions: v1, trim: acquireTime, mask: maskOf[coordinationv1.Lease]("Spec.AcquireTime")})

func acquireTime(lease *coordinationv1.Lease) time.Time {
	if lease.Spec.AcquireTime == nil {
		return time.Time{}
	}
	return lease.Spec.AcquireTime.Time
}
