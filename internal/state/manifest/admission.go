package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Admission is what is known of a cluster's admission: the objects that the API server's built-in plugins consult.
type Admission struct {
	PriorityClasses Objects[schedulingv1.PriorityClass]
	RuntimeClasses  Objects[nodev1.RuntimeClass]
	LimitRanges     Objects[corev1.LimitRange]
	// Plugins has those that the user says are on or off.
	Plugins map[Plugin]bool
}

// Objects are those of one kind.
type Objects[T any] struct {
	Items []T `json:"items"`
	// Whole is set if the cluster has no others.
	Whole bool `json:"-"`
	// Withheld is set if the cluster was asked for them in vain. Files that were saved by hand seldom have any, and are neither.
	Withheld bool `json:"-"`
}

// Add takes one more.
func (o *Objects[T]) Add(item *T) { o.Items = append(o.Items, *item) }

// over returns what a cluster has once these objects are applied to it.
func (a Admission) over(cluster Admission) Admission {
	return Admission{
		PriorityClasses: over(a.PriorityClasses, cluster.PriorityClasses),
		RuntimeClasses:  over(a.RuntimeClasses, cluster.RuntimeClasses),
		LimitRanges:     over(a.LimitRanges, cluster.LimitRanges),
		Plugins:         cluster.Plugins,
	}
}

type pointerTo[T any] interface {
	*T
	metav1.Object
}

func over[T any, P pointerTo[T]](applied, cluster Objects[T]) Objects[T] {
	all := Objects[T]{Items: slices.Clone(applied.Items), Whole: cluster.Whole, Withheld: cluster.Withheld}
	for i := range cluster.Items {
		if old := P(&cluster.Items[i]); find[T, P](applied, old.GetNamespace(), old.GetName()) == nil {
			all.Add(old)
		}
	}
	return all
}

func find[T any, P pointerTo[T]](objects Objects[T], namespace, name string) *T {
	for i := range objects.Items {
		if o := P(&objects.Items[i]); o.GetName() == name && o.GetNamespace() == namespace {
			return o
		}
	}
	return nil
}
