package alerts

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	// batchSize keeps a post small when thousands of nodes are in trouble at once.
	batchSize = 256
	// lifetime is how many resends may be lost before a firing alert expires.
	lifetime = 4

	firstRetry, longestRetry = time.Second, 8 * time.Second
)

// sender keeps one Alertmanager up to date. It always posts the whole current
// state, so it needs no queue, and a slow Alertmanager holds up nobody else.
type sender struct {
	client          *client
	interval        time.Duration
	updates         chan []notice // holds at most the latest state
	posts, failures prometheus.Counter
	logger          *slog.Logger
}

// offer replaces the state to be posted, without blocking. Only one goroutine may call it.
func (s *sender) offer(notices []notice) {
	select {
	case <-s.updates:
	default:
	}
	s.updates <- notices
}

func (s *sender) run(ctx context.Context) {
	var (
		state   []notice
		retry   time.Duration // zero unless the last post failed
		reached bool
	)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case state = <-s.updates:
		case <-timer.C:
			select {
			case state = <-s.updates:
			default:
			}
		}

		err := s.send(ctx, state)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			if retry == 0 {
				s.logger.Warn("Cannot post alerts; will keep trying", "err", err)
			}
			reached, retry = false, min(max(2*retry, firstRetry), longestRetry, s.interval)
			timer.Reset(retry)
		default:
			if !reached {
				s.logger.Info("Posting alerts")
			}
			reached, retry = true, 0
			timer.Reset(s.interval)
		}
	}
}

func (s *sender) send(ctx context.Context, state []notice) error {
	now := time.Now()
	due := make([]notice, 0, len(state))
	for _, n := range state {
		if n.EndsAt.IsZero() {
			n.EndsAt = now.Add(lifetime * s.interval)
		} else if now.Sub(n.EndsAt) > resolvedRetention {
			continue
		}
		due = append(due, n)
	}
	if len(due) == 0 {
		// An empty post shows up a wrong address or password before an incident does.
		return s.post(ctx, due)
	}
	for batch := range slices.Chunk(due, batchSize) {
		if err := s.post(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (s *sender) post(ctx context.Context, batch []notice) error {
	err := s.client.post(ctx, batch)
	s.posts.Inc()
	if err != nil {
		s.failures.Inc()
	}
	return err
}
