package live

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

var leases = kind[time.Time]{
	Resource: Resource{
		Group: coordinationv1.GroupName, Plural: "leases", Kind: "Lease", Namespaced: true,
		Only:    types.NamespacedName{Namespace: metav1.NamespaceSystem, Name: "kube-controller-manager"},
		Without: "countdowns do not start over when the controller manager restarts or its leader changes",
	},
	table:   state.Leader,
	schemas: schemas(schema[coordinationv1.Lease, time.Time]{versions: v1, trim: acquireTime, form: files.LeaseForm, mask: maskOf[coordinationv1.Lease]("Spec.AcquireTime")}),
}

func acquireTime(lease *coordinationv1.Lease) time.Time {
	if lease.Spec.AcquireTime == nil {
		return time.Time{}
	}
	return lease.Spec.AcquireTime.Time
}
