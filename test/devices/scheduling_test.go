package devices_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// scene is some nodes, and a pod that may use only those.
type scene struct {
	name    string
	claim   func(name string) sample.DeviceClaimBuilder // nil if the pod asks for the extended resource
	want    blame.Verdict                               // empty where the scheduler alone is to say
	refused bool                                        // though it is undetermined
	verdict api.PodExplanation
}

func (s *scene) node(i int) sample.NodeBuilder {
	return sample.Node(fmt.Sprint(s.name, "-", i)).Label("scene", s.name)
}

// createPod gives the pod, and its claim's template, the tolerations of the fixes too.
func (s *scene) createPod(t *testing.T, plane *harness.ControlPlane, name string, fixes ...api.Fix) {
	t.Helper()
	pod := sample.Pod("scheduling/"+name).Select("scene", s.name)
	claim := sample.GPUClaim("")
	if s.claim != nil {
		claim = s.claim("scheduling/" + name)
	}
	for _, fix := range fixes {
		if fix.Kind == api.TolerateDevice {
			claim.With(fix.Tolerations...)
		} else {
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, fix.Tolerations...)
		}
	}
	if s.claim == nil {
		plane.Apply(t, pod.Request(extendedResource, "1"))
	} else {
		plane.Apply(t, claim.Template(), pod.ClaimingFrom(name))
	}
}

// scheduled waits for the scheduler's word on a pod.
func scheduled(t *testing.T, plane *harness.ControlPlane, name string) (bound bool) {
	t.Helper()
	harness.Eventually(t, func() error {
		pod := plane.Pod(t, "scheduling/"+name)
		bound = pod.Spec.NodeName != ""
		if bound || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodScheduled && refusal.MatchString(c.Message)
		}) {
			return nil
		}
		return fmt.Errorf("%s has not been tried: %v", name, pod.Status.Conditions)
	})
	return bound
}

// refusal leaves out a claim that the scheduler has yet to see.
var refusal = regexp.MustCompile(`node\(s\) didn't match|cannot allocate all claims|CEL runtime error|exceeds the claim limit`)

func randomScene(t *testing.T, plane *harness.ControlPlane, seed uint64) *scene {
	r := rand.New(rand.NewPCG(seed, 1))
	s := &scene{name: fmt.Sprint("random-", seed)}
	spec := func() string {
		return pick(r, "xid=79", "xid=48", "lost") + pick(r, ":NoSchedule", ":NoSchedule", ":NoExecute")
	}
	for i := range 1 + r.IntN(2) {
		node := s.node(i)
		count := 2 + r.IntN(2)
		if r.IntN(5) == 0 {
			node.Taint("repair:NoSchedule")
		}
		gpus := sample.GPUs(node.Name, count)
		for i := range count {
			if r.IntN(3) > 0 {
				gpus.Taint(i, time.Time{}, spec())
			}
		}
		plane.Apply(t, node, gpus)
		if r.IntN(3) == 0 {
			selectors := []any{map[string]any{"cel": map[string]any{"expression": attributes + ".index >= 1"}}}
			rule := sample.DeviceRule(node.Name, "drain:NoSchedule", time.Time{}).On(node.Name)
			narrowedBy := pick(r,
				nil,
				map[string]any{"device": "gpu-0"},
				map[string]any{"selectors": selectors},
				map[string]any{"deviceClassName": sample.GPUDriver},
			)
			plane.Create(t, alpha(t, rule, narrowedBy))
		}
		if name := "scheduling/holder-" + node.Name; r.IntN(3) == 0 {
			hold(t, plane, sample.Pod(name).On(node.Name), sample.GPUClaim(name).Tolerate(":NoExecute"), r.IntN(count))
		}
	}
	count := pick[int64](r, 1, 1, 2, 2, 0)
	below := pick(r, 1, 2, 9, 9)
	toleration := pick(r, "other", "other", "xid", "xid=79:NoSchedule", "lost:NoExecute", "drain")
	s.claim = func(name string) sample.DeviceClaimBuilder {
		return sample.GPUClaim(name).Count(count).Where(fmt.Sprint(attributes, ".index < ", below)).Tolerate(toleration)
	}
	return s
}

