package live

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Watcher keeps a state equal to a cluster, and knows when it is not.
type Watcher struct {
	client *Client
	state  *state.State
	logger *slog.Logger
	links  []*link // one for each kind

	clock       clock
	noStreaming atomic.Bool
	restarts    chan struct{}
	outage      sync.Map // the kinds of problems that have been logged since it was last synced
}

// NewWatcher prepares to fill the state.
func NewWatcher(client *Client, state *state.State, logger *slog.Logger) *Watcher {
	w := &Watcher{client: client, state: state, logger: logger, restarts: make(chan struct{}, 1)}
	for _, k := range kinds.All {
		w.links = append(w.links, &link{Resource: k.Resource})
	}
	w.clock.paused = w.paused
	return w
}

func (w *Watcher) paused(from, to time.Time) {
	for _, l := range w.links {
		l.paused(from)
	}
	w.logger.Warn("The process was paused, so it catches up with the cluster", "duration", to.Sub(from).Round(time.Second))
}

// Run watches until the context ends. No failure ends it sooner.
func (w *Watcher) Run(ctx context.Context) {
	w.logger.Info("Reading the cluster", "server", w.client.Server())
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { w.clock.run(ctx) })
	running.Go(func() { w.logSyncChanges(ctx) })
	for ctx.Err() == nil {
		w.followAll(ctx)
	}
}

// followAll runs until the context ends, or all must start over.
func (w *Watcher) followAll(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	for i, k := range kinds.All {
		running.Go(func() { w.follow(ctx, k, w.links[i]) })
	}
	select {
	case <-ctx.Done():
	case <-w.restarts:
		w.logger.Warn("The API server does not confirm changes that it sent earlier, " +
			"as after a restore of etcd, so the cluster is read afresh")
	}
	stop()
	running.Wait()
	select {
	case <-w.restarts: // nodes and pods have both found out
	default:
	}
}

func (w *Watcher) startOver() {
	select {
	case w.restarts <- struct{}{}:
	default:
	}
}

// View returns the cluster as it is now.
func (w *Watcher) View() state.View {
	v := state.View{Now: w.clock.now(), Source: state.SourceCluster, LastContact: map[string]time.Time{}}
	statuses := slice.Map(w.links, func(l *link) linkStatus { return l.status(v.Now) })
	outage := w.lastOutage(statuses)
	usable := true
	var problems, waiting []string
	for i, l := range w.links {
		status := statuses[i]
		if !status.contact.IsZero() {
			v.LastContact[l.Name()] = status.contact
		}
		l.SetAvailability(&v, status.availability())
		canDoWithout := l.Optional() && !status.awaited(outage, v.Now)
		if status.current || canDoWithout {
			continue
		}
		usable = usable && status.usable
		if !l.Optional() {
			v.StaleSince = order.Earlier(v.StaleSince, status.complete)
		}
		if status.problem == nil || l.Optional() {
			waiting = append(waiting, l.Name())
		} else {
			problems = slice.AppendNew(problems, status.problem.text)
		}
	}
	switch {
	case len(problems) > 0:
		v.Problem = strings.Join(problems, "; ")
	case len(waiting) > 0:
		v.Problem = fmt.Sprintf("reading %s from %s", strings.Join(waiting, ", "), w.client.Server())
	default:
		v.Synced = true
	}
	if usable {
		v.State = w.state
	}
	return v
}

// lastOutage returns the outage of nodes or pods that ended last.
func (w *Watcher) lastOutage(statuses []linkStatus) (last state.Gap) {
	for i, l := range w.links {
		if outage := statuses[i].outage; !l.Optional() && outage.To.After(last.To) {
			last = outage
		}
	}
	return last
}

// fail notes a failed request. For nodes and pods it logs the first problem of each kind in an outage.
func (w *Watcher) fail(l *link, verb string, err error) *problem {
	p := w.client.diagnose(verb, l.Resource, err)
	l.failed(p, w.clock.now())
	w.logger.Debug("A request failed", "resource", l.Name(), "err", p.text)
	if !l.Optional() {
		if _, told := w.outage.LoadOrStore(p.kind, true); !told {
			w.logger.Error("Cannot read the cluster, and will keep trying", "err", p.text)
		}
	}
	return p
}
