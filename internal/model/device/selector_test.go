package device

import (
	"strings"
	"testing"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// expand writes @ for a device's attributes, and # for its capacity.
var expand = strings.NewReplacer("@", `device.attributes["`+sample.GPUDriver+`"]`, "#", `device.capacity["`+sample.GPUDriver+`"]`).Replace

func twoGPUs() []record.Device {
	gpus := sample.GPUs("n", 2)
	for _, d := range gpus.Spec.Devices {
		d.Attributes["index"] = resourcev1.DeviceAttribute{IntValue: new(int64(0))} // so that they are of one model
		d.Attributes["links"] = resourcev1.DeviceAttribute{IntValues: []int64{1, 2}}
	}
	return record.NewResourceSlice(gpus.ResourceSlice).Devices
}

// What is understood is compared with the real scheduler in test/devices.
func TestWhatIsNotUnderstoodHasAReason(t *testing.T) {
	for source, want := range map[string]string{
		`@.missing == 1`:                       `reads "gpu.example.com/missing", which a device lacks`,
		`!#.missing.isLessThan(#.memory)`:      `reads "gpu.example.com/missing"`,
		`0 in [@.index, @.missing]`:            "lacks",
		`@.missing in []`:                      "lacks",
		`@.missing || false`:                   "lacks",
		`true && @.missing`:                    "lacks",
		`@.missing ? true : true`:              "lacks",
		`@.index + 1 == 1`:                     `"+"`,
		`@.index < 1.5`:                        `"1.5"`,
		`@.index == 0u`:                        `"0u"`,
		`@.index == "0"`:                       `"=="`,
		`#.memory > quantity("1Gi")`:           `">"`,
		`@.?model.orValue("") == "a100"`:       `".?"`,
		`["a100"].exists(m, m == @.model)`:     `".exists"`,
		`@.driverVersion.major() == 570`:       `".major"`,
		`@.model.lowerAscii(1) == "a100"`:      `".lowerAscii"`,
		`@.model.matches("(")`:                 `".matches"`,
		`@.model == "\x61100"`:                 `"\\"`,
		`@.model == r"a100"`:                   "a100",
		`1 in @.links`:                         `"gpu.example.com/links"`,
		`"gpu.example.com" in device.capacity`: `"in"`,
		`has(@["model"])`:                      `"has"`,
		`semver("v1.0.0") == semver("1.0.0")`:  `"semver"`,
		`#.memory == quantity("1e999999999")`:  `"quantity"`,
		`@.model`:                              "true or false",
		`(true`:                                "incomplete",
		``:                                     "incomplete",
		strings.Repeat("!", 1<<14) + "true":    "longer",
		"cel.bind(x, true, " + strings.Repeat("cel.bind(x, x && x, ", 60) + "x" + strings.Repeat(")", 61): `"x"`,
	} {
		if truth, why := new(Inventory).NewMatcher().match([]string{expand(source)}, &twoGPUs()[0]); truth != Maybe || !strings.Contains(string(why), want) {
			t.Errorf("%.60s: got %d and %q, want Maybe and %s", source, truth, why, want)
		}
	}
}

func TestSerialsTellDevicesOfOneModelApart(t *testing.T) {
	for _, source := range []string{`@.uuid == "GPU-n-0"`, `@["uuid"].endsWith("0")`, `@["UUID".lowerAscii()].endsWith("0")`, `cel.bind(a, @, a.uuid < "GPU-n-1")`} {
		m, gpus := new(Inventory).NewMatcher(), twoGPUs()
		first, _ := m.match([]string{expand(source)}, &gpus[0])
		second, _ := m.match([]string{expand(source)}, &gpus[1])
		if gpus[0].DeviceModel != gpus[1].DeviceModel || first != Yes || second != No {
			t.Errorf("%s: got %d and %d", source, first, second)
		}
	}
}

func FuzzSelector(f *testing.F) {
	f.Add(`cel.bind(a, @, has(a.model) && a["index"] in [-1, 0] ? !a.model.matches('\\d') : #.memory.compareTo(quantity("1Gi")) >= 0) // why`)
	gpu := &twoGPUs()[0]
	f.Fuzz(func(t *testing.T, source string) {
		if truth, why := new(Inventory).NewMatcher().match([]string{expand(source)}, gpu); (truth == Maybe) != (why != "") {
			t.Errorf("got %d and %q", truth, why)
		}
	})
}
