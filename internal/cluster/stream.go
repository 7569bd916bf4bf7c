package cluster

import (
	"context"
	"errors"
	"io"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// stream is one watch. It trims each object, and tells the link what it hears.
type stream[O object, R any] struct {
	*feed[O, R]
	answer  *response
	object  O
	listing bool // the objects of a streaming list are still coming
}

var errRenew = errors.New("it is time for a new watch")

func (s *stream[O, R]) start(ctx context.Context) watch.Interface {
	// A little slack spares a goroutine switch for each object of a streaming list.
	events := make(chan watch.Event, 128)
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
		e, err := s.next()
		for ; err == nil; e, err = s.next() {
			send(e)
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

func (s *stream[O, R]) next() (watch.Event, error) {
	change, raw, err := s.answer.Event()
	if err != nil {
		return watch.Event{}, err
	}
	if change == watch.Error {
		status := &apierrors.StatusError{}
		if err := s.answer.Decode(raw, nil, &status.ErrStatus); err != nil {
			return watch.Event{}, err
		}
		return watch.Event{}, status
	}
	if err := s.answer.Decode(raw, s.mask, s.object); err != nil {
		return watch.Event{}, err
	}
	i := newItem(&s.kind, s.object)
	if s.listing && change == watch.Added {
		return watch.Event{Type: change, Object: i}, nil
	}
	now := time.Now()
	i.event = &event{
		resourceVersion: s.object.GetResourceVersion(),
		endsList:        change == watch.Bookmark && s.object.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true",
		seen:            s.link.heard(now),
	}
	if s.listing && i.event.endsList {
		s.listing = false
		s.link.opened(now)
		// The server's time limit had to be long enough for the list.
		time.AfterFunc(watchPeriod, func() { s.answer.cancel(errRenew) })
	}
	return watch.Event{Type: change, Object: i}, nil
}

// end records why the stream ended, and returns the status if the informer must
// list afresh. Told nothing, it resumes from where it was.
func (s *stream[O, R]) end(err error) (status *apierrors.StatusError) {
	switch {
	case s.listing && isRefusedStreaming(err):
		return errUseList
	case isOutdated(err):
		s.link.listing(time.Now())
	case errors.Is(err, io.EOF) && !s.listing:
		s.link.closed(time.Now())
		s.link.heard(time.Now())
	case errors.Is(err, errRenew):
		s.link.closed(time.Now())
	default:
		s.fail("watch", err)
	}
	if !errors.As(err, &status) || apierrors.IsTooManyRequests(err) {
		return nil
	}
	return status
}
