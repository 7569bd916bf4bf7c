package device

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// expand writes @ for a device's attributes, and # for its capacity.
var expand = strings.NewReplacer("@", `device.attributes["`+sample.GPUDriver+`"]`, "#", `device.capacity["`+sample.GPUDriver+`"]`).Replace

// alikeGPUs differ in nothing but their UUIDs: GPU-n-0 and so on.
func alikeGPUs(count int) []record.Device {
	gpus := sample.GPUs("n", count)
	for _, d := range gpus.Spec.Devices {
		d.Attributes["index"] = resourcev1.DeviceAttribute{IntValue: new(int64(0))}
		d.Attributes["links"] = resourcev1.DeviceAttribute{IntValues: []int64{1, 2}}
		d.Attributes["rdma.example.com/enabled"] = resourcev1.DeviceAttribute{BoolValue: new(true)}
	}
	return record.NewResourceSlice(gpus.ResourceSlice).Devices
}

// test/devices compares many more with the real scheduler.
func TestSelectorsRunInOrderUntilOneIsFalseOrFails(t *testing.T) {
	for _, c := range []struct {
		selectors []string
		want      Truth
		doubt     DoubtKind
		says      string
	}{
		{selectors: []string{`"rdma.example.com" in device.attributes && device.attributes["rdma.example.com"].enabled`}, want: Yes},
		{selectors: []string{`"other.example.com" in device.attributes`}, want: No},
		{selectors: []string{`@.index + 1 == 1`, `@.driverVersion.major() == 570`, `#.memory == quantity("80Gi")`}, want: Yes},
		{selectors: []string{`2 in @.links`, `@.uuid == "GPU-n-0"`, `!device.allowMultipleAllocations`}, want: Yes},
		{selectors: []string{`@.?missing.orValue(1) == 2`}, want: No},
		{selectors: []string{`false`, `@.missing == 1`}, want: No},
		{selectors: []string{`@.missing == 1`, `false`}, want: Maybe, doubt: SelectorFails, says: "no such key: missing"},
		{selectors: []string{`@.missing == 1`, `@.other == 1`}, want: Maybe, doubt: SelectorFails, says: "missing"},
		{selectors: []string{`@.model`}, want: Maybe, doubt: SelectorFails, says: "bool"},
		{selectors: []string{`@.model.fromALaterRelease()`}, want: Maybe, doubt: SelectorUnsupported, says: "fromALaterRelease"},
		{selectors: []string{``}, want: Maybe, doubt: SelectorUnsupported},
	} {
		truth, doubt := new(Inventory).NewMatcher().match(slice.Map(c.selectors, expand), &alikeGPUs(1)[0])
		if truth != c.want || doubt.Kind != c.doubt || !strings.Contains(doubt.Error, c.says) {
			t.Errorf("%q: got %d and %+v, want %d, doubt %d and %q", c.selectors, truth, doubt, c.want, c.doubt, c.says)
		}
	}
}

func TestAnAttributeOfALaterTypeIsNoErrorOfTheSelector(t *testing.T) {
	gpus := sample.GPUs("n", 1)
	gpus.Spec.Devices[0].Attributes["later"] = resourcev1.DeviceAttribute{}
	gpu := &record.NewResourceSlice(gpus.ResourceSlice).Devices[0]
	if truth, doubt := compile(expand(`@.later == 1`)).evaluate(gpu); truth != Maybe || doubt.Kind != SelectorUnsupported {
		t.Errorf("got %d and %+v", truth, doubt)
	}
}

func TestOrdinarySelectorsAreEvaluatedOncePerModel(t *testing.T) {
	gpus := alikeGPUs(3)
	for expression, want := range map[string]int{
		`device.driver == "x" && #.memory.isLessThan(quantity("1Gi"))`: 0,
		`cel.bind(a, device.attributes[device.driver], a.index > 0)`:   0,
		`has(@.uuid) && "uuid" in @ && @.?model.orValue("") == "a"`:    0,
		`@.exists(name, name == "uuid")`:                               0,
		`@.uuid != "GPU-n-1"`:                                          1,
		`cel.bind(a, @, a["uuid"] in ["GPU-n-0", "GPU-n-2"])`:          2,
		`@.uuid.endsWith("1")`:                                         3,
	} {
		s := compile(expand(expression))
		singledOut := slice.Filter(gpus, func(d record.Device) bool { return s.serials.SinglesOut(&d) })
		if s.compiled.Error != nil || len(singledOut) != want {
			t.Errorf("%s singles out %d devices, want %d; error: %v", expression, len(singledOut), want, s.compiled.Error)
		}
	}
}

func TestSharingResultsWithinAModelChangesNone(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	gpus := alikeGPUs(4)
	toldApart := 0
	for range 400 {
		domain := pick(`@`, `a`, `device.attributes[device.driver]`, `dyn(@)`, `[@][0]`, `{"k": @}.k`, `(true ? @ : a)`,
			`dyn(device).attributes[device.driver]`, `device.attributes[?device.driver].value()`, `[1].map(i, @)[0]`)
		form := pick(`%s.uuid`, `%s["uuid"]`, `%s["UUID".lowerAscii()]`, `%s.?uuid.orValue("")`, `%s[?"uuid"].value()`)
		serial := fmt.Sprintf(form, domain)
		expression := pick(
			serial+` == "GPU-n-1"`, `"GPU-n-2" != `+serial, serial+` in ["GPU-n-0", "GPU-n-3"]`, serial+` in ["GPU-n-" + "1"]`,
			serial+` in {"GPU-n-1": 1}`, serial+` == "GPU-n-" + "2"`, serial+`.endsWith("2")`, serial+` < "GPU-n-2"`,
			`cel.bind(s, `+serial+`, s == "GPU-n-3")`, `@.?uuid == optional.of("GPU-n-1")`,
			domain+`.exists(name, `+domain+`[name] == "GPU-n-1")`, `@.exists(name, value, value == "GPU-n-1")`)
		expression = expand("cel.bind(a, @, " + expression + ")")

		matcher := new(Inventory).NewMatcher()
		answers := map[Truth]bool{}
		for _, i := range r.Perm(len(gpus)) {
			want, _ := compile(expression).evaluate(&gpus[i])
			if got, _ := matcher.evaluate(expression, &gpus[i]); got != want {
				t.Fatalf("%s is %d for device %d, and %d when evaluated alone", expression, got, i, want)
			}
			answers[want] = true
		}
		if len(answers) > 1 {
			toldApart++
		}
	}
	if toldApart < 300 {
		t.Errorf("only %d selectors told the devices apart", toldApart)
	}
}
