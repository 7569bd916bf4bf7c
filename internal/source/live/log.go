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
		if !l.Optional() {
			continue
		}
		status := l.status(now)
		before := logged[l]
		after, known := toLog(l, status, synced)
		if !known || after == before {
			continue
		}
		logged[l] = after
		switch after {
		case loggedNotServed:
			notServed = append(notServed, l.Name())
		case loggedAbsent:
			logAbsent(w.logger, l.Resource)
		case loggedUnreadable:
			unreadable = append(unreadable, unreadableResource{l.Resource, status.problem})
		case nothingLogged:
			if before != loggedAbsent {
				resumed = append(resumed, l.Name())
			}
		}
	}
	logNotServed(w.logger, notServed)
	logUnreadable(w.logger, unreadable)
	if len(resumed) > 0 {
		w.logger.Info("Now also reading " + strings.Join(resumed, ", "))
	}
}

// toLog returns what the log should say of an optional resource, unless it is too early to tell.
func toLog(l *link, status linkStatus, synced time.Time) (_ lastLogged, known bool) {
	switch {
	case status.phase == notServed:
		return loggedNotServed, true
	case status.current && status.empty && l.Only.Name != "":
		return loggedAbsent, true
	case status.current:
		return nothingLogged, true
	case status.problem == nil || status.usable:
		return nothingLogged, false
	}
	// A failure from before the sync may have been part of an outage of the whole server.
	return loggedUnreadable, status.problem.lasting || status.failedAt.After(synced)
}
