package alerts

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/model"
)

// resolvedRetention is how long a resolution is repeated, for an Alertmanager that missed it.
const resolvedRetention = 5 * time.Minute

// notice is an alert in the form that Alertmanager's v2 API takes. Its maps are never changed once set.
type notice struct {
	Labels      model.LabelSet    `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	StartsAt    time.Time         `json:"startsAt"`
	// EndsAt is zero while the alert fires, until a post gives it an expiry.
	EndsAt time.Time `json:"endsAt"`
}

// evaluator does for gathered metrics what Prometheus does with the rule file.
type evaluator struct {
	set    *Set
	extra  model.LabelSet
	alerts []*tracker
}

// tracker is the state of one alert's groups, each under the key that groups gives it.
type tracker struct {
	definition
	template *template.Template
	pending  map[string]time.Time
	raised   map[string]raised
	counters map[string]counter
}

// raised is a notice and the value that its description was written for.
type raised struct {
	notice
	value float64
}

// counter is what increase() needs to remember about a series.
type counter struct {
	value float64
	grew  time.Time
}

type group struct {
	labels map[string]string
	value  float64
}

func newEvaluator(set *Set, extra model.LabelSet) (*evaluator, error) {
	e := &evaluator{set: set, extra: extra}
	for _, d := range set.definitions {
		if !d.inSidecar() {
			continue
		}
		description, err := parseTemplate(d.name, d.expand(set.removers))
		if err != nil {
			return nil, fmt.Errorf("the description of %s: %w", d.name, err)
		}
		e.alerts = append(e.alerts, &tracker{
			definition: d, template: description,
			pending: map[string]time.Time{}, raised: map[string]raised{}, counters: map[string]counter{},
		})
	}
	return e, nil
}

// evaluate advances every alert to now, and reports whether any notice changed.
func (e *evaluator) evaluate(families []*dto.MetricFamily, now time.Time) (changed bool) {
	series := map[string][]*dto.Metric{}
	for _, f := range families {
		series[f.GetName()] = f.GetMetric()
	}
	synced := len(series[syncedMetric]) > 0 && series[syncedMetric][0].GetGauge().GetValue() == 1
	source := ""
	if s := series[sourceMetric]; len(s) > 0 {
		source = labelValue(s[0], "source")
	}

	for _, t := range e.alerts {
		maps.DeleteFunc(t.raised, func(_ string, r raised) bool {
			return !r.EndsAt.IsZero() && now.Sub(r.EndsAt) > resolvedRetention
		})
		if !synced && !t.aboutExporter {
			// A frozen cache can neither raise an alert nor show that one is over.
			clear(t.pending)
			continue
		}
		met := t.groups(series[t.metric], now)
		changed = t.resolve(met, now) || changed
		changed = e.raise(t, met, source, now) || changed
	}
	return changed
}

// resolve ends whatever no longer meets the condition.
func (t *tracker) resolve(met map[string]group, now time.Time) (changed bool) {
	maps.DeleteFunc(t.pending, func(key string, _ time.Time) bool {
		_, ok := met[key]
		return !ok
	})
	for key, r := range t.raised {
		if _, ok := met[key]; !ok && r.EndsAt.IsZero() {
			r.EndsAt = now
			t.raised[key], changed = r, true
		}
	}
	return changed
}

// raise fires the groups that have met the condition for long enough.
func (e *evaluator) raise(t *tracker, met map[string]group, source string, now time.Time) (changed bool) {
	for key, g := range met {
		r, known := t.raised[key]
		if firing := known && r.EndsAt.IsZero(); !firing {
			if _, ok := t.pending[key]; !ok {
				t.pending[key] = now
			}
			if now.Sub(t.pending[key]) < t.hold {
				continue
			}
			delete(t.pending, key)
			// Not backdated: Alertmanager skips group_wait for an alert that began long ago.
			r.StartsAt = now
		} else if r.value == g.value {
			continue
		}
		n := e.describe(t, g, source)
		n.StartsAt = r.StartsAt
		t.raised[key], changed = raised{n, g.value}, true
	}
	return changed
}

// notices returns what is firing or recently resolved, in a stable order.
func (e *evaluator) notices() []notice {
	var notices []notice
	for _, t := range e.alerts {
		for _, key := range slices.Sorted(maps.Keys(t.raised)) {
			notices = append(notices, t.raised[key].notice)
		}
	}
	return notices
}

func (e *evaluator) describe(t *tracker, g group, source string) notice {
	// As with Prometheus's external labels, an alert's own labels win.
	labels := e.extra.Merge(model.LabelSet{model.AlertNameLabel: model.LabelValue(t.name), "severity": model.LabelValue(t.severity)})
	for name, value := range g.labels {
		labels[model.LabelName(name)] = model.LabelValue(value)
	}
	var description strings.Builder
	if err := t.template.Execute(&description, templateData{g.labels, g.value}); err != nil {
		// The alert matters more than its wording.
		fmt.Fprintf(&description, "<error expanding template: %v>", err)
	}
	annotations := e.set.annotations(&t.definition, description.String())

	if mark, ok := notLive[source]; ok {
		labels["source"] = model.LabelValue(source)
		annotations["summary"] = mark + annotations["summary"]
		annotations["description"] = mark + annotations["description"]
	}
	return notice{Labels: labels, Annotations: annotations}
}

// notLive marks alerts that nobody should act on, by the exporter's source.
var notLive = map[string]string{
	"demo": "[DEMO, not a real cluster] ",
	"file": "[SAVED DUMP, not a live cluster] ",
}
