package cluster

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
)

// informer keeps one resource of a state up to date.
type informer struct {
	cache.Controller
	link *link
}

// feed is an informer's ListerWatcher and its handler.
//
// It retries failed requests itself. The informer would back off for up to a
// minute, and tell nobody of a refused connection, a 429 or a broken stream.
type feed[O object, R any] struct {
	kind[O, R]
	watcher *Watcher
	link    *link
}

// inform builds an informer whose store is the state. A SharedIndexInformer
// would index every pod a second time, and would not say when a relist is whole.
func (r kind[O, R]) inform(w *Watcher) informer {
	f := &feed[O, R]{r, w, &link{endpoint: r.endpoint}}
	return informer{link: f.link, Controller: cache.New(&cache.Config{
		Queue:             cache.NewRealFIFOWithOptions(cache.RealFIFOOptions{Logger: new(logr.Discard()), AtomicEvents: true, UnlockWhileProcessing: true}),
		ListerWatcher:     &cache.ListWatch{ListWithContextFunc: f.listItems, WatchFuncWithContext: f.watchItems},
		ObjectType:        &item[R]{},
		ObjectDescription: r.name,
		Process: func(popped any, _ bool) error {
			deltas, _ := popped.(cache.Deltas)
			for _, delta := range deltas {
				f.apply(delta)
			}
			return nil
		},
	})}
}

func (f *feed[O, R]) apply(delta cache.Delta) {
	state := f.watcher.state
	switch content := delta.Object.(type) {
	case cache.ReplacedAllInfo:
		records := make([]R, 0, len(content.Objects))
		for _, o := range content.Objects {
			if i, ok := o.(*item[R]); ok {
				records = append(records, i.record)
			}
		}
		f.replace(state, records, analysis.Late(time.Now()))
		f.link.applied()
	case *item[R]:
		if delta.Type == cache.Deleted {
			f.remove(state, content.record, content.event.seen)
		} else {
			f.set(state, content.record, content.event.seen)
		}
	}
}

func (f *feed[O, R]) listItems(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	f.link.listing(time.Now())
	listed := &itemList{}
	err := f.retry(ctx, "list", isOutdated, func() (err error) {
		listed.Items, listed.ListMeta, err = list(ctx, f.watcher.client, &f.kind, options, func(o O) runtime.Object { return newItem(&f.kind, o) })
		return err
	})
	if err != nil {
		return nil, err
	}
	f.link.heard(time.Now())
	return listed, nil
}

func (f *feed[O, R]) watchItems(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	s := &stream[O, R]{feed: f, object: f.blank(), listing: options.SendInitialEvents != nil}
	forInformer := isOutdated
	if s.listing {
		f.link.listing(time.Now())
		forInformer = isRefusedStreaming
	} else {
		options.TimeoutSeconds = new(int64(watchPeriod.Seconds()))
	}
	err := f.retry(ctx, "watch", forInformer, func() (err error) {
		s.answer, err = f.watcher.client.get(ctx, f.endpoint, options)
		return err
	})
	switch {
	case s.listing && isRefusedStreaming(err):
		return nil, errUseList
	case err != nil:
		return nil, err
	case !s.listing:
		f.link.opened(time.Now())
	}
	return s.start(ctx), nil
}

// retry repeats a request until it succeeds, or fails in a way that is for the informer to deal with.
func (f *feed[O, R]) retry(ctx context.Context, verb string, forInformer func(error) bool, request func() error) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(f.link.backoff()):
		}
		err := request()
		if err == nil || ctx.Err() != nil || forInformer(err) {
			f.link.answered()
			return err
		}
		f.fail(verb, err)
	}
}

func (f *feed[O, R]) fail(verb string, err error) {
	p := f.watcher.client.diagnose(verb, f.endpoint, err)
	f.link.failed(p, time.Now())
	f.watcher.tell(f.endpoint, p)
}

// isOutdated recognises a resource version that the server cannot serve. The informer then lists afresh.
func isOutdated(err error) bool {
	return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

// isRefusedStreaming recognises a server, or an etcd, without working streaming lists.
func isRefusedStreaming(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsInternalError(err) || isOutdated(err)
}

// errUseList makes the informer fall back to LIST. Told of an outdated version it
// would stream again, for ever on a server that answers every streaming list so.
var errUseList = apierrors.NewBadRequest("streaming lists do not work here")
