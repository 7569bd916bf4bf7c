package live

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// maxPause is how long the process may stand still before that counts as a loss of contact.
	maxPause = 2 * time.Second
	// clockPeriod is how often a running process reads the clock.
	clockPeriod = maxPause / 8
)

var errPaused = errors.New("the process was paused")

// clock tells the time, and notices when the process has stood still: stopped, starved of CPU, or on a
// machine that was suspended. The watches then look open, but what they bring is old.
type clock struct {
	// paused is called before anyone is told a time after the pause.
	paused func(from, to time.Time)

	mu       sync.Mutex
	lastRead time.Time
}

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	// The monotonic clock stops while a machine is suspended, and the wall clock can be set back.
	unread := max(now.Sub(c.lastRead), now.Round(0).Sub(c.lastRead.Round(0)))
	if !c.lastRead.IsZero() && unread > maxPause {
		c.paused(now.Add(-unread), now)
	}
	c.lastRead = now
	return now
}

// run reads the clock until the context ends, so that only a pause leaves it unread.
func (c *clock) run(ctx context.Context) {
	for sleep(ctx, clockPeriod) {
		c.now()
	}
}
