// Package events_test checks --events on a real API server, as a developer with rights in one namespace sees it.
package events_test

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/output/events"
	"github.com/taint-exporter/taint-exporter/internal/source/live"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// sharedPlane has no controller, so pods wait and count down for as long as a test likes. Tests keep to nodes and namespaces of their own.
var sharedPlane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	return harness.StartControlPlane(t, harness.Options{})
})

func TestMain(m *testing.M) { harness.Main(m) }

const (
	written = "taint_exporter_events_written_total"
	leftOut = "taint_exporter_events_left_out_pods"
)

var writeEvents = rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"events"}, Verbs: []string{"create", "patch"}}

// exporterUser has the permissions that the manual names, and no more.
func exporterUser(t *testing.T, plane *harness.ControlPlane, name string) *harness.User {
	return plane.NewUser(t, name, append(harness.AllBut(), writeEvents)...)
}

func startExporter(t *testing.T, user *harness.User, args ...string) *harness.Exporter {
	exporter := harness.StartExporter(t, append(args, "--kubeconfig="+user.Kubeconfig)...)
	exporter.AwaitReady(t)
	return exporter
}

// developerIn may read the pods and Events of one namespace.
func developerIn(t *testing.T, plane *harness.ControlPlane, namespace string) *harness.User {
	developer := plane.NewUser(t, "developer-"+namespace)
	meta := metav1.ObjectMeta{Namespace: namespace, Name: "developer"}
	read := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods", "events"}, Verbs: []string{"get", "list", "watch"}}
	plane.Create(t, &rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{read}}, &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: meta.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: developer.Name}},
	})
	return developer
}

func eventsIn(t *testing.T, plane *harness.ControlPlane, namespace string) []corev1.Event {
	var list corev1.EventList
	plane.List(t, &list, namespace)
	return list.Items
}

func podsWithEvents(t *testing.T, plane *harness.ControlPlane, namespace string) []string {
	pods := slice.Map(eventsIn(t, plane, namespace), func(e corev1.Event) string { return e.InvolvedObject.Name })
	slices.Sort(pods)
	return pods
}

func wantEventsOn(t *testing.T, plane *harness.ControlPlane, namespace string, want ...string) {
	t.Helper()
	if got := podsWithEvents(t, plane, namespace); !slices.Equal(got, want) {
		t.Errorf("the Events in %s are on %v, want %v", namespace, got, want)
	}
}

func TestADeveloperFindsTheAnswerOnThePod(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	waiting := func(name string) sample.PodBuilder {
		return sample.Pod(name).Select(corev1.LabelHostname, "secret-gpu")
	}
	tainted := time.Now().Truncate(time.Second)
	plane.Apply(t,
		sample.Node("secret-gpu").Taint("team=secret-team:NoSchedule"), waiting("shop/waiting"), waiting("filtered/waiting"),
		sample.Node("repair"),
		sample.Pod("shop/counting").TolerateFor("repair", 3600).On("repair"),
		sample.Pod("shop/fine").On("secret-gpu"))
	user := exporterUser(t, plane, "replicas")
	replicas := []*harness.Exporter{
		startExporter(t, user, "--events", "--namespace=shop"),
		startExporter(t, user, "--events", "--namespace=shop"),
	}
	off := startExporter(t, user, "--namespace=filtered")
	plane.Taint(t, "repair", "repair=secret-ticket:NoExecute")
	for _, replica := range replicas {
		replica.Await(t, map[string]float64{written: 2, leftOut: 0})
	}
	wantEventsOn(t, plane, "shop", "counting", "waiting")

	developer := "--kubeconfig=" + developerIn(t, plane, "shop").Kubeconfig
	describe := func(pod string) (eventsSection string) {
		harness.Eventually(t, func() error { // The role takes a moment.
			result := harness.Run(t, harness.Tool(t, "kubectl"), developer, "describe", "pod", pod, "--namespace=shop")
			if result.Code != 0 {
				return fmt.Errorf("kubectl describe: %s", result.Stderr)
			}
			_, eventsSection, _ = strings.Cut(result.Stdout, "\nEvents:")
			return nil
		})
		return strings.Join(strings.Fields(eventsSection), " ")
	}
	deadline := replicas[0].Scrape(t).Sum("taint_pod_eviction_timestamp_seconds")
	inAnHour := time.Unix(int64(deadline), 0).UTC()
	if inAnHour.Before(tainted.Add(time.Hour)) {
		t.Fatalf("the deadline is %v", inAnHour)
	}
	// The other replica saw the taint at another instant, and may have written last.
	otherDeadline := time.Unix(int64(replicas[1].Scrape(t).Sum("taint_pod_eviction_timestamp_seconds")), 0).UTC()
	counting := describe("counting")
	if !strings.Contains(counting, inAnHour.Format(time.RFC3339)) && !strings.Contains(counting, otherDeadline.Format(time.RFC3339)) {
		t.Errorf("the Event lacks the deadline %v: %s", inAnHour, counting)
	}
	for said, wants := range map[string][]string{
		describe("waiting"): {"Warning TaintBlocked", "taint-exporter", "team:NoSchedule", "add a toleration"},
		counting:            {"Warning TaintEvictionScheduled", "repair:NoExecute", "administrator"},
	} {
		for _, want := range wants {
			if !strings.Contains(said, want) {
				t.Errorf("kubectl describe lacks %q: %s", want, said)
			}
		}
	}

	denied := harness.Run(t, harness.Binary(t), "explain", "pod", "shop/waiting", developer)
	for _, want := range []string{"list nodes", "Ask an administrator for a ClusterRole", "kubectl describe pod"} {
		if denied.Code != 1 || !strings.Contains(denied.Stderr, want) {
			t.Errorf("explain exits with %d, and should say %q: %s", denied.Code, want, denied.Stderr)
		}
	}

	replicas[0].Kill()
	replicas[0].Start(t)
	replicas[0].Await(t, map[string]float64{written: 2})
	wantEventsOn(t, plane, "shop", "counting", "waiting")

	plane.Taint(t, "secret-gpu", "team-", "upgrade=secret-version:NoSchedule")
	for _, replica := range replicas {
		replica.Await(t, map[string]float64{written: 3})
	}
	wantEventsOn(t, plane, "shop", "counting", "waiting", "waiting")
	if all := fmt.Sprint(eventsIn(t, plane, "shop")); strings.Contains(all, "secret") {
		t.Errorf("the Events give away a value or a node: %s", all)
	}
	off.Await(t, map[string]float64{`taint_blocked_pods{namespace="filtered"}`: 1})
	wantEventsOn(t, plane, "filtered")
}

