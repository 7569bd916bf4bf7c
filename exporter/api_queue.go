package exporter

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxQueued counts the requests that wait, the one that runs, and those still being sent.
	maxQueued = 32
	maxWait   = 15 * time.Second
	// maxUnsentBytes bounds the answers that slow readers hold in memory. A longer answer is sent alone.
	maxUnsentBytes = 16 << 20
)

var errBusy = errors.New("too many API requests are waiting; try again")

// A queue works out one answer at a time, so that many questions need little more memory than one.
//
// It also keeps the API from starving scrapes and the watch, which need the lock that every answer
// holds. The watch takes that lock for each event, and would get only one event in per answer.
// So each answer is followed by a pause as long as itself.
type queue struct {
	places      *semaphore.Weighted
	turn        *semaphore.Weighted
	unsentBytes *semaphore.Weighted
}

func newQueue() *queue {
	return &queue{
		places:      semaphore.NewWeighted(maxQueued),
		turn:        semaphore.NewWeighted(1),
		unsentBytes: semaphore.NewWeighted(maxUnsentBytes),
	}
}

// serve waits for its turn, works out the answer, and passes it to send unless there is an error.
func (q *queue) serve(ctx context.Context, work func() ([]byte, error), send func([]byte)) error {
	if !q.places.TryAcquire(1) {
		return errBusy
	}
	defer q.places.Release(1)
	body, err := q.runInTurn(ctx, work)
	if err != nil {
		return err
	}
	defer q.unsentBytes.Release(weight(body))
	send(body)
	return nil
}

// runInTurn returns an answer for which it has acquired unsentBytes. The pause delays only the next in line.
func (q *queue) runInTurn(ctx context.Context, work func() ([]byte, error)) ([]byte, error) {
	if err := acquire(ctx, q.turn, 1); err != nil {
		return nil, err
	}
	var pause time.Duration
	defer func() {
		time.AfterFunc(pause, func() { q.turn.Release(1) })
	}()

	start := time.Now()
	body, err := work()
	pause = time.Since(start)
	if err != nil {
		return nil, err
	}
	// It keeps the turn while it waits for room, so that no further answers pile up.
	return body, acquire(ctx, q.unsentBytes, weight(body))
}

func weight(body []byte) int64 { return int64(min(len(body), maxUnsentBytes)) }

func acquire(ctx context.Context, s *semaphore.Weighted, n int64) error {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	if s.Acquire(ctx, n) != nil {
		return errBusy
	}
	return nil
}
