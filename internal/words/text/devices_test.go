package text_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

const sickDevice = "sick:NoExecute"

// holding is a pod on the node n that holds one device by a claim of its own name.
func holding(claim sample.DeviceClaimBuilder, device int) sample.Cluster {
	pod := sample.Pod(claim.Name).On("n").Created(story.Second(-86400)).TolerateFor("node:NoExecute", 100).Claiming()
	return sample.Of(pod, claim.HeldBy(pod, device))
}

func explainP(s *story.Story) *api.PodExplanation {
	return story.Must(text.ExplainPod(s.View(), "default", "p", 0))
}

func TestAPodThatHoldsATaintedDevice(t *testing.T) {
	claim := func() sample.DeviceClaimBuilder { return sample.GPUClaim("p") }
	begin := func(node sample.NodeBuilder, claim sample.DeviceClaimBuilder, taint string) *story.Story {
		return story.Begin(node, sample.GPUs("n", 1).Taint(0, story.Opening, taint), holding(claim, 0))
	}
	healthy := sample.Node("n")
	tainted := sample.Node("n").TaintSince(story.Opening, "node:NoExecute")
	extended := sample.Pod("p").On("n").Request("example.com/gpu", "1")
	extended.Status.ExtendedResourceClaimStatus = &corev1.PodExtendedResourceClaimStatus{ResourceClaimName: "p"}
	asExtended := func(taint string) *story.Story {
		return story.Begin(healthy, sample.GPUs("n", 1).Taint(0, story.Opening, taint), extended, claim().HeldBy(extended, 0))
	}
	uncopied := claim()
	sickGPU := sample.GPUs("n", 1).Taint(0, story.Opening, sickDevice)
	asIn134 := story.Begin(healthy, sickGPU, holding(uncopied, 0), uncopied.Tolerate(sickDevice))

	for name, c := range map[string]story.Case{
		"a period": begin(healthy, claim().TolerateFor(sickDevice, 60), sickDevice).
			Wants("60 s by sick on gpu.example.com/n/gpu-0;"),
		"for ever": begin(healthy, claim().Tolerate(sickDevice), sickDevice).Wants("stays;"),
		"an empty effect": begin(healthy, claim().Tolerate("sick"), sickDevice).
			Wants("0 s by sick on gpu.example.com/n/gpu-0; misses empty_effect;"),
		"an unknown effect": begin(healthy, claim(), "sick:Later").Wants("stays;"),
		"the device's is earlier": begin(tainted, claim().TolerateFor(sickDevice, 60), sickDevice).
			Wants("60 s by sick on gpu.example.com/n/gpu-0; The taint node on its node sets a later"),
		"the node's is earlier": begin(tainted, claim().TolerateFor(sickDevice, 300), sickDevice).
			Wants("100 s by node on ; The taint sick on one of its devices sets a later"),
		"no copy in the result": asIn134.Wants("which the scheduler of Kubernetes 1.34 leaves empty"),
		"an extended resource":  asExtended(sickDevice).Wants("may_be_evicted; Its device gpu.example.com/n/gpu-0 has the taint sick"),
		"and only NoSchedule":   asExtended("sick:NoSchedule").Wants("stays;"),
		"a rule outlives a slice": story.Begin(healthy, sample.DeviceRule("r", sickDevice, story.Opening).On("n"), holding(claim(), 0)).
			Wants("0 s by sick"),
	} {
		e := explainP(c.Story)
		got := string(e.Verdict) + ";"
		if e.Eviction != nil {
			got = fmt.Sprintf("%d s by %s on %s;", e.Eviction.AfterSeconds, e.Eviction.Key, e.Eviction.Device)
		}
		for _, miss := range e.NearMisses {
			got += fmt.Sprintf(" misses %s;", miss.Kind)
		}
		for _, note := range e.Notes {
			if !strings.HasPrefix(note, "The deadline ") {
				got += " " + note
			}
		}
		if !strings.Contains(" "+got, " "+c.Want) {
			t.Errorf("%s: got %q, want %q", name, got, c.Want)
		}
	}
}

