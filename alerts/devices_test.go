package alerts_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

const (
	overheated  = sample.GPUDriver + "/overheated"
	losingModel = "TaintWorkloadLosingAllReplicas ml model"
	modelDown   = "TaintWorkloadDown ml model"
)

func server(i int) sample.PodBuilder {
	return sample.Pod(fmt.Sprint("ml/model-", i)).OwnedBy("Deployment", "model").Admitted()
}

// serving has a replica on each of a node's two GPUs. The claims tolerate overheating for so many seconds, if above zero.
func serving(seconds int64) sample.Cluster {
	claim := func(name string) sample.DeviceClaimBuilder {
		if seconds > 0 {
			return sample.GPUClaim("ml/"+name).TolerateFor(overheated, seconds)
		}
		return sample.GPUClaim("ml/" + name)
	}
	node := sample.Node("gpu").InZone("a").Created(weeksAgo)
	all := sample.Of(node, sample.GPUClass(""), sample.GPUs("gpu", 2), claim("model").Template())
	for i := range 2 {
		p := server(i).Created(weeksAgo).On("gpu").ClaimingFrom("model")
		all = sample.Of(all, p, claim(p.Name).HeldBy(p, i))
	}
	return all
}

// taintGPUs has the driver publish the devices with the taints given, and no others.
func (w *world) taintGPUs(specs ...string) {
	gpus := sample.GPUs("gpu", 2).Taint(0, w.now, specs...).Taint(1, w.now, specs...)
	w.first.Others = slices.DeleteFunc(w.first.Others, func(o sample.Object) bool { return o.GetName() == gpus.Name })
	w.first.Others = append(w.first.Others, gpus.ResourceSlice)
	state.ResourceSlices.Set(w.state, record.NewResourceSlice(gpus.ResourceSlice), state.Live(w.now))
}

func (w *world) evictModel() {
	for i := range 2 {
		w.put(w.pod(fmt.Sprint("ml/model-", i)).EvictedFromDevice(w.now), server(i+10).ClaimingFrom("model"))
	}
}

func TestADeviceTaintCountsDownAndEvicts(t *testing.T) {
	w := begin(t, "", serving(300))
	w.taintGPUs(overheated+":NoExecute", overheated+":NoSchedule")
	w.wait(2 * time.Minute)
	w.firing("TaintEvictionImminent gpu", losingModel)
	w.says("TaintEvictionImminent gpu", "Node gpu in zone a will lose 2 pods to the NoExecute device taint "+overheated)
	w.says(losingModel, "The deployment ml/model is losing every replica (2 pods) to the NoExecute device taint "+overheated)

	w.cordon("gpu")
	w.wait(3 * time.Minute)
	w.evictModel()
	w.wait(tick)
	evicted := "TaintPodsEvicted ml " + overheated
	w.firing(evicted, losingModel)
	w.says(evicted, "The NoExecute device taint "+overheated+" evicted 2 pods in namespace ml")
	w.says(evicted, "--field-selector reason=DeviceTaintManagerEviction")

	w.restart()
	w.wait(time.Minute)
	w.firing(evicted, losingModel, modelDown)
	w.unbroken(losingModel)
}

func TestADeviceTaintEvictsAtOnceAndBlocks(t *testing.T) {
	w := begin(t, "alerts: {TaintPodsEvicted: {enabled: false}}", serving(0))
	w.taintGPUs(overheated + ":NoExecute")
	w.evictModel()
	w.deletePods("ml/model-0", "ml/model-1")
	w.wait(time.Minute + tick)
	w.firing(modelDown)
	w.says(modelDown, "It lost pods to the device taint "+overheated+", on nodes such as gpu")

	w.restart()
	w.wait(9 * time.Minute)
	blocked := "TaintPodsBlocked ml " + overheated
	w.firing(modelDown, blocked)
	w.unbroken(modelDown)
	w.says(blocked, "The device taint "+overheated+":NoExecute keeps 2 pods Pending in namespace ml")
	w.says(blocked, "for nodes such as gpu in zone a.")

	w.taintGPUs()
	w.wait(tick)
	w.firing(modelDown)
	w.put(w.pod("ml/model-10").On("gpu"))
	w.wait(tick)
	w.firing()
}

func TestADeviceEvictionIsOverdue(t *testing.T) {
	w := begin(t, "", serving(60))
	w.taintGPUs(overheated + ":NoExecute")
	w.wait(3*time.Minute + tick)
	w.says("TaintEvictionOverdue gpu", "the device taint eviction controller has not begun")
}

func TestADeviceTaintWithoutEffectRaisesNothing(t *testing.T) {
	w := begin(t, "", serving(0))
	w.taintGPUs(overheated + ":None")
	w.wait(15 * time.Minute)
	w.sum(2, "taint_devices")
	w.silent()
}
