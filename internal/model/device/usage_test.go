package device

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// allocatorOf returns an allocator for the slices among the parts, and the places of all their devices.
func allocatorOf(parts ...sample.Part) (a *Allocator, all []int) {
	published := record.Table[*record.ResourceSlice]{}
	for _, object := range sample.Of(parts...).All() {
		s := record.NewResourceSlice(object.(*resourcev1.ResourceSlice))
		published[s.Key] = s
	}
	class := &record.DeviceClass{Key: record.Key{Name: sample.GPUDriver}}
	objects := record.Objects{
		string(record.ResourceSlices): published,
		string(record.DeviceClasses):  record.Table[*record.DeviceClass]{class.Key: class},
	}
	describe := func(t corev1.Taint) taint.Applied { return taint.NewCatalogue(nil).Describe(t, false) }
	a = NewInventory(objects, Describer{Describe: describe}).NewAllocator()
	for i := range a.Devices {
		all = append(all, i)
	}
	return a, all
}

func TestHowManyClaimsTheDevicesServe(t *testing.T) {
	gpus := func(count int) sample.SliceBuilder { return sample.GPUs("n", count) }
	claim := func() sample.DeviceClaimBuilder { return sample.GPUClaim("c") }
	memory := func(quantity string) sample.DeviceClaimBuilder { return claim().Needing("memory", quantity) }
	quantity := func(text string) *resource.Quantity { return new(resource.MustParse(text)) }
	steps := &resourcev1.CapacityRequestPolicy{
		Default:    quantity("10Gi"),
		ValidRange: &resourcev1.CapacityRequestPolicyRange{Min: quantity("10Gi"), Step: quantity("15Gi"), Max: quantity("40Gi")},
	}
	values := &resourcev1.CapacityRequestPolicy{
		Default:     quantity("20Gi"),
		ValidValues: []resource.Quantity{*quantity("20Gi"), *quantity("40Gi")},
	}

	for name, c := range map[string]struct {
		devices sample.Part
		claim   sample.DeviceClaimBuilder
		want    int
	}{
		"the whole card shuts out its halves": {gpus(3).Partitioned(2, 2, 1, 1), claim(), 1},
		"the halves shut out the whole card":  {gpus(3).Partitioned(2, 1, 1, 2), claim(), 2},
		"only the halves go together":         {gpus(3).Partitioned(2, 2, 1, 1), claim().Count(2), 1},
		"no two go together":                  {gpus(2).Partitioned(3, 2, 2), claim().Count(2), 0},
		"counters in their own slice":         {gpus(3).Partitioned(2, 1, 1, 1).CountersApart(), claim(), 2},
		"each pool has its own counters": {
			sample.Of(gpus(2).Partitioned(1, 1, 1), sample.GPUs("m", 2).Partitioned(1, 1, 1)),
			claim(),
			2,
		},
		"shares":                         {gpus(1).Shareable(nil), memory("25Gi"), 3},
		"no amount takes all":            {gpus(1).Shareable(nil), claim(), 1},
		"no amount takes the default":    {gpus(1).Shareable(steps), claim(), 8},
		"up to the minimum":              {gpus(1).Shareable(steps), memory("1Gi"), 8},
		"up to a step":                   {gpus(1).Shareable(steps), memory("11Gi"), 3},
		"above the maximum":              {gpus(1).Shareable(steps), memory("41Gi"), 0},
		"up to a valid value":            {gpus(1).Shareable(values), memory("21Gi"), 2},
		"above every valid value":        {gpus(1).Shareable(values), memory("41Gi"), 0},
		"a capacity that it lacks":       {gpus(1).Shareable(nil), claim().Needing("bandwidth", "1"), 0},
		"a device that is not shareable": {gpus(1), memory("1Gi"), 1},
		"one that is too small":          {gpus(1), memory("81Gi"), 0},
		"far too small":                  {gpus(1), memory("1e400"), 0},
		"shares consume counters once":   {gpus(2).Shareable(nil).Partitioned(1, 1, 1), memory("20Gi"), 4},
	} {
		a, all := allocatorOf(c.devices)
		unused := a.Kind(all)
		claims := []*record.DeviceClaim{record.NewResourceClaim(c.claim.ResourceClaim).DeviceClaim}
		var taken []Pick
		served := 0
		for ; served <= c.want; served++ {
			before := a.Kind(all)
			picks, truth := a.Allocate(claims, all, Ignoring{})
			if truth == Maybe {
				t.Errorf("%s: %+v", name, a.Doubt(claims, all, Ignoring{}))
			}
			if truth != Yes {
				break
			}
			for _, p := range picks {
				a.Count(p.Use, +1)
			}
			taken = append(taken, picks...)
			if a.Kind(all) == before {
				t.Errorf("%s: claim %d left the devices' kind as it was", name, served+1)
			}
		}
		if served != c.want {
			t.Errorf("%s: %d claims were served, want %d", name, served, c.want)
		}
		if _, truth := a.Allocate(claims, all, Ignoring{Use: true}); (truth == Yes) != (c.want > 0) {
			t.Errorf("%s: ignoring use gives %d", name, truth)
		}
		for _, p := range taken {
			a.Count(p.Use, -1)
		}
		if a.Kind(all) != unused {
			t.Errorf("%s: the devices are not as they were once every claim has gone", name)
		}
	}
}

func TestAPartitionOnAnotherNodeCounts(t *testing.T) {
	a, _ := allocatorOf(sample.GPUs("n", 2).Partitioned(1, 1, 1))
	here := []int{0}
	before := a.Kind(here)
	a.Count(Use{Device: 1}, +1)
	claims := []*record.DeviceClaim{record.NewResourceClaim(sample.GPUClaim("c").ResourceClaim).DeviceClaim}
	if _, truth := a.Allocate(claims, here, Ignoring{}); truth != No || a.Kind(here) == before || len(a.Overlapping(1)) != 2 {
		t.Errorf("got %d, with %d overlapping devices", truth, len(a.Overlapping(1)))
	}
}
