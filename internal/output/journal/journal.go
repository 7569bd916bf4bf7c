// Package journal logs each taint change and eviction, so that a log store keeps what a restart forgets.
//
// It reads the state's history rather than being called by it: a log that blocks must not hold up the watches.
package journal

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// Taint changes and evictions each get this many lines, so that a storm of the one cannot hide the other.
const (
	burst     = 1000
	perSecond = 10
	// countEvery is how often a storm gets a line that counts what was left out.
	countEvery = 10 * time.Second
)

// Run logs the changes to a cluster until the context ends, and then the last ones.
func Run(ctx context.Context, view func() state.View, logger *slog.Logger) {
	j := newJournal(logger)
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
		j.write(view())
	}
	j.countLeftOut()
}

type journal struct {
	logger *slog.Logger
	state  *state.State
	cursor state.Cursor

	taintChanges, evictions allowance
	counted                 time.Time
}

type allowance struct {
	*rate.Limiter
	leftOut int
}

func newJournal(logger *slog.Logger) *journal {
	return &journal{
		logger:       logger,
		taintChanges: allowance{Limiter: rate.NewLimiter(perSecond, burst)},
		evictions:    allowance{Limiter: rate.NewLimiter(perSecond, burst)},
	}
}

func (j *journal) write(v state.View) {
	if v.State != nil && v.State != j.state { // the demo starts over
		j.state = v.State
		j.cursor = state.Cursor{}
	}
	if j.state == nil {
		return
	}
	news := j.state.News(&j.cursor, v.Now)
	for _, g := range news.Gaps {
		j.logger.Info("Changes may have been missed", "change", "gap", "from", stamp(g.From), "to", stamp(g.To))
	}
	j.taintChanges.leftOut += news.LostTaintChanges
	j.evictions.leftOut += news.LostEvictions
	for i := range news.Changes {
		c := &news.Changes[i]
		a := &j.taintChanges
		if c.Kind == state.Evicted {
			a = &j.evictions
		}
		if a.AllowN(v.Now, 1) {
			j.logger.LogAttrs(context.Background(), slog.LevelInfo, terms.Changes.Of(c.Kind).Label, fields(c)...)
		} else {
			a.leftOut++
		}
	}
	if v.Now.Sub(j.counted) >= countEvery && j.countLeftOut() {
		j.counted = v.Now
	}
}

// countLeftOut reports whether there was anything to count.
func (j *journal) countLeftOut() bool {
	if j.taintChanges.leftOut+j.evictions.leftOut == 0 {
		return false
	}
	j.logger.Info("Too many changes to log", "change", "left_out",
		"taint_changes", j.taintChanges.leftOut, "evictions", j.evictions.leftOut)
	j.taintChanges.leftOut = 0
	j.evictions.leftOut = 0
	return true
}

// fields has the names of the metrics' labels, and leaves out what is not known.
func fields(c *state.Change) []slog.Attr {
	all := []slog.Attr{
		slog.String("change", string(c.Kind)),
		slog.String("at", stamp(c.Happened)),
		slog.String("node", c.Node),
		slog.String("key", c.Taint.Key),
		slog.String("value", c.Taint.Value),
		slog.String("effect", string(c.Taint.Effect)),
		slog.String("class", string(c.Taint.Class)),
		slog.String("namespace", c.Workload.Namespace),
		slog.String("pod", c.Pod),
		slog.String("workload", c.Workload.Name),
		slog.String("workload_type", c.Workload.Type),
		slog.String("manager", c.Manager),
	}
	all = slices.DeleteFunc(all, func(a slog.Attr) bool { return a.Value.String() == "" })
	if c.Kind == state.Evicted {
		all = append(all, slog.Bool("planned", c.Planned))
	}
	if c.Late {
		all = append(all, slog.Bool("late", true))
	}
	return all
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
