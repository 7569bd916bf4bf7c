package devices_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

const (
	sick  = "sick:NoExecute"
	never = -1
	// lead is how far ahead the taints are dated, so that even an eviction at once shows a deadline first.
	lead = 4 * time.Second
	// tolerance is how late a deletion may come.
	tolerance = 2 * time.Second
	// longest is past every deadline that a trial could have.
	longest = 20 * time.Second
)

// trial is a pod with one device, and what happens to that device. Times are seconds.
type trial struct {
	name        string
	tolerations []corev1.Toleration
	steps       []step
	byRule      bool
	// deletedAt is nil where the exporter alone is to say.
	deletedAt *int
}

// step gives the device these taints and no others, dated added.
type step struct {
	at, added int
	taints    []string
}

func tolerate(spec string, seconds ...int64) []corev1.Toleration {
	if seconds == nil {
		return []corev1.Toleration{sample.Toleration(spec)}
	}
	return slice.Map(seconds, func(s int64) corev1.Toleration {
		t := sample.Toleration(spec)
		if s != never {
			t.TolerationSeconds = &s
		}
		return t
	})
}

func measuredTable() []trial {
	tainted := func(at, added int) step { return step{at, added, []string{sick}} }
	row := func(name string, tolerations []corev1.Toleration, deletedAt int, later ...step) trial {
		return trial{name: name, tolerations: tolerations, deletedAt: &deletedAt, steps: append([]step{tainted(0, 0)}, later...)}
	}
	byRule := row("a period, by a rule", tolerate(sick, 10), 10)
	backdated := row("timeAdded is past", tolerate(sick, 10), 4)
	noSchedule := row("NoSchedule", nil, never)
	byRule.byRule = true
	backdated.steps = []step{tainted(0, -6)}
	noSchedule.steps = []step{{taints: []string{"sick:NoSchedule"}}}
	return []trial{
		row("no toleration", nil, 0),
		row("a period of zero", tolerate(sick, 0), 0),
		row("a period", tolerate(sick, 10), 10), byRule,
		row("the shorter period comes second", tolerate(sick, 16, 6), 6),
		row("the shorter period comes first", tolerate(sick, 6, 16), 6),
		row("no period comes first", tolerate(sick, never, 6), never),
		row("no period comes second", tolerate(sick, 6, never), never),
		row("the key with an empty effect", tolerate("sick"), 0),
		row("no key with an empty effect", tolerate(""), 0),
		row("no key with NoExecute", tolerate(":NoExecute"), never), backdated,
		row("timeAdded is moved on", tolerate(sick, 10), 14, tainted(4, 4)),
		row("timeAdded is moved back", tolerate(sick, 20), 10, tainted(4, -10)),
		row("the taint goes", tolerate(sick, 10), never, step{at: 4}),
		row("the taint goes and returns", tolerate(sick, 10), 16, step{at: 4}, tainted(6, 6)), noSchedule,
	}
}

func randomTrial(seed uint64) trial {
	r := rand.New(rand.NewPCG(seed, 0))
	c := trial{name: fmt.Sprint("seed ", seed), byRule: r.IntN(3) == 0, steps: []step{{added: r.IntN(4)}}}
	for range 1 + r.IntN(4) {
		if spec := pick(r, "a", "a=x", "a=y", "b", "", ""); r.IntN(4) == 0 {
			c.tolerations = append(c.tolerations, tolerate(spec+pick(r, "", ":NoSchedule"))...)
		} else {
			c.tolerations = append(c.tolerations, tolerate(spec+":NoExecute", pick[int64](r, never, -3, 0, 4, 8, 8, 12, 12))...)
		}
	}
	c.steps[0].taints = pick(r,
		[]string{"a=x:NoExecute"},
		[]string{"a=x:NoExecute", "b:NoExecute"},
		[]string{"a=x:NoExecute", "a=y:NoExecute"},
		[]string{"a=x:NoSchedule", "b:NoExecute"},
	)
	return c
}

// stage runs trials side by side, and notes the deadlines that the exporter shows.
type stage struct {
	plane    *harness.ControlPlane
	exporter *harness.Exporter
	pods     atomic.Int64
	// deleted has the second in which each deletion began, by the API server's clock.
	deleted sync.Map
	// shown has each pod's latest deadline, and scraped the latest scrape's pods.
	shown   sync.Map
	scraped atomic.Pointer[harness.Metrics]
}

func (s *stage) look(t *testing.T) {
	for name, at := range deletions(t, s.plane, "eviction") {
		s.deleted.Store(name, at)
	}
	countdowns := s.exporter.Scrape(t).Select("taint_pod_eviction_timestamp_seconds")
	for _, series := range countdowns {
		s.shown.Store(series.Labels["pod"], time.UnixMilli(int64(series.Value*1000)))
	}
	s.scraped.Store(&countdowns)
}

