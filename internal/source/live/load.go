package live

import (
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Load replaces the cluster with objects that are at hand, as lists taken at one time would. Each needs its TypeMeta.
func Load[O runtime.Object](into *state.State, objects []O, at time.Time) {
	all := make([]runtime.Object, len(objects))
	for i, o := range objects {
		all[i] = o
	}
	for _, k := range kinds {
		k.pick(all)(into, state.Late(at))
	}
}

// pick returns the batch of the kind's own objects.
func (k kind[R]) pick(objects []runtime.Object) batch {
	var records []R
	for _, o := range objects {
		gvk := o.GetObjectKind().GroupVersionKind()
		i := slices.IndexFunc(k.schemas, func(s anySchema[R]) bool { return slices.Contains(s.versions, gvk.Version) })
		if gvk.Group != k.Group || gvk.Kind != k.Kind || i < 0 {
			continue
		}
		d := k.schemas[i].newDecoder()
		if reflect.TypeOf(o) == reflect.TypeOf(d.object) {
			reflect.ValueOf(d.object).Elem().Set(reflect.ValueOf(o).Elem())
		} else if encoded, err := json.Marshal(o); err != nil || json.Unmarshal(encoded, d.object) != nil {
			panic("cluster: a " + gvk.Kind + " that was built in code does not decode")
		}
		records = append(records, d.trim())
	}
	return func(into *state.State, seen state.Seen) { k.table.Replace(into, records, seen) }
}
