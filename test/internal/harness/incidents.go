package harness

import (
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// Incidents is sample.Incidents without its devices, which an API server takes only with feature gates.
func Incidents() sample.Cluster {
	c := sample.Incidents(time.Now())
	devices := reflect.TypeFor[resourcev1.ResourceSlice]().PkgPath()
	c.Others = slices.DeleteFunc(c.Others, func(o Object) bool { return reflect.TypeOf(o).Elem().PkgPath() == devices })
	c.Pods = slices.DeleteFunc(c.Pods, func(p *corev1.Pod) bool { return len(p.Spec.ResourceClaims) > 0 })
	return c
}
