package alerts_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/config"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// tick is the scrape and evaluation interval.
const tick = 30 * time.Second

var (
	epoch    = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)
	weeksAgo = epoch.Add(-21 * 24 * time.Hour)
)

// world plays a cluster's events through the real analysis, collector and sidecar
// evaluation, in simulated time. When the test ends it has promtool run the
// rules on the same scrapes, and fails unless they raised the same alerts.
// At each tick the report's findings must agree with them too.
type world struct {
	t      *testing.T
	config *config.Config
	now    time.Time
	nodes  map[string]*corev1.Node
	pods   map[string]*corev1.Pod
	first  sample.Cluster

	state *state.State
	// source, unreadable and outOfContact go into the view.
	source       state.SourceKind
	unreadable   []string
	outOfContact bool

	evaluate func(state.View) []alerts.Notice
	history  []moment
}

// moment is one tick: what was scraped, and what the sidecar had firing.
type moment struct {
	samples model.Vector
	firing  []alerts.Notice
}

// begin starts an exporter with the given configuration in a cluster that already holds the parts.
func begin(t *testing.T, configuration string, parts ...sample.Part) *world {
	t.Parallel()
	w := &world{
		t:      t,
		config: load(t, configuration),
		now:    epoch,
		source: state.SourceCluster,
		nodes:  map[string]*corev1.Node{},
		pods:   map[string]*corev1.Pod{},
	}
	w.first = sample.Of(parts...)
	for _, n := range w.first.Nodes {
		w.nodes[n.Name] = n
	}
	for _, p := range w.first.Pods {
		w.pods[p.Namespace+"/"+p.Name] = p
	}
	w.restart()
	w.scrape()
	w.now = w.now.Add(time.Second) // events fall between ticks
	t.Cleanup(w.checkParity)
	return w
}

func (w *world) view() state.View {
	view := state.View{State: w.state, Now: w.now, Source: w.source, Synced: !w.outOfContact, Resources: map[string]state.Availability{}}
	for _, resource := range w.unreadable {
		view.Resources[resource] = state.Unreadable
	}
	return view
}

// restart replaces the exporter with one that knows only what a list tells.
func (w *world) restart() {
	var options state.Options
	w.config.Apply(&options)
	w.state = state.New(options)
	present := sample.Cluster{
		Nodes:      slices.Collect(maps.Values(w.nodes)),
		Pods:       slices.Collect(maps.Values(w.pods)),
		DaemonSets: w.first.DaemonSets,
		Others:     w.first.Others,
	}
	kinds.Load(w.state, present.All(), w.now)
	var firing []alerts.Notice
	if len(w.history) > 0 {
		firing = w.history[len(w.history)-1].firing
	}
	w.evaluate = alerts.Evaluator(w.config.Alerts, firing)
}

// put creates or updates nodes and pods.
func (w *world) put(parts ...sample.Part) {
	cluster := sample.Of(parts...)
	for _, n := range cluster.Nodes {
		w.nodes[n.Name] = n
		state.Nodes.Set(w.state, record.NewNode(n), state.Live(w.now))
	}
	for _, p := range cluster.Pods {
		if p.CreationTimestamp.IsZero() {
			p.CreationTimestamp.Time = w.now
		}
		w.pods[p.Namespace+"/"+p.Name] = p
		state.Pods.Set(w.state, record.NewPod(p), state.Live(w.now))
	}
}

func (w *world) node(name string) sample.NodeBuilder {
	return sample.NodeBuilder{Node: w.nodes[name].DeepCopy()}
}

func (w *world) pod(name string) sample.PodBuilder {
	return sample.PodBuilder{Pod: w.pods[name].DeepCopy()}
}

// clear takes every taint and any cordon off a node.
func (w *world) clear(name string) {
	n := w.node(name)
	n.Spec = corev1.NodeSpec{}
	w.put(n)
}

func (w *world) podsOn(node string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.pods)), func(name string) bool { return w.pods[name].Spec.NodeName != node })
}

func (w *world) deleteNode(name string) {
	state.Nodes.Delete(w.state, record.NewNode(w.nodes[name]), state.Live(w.now))
	delete(w.nodes, name)
}

func (w *world) deletePods(names ...string) {
	for _, name := range names {
		state.Pods.Delete(w.state, record.NewPod(w.pods[name]), state.Live(w.now))
		delete(w.pods, name)
	}
}

// wait lets time pass, and scrapes at each tick on the way.
func (w *world) wait(d time.Duration) {
	end := w.now.Add(d)
	for {
		next := epoch.Add(time.Duration(len(w.history)) * tick)
		if next.After(end) {
			w.now = end
			return
		}
		w.now = next
		w.scrape()
	}
}

func (w *world) samples() model.Vector {
	families, err := collector.New(w.view, 10000).Gather()
	if err != nil {
		w.t.Fatal(err)
	}
	samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, families...)
	if err != nil {
		w.t.Fatal(err)
	}
	return samples
}

var readByRules = regexp.MustCompile(`^taint_(finding_.*|exporter_(synced|state|resource_available|source_info))$`)

