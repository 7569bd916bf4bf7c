package record

import (
	"math"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// Measure is an amount of a device's capacity, or of a counter that devices share.
type Measure struct {
	// Name is set/counter for a counter.
	Name string
	// Value is a whole number of thousandths. As a float it adds up exactly at any real size, and cannot overflow.
	Value float64
}

// Measures is sorted by name.
type Measures []Measure

// Of returns the named value, and whether it is there.
func (ms Measures) Of(name string) (float64, bool) {
	i, found := slices.BinarySearchFunc(ms, name, func(m Measure, name string) int { return strings.Compare(m.Name, name) })
	if !found {
		return 0, false
	}
	return ms[i].Value, true
}

// Sorted puts the measures in order, and returns them.
func (ms Measures) Sorted() Measures {
	slices.SortFunc(ms, func(a, b Measure) int { return strings.Compare(a.Name, b.Name) })
	return ms
}

func thousandths(q resource.Quantity) float64 {
	const largest = 1e30 // keeps a sum finite
	return max(0, min(math.Round(q.AsApproximateFloat64()*1000), largest))
}

func newMeasures(quantities map[resourcev1.QualifiedName]resource.Quantity) (ms Measures) {
	for name, quantity := range quantities {
		ms = append(ms, Measure{Name: intern.String(string(name)), Value: thousandths(quantity)})
	}
	return ms.Sorted()
}

func appendCounters(ms Measures, set string, counters map[string]resourcev1.Counter) Measures {
	for name, counter := range counters {
		ms = append(ms, Measure{Name: intern.String(set + "/" + name), Value: thousandths(counter.Value)})
	}
	return ms
}

var counterSets intern.Table[Measures]

// newSharedCounters returns nil for none. Nodes with the same hardware share the result.
func newSharedCounters(sets []resourcev1.CounterSet) *Measures {
	if len(sets) == 0 {
		return nil
	}
	description := resourcev1.ResourceSliceSpec{SharedCounters: sets}
	key, _ := description.Marshal() // strings and numbers always encode
	return counterSets.Get(intern.Bytes(key), func() *Measures {
		var all Measures
		for _, set := range sets {
			all = appendCounters(all, set.Name, set.Counters)
		}
		return new(all.Sorted())
	})
}

// DeviceSize is what a device offers to claims, and what it takes from its pool. It is interned.
type DeviceSize struct {
	// Capacities is sorted by name.
	Capacities []Capacity
	// Consumes has the counters of a partition. It overlaps with the other devices that consume them.
	Consumes Measures
	// Grouped is true if it may share counters only with the devices of some compatibility groups.
	Grouped bool
}

// Capacity is one that a request can ask for, under the name that the driver wrote.
type Capacity struct {
	Measure
	// Default is what a request takes if it names no amount.
	Default float64
	// A request is rounded up to one of the ValidValues, or else to Min and some Steps. A Step of 0 allows any amount.
	ValidValues    []float64
	Min, Max, Step float64
}

var deviceSizes intern.Table[DeviceSize]

func newDeviceSize(d *resourcev1.Device) *DeviceSize {
	description := resourcev1.Device{Capacity: d.Capacity, ConsumesCounters: d.ConsumesCounters}
	key, _ := description.Marshal() // strings and numbers always encode
	return deviceSizes.Get(intern.Bytes(key), func() *DeviceSize {
		size := &DeviceSize{}
		for name, capacity := range d.Capacity {
			size.Capacities = append(size.Capacities, newCapacity(string(name), capacity))
		}
		slices.SortFunc(size.Capacities, func(a, b Capacity) int { return strings.Compare(a.Name, b.Name) })
		for _, consumption := range d.ConsumesCounters {
			size.Consumes = appendCounters(size.Consumes, consumption.CounterSet, consumption.Counters)
			if len(consumption.CompatibilityGroups) > 0 {
				size.Grouped = true
			}
		}
		size.Consumes = size.Consumes.Sorted()
		return size
	})
}

func newCapacity(name string, published resourcev1.DeviceCapacity) Capacity {
	whole := thousandths(published.Value)
	valueOr := func(q *resource.Quantity, otherwise float64) float64 {
		if q == nil {
			return otherwise
		}
		return thousandths(*q)
	}
	policy := valueOf(published.RequestPolicy)
	validRange := valueOf(policy.ValidRange)
	return Capacity{
		Measure:     Measure{Name: name, Value: whole},
		Default:     valueOr(policy.Default, whole),
		ValidValues: slice.Map(policy.ValidValues, thousandths),
		Min:         valueOr(validRange.Min, 0),
		Max:         min(valueOr(validRange.Max, whole), whole),
		Step:        valueOr(validRange.Step, 0),
	}
}
