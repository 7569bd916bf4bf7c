package live

import (
	"context"
	"errors"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// follow keeps the kind's records up to date until the context ends, with an informer for as long as it is served.
func (w *Watcher) follow(ctx context.Context, k kinds.Kind, l *link) {
	for sleep(ctx, l.backoff()) {
		e, err := w.client.locate(ctx, k)
		switch {
		case err == nil:
			l.answered()
			f := &feed{endpoint: e, watcher: w, link: l}
			f.run(ctx)
		case errors.Is(err, errNotServed):
			if l.missing(time.Now()) {
				k.NewBatch().Replace(w.state, state.Late(time.Now()))
			}
			// All such kinds wake together, and share one request.
			sleep(ctx, time.Until(time.Now().Truncate(optionalPeriod).Add(optionalPeriod)))
		case ctx.Err() == nil:
			_ = w.fail(l, "list", err) // the link has it
		}
	}
}

// feed is an informer's ListerWatcher and its handler.
//
// It retries failed requests itself. The informer would back off for up to a
// minute, and tell nobody of a refused connection, a 429 or a broken stream.
type feed struct {
	endpoint
	watcher  *Watcher
	link     *link
	progress watchProgress
	// stop ends this informer. The next one knows nothing of its resource versions.
	stop context.CancelFunc
}

// run runs an informer whose store is the state. A SharedIndexInformer would
// index every pod a second time, and would not say when a relist is whole.
func (f *feed) run(ctx context.Context) {
	ctx, f.stop = context.WithCancel(ctx)
	defer f.stop()
	queue := cache.NewRealFIFOWithOptions(cache.RealFIFOOptions{
		Logger:                new(logr.Discard()),
		AtomicEvents:          true,
		UnlockWhileProcessing: true,
	})
	cache.New(&cache.Config{
		Queue:             queue,
		ListerWatcher:     &cache.ListWatch{ListWithContextFunc: f.listItems, WatchFuncWithContext: f.watchItems},
		ObjectType:        &item{},
		ObjectDescription: f.Name(),
		// Every failure has been told, in better words.
		WatchErrorHandlerWithContext: func(context.Context, *cache.Reflector, error) {},
		Process: func(popped any, _ bool) error {
			deltas, _ := popped.(cache.Deltas)
			for _, delta := range deltas {
				f.apply(delta)
			}
			return nil
		},
	}).RunWithContext(ctx)
}

func (f *feed) apply(delta cache.Delta) {
	into := f.watcher.state
	switch content := delta.Object.(type) {
	case cache.ReplacedAllInfo:
		records := f.NewBatch()
		for _, page := range content.Objects {
			records.Merge(page.(*item).records)
		}
		records.Replace(into, state.Late(time.Now()))
		missedSince := f.link.applied(records.Len())
		if !missedSince.IsZero() && !f.Optional() {
			f.watcher.state.NoteGap(state.Gap{From: missedSince, To: time.Now()})
		}
	case *item:
		if delta.Type == cache.Deleted {
			content.records.Delete(into, content.seen)
		} else {
			content.records.Set(into, content.seen)
		}
	}
}

func (f *feed) beginList() {
	f.link.listing(f.watcher.clock.now())
	f.progress.forget()
}

func (f *feed) listItems(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	f.beginList()
	all := &item{records: f.NewBatch()}
	listed := &itemList{Items: []runtime.Object{all}}
	err := f.retry(ctx, "list", isOutdated, func() (err error) {
		listed.ListMeta, err = f.watcher.client.list(ctx, f.endpoint, options, recordCollector{records: all.records})
		return err
	})
	if err != nil {
		return nil, err
	}
	f.progress.forget() // the failures before the list
	f.link.heard(f.watcher.clock.now())
	return listed, nil
}

func (f *feed) watchItems(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	if options.SendInitialEvents != nil {
		return f.streamList(ctx, options)
	}
	options.TimeoutSeconds = new(int64(watchPeriod.Seconds()))
	s := f.newStream()
	reached := options.ResourceVersion
	err := f.retry(ctx, "watch", isOutdated, func() error {
		s.resumption = f.progress.resume(reached, !f.Optional(), time.Now())
		options.ResourceVersion = s.from
		return s.open(ctx, options)
	})
	if err != nil {
		return nil, err
	}
	s.verify(ctx)
	return s.start(ctx), nil
}

func (f *feed) streamList(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if f.watcher.noStreaming.Load() {
		return nil, errUseList
	}
	f.beginList()
	s := f.newStream()
	err := f.retry(ctx, "watch", isRefusedStreaming, func() error { return s.open(ctx, options) })
	if err != nil {
		return nil, errUseList
	}
	s.listing = true
	s.answer.readTimeout = maxListPause
	return s.start(ctx), nil
}

// retry repeats a request until it succeeds, or fails in a way that is for the informer to deal with.
func (f *feed) retry(ctx context.Context, verb string, forInformer func(error) bool, request func() error) error {
	for sleep(ctx, f.link.backoff()) {
		err := request()
		if err == nil || ctx.Err() != nil || forInformer(err) {
			f.link.answered()
			return err
		}
		f.fail(verb, err)
	}
	return ctx.Err()
}

func (f *feed) fail(verb string, err error) {
	if !apierrors.IsTooManyRequests(err) {
		f.progress.broke()
	}
	p := f.watcher.fail(f.link, verb, err)
	if p.lasting && f.Discovered {
		f.stop() // it may be gone, or have moved to another version
	}
}

// isOutdated recognises a resource version that the server cannot serve. The informer then lists afresh.
func isOutdated(err error) bool {
	tooOld := apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
	return tooOld || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

// isRefusedStreaming recognises a server, an etcd or a proxy without working streaming lists.
func isRefusedStreaming(err error) bool {
	refused := apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsInternalError(err)
	return refused || isOutdated(err) || errors.Is(err, errSilent)
}

// errUseList makes the informer fall back to LIST. Told of an outdated version it
// would stream again, for ever on a server that answers every streaming list so.
var errUseList = apierrors.NewBadRequest("streaming lists do not work here")