func TestAPodThatWaitsForADevice(t *testing.T) {
	const extended = "example.com/gpu"
	pod := func() sample.PodBuilder { return sample.Pod("p").Created(story.Opening) }
	gpus := func(count int) sample.SliceBuilder { return sample.GPUs("n", count) }
	sick := func(count int) sample.SliceBuilder { return gpus(count).Taint(0, story.Opening, "xid:NoSchedule") }
	begin := func(parts ...sample.Part) *story.Story {
		return story.Begin(append(parts, sample.Node("n"), sample.GPUClass(extended))...)
	}
	claim := func() sample.DeviceClaimBuilder { return sample.GPUClaim("p") }
	pair := claim().Count(2)
	index := resourcev1.FullyQualifiedName(sample.GPUDriver + "/index")
	pair.Spec.Devices.Constraints = []resourcev1.DeviceConstraint{{MatchAttribute: new(index)}}
	fallback := claim()
	fallback.Spec.Devices.Requests = []resourcev1.DeviceRequest{{Name: "gpu", FirstAvailable: []resourcev1.DeviceSubRequest{
		{Name: "two", DeviceClassName: sample.GPUDriver, Count: 2}, {Name: "one", DeviceClassName: sample.GPUDriver, Count: 1},
	}}}
	noCounters := func(s sample.SliceBuilder) sample.SliceBuilder {
		s.Partitioned(1, 1).Spec.SharedCounters = nil
		return s
	}
	incomplete := gpus(1)
	incomplete.Spec.Pool.ResourceSliceCount = 2

	for name, c := range map[string]story.Case{
		"only a tainted one": begin(sick(1), claim(), pod().Claiming()).Wants("blocked xid;"),
		"by a rule": begin(gpus(1), sample.DeviceRule("r", "drain:NoSchedule", story.Opening).On("n"), claim(), pod().Claiming()).
			Wants("blocked drain;"),
		"None bars nothing": begin(gpus(1), sample.DeviceRule("r", "drain:None", story.Opening), claim(), pod().Claiming()).
			Wants("fits;"),
		"the claim tolerates it": begin(sick(1), claim().Tolerate("xid"), pod().Claiming()).Wants("fits;"),
		"the pod tolerates it":   begin(sick(1), claim(), pod().Tolerate("xid").Claiming()).Wants("blocked xid; on_pod"),
		"the other is in use": begin(sick(2), holding(sample.GPUClaim("other"), 1), claim(), pod().Claiming()).
			Wants("partly_blocked xid;"),
		"the only one is in use":  begin(gpus(1), holding(sample.GPUClaim("other"), 0), claim(), pod().Claiming()).Wants("unmet_device;"),
		"too few, tainted or not": begin(sick(1), claim().Count(2), pod().Claiming()).Wants("unmet_device;"),
		"no two agree":            begin(sick(2), pair, pod().Claiming()).Wants("unmet_device;"),
		"its second choice":       begin(sick(2), fallback, pod().Claiming()).Wants("fits;"),
		"an extended resource": begin(sample.Node("g").Taint("gpu:NoSchedule"), sample.GPUs("g", 1), pod().Request(extended, "1")).
			Wants("blocked gpu;"),
		"a selector with a sum": begin(sick(1), claim().Where("1 + 1 == 2"), pod().Claiming()).Wants("blocked xid;"),
		"an unknown function": begin(sick(1), claim().Where("later()"), pod().Claiming()).
			Wants("undetermined; Its device claims cannot be fully judged: the selector later() cannot"),
		"a selector always fails": begin(sick(1), claim().Where("1 / 0 == 1"), pod().Claiming()).Wants("unmet_device;"),
		"it fails on one of two": begin(gpus(2), claim().Where(`1 / device.attributes[device.driver].index == 1`), pod().Claiming()).
			Wants("undetermined; Its device claims cannot be fully judged: the selector 1 /"),
		"one is named by UUID": begin(
			gpus(1),
			sample.Node("m"),
			sample.GPUs("m", 1).Taint(0, story.Opening, "xid:NoSchedule"),
			sample.Node("o"),
			sample.GPUs("o", 1),
			claim().Where(`device.attributes[device.driver].uuid == "GPU-o-0"`),
			pod().Claiming(),
		).Wants("fits;"),
		"more than a claim holds": begin(gpus(40), claim().Count(33), pod().Claiming()).Wants("unmet_device;"),
		"a missing counter": begin(noCounters(gpus(1)), claim(), pod().Claiming()).
			Wants("undetermined; Its device claims cannot be fully judged: a partition"),
		"and a taint besides": begin(noCounters(sick(1)), claim(), pod().Claiming()).Wants("blocked xid;"),
		"half a pool": begin(incomplete, claim(), pod().Claiming()).
			Wants("undetermined; Its device claims cannot be fully judged: a device's pool"),
	} {
		e := explainP(c.Story)
		got := string(e.Verdict)
		for _, blamed := range e.Taints {
			got += " " + blamed.Key
		}
		got += ";"
		for _, miss := range e.NearMisses {
			got += " " + string(miss.Kind)
		}
		got += " " + strings.Join(e.Notes, " ")
		if !strings.HasPrefix(got, c.Want) {
			t.Errorf("%s: got %q, want %q", name, got, c.Want)
		}
	}
}

