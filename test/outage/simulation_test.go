package outage_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

var (
	firstSeed = flag.Int("first-seed", 0, "the first seed of the simulations")
	seeds     = flag.Int("seeds", 40, "how many outages and ordinary days to simulate")
)

func forEachSeed(t *testing.T, simulate func(*testing.T, *rand.Rand)) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { simulate(t, rand.New(rand.NewPCG(uint64(seed), 0))) })
	}
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// steps returns a random number of steps that last between two numbers of minutes.
func steps(random *rand.Rand, fromMinutes, toMinutes int) int {
	const perMinute = int(time.Minute / step)
	return fromMinutes*perMinute + random.IntN((toMinutes-fromMinutes)*perMinute+1)
}

func randomApps(random *rand.Rand) (apps []*app) {
	for i := range 10 {
		apps = append(apps, &app{
			name:     fmt.Sprint("app", i),
			kind:     oneOf(random, "Deployment", "Deployment", "StatefulSet", "Database"),
			replicas: oneOf(random, 1, 1, 2, 3),
			zone:     oneOf(random, "a", "a", "b", ""),
			tolerant: random.IntN(5) == 0,
			startsIn: oneOf(random, 10*time.Second, 2*time.Minute),
		})
	}
	return apps
}

// pager follows one workload's alerts as the rules and the sidecar do: a finding past its
// threshold fires, and an undecided one goes on firing if it did.
type pager struct {
	firing map[report.Kind]bool
	// lastServed is by the model's own record, and paged says that a page has fired since.
	lastServed time.Time
	paged      bool
}

func isCritical(r *report.Report, kind report.Kind, workload string) bool {
	return slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return f.Kind == kind && f.Workload.Name == workload && f.Severity == report.Critical && !f.Planned
	})
}

func (p *pager) update(r *report.Report, workload string) {
	for _, kind := range []report.Kind{report.WorkloadDown, report.LosingAllReplicas} {
		undecided := slices.ContainsFunc(r.Undecided, func(u report.Undecided) bool {
			return u.Kind == kind && u.Workload.Name == workload
		})
		p.firing[kind] = isCritical(r, kind, workload) || p.firing[kind] && undecided
	}
}

// patience is how long a workload may be without a serving pod before it must have a page.
func (m *model) patience(a *app) time.Duration {
	const threshold = time.Minute + step
	if a.reusesNames() || a.tolerant {
		return threshold
	}
	// The node controller takes up to a step for each node, and the replacement then has to wait for a node in vain.
	evicted := 5*time.Minute + 4*step
	if slices.ContainsFunc(m.nodes, func(n *node) bool { return !n.deleted.IsZero() }) {
		// At worst the nodes go, and the exporter restarts, just before the page. The pods are then collected, and wait anew.
		const collected = time.Minute
		return evicted + threshold + collected + 10*time.Minute + threshold
	}
	return evicted + a.startsIn + threshold
}

// Most of a zone dies. Its nodes may be cordoned in response, and then come back or are deleted and replaced.
// The exporter restarts at a random moment.
func TestEveryOutageIsPagedUntilItIsOver(t *testing.T) {
	pages := 0
	forEachSeed(t, func(t *testing.T, random *rand.Rand) {
		m := newModel(randomApps(random)...)
		m.holdsBack = random.IntN(4) == 0
		zone := slice.Filter(m.nodes, func(n *node) bool { return n.zone == "a" })
		events := outage(m, random, zone[:oneOf(random, 3, 4, 4)])
		events.at(steps(random, 0, 35), m.restart)

		pagers := map[*app]*pager{}
		for _, a := range m.apps {
			pagers[a] = &pager{firing: map[report.Kind]bool{}, lastServed: m.now}
		}
		for i := range steps(random, 45, 45) {
			m.advance()
			events.run(i)
			r := m.reportOn(m.state)
			for _, a := range m.apps {
				pagers[a].update(r, a.name)
				m.checkPage(t, a, pagers[a])
				if isCritical(r, report.WorkloadDown, a.name) {
					pages++
				}
			}
			if i%9 == 0 {
				m.checkCommandAgrees(t, r)
			}
		}
		for _, a := range m.apps {
			if !m.serves(a) {
				t.Errorf("%+v has not recovered, so the end of its page was not checked", a)
			}
		}
	})
	if pages == 0 {
		t.Error("no simulation had an outage")
	}
}

// schedule has what happens at each step.
type schedule map[int][]func()

func (s schedule) at(step int, event func()) { s[step] = append(s[step], event) }

func (s schedule) run(step int) {
	for _, event := range s[step] {
		event()
	}
}

func outage(m *model, random *rand.Rand, doomed []*node) schedule {
	events := schedule{}
	cordons := random.IntN(2) == 0
	comeBack := random.IntN(3) == 0
	deleteAt := steps(random, 5, 15)
	mendAt := steps(random, 16, 35)
	for _, n := range doomed {
		dies := steps(random, 1, 2)
		events.at(dies, func() { m.kill(n) })
		if cordons {
			events.at(dies+1, func() { m.cordon(n, m.now) })
		}
		if comeBack {
			events.at(mendAt, func() { m.revive(n) })
			events.at(mendAt+steps(random, 0, 3), func() { m.cordon(n, time.Time{}) })
		} else {
			events.at(deleteAt, func() { m.deleteNode(n) })
			events.at(mendAt, func() { m.addNode("a") })
		}
	}
	return events
}

