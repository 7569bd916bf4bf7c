package alerts

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

const (
	// evaluationInterval keeps an alert within 2 s of its cause, for a few per cent of a core on the largest cluster.
	evaluationInterval = time.Second

	defaultTimeout        = 10 * time.Second
	defaultResendInterval = time.Minute

	postsMetric       = "taint_exporter_notifications_total"
	failedPostsMetric = "taint_exporter_notifications_failed_total"
)

// SidecarOptions say where and how a Sidecar posts.
type SidecarOptions struct {
	// Alertmanagers lists every replica: each gets every alert. With none, the sidecar does nothing.
	Alertmanagers []Alertmanager
	// Labels are added to each alert that lacks them, and must pass CheckLabel. Give every
	// replica of the exporter the same ones, so that Alertmanager merges their alerts.
	Labels map[string]string
	// Timeout limits one post; 10 s by default.
	Timeout time.Duration
	// ResendInterval is how often an unchanged state is posted again; a minute by default.
	ResendInterval time.Duration
}

// Sidecar evaluates the alerts itself and posts them to Alertmanager, with no Prometheus in between.
type Sidecar struct {
	posts, failures *prometheus.CounterVec
	logger          *slog.Logger

	mu sync.Mutex
	// next is the configuration that Run has yet to take up, or nil.
	next *configuration

	// These belong to Run.
	evaluator *evaluator
	senders   []*sender
	sending   sync.WaitGroup
}

// configuration is a checked set of options.
type configuration struct {
	settings *settings
	targets  []target
}

// NewSidecar registers the counters of posts. The sidecar is idle until it is configured with an Alertmanager.
func NewSidecar(registerer prometheus.Registerer, logger *slog.Logger) *Sidecar {
	s := &Sidecar{
		posts:     collector.Named(postsMetric).NewCounterVec(),
		failures:  collector.Named(failedPostsMetric).NewCounterVec(),
		logger:    logger,
		evaluator: newEvaluator(nil),
	}
	registerer.MustRegister(s.posts, s.failures)
	return s
}

// Configure reads the certificate and credential files that the options name. On an error nothing changes.
// What fires goes on firing, unless its alert is now off or its labels differ.
// The thresholds come with the view: give the state the new ones too.
func (s *Sidecar) Configure(set *Set, o SidecarOptions) error {
	next := &configuration{settings: newSettings(set, o.Labels)}
	for _, a := range o.Alertmanagers {
		client, err := newClient(a, cmp.Or(o.Timeout, defaultTimeout))
		if err != nil {
			return err
		}
		next.targets = append(next.targets, target{client: client, interval: cmp.Or(o.ResendInterval, defaultResendInterval)})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = next
	return nil
}

// Run evaluates the alerts and posts them until ctx ends. Call it once.
//
// It resolves nothing on the way out: the incident is not over because the exporter is.
func (s *Sidecar) Run(ctx context.Context, view func() state.View) {
	defer s.sending.Wait()
	ticker := time.NewTicker(evaluationInterval)
	defer ticker.Stop()
	for {
		s.step(ctx, view)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (s *Sidecar) step(ctx context.Context, view func() state.View) {
	s.mu.Lock()
	next := s.next
	s.next = nil
	s.mu.Unlock()
	if next != nil {
		s.evaluator.settings = next.settings
		s.replaceSenders(next.targets)
	}
	if len(s.senders) == 0 {
		return
	}

	latest := s.evaluator.evaluate(health{View: view(), failingAlertmanagers: s.failingAlertmanagers()})
	for _, sender := range s.senders {
		sender.offer(latest)
		if next != nil {
			sender.start(ctx, &s.sending)
		}
	}
}

// replaceSenders stops every sender. The new one for an Alertmanager that stays goes on from where the old one was.
func (s *Sidecar) replaceSenders(targets []target) {
	previous := map[string]*sender{}
	for _, old := range s.senders {
		old.stop()
		previous[old.client.name] = old
	}
	s.sending.Wait()

	s.senders = nil
	for _, t := range targets {
		name := t.client.name
		next := &sender{
			target:    t,
			updates:   make(chan update, 1),
			delivered: map[model.Fingerprint]revision{},
			posts:     s.posts.WithLabelValues(name),
			failures:  s.failures.WithLabelValues(name),
			logger:    s.logger.With("alertmanager", name),
		}
		if old := previous[name]; old != nil {
			next.takeOver(old)
			delete(previous, name)
		}
		s.senders = append(s.senders, next)
	}
	for removed := range previous {
		s.posts.DeleteLabelValues(removed)
		s.failures.DeleteLabelValues(removed)
	}
}

func (s *Sidecar) failingAlertmanagers() []string {
	// With one Alertmanager, word of its failures could only arrive once they were over.
	if len(s.senders) == 1 {
		return nil
	}
	var names []string
	for _, sender := range s.senders {
		if sender.failedWithin(failureWindow) {
			names = append(names, sender.client.name)
		}
	}
	return names
}
