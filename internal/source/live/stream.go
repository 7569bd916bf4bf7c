package live

import (
	"context"
	"errors"
	"io"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

// stream is one watch. It trims each object, and tells the link what it hears.
type stream struct {
	*feed
	resumption
	answer  *response
	decoder kinds.Decoder
	listing bool // the objects of a streaming list are still coming
	listed  kinds.Batch
}

// maxListPause is the silence after which a streaming list is taken to have ended without saying so.
const maxListPause = 10 * time.Second

var (
	errRenew      = errors.New("it is time for a new watch")
	errNoBookmark = errors.New("the streaming list lacks its closing bookmark")
	errDiverged   = errors.New("the server remembers another past")
)

func (f *feed) newStream() *stream {
	return &stream{feed: f, decoder: f.NewDecoder(), listed: f.NewBatch()}
}

// open asks the server for the watch.
func (s *stream) open(ctx context.Context, options metav1.ListOptions) error {
	answer, err := s.watcher.client.get(ctx, s.Resource, s.version, options)
	if err != nil {
		return err
	}
	s.answer = answer
	s.link.watching(answer.cancel)
	return nil
}

func (s *stream) start(ctx context.Context) watch.Interface {
	events := make(chan watch.Event)
	proxy := watch.NewProxyWatcher(events)
	send := func(e watch.Event) {
		select {
		case events <- e:
		case <-proxy.StopChan():
		}
	}
	go func() {
		<-proxy.StopChan() // the informer stops every watch that it was given
		s.answer.Close()
	}()
	go func() {
		defer close(events)
		var err error
		for err == nil {
			err = s.next(send)
		}
		if proxy.Stopping() || ctx.Err() != nil {
			return
		}
		if status := s.end(err); status != nil {
			send(watch.Event{Type: watch.Error, Object: &status.ErrStatus})
		}
	}()
	return proxy
}

// next reads one event, and sends what the informer should know of it.
func (s *stream) next(send func(watch.Event)) error {
	typ, raw, err := s.answer.Event()
	if err != nil {
		return err
	}
	if typ == watch.Error {
		status := &apierrors.StatusError{}
		if err := s.answer.Decode(raw, nil, &status.ErrStatus); err != nil {
			return err
		}
		return status
	}
	if err := s.decoder.Decode(s.answer, raw); err != nil {
		return err
	}
	o := s.decoder.Object
	now := s.watcher.clock.now()
	if s.listing && typ == watch.Added {
		s.listed.Add(o)
		return nil
	}
	c := change{o.GetUID(), o.GetResourceVersion()}
	endsList := typ == watch.Bookmark && o.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true"
	switch {
	case s.listing && !endsList:
		return errNoBookmark
	case s.listing:
		send(watch.Event{Type: watch.Added, Object: &item{records: s.listed}})
		s.listing = false
		s.listed = nil
		s.settle(c, now)
		// The server's time limit had to be long enough for the list.
		time.AfterFunc(watchPeriod, func() { s.answer.cancel(errRenew) })
	case s.proof == byOverlap && c != s.expect:
		return errDiverged
	case s.proof == byOverlap:
		typ = watch.Bookmark // the state has this change already
		s.settle(c, now)
	case s.proof == byRelist: // nothing may build on it
	case typ == watch.Bookmark:
		s.progress.reach(c.resourceVersion)
	default:
		s.progress.add(c, now)
	}
	changed := s.NewBatch()
	changed.Add(o)
	send(watch.Event{Type: typ, Object: &item{
		records:         changed,
		resourceVersion: c.resourceVersion,
		endsList:        endsList,
		seen:            s.link.heard(now),
	}})
	return nil
}

// settle makes an ordinary watch of one that has brought its list or its proof.
func (s *stream) settle(c change, now time.Time) {
	s.proof = notNeeded
	s.answer.readTimeout = maxSilence
	s.progress.confirm(c.resourceVersion)
	s.link.opened(now)
}

// end records why the stream ended, and returns the status if the informer must
// list afresh. Told nothing, it resumes from where it was.
func (s *stream) end(err error) (status *apierrors.StatusError) {
	overlapNeverCame := s.proof == byOverlap && (errors.Is(err, errSilent) || errors.Is(err, io.EOF))
	switch {
	case s.listing && (errors.Is(err, errNoBookmark) || errors.Is(err, errSilent)):
		if !s.watcher.noStreaming.Swap(true) {
			s.watcher.logger.Info("A streaming list did not end, as happens behind some proxies, so LIST is used from now on",
				"resource", s.Name())
		}
		return errUseList
	case s.listing:
		if !isRefusedStreaming(err) {
			s.fail("watch", err)
		}
		return errUseList
	case errors.Is(err, errDiverged) || overlapNeverCame:
		s.diverged()
	case errors.Is(err, errPaused): // the link is down already
	case isOutdated(err):
		s.link.listing(s.watcher.clock.now())
	case errors.Is(err, io.EOF):
		s.link.closed(s.watcher.clock.now())
		s.link.heard(s.watcher.clock.now())
	case errors.Is(err, errRenew):
		s.link.closed(s.watcher.clock.now())
	default:
		s.fail("watch", err)
	}
	if !errors.As(err, &status) || apierrors.IsTooManyRequests(err) {
		return nil
	}
	return status
}