// overlapScenes have devices that are partitions, or that claims share. Kubernetes 1.34 has both only in alpha, and goes
// wrong where a node has several to choose from. The device package compares those with the allocator of a later release.
func overlapScenes(t *testing.T, plane *harness.ControlPlane) (all []*scene) {
	// The holder has the first device: a share of its memory, or with "" the whole.
	add := func(name string, want blame.Verdict, count int, publish func(sample.SliceBuilder), held, wanted string) {
		s := &scene{name: name, want: want, claim: func(name string) sample.DeviceClaimBuilder {
			return sample.GPUClaim(name).Needing("memory", wanted)
		}}
		node := s.node(0)
		gpus := sample.GPUs(node.Name, count)
		publish(gpus)
		holder := sample.Pod("scheduling/holder-" + name).On(node.Name).Claiming()
		plane.Apply(t, node, gpus, holder)
		plane.Get(t, holder.Pod)
		claim := sample.GPUClaim("scheduling/"+holder.Name).HeldBy(holder, 0)
		if held != "" {
			claim.AsShare(held)
		}
		plane.Apply(t, claim)
		all = append(all, s)
	}
	halves := func(gpus sample.SliceBuilder) { gpus.Partitioned(2, 1, 1) }
	wholeAndHalf := func(gpus sample.SliceBuilder) { gpus.Partitioned(2, 2, 1) }
	sickHalf := func(gpus sample.SliceBuilder) { gpus.Partitioned(2, 1, 1).Taint(1, time.Time{}, "xid:NoSchedule") }
	add("other-half", blame.Fits, 2, halves, "", "1Gi")
	add("small-half", blame.UnmetDevice, 2, halves, "", "81Gi")
	add("no-half-left", blame.UnmetDevice, 2, wholeAndHalf, "", "1Gi")
	add("sick-half", blame.PartlyBlocked, 2, sickHalf, "", "1Gi")

	twenty := new(resource.MustParse("20Gi"))
	steps := &resourcev1.CapacityRequestPolicy{
		Default:    twenty,
		ValidRange: &resourcev1.CapacityRequestPolicyRange{Min: twenty, Step: twenty},
	}
	shared := func(gpus sample.SliceBuilder) { gpus.Shareable(nil) }
	inSteps := func(gpus sample.SliceBuilder) { gpus.Shareable(steps) }
	sickShared := func(gpus sample.SliceBuilder) { gpus.Shareable(nil).Taint(0, time.Time{}, "xid:NoSchedule") }
	add("share", blame.Fits, 1, shared, "50Gi", "30Gi")
	add("share-too-large", blame.UnmetDevice, 1, shared, "50Gi", "31Gi")
	add("share-rounded-up", blame.UnmetDevice, 1, inSteps, "50Gi", "21Gi")
	add("sick-share", blame.Blocked, 1, sickShared, "50Gi", "30Gi")
	return all
}

const attributes = `device.attributes["` + sample.GPUDriver + `"]`