func (m *model) checkPage(t *testing.T, a *app, p *pager) {
	t.Helper()
	isPaged := p.firing[report.WorkloadDown] || p.firing[report.LosingAllReplicas]
	at := m.now.Sub(story.Opening)
	switch down := m.now.Sub(p.lastServed); {
	case m.serves(a) && isPaged:
		t.Fatalf("at %s %+v serves, and has the pages %v", at, a, p.firing)
	case m.serves(a):
		p.lastServed = m.now
		p.paged = false
	case isPaged:
		p.paged = true
	case p.paged:
		t.Fatalf("at %s the page of %+v ended, %s after it last served", at, a, down)
	case down > m.patience(a):
		t.Fatalf("at %s %+v has not served for %s, and has no page", at, a, down)
	}
}

// checkCommandAgrees compares with a command, which has no memory, while all of a workload's pods are on dead nodes.
func (m *model) checkCommandAgrees(t *testing.T, running *report.Report) {
	t.Helper()
	fresh := m.reportOn(m.listed())
	for _, a := range m.apps {
		isElsewhere := func(p *pod) bool { return p.node == nil || p.node.died.IsZero() || !p.node.deleted.IsZero() }
		if slices.ContainsFunc(m.podsOf(a), isElsewhere) {
			continue
		}
		if got, want := isCritical(fresh, report.WorkloadDown, a.name), isCritical(running, report.WorkloadDown, a.name); got != want {
			t.Fatalf("at %s %+v is down for a command: %t, and for the exporter: %t", m.now.Sub(story.Opening), a, got, want)
		}
	}
}

func TestAnOrdinaryDayPagesNobody(t *testing.T) {
	forEachSeed(t, func(t *testing.T, random *rand.Rand) {
		d := &day{t: t, random: random, model: newModel(randomApps(random)...)}
		events := []func(){d.rollout, d.scaleFromZero, d.drain, d.spotLoss, d.singletonLosesItsNode, d.restart}
		for _, i := range random.Perm(len(events)) {
			events[i]()
			d.wait(3 * time.Minute)
		}
		if d.unserved == 0 {
			t.Error("every workload always served, which proves nothing")
		}
	})
}

type day struct {
	*model
	t      *testing.T
	random *rand.Rand
	// unserved counts the steps in which a workload did not serve.
	unserved int
}

func (d *day) wait(duration time.Duration) {
	d.t.Helper()
	for range duration / step {
		d.advance()
		if d.random.IntN(100) == 0 {
			d.restart()
		}
		for _, f := range d.reportOn(d.state).Findings {
			if f.Counts() && f.Severity == report.Critical {
				d.t.Fatalf("at %s: %s of %+v because %q", d.now.Sub(story.Opening), f.Kind, f.Subject, f.Cause.Because)
			}
		}
		if slices.ContainsFunc(d.apps, func(a *app) bool { return a.replicas > 0 && !d.serves(a) }) {
			d.unserved++
		}
	}
}

// rollout replaces all pods at once, which is the most that any strategy does.
func (d *day) rollout() {
	for _, p := range d.pods {
		d.deletePod(p)
	}
}

// scaleFromZero has a workload wait for a node that is added for it.
func (d *day) scaleFromZero() {
	burst := &app{name: "burst", kind: "Deployment", zone: "burst", startsIn: time.Minute}
	d.apps = append(d.apps, burst)
	d.scale(burst, 2)
	d.wait(2 * time.Minute)
	n := d.addNode("burst")
	d.wait(5 * time.Minute)
	d.scale(burst, 0)
	d.wait(time.Minute)
	d.deleteNode(n)
}

func (d *day) anyNode() *node { return oneOf(d.random, slice.Filter(d.nodes, (*node).open)...) }

// drain empties a node and reboots it.
func (d *day) drain() {
	n := d.anyNode()
	d.cordon(n, d.now)
	for _, p := range d.podsOn(n) {
		d.deletePod(p)
	}
	d.wait(time.Minute)
	d.kill(n)
	d.wait(4 * time.Minute)
	d.revive(n)
	d.cordon(n, time.Time{})
}

func (d *day) spotLoss() {
	n := d.anyNode()
	n.spot = true
	d.saveNode(n)
	d.kill(n)
	d.wait(3 * time.Minute)
	d.deleteNode(n)
	d.addNode(n.zone)
}

func (d *day) singletonLosesItsNode() {
	d.addNode("lone")
	d.addNode("lone")
	d.wait(3 * time.Minute)
	lone := &app{name: "lone", kind: "Deployment", zone: "lone", startsIn: 2 * time.Minute}
	d.apps = append(d.apps, lone)
	d.scale(lone, 1)
	d.wait(3 * time.Minute)
	n := d.podsOf(lone)[0].node
	d.kill(n)
	d.wait(9 * time.Minute)
	d.scale(lone, 0)
	d.deleteNode(n)
	for _, spare := range d.nodes {
		if spare.zone == "lone" && spare.alive() {
			d.wait(step)
			d.deleteNode(spare)
		}
	}
}
