package alerts_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/config"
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

	state    *state.State
	all      prometheus.Gatherer
	read     prometheus.Gatherer
	evaluate func([]*dto.MetricFamily, time.Time) []alerts.Notice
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
	w := &world{t: t, config: load(t, configuration), now: epoch, nodes: map[string]*corev1.Node{}, pods: map[string]*corev1.Pod{}}
	w.first = sample.Of(parts...)
	for _, n := range w.first.Nodes {
		w.nodes[n.Name] = n
	}
	for _, p := range w.first.Pods {
		w.pods[p.Namespace+"/"+p.Name] = p
	}
	c := collector.New(w.view, 10000)
	sidecar, err := alerts.NewSidecar(w.config.Alerts, alerts.SidecarOptions{Alertmanagers: []alerts.Alertmanager{{URL: "http://unused.invalid"}}})
	if err != nil {
		t.Fatal(err)
	}
	w.all, w.read = c, c.Only(sidecar.Metrics()...)
	w.restart()
	w.scrape()
	w.now = w.now.Add(time.Second) // events fall between ticks
	t.Cleanup(w.checkParity)
	return w
}

func (w *world) view() state.View {
	return state.View{State: w.state, Now: w.now, Source: state.SourceCluster, Synced: true}
}

// restart replaces the exporter with one that knows only what a list tells.
func (w *world) restart() {
	var options state.Options
	w.config.Apply(&options)
	w.state = state.New(options)
	kinds.Load(w.state, sample.Cluster{Nodes: slices.Collect(maps.Values(w.nodes)), Pods: slices.Collect(maps.Values(w.pods)), DaemonSets: w.first.DaemonSets, Others: w.first.Others}.All(), w.now)
	w.evaluate = alerts.Evaluator(w.t, w.config.Alerts)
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

func (w *world) gather(from prometheus.Gatherer) []*dto.MetricFamily {
	families, err := from.Gather()
	if err != nil {
		w.t.Fatal(err)
	}
	return families
}

func (w *world) samples(families []*dto.MetricFamily) model.Vector {
	samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, families...)
	if err != nil {
		w.t.Fatal(err)
	}
	return samples
}

func (w *world) scrape() {
	// promtool's clock starts at the Unix epoch, so that is where both sides are put.
	families := w.gather(w.read)
	for _, f := range families {
		if strings.HasSuffix(f.GetName(), "_timestamp_seconds") {
			for _, m := range f.GetMetric() {
				m.Gauge = &dto.Gauge{Value: new(m.GetGauge().GetValue() - float64(epoch.Unix()))}
			}
		}
	}
	notices := w.evaluate(families, time.Unix(0, 0).Add(w.now.Sub(epoch)))
	firing := slices.DeleteFunc(notices, func(n alerts.Notice) bool { return !n.EndsAt.IsZero() })
	w.history = append(w.history, moment{w.samples(families), firing})
	w.checkFindings(firing)
}

// brief is an alert's name and the values of the labels that say what it is about.
func brief(n alerts.Notice) string {
	words := []string{string(n.Labels[model.AlertNameLabel])}
	for _, name := range []model.LabelName{"node", "namespace", "workload", "daemonset", "key"} {
		if value, ok := n.Labels[name]; ok {
			words = append(words, string(value))
		}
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
	for _, s := range w.samples(w.gather(w.all)) {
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
