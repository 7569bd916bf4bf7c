package live

import (
	"context"
	"strings"
	"time"
)

// logSyncChanges logs when the watcher comes into sync, and what it then works without.
func (w *Watcher) logSyncChanges(ctx context.Context) {
	var synced time.Time // since when, or zero
	logged := map[*link]lastLogged{}
	for sleep(ctx, 250*time.Millisecond) {
		now := time.Now()
		if !w.View().Synced {
			synced = time.Time{}
			continue
		}
		if synced.IsZero() {
			synced = now
			w.logger.Info("In sync with the cluster")
			w.outage.Clear()
		}
		w.logResourceChanges(logged, synced, now)
	}
}

// lastLogged is what the log has last said of an optional resource.
type lastLogged int

const (
	nothingLogged lastLogged = iota
	loggedUnreadable
	loggedNotServed
	loggedAbsent
)

func (w *Watcher) logResourceChanges(logged map[*link]lastLogged, synced, now time.Time) {
	var (
		unreadable         []unreadableResource
		notServed, resumed []string
	)
	for _, l := range w.links {
		before := logged[l]
		news := func(s lastLogged) bool { logged[l] = s; return s != before }
		switch status := l.status(now); {
		case !l.Optional():
		case status.notServed:
			if news(loggedNotServed) {
				notServed = append(notServed, l.Name())
			}
		case status.current && status.empty && l.Only.Name != "":
			if news(loggedAbsent) {
				logAbsent(w.logger, l.Resource)
			}
		case status.current:
			if news(nothingLogged) && before != loggedAbsent {
				resumed = append(resumed, l.Name())
			}
		// A failure from before the sync may have been the outage's.
		case status.problem != nil && (status.problem.lasting || status.failedAt.After(synced)) && !status.usable:
			if news(loggedUnreadable) {
				unreadable = append(unreadable, unreadableResource{l.Resource, status.problem})
			}
		}
	}
	logNotServed(w.logger, notServed)
	logUnreadable(w.logger, unreadable)
	if len(resumed) > 0 {
		w.logger.Info("Now also reading " + strings.Join(resumed, ", "))
	}
}
