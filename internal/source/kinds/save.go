package kinds

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Save encodes what is read of the object that was decoded last.
func (d Decoder) Save() ([]byte, error) {
	o := d.Object
	o.SetResourceVersion("")
	o.SetAnnotations(annotationsWithPrefix(o.GetAnnotations(), slices.Concat(d.annotations, d.mask.Mentions("ObjectMeta.Annotations"))))
	o.SetManagedFields(ownersOfSpecFields(o.GetManagedFields(), d.mask.Mentions("ObjectMeta.ManagedFields")))
	return d.mask.JSON(o)
}

// annotationsWithPrefix leaves out the rest, among them the copies of whole objects that kubectl apply and its like keep.
func annotationsWithPrefix(all map[string]string, prefixes []string) map[string]string {
	kept := map[string]string{}
	for key, value := range all {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			kept[key] = value
		}
	}
	return kept
}

// ownersOfSpecFields cuts managedFields down to who wrote the given fields, and when. The rest names every variable and volume.
func ownersOfSpecFields(entries []metav1.ManagedFieldsEntry, fields []string) (kept []metav1.ManagedFieldsEntry) {
	for _, entry := range entries {
		var all struct {
			Spec map[string]json.RawMessage `json:"f:spec"`
		}
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &all) != nil {
			continue
		}
		var owned []string
		for _, field := range fields {
			if all.Spec[field] != nil {
				owned = append(owned, fmt.Sprintf("%q:{}", field))
			}
		}
		if len(owned) > 0 {
			entry.FieldsV1 = metav1.NewFieldsV1(`{"f:spec":{` + strings.Join(owned, ",") + `}}`)
			kept = append(kept, entry)
		}
	}
	return kept
}
