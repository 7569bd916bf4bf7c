package harness

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// watchPods passes on the changes to pods from now until the test ends. It uses an informer,
// since the server hangs up on a watcher that falls behind, as one does on a busy machine.
func (c *ControlPlane) watchPods(t testing.TB, changed func(pod *corev1.Pod, gone bool)) {
	t.Helper()
	config := rest.CopyConfig(c.Config)
	config.APIPath = "/api"
	client, err := newClient(config)
	must(t, err)
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client, "pods", corev1.NamespaceAll, fields.Everything()),
		ObjectType:    &corev1.Pod{},
		Handler: cache.ResourceEventHandlerDetailedFuncs{
			AddFunc: func(pod any, wasThere bool) {
				if !wasThere {
					changed(pod.(*corev1.Pod), false)
				}
			},
			UpdateFunc: func(_, pod any) { changed(pod.(*corev1.Pod), false) },
			DeleteFunc: func(pod any) {
				if missed, ok := pod.(cache.DeletedFinalStateUnknown); ok {
					pod = missed.Obj
				}
				changed(pod.(*corev1.Pod), true)
			},
		},
	})
	ctx, stop := context.WithCancel(context.Background())
	t.Cleanup(stop)
	go informer.RunWithContext(ctx)
	Eventually(t, func() error {
		if !informer.HasSynced() {
			return errors.New("the harness has not listed the pods")
		}
		return nil
	})
}

// Deletions records when the deletion of each pod began.
type Deletions struct{ times sync.Map }

// WatchDeletions records deletions from now until the test ends.
func (c *ControlPlane) WatchDeletions(t testing.TB) *Deletions {
	t.Helper()
	deletions := &Deletions{}
	c.watchPods(t, func(pod *corev1.Pod, gone bool) {
		if gone || pod.DeletionTimestamp != nil {
			deletions.times.LoadOrStore(pod.Namespace+"/"+pod.Name, time.Now())
		}
	})
	return deletions
}

// At returns when the deletion of the pod "name" or "namespace/name" began, and whether it has.
func (d *Deletions) At(name string) (time.Time, bool) {
	pod := sample.Pod(name)
	value, _ := d.times.Load(pod.Namespace + "/" + pod.Name)
	at, deleted := value.(time.Time)
	return at, deleted
}
