package alerts

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// settings is the configuration that alerts are made with. A reload replaces it whole.
type settings struct {
	set *Set
	// byKind has the alerts about the cluster that are on.
	byKind map[report.Kind]*definition
	// external labels are added to each alert that lacks them.
	external map[string]string
}

func newSettings(set *Set, external map[string]string) *settings {
	s := &settings{set: set, byKind: map[report.Kind]*definition{}, external: maps.Clone(external)}
	for i := range set.definitions {
		if d := &set.definitions[i]; d.health == nil && d.inSidecar() {
			s.byKind[d.kind] = d
		}
	}
	return s
}

// labels adds the configured labels to an alert's own. To Prometheus an empty label is no label, and so it is here.
func (s *settings) labels(d *definition, own map[string]string) model.LabelSet {
	labels := model.LabelSet{}
	always := map[string]string{model.AlertNameLabel: d.name, severityLabel: d.severity}
	for _, layer := range []map[string]string{s.external, own, d.labels, always} {
		for name, value := range layer {
			if value != "" {
				labels[model.LabelName(name)] = model.LabelValue(value)
			}
		}
	}
	return labels
}

// alertID names an alert whatever the configuration, so that a reload restarts no hold time.
type alertID struct {
	name         string
	about        report.About
	alertmanager string
}

// alert is one whose condition is met, or was when that could last be seen.
type alert struct {
	metSince time.Time
	// notice is nil while the alert is pending.
	notice *notice
	// from is what the notice was written from.
	from noticeInputs
}

// noticeInputs are all that a notice depends on.
type noticeInputs struct {
	settings *settings
	source   state.SourceKind
	// An alert about the cluster has a condition, and the options that give its routing labels.
	condition report.Condition
	options   *state.Options
	// name is what an alert about the exporter names.
	name string
}

// evaluator turns views of the cluster into notices, as Prometheus does with the rule file.
type evaluator struct {
	*settings
	alerts    map[alertID]*alert
	resolved  map[model.Fingerprint]notice
	uncertain *uncertainty
	// revision is the last one that a notice was given.
	revision revision
}

func newEvaluator(s *settings) *evaluator {
	return &evaluator{settings: s, alerts: map[alertID]*alert{}, resolved: map[model.Fingerprint]notice{}}
}

// evaluate advances every alert to the view's time.
func (e *evaluator) evaluate(h health) update {
	var current *report.Report
	if h.Synced {
		current = report.Of(h.Snapshot(), h.Now)
	}
	e.uncertain = &uncertainty{settings: e.settings, outOfContact: current == nil, pending: map[alertID]bool{}}
	met := map[alertID]bool{}
	if current != nil {
		e.raiseConditions(current, h, met)
		if h.Source == state.SourceCluster {
			e.uncertain.doubts = current.Doubts
		}
	}
	e.raiseHealth(h, met)
	for id, a := range e.alerts {
		if !met[id] {
			e.holdOrResolve(id, a, h.Now)
		}
	}
	maps.DeleteFunc(e.resolved, func(_ model.Fingerprint, n notice) bool { return h.Now.Sub(n.EndsAt) > resolvedRetention })
	return update{notices: e.notices(), uncertain: e.uncertain}
}

func (e *evaluator) raiseConditions(current *report.Report, h health, met map[alertID]bool) {
	for i := range current.Conditions {
		c := &current.Conditions[i]
		if d := e.byKind[c.Kind]; d != nil && c.Due {
			from := noticeInputs{settings: e.settings, source: h.Source, condition: *c, options: current.Snapshot.Options}
			id := alertID{name: d.name, about: c.About}
			met[id] = true
			e.raise(id, d, from, h.Now)
		}
	}
}

func (e *evaluator) raiseHealth(h health, met map[alertID]bool) {
	for i := range e.set.definitions {
		d := &e.set.definitions[i]
		if d.health == nil || !d.inSidecar() || e.uncertain.covers(d, report.About{}) {
			continue
		}
		for _, name := range d.health.failing(h) {
			id := alertID{name: d.name}
			if len(d.onePer) > 0 {
				id.alertmanager = name
			}
			met[id] = true
			e.raise(id, d, noticeInputs{settings: e.settings, source: h.Source, name: name}, h.Now)
		}
	}
}

// raise takes an alert whose condition is met. It fires once it has been so for the hold time.
func (e *evaluator) raise(id alertID, d *definition, from noticeInputs, now time.Time) {
	a := e.alerts[id]
	if a == nil {
		a = &alert{metSince: now}
		e.alerts[id] = a
	}
	previous := a.notice
	if previous == nil && now.Before(a.metSince.Add(d.hold)) {
		e.uncertain.pending[id] = true
		return
	}
	// An Alertmanager may have dropped one that was held, so that is posted afresh.
	isCurrent := previous != nil && !previous.held
	if isCurrent && a.from == from {
		return
	}

	a.from = from
	n := from.notice(d, id)
	if isCurrent && previous.id == n.id && maps.Equal(previous.Annotations, n.Annotations) {
		return
	}
	// Not backdated: Alertmanager skips group_wait for an alert that began long ago.
	n.StartsAt = now
	if previous != nil && previous.id == n.id {
		n.StartsAt = previous.StartsAt
	} else if previous != nil {
		e.resolve(*previous, now)
	}
	n.revision = e.nextRevision()
	delete(e.resolved, n.id)
	a.notice = &n
}

func (f noticeInputs) notice(d *definition, id alertID) notice {
	var own map[string]string
	var description string
	if d.health != nil {
		own = map[string]string{"alertmanager": id.alertmanager}
		description = d.health.describe(f.name)
	} else {
		own = collector.AlertLabels(&f.condition, f.options)
		description = text.Alert(&f.condition)
	}
	labels := f.settings.labels(d, own)
	prefix := sourcePrefixes[f.source]
	if prefix != "" {
		labels[sourceLabel] = model.LabelValue(f.source)
	}
	set := f.settings.set
	annotations := d.annotations(prefix, description, set.contextFlag(f.settings.external[clusterLabel]), set.runbookBase)
	return notice{Labels: labels, Annotations: annotations, id: labels.Fingerprint()}
}

// holdOrResolve takes an alert whose condition was not found.
func (e *evaluator) holdOrResolve(id alertID, a *alert, now time.Time) {
	d, _ := e.set.find(id.name) // every set has the same names
	switch {
	case a.notice == nil:
		delete(e.alerts, id)
	case e.uncertain.covers(d, id.about):
		a.notice.held = true
	default:
		e.resolve(*a.notice, now)
		delete(e.alerts, id)
	}
}

func (e *evaluator) resolve(n notice, now time.Time) {
	n.EndsAt = now
	n.held = false
	n.revision = e.nextRevision()
	e.resolved[n.id] = n
}

func (e *evaluator) nextRevision() revision {
	e.revision++
	return e.revision
}

// notices has those that fire first, so that an alert that takes over from another leaves no gap.
func (e *evaluator) notices() []notice {
	notices := make([]notice, 0, len(e.alerts)+len(e.resolved))
	for _, a := range e.alerts {
		if a.notice != nil {
			notices = append(notices, *a.notice)
		}
	}
	slices.SortFunc(notices, func(a, b notice) int { return cmp.Compare(a.revision, b.revision) })
	for _, n := range e.resolved {
		// Meanwhile another replica may have seen it come back.
		n.held = e.uncertain.outOfContact
		notices = append(notices, n)
	}
	return notices
}
