package alerts

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

const (
	stuck        = "TaintDisruptionStuck"
	cordonedLong = "TaintNodeCordonedLong"
	failing      = "TaintExporterNotificationsFailing"
)

func noticesIn(posts []posted) (notices int) {
	for _, p := range posts {
		notices += len(p.notices)
	}
	return notices
}

func overridden(t *testing.T, name string, o Override) *Set {
	set := NewSet()
	if err := set.Override(name, o); err != nil {
		t.Fatal(err)
	}
	return set
}

func TestAnAlertIsSentResentAndResolved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, NewSet(), cluster(), nil)
		if posts := r.take("a"); len(posts) != 1 {
			t.Errorf("want one post at the start, got %v", posts)
		}
		r.serve(cluster(leaving()))
		first := r.after(time.Second, "a", stuck)[0]
		r.take("a")

		time.Sleep(10 * time.Minute)
		resends := r.take("a")
		if len(resends) != 10 {
			t.Errorf("%d posts in 10 minutes, want 10", len(resends))
		}
		for _, p := range resends {
			if n := p.notices[0]; !n.StartsAt.Equal(first.StartsAt) || n.EndsAt.Sub(p.at) != 4*time.Minute {
				t.Errorf("posted at %s: from %s to %s, want from %s for 4 more minutes", p.at, n.StartsAt, n.EndsAt, first.StartsAt)
			}
		}

		r.serve(cluster())
		r.after(time.Second, "a")
		r.after(10*time.Minute, "a")
		if n := noticesIn(r.take("a")); n != 6 {
			t.Errorf("the resolution was posted %d times, want at once and for five more minutes", n)
		}

		r.serve(cluster(leaving()))
		if again := r.after(time.Second, "a", stuck)[0]; time.Since(again.StartsAt) > time.Second {
			t.Errorf("the second incident starts at %s", again.StartsAt)
		}
		r.take("a")
		r.stop()
		if posts := r.take("a"); len(posts) > 0 {
			t.Errorf("shutting down posted %v", posts)
		}
	})
}

func TestStaleDataRaisesAndResolvesNothing(t *testing.T) {
	for name, lost := range map[string]func() state.View{
		"the last state is still served": func() state.View {
			view := cluster(cordoned(1))
			view.Synced = false
			return view
		},
		"it is withdrawn": func() state.View { return outOfContact },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := start(t, NewSet(), lost(), nil)
				r.after(time.Minute, "a") // not yet synced
				r.serve(cluster(leaving()))
				r.after(time.Second, "a", stuck)
				r.serve(lost())
				r.throughout(5*time.Minute, "a", stuck)
				r.after(time.Second, "a", stuck, "TaintExporterStale")
				r.after(time.Hour, "a", stuck, "TaintExporterStale")
				r.serve(cluster())
				r.after(time.Second, "a")
			})
		})
	}
}

func TestAFailingAlertmanagerDelaysNoOtherAndCatchesUp(t *testing.T) {
	for _, answer := range []int{hangs, http.StatusUnauthorized, http.StatusServiceUnavailable} {
		t.Run(fmt.Sprint(answer), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := start(t, NewSet(), cluster(), nil)
				r.answer("a", answer)
				r.serve(cluster(leaving()))
				r.after(time.Second, "b", stuck)
				r.after(14*time.Minute, "b", stuck)
				r.after(2*time.Minute, "b", stuck, failing)

				r.answer("a", http.StatusOK)
				r.after(20*time.Second, "a", stuck, failing)
				r.after(6*time.Minute, "b", stuck)

				r.stop()
				if n := strings.Count(r.log.String(), "Cannot post alerts"); n != 1 {
					t.Errorf("the outage is logged %d times:\n%s", n, &r.log)
				}
				counters, err := testutil.CollectAndFormat(r.registry, expfmt.TypeTextPlain, postsMetric, failedPostsMetric)
				shown := string(counters) + r.log.String()
				showsCredentials := strings.Contains(shown, "hunter2") || strings.Contains(shown, "me:")
				aHasFailures := !strings.Contains(shown, `{alertmanager="http://a"} 0`)
				bHasNone := strings.Contains(shown, failedPostsMetric+`{alertmanager="http://b"} 0`)
				if err != nil || showsCredentials || !aHasFailures || !bHasNone {
					t.Errorf("want failures for a alone, and no credentials (%v):\n%s", err, shown)
				}
			})
		})
	}
}

