package exporter

import (
	"context"
	"errors"
	"time"
)

const (
	// maxQueued counts the requests that wait, the one that runs, and those still being sent.
	maxQueued = 32
	maxWait   = 15 * time.Second
)

var errBusy = errors.New("too many API requests are waiting; try again")

// A queue keeps the API from starving scrapes and the watch, which need the
// lock that every answer holds. One answer at a time would not be enough: the
// watch takes the lock for each event, and would get one event in per answer.
// So each answer is followed by a rest as long as itself.
type queue struct{ places, turn chan struct{} }

func newQueue() *queue {
	return &queue{places: make(chan struct{}, maxQueued), turn: make(chan struct{}, 1)}
}

// join takes a place, if one is free. The caller must then leave.
func (q *queue) join() bool {
	select {
	case q.places <- struct{}{}:
		return true
	default:
		return false
	}
}

func (q *queue) leave() { <-q.places }

// run waits for its turn, and returns as soon as the work is done: the rest delays only the next in line.
func (q *queue) run(ctx context.Context, work func() ([]byte, error)) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	select {
	case q.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, errBusy
	}
	start := time.Now()
	defer func() { time.AfterFunc(time.Since(start), func() { <-q.turn }) }()
	return work()
}
