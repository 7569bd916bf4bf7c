package scrape

import (
	"fmt"
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

const (
	pools       = 40
	podsPerNode = 30
)

// day is a cluster of 40 pools, every second one tainted, and what has befallen it.
type day struct {
	nodes      int
	oneDeadIn  int
	ownValues  bool
	pending    int
	pendingPod func(i int) sample.PodBuilder
}

func nodeName(i int) string { return fmt.Sprintf("node-%05d.compute.internal", i) }

func (d day) load() state.View {
	var nodes []*record.Node
	for i := range d.nodes {
		n := sample.Node(nodeName(i)).Label("pool", fmt.Sprint(i%pools)).Has("cpu", "32")
		if i%2 == 1 {
			n.Taint(fmt.Sprintf("dedicated=%d:NoSchedule", i%pools))
		}
		if d.ownValues {
			n.Taint(fmt.Sprintf("id=%d:NoSchedule", i))
		}
		if i%d.oneDeadIn == 0 {
			n.Unreachable(now)
		}
		nodes = append(nodes, record.NewNode(n.Node))
	}
	var pods []*record.Pod
	for i := range d.nodes * podsPerNode {
		workload := i / 15
		pool := workload % pools
		p := sample.Pod(fmt.Sprintf("team-%d/service-%d-6d4cf56db6-%06x", workload%199, workload, i)).
			OwnedBy("Deployment", fmt.Sprint("service-", workload)).
			Label("app", fmt.Sprint("service-", workload)).
			Request("cpu", "250m").
			Select("pool", fmt.Sprint(pool)).
			Tolerate(fmt.Sprint("dedicated=", pool), "id").
			Admitted().
			On(nodeName(pool + i*7919%(d.nodes/pools)*pools))
		pods = append(pods, record.NewPod(p.Pod))
	}
	for i := range d.pending {
		pods = append(pods, record.NewPod(d.pendingPod(i).Pod))
	}
	view := listed(state.Options{})
	state.Nodes.Replace(view.State, nodes, state.Late(now))
	state.Pods.Replace(view.State, pods, state.Late(now))
	return view
}

func liveHeap() float64 {
	var stats runtime.MemStats
	for range 3 { // interned values go in the cycle after their users
		runtime.GC()
		time.Sleep(50 * time.Millisecond)
	}
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// measure times a scrape, and reports what the state costs.
func (d day) measure(b *testing.B) {
	before := liveHeap()
	began := time.Now()
	view := d.load()
	loading := time.Since(began)
	held := liveHeap() - before
	c := collector.New(func() state.View { return view }, 10_000)
	series := 0
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		// A real cluster changes between scrapes, so none can reuse the last one's report.
		state.Pods.Set(view.State, record.NewPod(sample.Pod("restless").On(nodeName(i%d.nodes)).Pod), state.Live(now))
		if err := c.WriteText(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
	families, _ := c.Gather()
	for _, family := range families {
		series += len(family.GetMetric())
	}
	pods := float64(d.nodes*podsPerNode + d.pending)
	b.ReportMetric(float64(series), "series")
	b.ReportMetric(held/pods, "held-B/pod")
	b.ReportMetric(float64(loading.Nanoseconds())/pods, "load-ns/pod")
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/pods, "scrape-ns/pod")
}

func BenchmarkSize(b *testing.B) {
	for _, nodes := range []int{500, 5000, 50_000} {
		b.Run(fmt.Sprint(nodes*podsPerNode, "-pods"), day{nodes: nodes, oneDeadIn: 100}.measure)
	}
}

func BenchmarkBadDay(b *testing.B) {
	waiting := func(i int) sample.PodBuilder { return sample.Pod(fmt.Sprintf("team-%d/waiting-%d", i%200, i)) }
	// Each shape suits every node and has room on none, so that all must be tried.
	shaped := func(i int) sample.PodBuilder { return waiting(i).Request("cpu", fmt.Sprint(28_000+i%2000, "m")) }
	b.Run("quiet", day{nodes: 5000, oneDeadIn: 100}.measure)
	b.Run("a-third-lost", day{nodes: 5000, oneDeadIn: 3}.measure)
	b.Run("2000-shapes", day{nodes: 5000, oneDeadIn: 100, pending: 20_000, pendingPod: shaped}.measure)
	b.Run("spread", day{nodes: 5000, oneDeadIn: 100, pending: 1500, pendingPod: func(i int) sample.PodBuilder {
		app := fmt.Sprint("app=service-", i*199)
		return sample.Pod(fmt.Sprint("team-0/waiting-", i)).
			Request("cpu", "28").
			Spread(sample.Over("pool", app)).
			Avoid(sample.Pods("kubernetes.io/hostname", app))
	}}.measure)
	b.Run("own-values", day{nodes: 5000, oneDeadIn: 100, ownValues: true, pending: 1500, pendingPod: waiting}.measure)
	b.Run("pinned", day{nodes: 5000, oneDeadIn: 100, pending: 5000, pendingPod: func(i int) sample.PodBuilder {
		return waiting(i).OwnedBy("DaemonSet", "agent").Pin(nodeName(i))
	}}.measure)
}