func TestLabelsTheContextAndTheDemoMark(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		set := overridden(t, "TaintExporterHeartbeat", Override{Enabled: new(true)})
		if err := set.SetKubeContext("admin@{cluster}"); err != nil {
			t.Fatal(err)
		}
		demo := cluster(leaving())
		demo.Source = state.SourceDemo
		got := start(t, set, demo, map[string]string{"cluster": "my prod", "node": "none"}).after(0, "a", stuck, "TaintExporterHeartbeat")
		description := got[0].Annotations["description"]
		if !strings.HasSuffix(description, "explain node leaving --context admin@'my prod'") {
			t.Errorf("the command names no cluster: %s", description)
		}
		for i, want := range []string{
			`{alertname="TaintDisruptionStuck", cluster="my prod", key="karpenter.sh/disrupted", node="leaving", ` +
				`severity="warning", source="demo"}`,
			`{alertname="TaintExporterHeartbeat", cluster="my prod", node="none", severity="none", source="demo"}`,
		} {
			n := got[i]
			isMarked := strings.HasPrefix(n.Annotations["summary"], "[DEMO") && strings.HasPrefix(n.Annotations["description"], "[DEMO")
			if n.Labels.String() != want || !isMarked {
				t.Errorf("got %v, want %s marked as a demo", n, want)
			}
		}
	})
}

func TestALargeIncidentIsPostedInBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		nodes := map[model.LabelValue]bool{}
		for _, p := range start(t, NewSet(), cluster(cordoned(1000)), nil).take("a") {
			if len(p.notices) > batchSize {
				t.Errorf("one post has %d alerts", len(p.notices))
			}
			for _, n := range p.notices {
				nodes[n.Labels["node"]] = true
			}
		}
		if len(nodes) != 1000 {
			t.Errorf("%d nodes were reported, want 1000", len(nodes))
		}
	})
}

func TestAFlappingNodePostsOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const steady, flaps = 300, 35
		r := start(t, NewSet(), cluster(cordoned(steady)), nil)
		r.take("a")
		for i := range flaps {
			r.serve(cluster(cordoned(steady + 1 - i%2)))
			time.Sleep(2 * time.Second)
		}
		if got, want := noticesIn(r.take("a")), flaps+steady+1; got != want {
			t.Errorf("%d alerts were posted in 70 s, want %d: each change, and the whole state once", got, want)
		}
	})
}

func TestAResolutionHoldsAgainstAReplicaThatLostTheCluster(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		set := NewSet()
		if err := set.Override("TaintExporterStale", Override{Enabled: new(false)}); err != nil {
			t.Fatal(err)
		}
		cutOff := start(t, set, cluster(leaving(), cordoned(1)), nil)
		time.Sleep(20 * time.Second)
		other := cutOff.start(set, cluster(leaving(), cordoned(1)), SidecarOptions{Alertmanagers: bothAlertmanagers})

		// What the one ends just before it loses contact, the other sees come back.
		cutOff.serve(cluster(leaving()))
		other.serve(cluster(leaving()))
		other.after(2*time.Second, "a", stuck)
		cutOff.serve(outOfContact)
		time.Sleep(2 * time.Second)
		other.serve(cluster(cordoned(1)))
		other.throughout(15*time.Minute, "a", cordonedLong)

		// Once it can see again, it speaks at once.
		cutOff.serve(cluster(leaving(), cordoned(1)))
		other.after(time.Second, "a", stuck, cordonedLong)
	})
}

func TestAStaleReplicaThatMayOnlyPostResolvesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, NewSet(), cluster(leaving()), nil)
		r.answer("GET a", http.StatusForbidden)
		r.serve(outOfContact)
		r.after(time.Hour, "a", stuck, "TaintExporterStale")
	})
}

func TestAStaleReplicaDeliversWhatAnAlertmanagerHasNeverHad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, NewSet(), cluster(), nil)
		r.answer("a", http.StatusServiceUnavailable)
		r.serve(cluster(leaving()))
		r.after(time.Second, "b", stuck)
		r.serve(outOfContact)
		r.after(time.Minute, "a")
		r.answer("a", http.StatusOK)
		r.after(10*time.Second, "a", stuck)
	})
}

