package verdicts

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// preempting makes a pod of priority 100 that waits for its victim to leave the node. The scheduler
// must know of it to keep its room, so it is of the scheduler's profile.
func preempting(victim, preemptor sample.PodBuilder, node string) sample.Cluster {
	victim.On(node).Deleted(time.Now())
	victim.Status.Conditions = []corev1.PodCondition{{
		Type:   corev1.DisruptionTarget,
		Status: corev1.ConditionTrue,
		Reason: corev1.PodReasonPreemptionByScheduler,
	}}
	return of(victim, preemptor.Priority(100).Scheduler(profile).Unschedulable("").Nominated(node))
}

func started(ago time.Duration, p sample.PodBuilder) sample.PodBuilder {
	p.Status.StartTime = new(p.Created(time.Now().Add(-ago)).CreationTimestamp)
	return p
}

func TestPreemption(t *testing.T) {
	cpu := func(name, amount string) sample.PodBuilder { return web(name).Request("cpu", amount) }
	high := func() sample.PodBuilder { return web("new").Priority(100) }
	big := func(amount string) sample.PodBuilder { return high().Request("cpu", amount) }
	on := func(pods ...sample.PodBuilder) sample.Cluster {
		c := of(node("a").InZone("1"))
		for _, p := range pods {
			c = of(c, p.On("a"))
		}
		return c
	}
	webs := sample.Pods(zone, "app=web")
	nominated := func(preemptor sample.PodBuilder) sample.Cluster {
		return of(on(), preempting(db("victim").Request("cpu", "4"), preemptor.Request("cpu", "6"), "a"))
	}
	checkRules(t, []rule{
		{
			name:    "never past a taint",
			cluster: of(node("a").Taint("x:NoSchedule"), cpu("low", "8").On("a")),
			pod:     big("1"),
			verdict: "blocked",
		},
		{
			name:    "not an equal",
			cluster: on(cpu("peer", "8").Priority(100)),
			pod:     big("1"),
			verdict: "no_room",
		},
		{
			name:    "not with the policy Never",
			cluster: on(cpu("low", "8")),
			pod:     cpu("new", "1").PriorityWithoutPreemption(100),
			verdict: "no_room",
		},
		{
			name:    "a negative priority is below none",
			cluster: on(cpu("low", "8").Priority(-1)),
			pod:     cpu("new", "1"),
			want:    "a(low)",
			verdict: "no_room",
		},
		{
			name:    "the higher are spared first",
			cluster: on(cpu("low", "2"), cpu("mid", "3").Priority(10), cpu("top", "3").Priority(20)),
			pod:     big("3"),
			want:    "a(mid)",
			verdict: "no_room",
		},
		{
			name:    "then the older",
			cluster: on(started(time.Minute, cpu("late", "4")), started(time.Hour, cpu("old", "4"))),
			pod:     big("3"),
			want:    "a(late)",
			verdict: "no_room",
		},
		{
			name:    "but before both those under a spent budget",
			pod:     big("3"),
			want:    "a(mid)",
			verdict: "no_room",
			cluster: of(
				on(db("low").Request("cpu", "4"), cpu("mid", "4").Priority(10)),
				sample.Budget("db", "app=db").MinAvailable("1").Counted(1, 1, 1),
			),
		},
		{
			name:    "a budget that allows one keeps the second",
			pod:     big("3"),
			want:    "a(first)",
			verdict: "no_room",
			cluster: of(
				on(cpu("first", "4").Priority(10), cpu("second", "4")),
				sample.Budget("web", "app=web").MinAvailable("1").Counted(2, 2, 1),
			),
		},
		{
			name:    "one with an empty selector keeps none",
			pod:     big("3"),
			want:    "a(low)",
			verdict: "no_room",
			cluster: of(
				on(cpu("low", "4"), cpu("mid", "4").Priority(10)),
				sample.Budget("all", "").MinAvailable("1").Counted(2, 2, 1),
			),
		},
		{
			name:    "a budget is only a preference",
			cluster: of(on(cpu("low", "8")), sample.Budget("web", "app=web").MinAvailable("1").Counted(1, 1, 1)),
			pod:     big("1"),
			want:    "a(low)",
			verdict: "no_room",
		},
		{
			name:    "a terminating pod is a victim like any",
			cluster: on(cpu("low", "8").Deleted(time.Now())),
			pod:     big("1"),
			want:    "a(low)",
			verdict: "no_room",
		},

		{
			name:    "it frees a port",
			cluster: on(pod("low").HostPort(80), pod("bystander")),
			pod:     high().HostPort(80),
			want:    "a(low)",
			verdict: "unmet_host_port",
		},
		{
			name:    "it mends skew",
			cluster: of(on(web("low")), node("b").InZone("2").Taint("x:NoSchedule")),
			pod:     high().Spread(sample.Over(zone, "app=web")),
			want:    "a(low)",
			verdict: "unmet_spread",
		},
		{
			name:    "and takes a terminating victim to mend it too",
			pod:     high().Spread(sample.Over(zone, "app=web")),
			want:    "a(going)",
			verdict: "unmet_spread",
			cluster: of(
				on(web("peer").Priority(100), web("going").Deleted(time.Now())),
				node("b").InZone("2").Taint("x:NoSchedule"),
			),
		},
		{
			name:    "it mends anti-affinity, either way",
			cluster: on(db("low"), pod("shy").Avoid(webs)),
			pod:     high().Avoid(sample.Pods(zone, "app=db")),
			want:    "a(low shy)",
			verdict: "unmet_pod_affinity",
		},
		{
			name:    "but only on the node itself",
			cluster: of(on(web("low")), node("b").InZone("1")),
			pod:     high().Select(host, "b").Avoid(webs),
			verdict: "unmet_pod_affinity",
		},
		{
			name:    "it frees an attachment",
			pod:     high().Mount("data"),
			want:    "a(low)",
			verdict: "unmet_volume",
			cluster: of(on(pod("low").Mount("held")), sample.CSINode("a", 1), sample.Disk("held", "1"), sample.Disk("data", "1")),
		},
		{
			name:    "it frees a ReadWriteOncePod claim, on the user's node",
			pod:     high().Mount("data"),
			want:    "a(low)",
			verdict: "unmet_volume",
			cluster: of(
				on(pod("low").Mount("data")),
				node("b"),
				claim("data").Access(corev1.ReadWriteOncePod).BoundTo(volume("v")),
			),
		},
		{
			name:    "affinity to a lower pod defeats it",
			cluster: on(db("low"), cpu("filler", "8")),
			pod:     big("1").Near(sample.Pods(zone, "app=db")),
			verdict: "no_room",
		},
		{
			name:    "unless the pod would be the first of its kind",
			cluster: on(cpu("low", "8")),
			pod:     big("1").Near(webs),
			want:    "a(low)",
			verdict: "no_room",
		},

		{
			name:    "a nominated pod holds room against an equal",
			cluster: nominated(db("next")),
			pod:     big("3"),
			verdict: "no_room",
		},
		{
			name:    "and its port",
			cluster: nominated(db("next").HostPort(80)),
			pod:     high().HostPort(80),
			verdict: "unmet_host_port",
		},
		{
			name:    "and repels",
			cluster: nominated(web("next")),
			pod:     high().Avoid(webs),
			verdict: "unmet_pod_affinity",
		},
		{
			name:    "from its node alone",
			cluster: of(nominated(web("next")), node("b").InZone("1")),
			pod:     high().Avoid(webs),
			want:    "b",
			verdict: "fits",
		},
		{
			name:    "it counts in the spread",
			cluster: of(nominated(web("next")), node("b").InZone("2").Taint("x:NoSchedule")),
			pod:     high().Spread(sample.Over(zone, "app=web")),
			verdict: "blocked",
		},
		{
			name:    "but does not attract",
			cluster: nominated(web("next")),
			pod:     pod("new").Near(webs),
			verdict: "unmet_pod_affinity",
		},
		{
			name:    "it holds nothing against a higher pod",
			cluster: nominated(db("next")),
			pod:     big("3").Priority(200),
			want:    "a",
			verdict: "fits",
		},
	})
}
