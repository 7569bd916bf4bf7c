package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// soak churns part of a cluster, where no name ever comes back, and sees that the exporter forgets what is gone.
type soak struct {
	nodes               int
	path                listPath
	duration, retention time.Duration
}

const (
	// Each step brings a batch of tenants, moves the others one phase on, and scrapes.
	step           = 500 * time.Millisecond
	tenantsPerStep = 5
	podsPerTenant  = 8
	tenantPrefix   = "tenant-"

	// The run is cut into periods. The first warms up, and the last is held against the second.
	periods         = 6
	minPeriod       = 10 * time.Second
	maxSoakGrowth   = 1.1
	maxSeriesGrowth = 1.05
)

// A tenant is a node, a namespace, a taint key and a few pods, which live through these phases.
const (
	arrived = iota
	tainted
	evicting
	emptied
	phases
)

func (c *cluster) addTenant(id, phase int) {
	name := fmt.Sprint(tenantPrefix, id)
	n := node{name: name + ".compute.internal", index: id}
	if phase >= tainted {
		n.extra = corev1.Taint{Key: "example.com/" + name, Value: name, Effect: corev1.TaintEffectNoExecute}
	}
	c.nodes = append(c.nodes, n)
	if phase == emptied {
		return
	}
	for serial := range podsPerTenant {
		p := pod{namespace: name, workload: name, serial: serial, tolerates: name, memoryMi: 64 + id}
		if serial == 0 {
			p.pinnedTo = n.name
		} else {
			p.node = n.name
			p.evicted = phase == evicting
		}
		c.pods = append(c.pods, p)
	}
}

// period holds what each of its scrapes showed.
type period struct {
	tenants                          int // so far
	resident, heap, series, counters []float64
}

func (p *period) observe(m harness.Metrics) {
	p.resident = append(p.resident, m.Sum("process_resident_memory_bytes"))
	// The collector's goal follows what was live at its last run, and so is free of garbage.
	p.heap = append(p.heap, m.Sum("go_memstats_next_gc_bytes"))
	p.series = append(p.series, float64(len(m)))
	p.counters = append(p.counters, float64(len(m.Select("taint_changes_total"))+len(m.Select("taint_evictions_total"))))
}

func (k *soak) run(t *testing.T) {
	if k.duration < periods*minPeriod {
		t.Fatalf("-duration must be %v or more", periods*minPeriod)
	}
	machine := hardware(t)
	s := newStage(t, k.nodes)
	s.serve(t, k.path)
	exporter := s.startExporter(t, "--counter-retention="+k.retention.String())
	seen := k.churn(t, s, exporter)
	if m := exporter.metrics(t); m.Sum("taint_changes_total") == 0 || m.Sum("taint_evictions_total") == 0 {
		t.Fatal("the churn moved no counter, so their expiry went untested")
	}

	out := &report{w: os.Stdout}
	out.heading(fmt.Sprintf("Soak of %v at %s, %s", k.duration, sizeTitle(k.nodes), k.path.title()))
	out.text(fmt.Sprintf("Each tenant is a node, a namespace, a taint key and %d pods, which come, are evicted and go. "+
		"Counters are kept for %v. Hardware: %s.",
		podsPerTenant, k.retention, machine))
	k.tables(out, seen)
	defer out.conclude(t)

	s.become(t, s.quiet)
	exporter.awaitCounts(t, s.quiet.counts())
	harness.Within(t, time.Minute, func() error {
		if exporter.shows(t, tenantPrefix) {
			return fmt.Errorf("series of tenants remain, among %d", exporter.series())
		}
		return nil
	})
	out.text("Once the churn had stopped, no series of a tenant remained.")
}

func (k *soak) churn(t *testing.T, s *stage, exporter *program) (seen [periods]period) {
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	steps := 0
	for i := range seen {
		for end := time.Now().Add(k.duration / periods); time.Now().Before(end); <-ticker.C {
			steps++
			c := s.quiet.clone()
			for id := max(steps-phases, 0) * tenantsPerStep; id < steps*tenantsPerStep; id++ {
				c.addTenant(id, steps-1-id/tenantsPerStep)
			}
			s.become(t, c)
			must(t, exporter.fetch(plain))
			m := exporter.metrics(t)
			must(t, m.Check(map[string]float64{"taint_exporter_synced": 1}))
			seen[i].observe(m)
		}
		seen[i].tenants = steps * tenantsPerStep
		log.Printf("%s tenants so far; the exporter has %s resident", count(seen[i].tenants), memory(median(seen[i].resident)))
	}
	return seen
}

func (k *soak) tables(out *report, seen [periods]period) {
	out.table("Until", "Tenants so far", "Resident, median", "Heap goal, least", "Series, most", "Counters, most")
	for i, p := range seen {
		out.row((k.duration / periods * time.Duration(i+1)).Round(time.Second).String(), count(p.tenants),
			memory(median(p.resident)), memory(slices.Min(p.heap)), count(slices.Max(p.series)), count(slices.Max(p.counters)))
	}
	out.table("Last period against the second", "Growth", "Target")
	judge := func(name string, growth, limit float64) {
		out.row(name, out.mark(times(growth), name, growth <= limit), times(limit))
	}
	warm := seen[1]
	last := seen[periods-1]
	judge("resident memory", median(last.resident)/median(warm.resident), maxSoakGrowth)
	judge("heap goal", slices.Min(last.heap)/slices.Min(warm.heap), maxSoakGrowth)
	judge("series", slices.Max(last.series)/slices.Max(warm.series), maxSeriesGrowth)
}