func (w *world) scrape() {
	samples := slices.DeleteFunc(w.samples(), func(s *model.Sample) bool {
		return !readByRules.MatchString(string(s.Metric[model.MetricNameLabel]))
	})
	for _, s := range samples {
		// promtool's clock starts at the Unix epoch.
		if s.Metric[model.MetricNameLabel] == "taint_finding_value" && report.Kind(s.Metric["kind"]).Timing() != report.Untimed {
			s.Value -= model.SampleValue(epoch.Unix())
		}
	}
	firing := w.evaluate(w.view())
	w.history = append(w.history, moment{samples, firing})
	if !w.outOfContact {
		w.checkFindings(firing)
	}
}

// sameAlert has the kinds of findings that raise the alert of another.
var sameAlert = map[report.Kind]report.Kind{report.PodsPartlyBlocked: report.PodsBlocked, report.EvictionOverdue: report.CountingDown}

// checkFindings fails if the report's findings and the alerts disagree about which kinds are due.
func (w *world) checkFindings(firing []alerts.Notice) {
	findings := report.Of(w.view().Snapshot(), w.now).Findings
	for _, name := range w.config.Alerts.Names() {
		kind := alerts.KindOf(w.config.Alerts, name)
		if kind == "" {
			continue
		}
		due := slices.ContainsFunc(findings, func(f report.Finding) bool {
			isDue := slices.Contains(report.Kinds, report.KindInfo{Kind: f.Kind, Severity: f.Severity})
			return isDue && !f.Planned && (f.Kind == kind || sameAlert[f.Kind] == kind)
		})
		named := slice.Filter(firing, func(n alerts.Notice) bool { return string(n.Labels[model.AlertNameLabel]) == name })
		seen := slices.ContainsFunc(named, func(n alerts.Notice) bool { return !alerts.IsHeld(n) })
		if due && len(named) == 0 || seen && !due {
			w.t.Errorf("at %s: %s is due: %t, but %d such alerts fire", w.now.Sub(epoch), kind, due, len(named))
		}
	}
}

// brief is an alert's name and the values of the labels that say what it is about.
func brief(n alerts.Notice) string {
	words := []string{string(n.Labels[model.AlertNameLabel])}
	for _, name := range []model.LabelName{"node", "namespace", "workload", "daemonset", "key"} {
		if value, ok := n.Labels[name]; ok {
			words = append(words, string(value))
		}
	}
	if words[0] == "TaintZoneDown" {
		words = append(words, string(n.Labels["zone"]))
	}
	return strings.Join(words, " ")
}

// firing checks what fired at the latest tick.
func (w *world) firing(want ...string) {
	w.t.Helper()
	var got []string
	for _, n := range w.history[len(w.history)-1].firing {
		got = append(got, brief(n))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		w.t.Errorf("at %s:\n got %q\nwant %q", w.now.Sub(epoch), got, want)
	}
}

// silent checks that nothing has fired at any tick so far.
func (w *world) silent() {
	w.t.Helper()
	for i, m := range w.history {
		if len(m.firing) > 0 {
			w.t.Errorf("at %s: %s fires", time.Duration(i)*tick, brief(m.firing[0]))
			return
		}
	}
}

// says checks a firing alert's description.
func (w *world) says(alert, want string) {
	w.t.Helper()
	got := "nothing, as it is not firing"
	for _, n := range w.history[len(w.history)-1].firing {
		if brief(n) == alert {
			got = n.Annotations["description"]
		}
	}
	if !strings.Contains(got, want) {
		w.t.Errorf("%s says %s\nwant %s", alert, got, want)
	}
}

// labelled checks all the labels of a firing alert but its name.
func (w *world) labelled(alert, want string) {
	w.t.Helper()
	got := "nothing, as it is not firing"
	for _, n := range w.history[len(w.history)-1].firing {
		if brief(n) == alert {
			labels := n.Labels.Clone()
			delete(labels, model.AlertNameLabel)
			got = labels.String()
		}
	}
	if got != want {
		w.t.Errorf("%s is labelled %s\nwant %s", alert, got, want)
	}
}

// unbroken checks that an alert, once firing, has fired at every tick since.
func (w *world) unbroken(alert string) {
	w.t.Helper()
	fires := func(m moment) bool {
		return slices.ContainsFunc(m.firing, func(n alerts.Notice) bool { return brief(n) == alert })
	}
	first := slices.IndexFunc(w.history, fires)
	if first < 0 {
		w.t.Fatalf("%s has never fired", alert)
	}
	if gap := slices.IndexFunc(w.history[first:], func(m moment) bool { return !fires(m) }); gap >= 0 {
		w.t.Errorf("%s resolved at %s", alert, time.Duration(first+gap)*tick)
	}
}

// sum checks the total of a metric's series that have the labels, given as name=value.
func (w *world) sum(want float64, metric string, labels ...string) {
	w.t.Helper()
	if !slices.ContainsFunc(collector.Catalogue(), func(m collector.Metric) bool { return m.Name == metric }) {
		w.t.Fatalf("there is no metric %s", metric)
	}
	var got float64
	for _, s := range w.samples() {
		differs := func(pair string) bool {
			name, value, _ := strings.Cut(pair, "=")
			return string(s.Metric[model.LabelName(name)]) != value
		}
		if string(s.Metric[model.MetricNameLabel]) == metric && !slices.ContainsFunc(labels, differs) {
			got += float64(s.Value)
		}
	}
	if got != want {
		w.t.Errorf("at %s: %s%v is %v, want %v", w.now.Sub(epoch), metric, labels, got, want)
	}
}
