package alerts

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/model"
)

const (
	// batchSize keeps a post small when thousands of nodes are in trouble at once.
	batchSize = 256
	// lifetime is how many resends may be lost before a firing alert expires.
	lifetime = 4

	firstRetry   = time.Second
	longestRetry = 8 * time.Second
)

// target is an Alertmanager, and how often it is told the whole state.
type target struct {
	client   *client
	interval time.Duration
}

// sender keeps one Alertmanager up to date. It is handed the whole current state
// and works out what to post, so it needs no queue, and a slow Alertmanager holds up nobody else.
type sender struct {
	target
	updates chan update // holds at most the latest
	stop    context.CancelFunc
	// delivered has each notice of the state as the Alertmanager last took it.
	delivered map[model.Fingerprint]revision
	inherited inheritance

	posts, failures prometheus.Counter
	lastFailure     atomic.Pointer[time.Time]
	logger          *slog.Logger
}

// takeOver copies what a sender that has stopped knew of the same Alertmanager.
func (s *sender) takeOver(old *sender) {
	s.delivered = old.delivered
	s.inherited = old.inherited
	s.lastFailure.Store(old.lastFailure.Load())
	s.client.clockAhead = old.client.clockAhead
	old.client.http.CloseIdleConnections()
}

// offer replaces the state to be posted, without blocking. Only one goroutine may call it.
func (s *sender) offer(latest update) {
	select {
	case <-s.updates:
	default:
	}
	s.updates <- latest
}

// start needs a first offer.
func (s *sender) start(ctx context.Context, running *sync.WaitGroup) {
	ctx, s.stop = context.WithCancel(ctx)
	first := <-s.updates
	running.Go(func() { s.run(ctx, first) })
}

// run posts each change at once, and the whole state at each interval and after a failure.
func (s *sender) run(ctx context.Context, latest update) {
	var retry time.Duration // zero unless the last post failed
	reached := false
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case latest = <-s.updates:
			if !reached {
				continue // the whole state is due soon
			}
			changes := slices.DeleteFunc(slices.Clone(latest.notices), s.hasDelivered)
			err = s.send(ctx, append(changes, s.inherited.settle(latest)...))
		case <-timer.C:
			select {
			case latest = <-s.updates:
			default:
			}
			err = s.sendWhole(ctx, latest)
			timer.Reset(s.interval)
		}

		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			if retry == 0 {
				s.logger.Warn("Cannot post alerts; will keep trying", "err", err)
			}
			reached = false
			retry = max(2*retry, firstRetry)
			retry = min(retry, longestRetry, s.interval)
			timer.Reset(retry)
		case !reached:
			s.logger.Info("Posting alerts")
			reached = true
			retry = 0
		}
	}
}

func (s *sender) hasDelivered(n notice) bool { return s.delivered[n.id] == n.revision }

func (s *sender) sendWhole(ctx context.Context, latest update) error {
	delivered := make(map[model.Fingerprint]revision, len(latest.notices))
	for _, n := range latest.notices {
		delivered[n.id] = s.delivered[n.id]
	}
	s.delivered = delivered

	resolutions := s.inherited.settle(latest)
	due := append(s.dueAgain(ctx, latest), resolutions...)
	if len(due) == 0 {
		// An empty post shows up a wrong address or password before an incident does.
		return s.post(ctx, []notice{})
	}
	return s.send(ctx, due)
}

// dueAgain returns what to repeat. Where this replica cannot tell, another may know better, so it goes by what the
// Alertmanager lists. That keeps an alert from expiring, even one from before a restart, but revives none and ends none.
func (s *sender) dueAgain(ctx context.Context, latest update) []notice {
	if latest.uncertain.isEmpty() {
		return slices.Clone(latest.notices)
	}
	listed, err := s.client.active(ctx, func(n notice) bool {
		_, isOwn := s.delivered[n.id]
		return isOwn || latest.uncertain.keepsAlive(n.Labels)
	})
	if err != nil {
		s.logger.Debug("Cannot ask which alerts are still firing; resending them all", "err", err)
	}

	var due []notice
	for _, n := range latest.notices {
		_, isListed := listed[n.id]
		delete(listed, n.id)
		endedElsewhere := err == nil && !isListed
		leaveAlone := n.held && s.hasDelivered(n) && (!n.firing() || endedElsewhere)
		if !leaveAlone {
			due = append(due, n)
		}
	}
	if err == nil {
		s.inherited = s.inherited.renewed(listed, latest.uncertain)
		for _, a := range s.inherited {
			due = append(due, a.notice)
		}
	}
	return due
}

// send may change the notices.
func (s *sender) send(ctx context.Context, notices []notice) error {
	for batch := range slices.Chunk(notices, batchSize) {
		for i := range batch {
			s.setEnd(&batch[i])
		}
		err := s.post(ctx, batch)
		if errors.Is(err, errBadRequest) {
			// Alertmanager has stored the valid ones, and trying again at once would only hold up the next batch.
			s.logger.Warn("Some alerts were refused; Alertmanager's log says why", "err", err)
		} else if err != nil {
			return err
		}
		for _, n := range batch {
			s.delivered[n.id] = n.revision
		}
	}
	return nil
}

// setEnd allows for the Alertmanager's clock. It ignores a resolution that lies in its own future, be it by a
// fraction of a second. Each kind of end moves only in its safe direction, since a proxy may have given the time.
func (s *sender) setEnd(n *notice) {
	if n.firing() {
		n.EndsAt = time.Now().Add(lifetime*s.interval + max(-s.client.clockAhead, 0))
		return
	}
	n.EndsAt = n.EndsAt.Add(-max(s.client.clockAhead, 0))
	if n.StartsAt.After(n.EndsAt) {
		n.StartsAt = n.EndsAt
	}
}

func (s *sender) post(ctx context.Context, batch []notice) error {
	err := s.client.post(ctx, batch)
	if ctx.Err() != nil {
		return err // a reload or a shutdown is no failure
	}
	s.posts.Inc()
	if err != nil {
		s.failures.Inc()
		s.lastFailure.Store(new(time.Now()))
	}
	return err
}

func (s *sender) failedWithin(window time.Duration) bool {
	last := s.lastFailure.Load()
	return last != nil && time.Since(*last) < window
}