// selectors are tried on one device, with @ for its attributes and # for its capacity.
var selectors = map[blame.Verdict][]string{
	blame.Fits: {
		`@.model == 'a100' && !(@.index > 0)`, `@["model"] in ["h100", "a100"]`, `@.model.upperAscii().matches("^A[0-9]+$")`,
		`#.memory.compareTo(quantity("80Gi")) >= 0`,
		`#.memory == quantity("81920Mi")`,
		`@.driverVersion.isGreaterThan(semver("570.86.15-rc.1"))`,
		`has(@.uuid) && @.uuid.startsWith("GPU-")`,
		`@.missing == 1 || @.index == 0 // an error on one side`,
		`!("model" in device.attributes["other.example.com"])`,
		// The forms in the manuals of NVIDIA's, AMD's and Intel's drivers.
		`device.driver == 'gpu.example.com' && @.model == 'a100' && @.index == 0`, `@.model.lowerAscii().matches('^.*a100.*$')`,
		"@.model == \"a100\" &&\n(@.index == 4 ||\n @.index == 2 ||\n @.index == 0)\n", `#.memory.isGreaterThan(quantity("40Gi"))`,
		`@.driverVersion.compareTo(semver("550.54.15")) >= 0`, `@.healthy == true`, `@.model.startsWith("a")`,
		`cel.bind(gpu, @, gpu.index == -1 ? false : gpu.model.contains("10"))`,
		`@.index + 1 == 1`, `["a100"].exists(m, m == @.model)`, `@.driverVersion.major() == 570`, `"gpu.example.com" in device.attributes`,
	},
	blame.UnmetDevice: {
		`@.model != "a100"`,
		`@.index in [1, 2]`,
		`#.memory.isLessThan(quantity("80G"))`,
		`@.driverVersion.compareTo(semver("570.100.0")) > 0`,
		`has(@.missing) && @.missing`, `@.missing && @.uuid.endsWith("-7")`, `device.driver < "a"`,
		`#.memory.isGreaterThan(quantity("80Gi"))`, `@.model.lowerAscii().matches("^.*h300.*$")`, `@.healthy == false`,
		`@.?model.orValue("") == "h100"`, `"other.example.com" in device.attributes`,
		// These fail.
		`@.missing == 1`, `0 in [@.index, @.missing]`, `1 / @.index == 1`, `@.model`,
	},
}

func fixedScenes(t *testing.T, plane *harness.ControlPlane) []*scene {
	behindNodeTaint := &scene{name: "extended-node", want: blame.Blocked}
	behindDeviceTaint := &scene{name: "extended-device", want: blame.Blocked}
	plane.Apply(t, behindNodeTaint.node(0).Taint("gpu:NoSchedule"), sample.GPUs("extended-node-0", 1), behindNodeTaint.node(1),
		behindDeviceTaint.node(0), sample.GPUs("extended-device-0", 1).Taint(0, time.Time{}, "lost:NoSchedule"))
	// The second device would do, and the scheduler stops at the first.
	mixed := &scene{name: "mixed", want: blame.Undetermined, refused: true, claim: func(name string) sample.DeviceClaimBuilder {
		return sample.GPUClaim(name).Where(attributes + `.model == "a100"`)
	}}
	gpus := sample.GPUs("mixed-0", 2)
	delete(gpus.Spec.Devices[0].Attributes, "model")
	plane.Apply(t, mixed.node(0), gpus)

	// The first selector fails on the first device before the second can rule that device out.
	ordered := &scene{name: "ordered", want: blame.Undetermined, refused: true, claim: func(name string) sample.DeviceClaimBuilder {
		return sample.GPUClaim(name).Where("1 / " + attributes + ".index == 1").Where(attributes + ".index == 1")
	}}
	guarded := &scene{name: "guarded", want: blame.Fits, claim: func(name string) sample.DeviceClaimBuilder {
		return sample.GPUClaim(name).Where(attributes + ".index == 1").Where("1 / " + attributes + ".index == 1")
	}}
	// The device on which it fails is in use, so the scheduler never comes to it.
	taken := &scene{name: "taken", want: blame.Fits, claim: ordered.claim}
	// Of three nodes alike, only the last has the device.
	named := &scene{name: "named", want: blame.Fits, claim: func(name string) sample.DeviceClaimBuilder {
		return sample.GPUClaim(name).Where(attributes + `.uuid == "GPU-named-2-1"`)
	}}
	tooMany := &scene{name: "too-many", want: blame.UnmetDevice, claim: func(name string) sample.DeviceClaimBuilder {
		return sample.GPUClaim(name).Count(0)
	}}
	withTwoGPUs := []sample.NodeBuilder{ordered.node(0), guarded.node(0), taken.node(0), named.node(0), named.node(1), named.node(2)}
	for _, node := range withTwoGPUs {
		plane.Apply(t, node, sample.GPUs(node.Name, 2))
	}
	plane.Apply(t, tooMany.node(0), sample.GPUs("too-many-0", resourcev1.AllocationResultsMaxSize+1))
	hold(t, plane, sample.Pod("scheduling/holder-taken").On("taken-0"), sample.GPUClaim("scheduling/holder-taken"), 0)

	all := []*scene{behindNodeTaint, behindDeviceTaint, mixed, ordered, guarded, taken, named, tooMany}
	for want, expressions := range selectors {
		for _, expression := range expressions {
			expression = strings.NewReplacer("@", attributes, "#", `device.capacity["`+sample.GPUDriver+`"]`).Replace(expression)
			s := &scene{name: fmt.Sprint("selector-", len(all)), want: want, claim: func(name string) sample.DeviceClaimBuilder {
				return sample.GPUClaim(name).Where(expression)
			}}
			gpus := sample.GPUs(s.name+"-0", 1)
			gpus.Spec.Devices[0].Attributes["healthy"] = resourcev1.DeviceAttribute{BoolValue: new(true)}
			plane.Apply(t, s.node(0), gpus)
			all = append(all, s)
		}
	}
	return all
}

