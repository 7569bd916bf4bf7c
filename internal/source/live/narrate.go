package live

import (
	"context"
	"strings"
	"time"
)

// narrate logs when the watcher comes into sync, and what it then works without.
func (w *Watcher) narrate(ctx context.Context) {
	var synced time.Time // since when, or zero
	told := map[*link]standing{}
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
		w.tellChanges(told, synced, now)
	}
}

// standing is what the log has last said of an optional resource.
type standing int

const (
	unremarkable standing = iota
	toldLacking
	toldNotServed
	toldAbsent
)

func (w *Watcher) tellChanges(told map[*link]standing, synced, now time.Time) {
	var (
		lacks              []lack
		notServed, resumed []string
	)
	for _, l := range w.links {
		before := told[l]
		news := func(s standing) bool { told[l] = s; return s != before }
		switch status := l.status(now); {
		case !l.Optional():
		case status.notServed:
			if news(toldNotServed) {
				notServed = append(notServed, l.Name())
			}
		case status.current && status.empty && l.Only.Name != "":
			if news(toldAbsent) {
				tellAbsent(w.logger, l.Resource)
			}
		case status.current:
			if news(unremarkable) && before != toldAbsent {
				resumed = append(resumed, l.Name())
			}
		// A failure from before the sync may have been the outage's.
		case status.problem != nil && (status.problem.lasting || status.failedAt.After(synced)) && !status.usable:
			if news(toldLacking) {
				lacks = append(lacks, lack{l.Resource, status.problem})
			}
		}
	}
	tellNotServed(w.logger, notServed)
	tellLacks(w.logger, lacks)
	if len(resumed) > 0 {
		w.logger.Info("Now also reading " + strings.Join(resumed, ", "))
	}
}
