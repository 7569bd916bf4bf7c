package device

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	dracel "k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// anyDevice lists the one class, which has no selector.
type anyDevice struct{}

func (anyDevice) Get(string) (*resourcev1.DeviceClass, error) { return &resourcev1.DeviceClass{}, nil }

func (anyDevice) List() ([]*resourcev1.DeviceClass, error) { return []*resourcev1.DeviceClass{{}}, nil }

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomGPUs(r *rand.Rand) sample.Cluster {
	const count = 4
	gpus := sample.GPUs("n", count)
	for i := range count {
		if r.IntN(4) == 0 {
			gpus.Taint(i, time.Time{}, "xid:NoSchedule")
		}
	}
	if r.IntN(2) == 0 {
		quantity := func(text string) *resource.Quantity { return new(resource.MustParse(text)) }
		steps := &resourcev1.CapacityRequestPolicyRange{Min: quantity("20Gi"), Step: quantity("20Gi"), Max: quantity("60Gi")}
		values := []resource.Quantity{*quantity("10Gi"), *quantity("50Gi")}
		gpus.Shareable(oneOf(r, nil,
			&resourcev1.CapacityRequestPolicy{Default: quantity("20Gi"), ValidRange: steps},
			&resourcev1.CapacityRequestPolicy{Default: quantity("10Gi"), ValidValues: values}))
	}
	if r.IntN(3) == 0 {
		return sample.Of(gpus)
	}
	slots := func() int64 { return 1 + r.Int64N(4) }
	return gpus.Partitioned(5, slots(), slots(), slots(), slots()).CountersApart()
}

func randomClaim(r *rand.Rand) *resourcev1.ResourceClaim {
	claim := sample.GPUClaim("c")
	claim.Spec.Devices.Requests = nil
	for i := range 1 + r.IntN(2) {
		one := sample.GPUClaim("").Count(oneOf[int64](r, 1, 1, 1, 2, 0))
		if memory := oneOf(r, "", "5Gi", "25Gi", "35Gi", "55Gi", "90Gi"); memory != "" {
			one.Needing("memory", memory)
		}
		if r.IntN(2) == 0 {
			one.Tolerate("xid")
		}
		request := resourcev1.DeviceRequest{Name: fmt.Sprint("request-", i), Exactly: one.Request()}
		claim.Spec.Devices.Requests = append(claim.Spec.Devices.Requests, request)
	}
	return claim.ResourceClaim
}

// noteAllocated does what the scheduler does with an allocation, before it turns to the next claim.
func noteAllocated(state structured.AllocatedState, allocation resourcev1.AllocationResult) {
	for _, result := range allocation.Devices.Results {
		id := structured.MakeDeviceID(result.Driver, result.Pool, result.Device)
		if result.ShareID == nil {
			state.AllocatedDevices.Insert(id)
			continue
		}
		state.AllocatedSharedDeviceIDs.Insert(structured.MakeSharedDeviceID(id, result.ShareID))
		state.AggregatedCapacity.Insert(structured.NewDeviceConsumedCapacity(id, result.ConsumedCapacity))
	}
}

// The scheduler that test/devices runs is older than these features. This is the allocator of the release that has them.
func TestPartitionsAndSharesAreTheSchedulers(t *testing.T) {
	features := structured.Features{DeviceTaints: true, PartitionableDevices: true, ConsumableCapacity: true}
	selectors := dracel.NewCache(1, allFeatures)
	outcomes := map[Truth]int{}
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 7))
		gpus := randomGPUs(r)
		ours, all := allocatorOf(gpus)
		var published []*resourcev1.ResourceSlice
		for _, object := range gpus.All() {
			published = append(published, object.(*resourcev1.ResourceSlice))
		}
		state := structured.AllocatedState{
			AllocatedDevices:         sets.New[structured.DeviceID](),
			AllocatedSharedDeviceIDs: sets.New[structured.SharedDeviceID](),
			AggregatedCapacity:       structured.NewConsumedCapacityCollection(),
		}

		var claims []*resourcev1.ResourceClaim
		for range 5 {
			claim := randomClaim(r)
			claims = append(claims, claim)
			theirs, err := structured.NewAllocator(t.Context(), features, state, anyDevice{}, published, selectors)
			if err != nil {
				t.Fatal(err)
			}
			// An error is a refusal too.
			allocations, _ := theirs.Allocate(t.Context(), sample.Node("n").Node, []*resourcev1.ResourceClaim{claim})
			_, got := ours.Allocate([]*record.DeviceClaim{record.NewResourceClaim(claim).DeviceClaim}, all, Ignoring{})
			outcomes[got]++

			want := No
			if len(allocations) > 0 {
				want = Yes
				claim.Status.Allocation = &allocations[0]
				noteAllocated(state, allocations[0])
			}
			if got != want {
				encoded, _ := json.Marshal(claims)
				t.Fatalf("seed %d: the last claim gets %d, want %d\n%s\n%s", seed, got, want, gpus.Dump(), encoded)
			}
			for _, use := range ours.UsesOf(record.NewResourceClaim(claim)) {
				ours.Count(use, +1)
			}
		}
	}
	if outcomes[Yes] < 500 || outcomes[No] < 500 {
		t.Errorf("the claims were too much alike: %v", outcomes)
	}
}
