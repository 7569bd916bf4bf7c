package cluster

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
)

// Watcher keeps a state equal to a cluster, and knows when it is not.
type Watcher struct {
	client    *Client
	state     *analysis.State
	logger    *slog.Logger
	informers []informer
	started   atomic.Bool // it has been synced once

	mu   sync.Mutex
	told map[string]bool // the kinds of problems in the log; true for those that end with the outage
}

// NewWatcher prepares to fill the state.
func NewWatcher(client *Client, state *analysis.State, logger *slog.Logger) *Watcher {
	w := &Watcher{client: client, state: state, logger: logger, told: map[string]bool{}}
	for _, r := range readers {
		w.informers = append(w.informers, r.inform(w))
	}
	return w
}

// Run watches until the context ends. No failure ends it sooner.
func (w *Watcher) Run(ctx context.Context) {
	w.logger.Info("Reading the cluster", "server", w.client.Server())
	var running sync.WaitGroup
	defer running.Wait()
	for _, i := range w.informers {
		running.Go(func() { i.RunWithContext(ctx) })
	}
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	for was := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		synced := w.View().Synced
		if synced && !was {
			w.logger.Info("In sync with the cluster")
			w.forgetOutage()
		}
		was = synced
	}
}

// View returns the cluster as it is now.
func (w *Watcher) View() analysis.View {
	v := analysis.View{Now: time.Now(), Source: analysis.SourceCluster, LastContact: map[string]time.Time{}}
	started, usable := w.started.Load(), true
	var problems, waiting []string
	for _, i := range w.informers {
		l, status := i.link, i.link.status(v.Now)
		if !status.contact.IsZero() {
			v.LastContact[l.name] = status.contact
		}
		if l.name == daemonSets.name {
			v.NoDaemonSets = !status.usable
		}
		switch {
		case status.current:
		// The first view waits for an optional resource's first answer, so that it does not change a moment later.
		case l.optional() && (started || status.problem != nil):
		case status.problem == nil:
			waiting = append(waiting, l.name)
		case !slices.Contains(problems, status.problem.text):
			problems = append(problems, status.problem.text)
		}
		usable = usable && (status.usable || l.optional())
	}
	if v.Synced = len(problems)+len(waiting) == 0; v.Synced {
		w.started.Store(true)
	} else {
		v.Problem = cmp.Or(strings.Join(problems, "; "), fmt.Sprintf("reading %s from %s", strings.Join(waiting, ", "), w.client.Server()))
	}
	if v.Synced || started && usable {
		v.State = w.state
	}
	return v
}

// tell logs a problem the first time that its kind comes up in an outage.
func (w *Watcher) tell(e endpoint, p *problem) {
	w.logger.Debug("A request failed", "resource", e.name, "err", p.text)
	if e.optional() && !p.denied {
		return // nodes and pods will meet the same
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, told := w.told[p.kind]; told {
		return
	}
	w.told[p.kind] = !e.optional()
	if e.optional() {
		w.logger.Warn(e.workingWithout(), "err", p.text)
	} else {
		w.logger.Error("Cannot read the cluster, and will keep trying", "err", p.text)
	}
}

func (w *Watcher) forgetOutage() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for kind, endsWithOutage := range w.told {
		if endsWithOutage {
			delete(w.told, kind)
		}
	}
}