// play returns the name of a new pod, and the time that the steps count from.
func (s *stage) play(t *testing.T, c trial) (string, time.Time) {
	name := fmt.Sprint("held-", s.pods.Add(1))
	gpus := sample.GPUs(name, 1)
	s.plane.Apply(t, sample.Node(name), gpus)
	hold(t, s.plane, sample.Pod("eviction/"+name).On(name), sample.GPUClaim("eviction/"+name).With(c.tolerations...), 0)

	start := time.Now().Add(lead).Truncate(time.Second)
	for _, step := range c.steps {
		time.Sleep(time.Until(start.Add(seconds(step.at) - lead)))
		if added := start.Add(seconds(step.added)); c.byRule {
			for i, spec := range step.taints {
				s.plane.Create(t, alpha(t, sample.DeviceRule(fmt.Sprint(name, "-", i), spec, added).On(name), nil))
			}
		} else {
			s.plane.Update(t, gpus.ResourceSlice, func() {
				gpus.Spec.Devices = sample.GPUs(name, 1).Taint(0, added, step.taints...).Spec.Devices
			})
		}
	}
	return name, start
}

func timeOf(times *sync.Map, pod string) time.Time {
	value, _ := times.Load(pod)
	at, _ := value.(time.Time)
	return at
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// try plays the trial once, and says how the controller, the exporter and the table disagree.
func (s *stage) try(t *testing.T, c trial) error {
	name, start := s.play(t, c)
	for timeOf(&s.deleted, name).IsZero() && time.Since(start) < longest+tolerance {
		time.Sleep(200 * time.Millisecond)
	}
	deletedAt := deletions(t, s.plane, "eviction")[name]
	deadline := timeOf(&s.shown, name)
	deleted := !deletedAt.IsZero()
	switch late := deletedAt.Sub(deadline); {
	case !deleted && len(s.scraped.Load().Select(fmt.Sprintf("{pod=%q}", name))) > 0:
		return fmt.Errorf("%s stays, and shows a deadline at %v", name, deadline.Sub(start))
	case !deleted && c.deletedAt != nil && *c.deletedAt != never:
		return fmt.Errorf("%s stays, and should have gone at %d s", name, *c.deletedAt)
	case deleted && (late < 0 || late > tolerance):
		return fmt.Errorf("%s was deleted at %v, and showed the deadline %v", name, deletedAt.Sub(start), deadline.Sub(start))
	case deleted && c.deletedAt != nil && !deadline.Equal(start.Add(seconds(*c.deletedAt))):
		return fmt.Errorf("%s was deleted at %v, want %d s", name, deletedAt.Sub(start), *c.deletedAt)
	}
	return nil
}

func TestDeadlinesAreTheControllers(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	s := &stage{plane: plane, exporter: plane.StartExporter(t, "--namespace=eviction")}
	s.look(t)
	trials := measuredTable()
	for seed := range *seeds {
		trials = append(trials, randomTrial(seed))
	}
	var left atomic.Int64
	left.Store(int64(len(trials)))
	for _, c := range trials {
		// Not t.Parallel, which would let only a few of them wait at once.
		go func() {
			defer left.Add(-1)
			t.Run(c.name, func(t *testing.T) {
				plane.RerunAfterStall(t, tolerance, func(int) error {
					if err := s.try(t, c); err != nil {
						return fmt.Errorf("%+v: %w", c, err)
					}
					return nil
				})
			})
		}()
	}
	for ; left.Load() > 0; time.Sleep(500 * time.Millisecond) {
		s.look(t)
	}
	t.Logf("%d trials took %d pods, of which %d were evicted", len(trials), s.pods.Load(), len(deletions(t, plane, "eviction")))
	s.checkHistory(t)
}

// checkHistory wants each deletion counted under its key, in the timeline and in the log.
func (s *stage) checkHistory(t *testing.T) {
	harness.Eventually(t, func() error {
		evicted := len(deletions(t, s.plane, "eviction"))
		entries := slice.Filter(ask[api.Timeline](t, s.exporter, "changes").Changes, func(c api.TimelineEntry) bool {
			return c.Kind == state.Evicted && c.Class == taint.Device
		})
		if logged := len(evictionLine.FindAllString(s.exporter.Log(), -1)); len(entries) != evicted || logged != evicted {
			return fmt.Errorf("%d pods were evicted; the timeline has %d and the log %d", evicted, len(entries), logged)
		}
		return s.exporter.Scrape(t).Check(map[string]float64{`taint_evictions_total`: float64(evicted), `taint_evictions_total{key=""}`: 0})
	})
}

var evictionLine = regexp.MustCompile(`Pod evicted.*class=device`)