func TestVerdictsAreTheSchedulers(t *testing.T) {
	plane := sharedPlane(t)
	plane.Scheduler.Kill() // so that the exporter is asked first, and the scheduler finds everything in place
	scenes := append(fixedScenes(t, plane), overlapScenes(t, plane)...)
	for seed := range *seeds {
		scenes = append(scenes, randomScene(t, plane, seed))
	}
	for _, s := range scenes {
		s.createPod(t, plane, s.name)
	}
	exporter := plane.StartExporter(t, "--namespace=scheduling")
	listed := map[string]float64{}
	for _, resource := range []string{"resourceslices", "devicetaintrules", "deviceclasses", "resourceclaims", "resourceclaimtemplates"} {
		listed[fmt.Sprintf("taint_exporter_resource_available{resource=%q}", resource)] = 1
	}
	exporter.Await(t, listed)
	for _, s := range scenes {
		// Its claim may be in the making, and come on one stream before the other.
		harness.Eventually(t, func() error {
			s.verdict = ask[api.PodExplanation](t, exporter, "pods/scheduling/"+s.name)
			if strings.Contains(s.verdict.Summary, "does not exist") {
				return errors.New(s.verdict.Summary)
			}
			return nil
		})
	}
	plane.Scheduler.Start(t)

	verdicts := map[blame.Verdict]int{}
	cured := 0
	for _, s := range scenes {
		e := &s.verdict
		verdicts[e.Verdict]++
		if s.want != "" && e.Verdict != s.want || s.want == "" && e.Verdict == blame.Undetermined {
			t.Errorf("%s is %s, want %s: %s", s.name, e.Verdict, cmp.Or(s.want, "an answer"), e.Summary)
		}
		if e.Verdict == blame.Undetermined && !strings.Contains(fmt.Sprint(e.Notes), "the selector") {
			t.Errorf("%s is undetermined for no reason: %q", s.name, e.Notes)
		}
		if (e.Verdict != blame.Undetermined || s.refused) && scheduled(t, plane, s.name) != (e.Verdict == blame.Fits) {
			t.Errorf("%s is %s, and the scheduler disagrees", s.name, e.Verdict)
		}
		tolerable := slices.ContainsFunc(e.Fixes, func(f api.Fix) bool { return f.Tolerations != nil })
		if tolerable && !slices.ContainsFunc(e.Notes, func(note string) bool { return strings.Contains(note, "also full") }) {
			s.createPod(t, plane, s.name+"-twin", e.Fixes...)
			if !scheduled(t, plane, s.name+"-twin") {
				t.Errorf("the twin of %s is refused with %+v", s.name, e.Fixes)
			}
			cured++
		}
	}
	t.Logf("%v, and %d twins", verdicts, cured)
	if cured < 5 {
		t.Errorf("only %d twins were tried", cured)
	}
}