func TestAStorm(t *testing.T) {
	t.Parallel()
	const (
		workloads = 25
		replicas  = 5
		// As the manual states.
		perWorkload = 3
		perRound    = 50
	)
	plane := sharedPlane(t)
	plane.Apply(t, sample.Node("storm").TaintSince(time.Now(), "storm:NoExecute"))
	var want []string
	for w := range workloads {
		name := fmt.Sprintf("web-%02d", w)
		for i := range replicas {
			// The later a workload comes, the sooner its deadline.
			pod := sample.Pod(fmt.Sprintf("storm/%s-%d", name, i)).OwnedBy("Deployment", name)
			plane.Apply(t, pod.TolerateFor("storm", int64(100_000-1000*w+100*i)).On("storm"))
			if i < perWorkload {
				want = append(want, pod.Name)
			}
		}
	}
	exporter := startExporter(t, exporterUser(t, plane, "storm"), "--events", "--namespace=storm")
	exporter.Await(t, map[string]float64{
		leftOut + `{reason="workload"}`: workloads * (replicas - perWorkload),
		written:                         float64(len(want)),
	})
	exporter.Await(t, map[string]float64{leftOut + `{reason="rate"}`: 0})
	wantEventsOn(t, plane, "storm", want...)

	byRound := map[int64][]string{}
	for _, e := range eventsIn(t, plane, "storm") {
		byRound[e.LastTimestamp.Unix()] = append(byRound[e.LastTimestamp.Unix()], e.InvolvedObject.Name)
	}
	rounds := slices.Sorted(maps.Keys(byRound))
	if len(rounds) != 2 || rounds[1]-rounds[0] < 10 {
		t.Fatalf("want two rounds, ten seconds apart: %v", byRound)
	}
	if first := byRound[rounds[0]]; len(first) != perRound || slices.Min(first) != "web-08-0" {
		t.Errorf("the first round was not the %d soonest: %v", perRound, first)
	}
}

func TestADeniedWriteHarmsNothingElse(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	waiting := func(name string) sample.PodBuilder { return sample.Pod(name).Select(corev1.LabelHostname, "denied") }
	plane.Apply(t, sample.Node("denied").Taint("a:NoSchedule"), waiting("denied-a/p"), waiting("denied-b/p"))
	exporter := startExporter(t, plane.NewUser(t, "reader", harness.AllBut()...), "--events", "--namespace=denied-a,denied-b")
	exporter.Await(t, map[string]float64{
		leftOut + `{reason="refused"}`:       2,
		written:                              0,
		"taint_exporter_events_failed_total": 2,
		"taint_exporter_synced":              1,
		"taint_blocked_pods":                 2,
	})
	exporter.AwaitReady(t)
	if lines := strings.Count(exporter.Log(), "create and patch events"); lines != 1 {
		t.Errorf("the refusal is logged %d times", lines)
	}
}

// The exporter's own timing would take over an hour to show this, so the writer runs here with a shorter one.
func TestAnEventIsRenewedBeforeItExpires(t *testing.T) {
	t.Parallel()
	const ttl = 8 * time.Second
	plane := harness.StartControlPlane(t, harness.Options{APIServerFlags: []string{"--event-ttl=" + ttl.String()}})
	plane.Apply(t, sample.Node("n").Taint("a:NoSchedule"), sample.Pod("shop/p"))
	client, err := live.Connect(exporterUser(t, plane, "exporter").Kubeconfig, "")
	if err != nil {
		t.Fatal(err)
	}
	logger := slog.New(slog.DiscardHandler)
	watcher := live.NewWatcher(client, state.New(state.Options{}), logger)
	go watcher.Run(t.Context())
	timing := events.Timing{Round: 200 * time.Millisecond, Renewal: ttl / 4, Retry: time.Second}
	go events.NewWriter(client, timing, prometheus.NewRegistry(), logger).Run(t.Context(), watcher.View)

	eventsAre := func(count int) func() error {
		return func() error {
			if got := eventsIn(t, plane, "shop"); len(got) != count {
				return fmt.Errorf("%d Events, want %d", len(got), count)
			}
			return nil
		}
	}
	harness.Eventually(t, eventsAre(1))
	plane.RerunAfterStall(t, ttl/2, func(int) error {
		before := eventsIn(t, plane, "shop")
		time.Sleep(2 * ttl)
		if after := eventsIn(t, plane, "shop"); len(before) != 1 || len(after) != 1 || after[0].UID != before[0].UID {
			return fmt.Errorf("the Event did not last: it was %v, and is %v", before, after)
		}
		return nil
	})
	plane.Taint(t, "n", "a-")
	harness.Eventually(t, eventsAre(0))
}
