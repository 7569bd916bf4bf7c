// Package events puts a Warning Event on the pods that a taint blocks or is about to evict, for those who may not read nodes.
//
// An Event's name follows from the pod and the cause, so replicas and restarts write the same one, and need no leader.
// client-go's recorder would give each process its own, and swallow a new text under an old reason.
package events

import (
	"context"
	"log/slog"
	"maps"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// The bounds on a storm.
const (
	podsPerWorkload = 3
	writesPerRound  = 50
	// maxEvents can all be renewed in time, with a third of the writes to spare for new ones.
	maxEvents = 3000
)

// Timing says how often the writer acts.
type Timing struct {
	// Round is the time between two looks at the cluster.
	Round time.Duration
	// Renewal must be well within the API server's --event-ttl, which is an hour by default.
	Renewal time.Duration
	// Retry is how long a namespace is left alone after it has refused an Event.
	Retry time.Duration
}

// DefaultTiming is the one that the manual states.
var DefaultTiming = Timing{Round: 10 * time.Second, Renewal: 15 * time.Minute, Retry: time.Minute}

// Client is the API server.
type Client interface {
	// PodUID returns "" if there is no such pod.
	PodUID(ctx context.Context, namespace, name string) (types.UID, error)
	// ApplyEvent creates the Event, or overwrites the one of its name.
	ApplyEvent(ctx context.Context, event *corev1.Event) error
}

// Writer keeps a cluster's Events up to date.
type Writer struct {
	client  Client
	timing  Timing
	logger  *slog.Logger
	metrics metrics

	written map[subject]written
	// retryAt has the namespaces that have refused an Event.
	retryAt map[string]time.Time
	// A refusal is logged once, and any other failure once until a write succeeds.
	loggedRefusal, loggedFailure bool
}

// written is the last write of an Event.
type written struct {
	at, deadline time.Time
}

// NewWriter registers the writer's metrics. It writes nothing yet.
func NewWriter(client Client, timing Timing, registerer prometheus.Registerer, logger *slog.Logger) *Writer {
	return &Writer{
		client:  client,
		timing:  timing,
		logger:  logger,
		metrics: newMetrics(registerer),
		written: map[subject]written{},
		retryAt: map[string]time.Time{},
	}
}

// Run writes Events until the context ends, and none while the view may be out of date.
func (w *Writer) Run(ctx context.Context, view func() state.View) {
	for {
		pause := min(w.timing.Round, time.Second)
		if v := view(); v.Synced {
			w.round(ctx, v)
			pause = w.timing.Round
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

func (w *Writer) round(ctx context.Context, v state.View) {
	snapshot := v.Snapshot()
	wanted, leftOut := choose(report.Of(snapshot, v.Now))
	w.forgetAllBut(wanted, v.Now)

	explainer := explain.New(snapshot, nil, v.Now)
	writesLeft := writesPerRound
	for _, n := range wanted {
		if w.isDue(n, v.Now) && writesLeft > 0 && !w.refuses(n.pod.Namespace) {
			writesLeft--
			err := w.write(ctx, n, text.PodEvent(explainer.Pod(n.record), n.taints), v.Now)
			if err != nil && !w.mayGoOnAfter(ctx, err, n.pod, v.Now) {
				writesLeft = 0
			}
		}
		if _, hasEvent := w.written[n.subject]; hasEvent {
			continue
		}
		if w.refuses(n.pod.Namespace) {
			leftOut.refused++
		} else {
			leftOut.overRate++
		}
	}
	w.metrics.setLeftOut(leftOut)
}

// forgetAllBut drops the Events that are over, which the API server lets expire, and the refusals that are old.
func (w *Writer) forgetAllBut(wanted []notice, now time.Time) {
	kept := make(map[subject]written, len(w.written))
	for _, n := range wanted {
		if last, exists := w.written[n.subject]; exists {
			kept[n.subject] = last
		}
	}
	w.written = kept
	maps.DeleteFunc(w.retryAt, func(_ string, at time.Time) bool { return !now.Before(at) })
}

func (w *Writer) isDue(n notice, now time.Time) bool {
	last, exists := w.written[n.subject]
	return !exists || !last.deadline.Equal(n.deadline) || now.Sub(last.at) >= w.timing.Renewal
}

func (w *Writer) refuses(namespace string) bool { return !w.retryAt[namespace].IsZero() }

// write asks for the pod's UID, by which kubectl describe finds its Events. A record keeps only a hash of it.
func (w *Writer) write(ctx context.Context, n notice, message string, now time.Time) error {
	uid, err := w.client.PodUID(ctx, n.pod.Namespace, n.pod.Name)
	if err != nil {
		return err
	}
	if uid == "" || !n.record.HasUID(uid) {
		return nil // it has just gone
	}
	if err := w.client.ApplyEvent(ctx, n.event(uid, message, now)); err != nil {
		return err
	}
	w.written[n.subject] = written{at: now, deadline: n.deadline}
	w.metrics.writes.Inc()
	w.loggedFailure = false
	return nil
}

// mayGoOnAfter deals with a failed write. It is false if the trouble is not confined to the pod's namespace.
func (w *Writer) mayGoOnAfter(ctx context.Context, err error, pod record.Key, now time.Time) bool {
	if ctx.Err() != nil {
		return false
	}
	if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		w.retryAt[pod.Namespace] = now.Add(w.timing.Retry)
		return true
	}
	w.metrics.failures.Inc()
	// A role, a quota or a webhook may each refuse one namespace and not the next.
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		w.retryAt[pod.Namespace] = now.Add(w.timing.Retry)
		if !w.loggedRefusal {
			w.logger.Warn("An Event was refused: --events needs permission to create and patch events",
				"namespace", pod.Namespace, "err", err)
		}
		w.loggedRefusal = true
		return true
	}
	if !w.loggedFailure {
		w.logger.Warn("Cannot write Events", "err", err)
	}
	w.loggedFailure = true
	return false
}
