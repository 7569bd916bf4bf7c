package kinds

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/api/resource/v1alpha3"
	"k8s.io/api/resource/v1beta2"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/wire"
)

// checkVersion fills objects of the type that k8s.io/api has for a version, and reads each as a server would send
// it. Protobuf goes by the fields' numbers and JSON by their names, and both must give the record of the same object in v1.
func checkVersion[Served, V1, R any](t *testing.T, k Kind, version string, trim func(*V1) R) {
	t.Helper()
	if !slices.Contains(k.Versions, version) {
		t.Fatalf("%s are not read in %s", k.Name(), version)
	}
	filler := newFiller(t, reflect.TypeFor[Served]())
	d := k.NewDecoder()
	for i := range 40 {
		served := new(Served)
		inV1 := new(V1)
		filler.NilChance(float64(i%4) / 8).Fill(served)
		text, err := json.Marshal(served)
		if err != nil || json.Unmarshal(text, inV1) != nil {
			t.Fatalf("%T does not convert: %v", served, err)
		}
		for contentType, raw := range map[string][]byte{runtime.ContentTypeJSON: text, runtime.ContentTypeProtobuf: encoded(t, served)} {
			reader, err := wire.NewReader(contentType, nil)
			if err == nil {
				err = d.Decode(reader, raw)
			}
			if err != nil {
				t.Fatalf("%T as %s: %v", served, contentType, err)
			}
			if want, got := any(trim(inV1)), k.recordOf(d); !reflect.DeepEqual(want, got) {
				everything := cmp.Exporter(func(reflect.Type) bool { return true })
				t.Fatalf("%s in %s as %s (-want +got):\n%s", k.Name(), version, contentType, cmp.Diff(want, got, everything))
			}
		}
	}
}

func TestEveryVersionOfTheDeviceKindsReadsAlike(t *testing.T) {
	rule := func(r *resourcev1.DeviceTaintRule) *record.DeviceTaintRule {
		return record.NewDeviceTaintRule(r, nil, nil)
	}
	checkVersion[resourcev1.DeviceTaintRule](t, deviceTaintRules, "v1", rule)
	checkVersion[v1beta2.DeviceTaintRule](t, deviceTaintRules, "v1beta2", rule)
	checkVersion[v1alpha3.DeviceTaintRule](t, deviceTaintRules, "v1alpha3", rule)
	checkVersion[resourcev1.ResourceSlice](t, resourceSlices, "v1", record.NewResourceSlice)
	checkVersion[v1beta2.ResourceSlice](t, resourceSlices, "v1beta2", record.NewResourceSlice)
	checkVersion[resourcev1.DeviceClass](t, deviceClasses, "v1", record.NewDeviceClass)
	checkVersion[v1beta2.DeviceClass](t, deviceClasses, "v1beta2", record.NewDeviceClass)
	checkVersion[resourcev1.ResourceClaim](t, resourceClaims, "v1", record.NewResourceClaim)
	checkVersion[v1beta2.ResourceClaim](t, resourceClaims, "v1beta2", record.NewResourceClaim)
	checkVersion[resourcev1.ResourceClaimTemplate](t, resourceClaimTemplates, "v1", record.NewResourceClaimTemplate)
	checkVersion[v1beta2.ResourceClaimTemplate](t, resourceClaimTemplates, "v1beta2", record.NewResourceClaimTemplate)
}
