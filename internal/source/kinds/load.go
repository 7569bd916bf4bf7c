package kinds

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
	for _, k := range All {
		batch := k.NewBatch()
		for _, o := range objects {
			gvk := o.GetObjectKind().GroupVersionKind()
			if gvk.Group == k.Group && gvk.Kind == k.Kind && slices.Contains(k.Versions, gvk.Version) {
				batch.Add(k.convert(o))
			}
		}
		batch.Replace(into, state.Late(at))
	}
}

// convert returns the object in the kind's own Go type.
func (k Kind) convert(o runtime.Object) Object {
	converted := k.NewDecoder().Object
	if same, ok := o.(Object); ok && reflect.TypeOf(o) == reflect.TypeOf(converted) {
		return same
	}
	encoded, err := json.Marshal(o)
	if err == nil {
		err = json.Unmarshal(encoded, converted)
	}
	if err != nil {
		panic("kinds: a " + k.Kind + " that was built in code does not decode: " + err.Error())
	}
	return converted
}