func TestRulesInTheSummary(t *testing.T) {
	nothing := sample.DeviceRule("nothing", sickDevice, story.Opening)
	nothing.Spec.DeviceSelector = nil
	s := story.Must(text.Summary(story.Begin(
		sample.Node("n"), sample.GPUs("n", 4), sample.Node("m"), sample.GPUs("m", 2), nothing,
		sample.DeviceRule("rehearsal", "firmware:None", story.Opening).On("n"), sample.DeviceRule("all", "oops:NoSchedule", story.Opening),
		holding(sample.GPUClaim("plain"), 0), holding(sample.GPUClaim("briefly").TolerateFor("firmware:NoExecute", 30), 1),
		holding(sample.GPUClaim("for-ever").Tolerate("firmware:NoExecute"), 2),
		holding(sample.GPUClaim("empty-effect").Tolerate("", "oops"), 3),
	).View(), 0))

	story.Listed(t, s.DeviceTaintRules, func(r api.DeviceTaintRule) string { return fmt.Sprintln(r.Name, r.Devices, r.EveryDevice) },
		"all 6 true", "nothing 0 false", "rehearsal 4 false")
	story.Listed(t, s.DeviceTaints, func(d api.DeviceTaint) string {
		return fmt.Sprintln(d.Key, d.Devices, d.ExampleNodes, d.ToleratingClaims, d.WildcardClaims)
	},
		"oops 6 [m n] 1 0", "firmware 4 [n] 0 1")
	story.Listed(t, s.RehearsedEvictions, func(e api.RehearsedEviction) string { return fmt.Sprintln(e.Name, e.Rule, e.AfterSeconds) },
		"empty-effect rehearsal 0", "plain rehearsal 0", "briefly rehearsal 30")
	if s.Findings != 1 || s.FindingKinds[report.TaintsEveryDevice] != 1 {
		t.Errorf("findings: %v", s.FindingKinds)
	}
}

func TestDevicesInTheTimeline(t *testing.T) {
	node := sample.Node("n")
	pod := story.Resident().Claiming()
	claim := sample.GPUClaim("p").HeldBy(pod, 1)
	s := story.Begin(node, sample.GPUs("n", 2), pod, claim).
		Relist(10, node, sample.GPUs("n", 2).Taint(0, story.Second(10), sickDevice).Taint(1, story.Second(10), sickDevice), pod, claim).
		At(11, story.Resident().Claiming().EvictedFromDevice(story.Second(11))).
		Relist(20, node, sample.GPUs("n", 2), sample.DeviceRule("r", "drain:NoSchedule", story.Second(20)).On("n"))
	describe := func(c api.TimelineEntry) string { return fmt.Sprintln(c.Kind, c.Node, c.Key, c.Class, c.Pod) }
	story.Listed(t, story.Must(text.Timeline(s.View(), 0)).Changes, describe,
		"added n drain device", "removed n sick device", "evicted n sick device p", "added n sick device")
}