func TestTheOnlyAlertmanagerIsNotToldOfItsPastFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newAlertmanagers(t).start(NewSet(), cluster(leaving()), SidecarOptions{Alertmanagers: bothAlertmanagers[:1]})
		r.answer("a", http.StatusServiceUnavailable)
		r.after(time.Hour, "a")
		r.answer("a", http.StatusOK)
		r.after(10*time.Second, "a", stuck)
	})
}

func TestOneRefusedAlertStarvesNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const nodes = 3 * batchSize
		a := newAlertmanagers(t)
		a.refusedNode = "n-1"
		r := a.start(NewSet(), cluster(cordoned(nodes)), SidecarOptions{Alertmanagers: bothAlertmanagers[1:]})
		r.after(10*time.Minute, "b", slices.Repeat([]string{cordonedLong}, nodes)...)
		if posts := len(r.take("b")); posts != 3*11 {
			t.Errorf("%d posts, want three batches each minute", posts)
		}
		if failures := testutil.ToFloat64(r.sidecar.failures); failures != 11 {
			t.Errorf("%v failures are counted", failures)
		}
	})
}

func TestANewConfigurationResolvesOnlyWhatItChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		waiting := Override{For: new(10 * time.Minute)}
		r := newAlertmanagers(t).start(overridden(t, cordonedLong, waiting), cluster(leaving(), cordoned(1)), SidecarOptions{})
		r.after(time.Minute, "a")
		r.reconfigure(overridden(t, cordonedLong, waiting), SidecarOptions{Alertmanagers: bothAlertmanagers[:1]})
		first := r.after(time.Second, "a", stuck)[0]
		r.after(5*time.Minute, "a", stuck)

		if err := r.sidecar.Configure(NewSet(), SidecarOptions{Alertmanagers: []Alertmanager{{URL: "nowhere"}}}); err == nil {
			t.Error("a bad address was taken")
		}
		set := overridden(t, cordonedLong, waiting)
		if err := set.SetRunbookBase("https://wiki.example.com"); err != nil {
			t.Fatal(err)
		}
		r.reconfigure(set, SidecarOptions{Alertmanagers: bothAlertmanagers})
		r.throughout(5*time.Minute-time.Second, "a", stuck)
		for _, host := range []string{"a", "b"} {
			n := r.after(time.Second, host, stuck, cordonedLong)[0]
			if !n.StartsAt.Equal(first.StartsAt) || n.Annotations["runbook_url"] != "https://wiki.example.com/"+stuck {
				t.Errorf("%s has %v", host, n)
			}
		}

		set = overridden(t, cordonedLong, Override{Enabled: new(false)})
		if err := set.Override(stuck, Override{Severity: "page"}); err != nil {
			t.Fatal(err)
		}
		r.reconfigure(set, SidecarOptions{Alertmanagers: bothAlertmanagers[:1]})
		if n := r.after(time.Second, "a", stuck)[0]; n.Labels["severity"] != "page" {
			t.Errorf("got %v", n)
		}
		if counters := testutil.CollectAndCount(r.sidecar.posts); counters != 1 {
			t.Errorf("%d Alertmanagers are counted", counters)
		}
	})
}

func TestARestartedSidecarKeepsItsOwnAlertsAliveUntilItKnows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		set := overridden(t, "TaintExporterStale", Override{Enabled: new(false)})
		in := func(name string) SidecarOptions {
			return SidecarOptions{Alertmanagers: bothAlertmanagers[:1], Labels: map[string]string{"cluster": name}}
		}
		a := newAlertmanagers(t)
		old := a.start(set, cluster(leaving()), in("east"))
		retired := a.start(set, cluster(cordoned(1)), in("west"))
		a.after(time.Second, "a", stuck, cordonedLong)
		old.stop()
		retired.stop()

		time.Sleep(2 * time.Minute)
		next := a.start(set, outOfContact, in("east"))
		a.after(2*time.Minute, "a", stuck)
		a.throughout(20*time.Minute, "a", stuck)

		// The new exporter cannot tell how old the taint is, so it would wait an hour.
		next.serve(clusterListedAt(time.Now(), sample.Node("leaving").Taint("karpenter.sh/disrupted:NoSchedule")))
		a.throughout(20*time.Minute, "a", stuck)
		next.serve(cluster())
		a.after(2*time.Second, "a")
	})
}
