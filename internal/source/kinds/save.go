package kinds

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// DumpVersion changes only when an older release would misread a dump.
const DumpVersion = dumpGroup + "/v1"

const (
	dumpGroup = "taint-exporter"
	dumpKind  = "Dump"
)

// DumpHeader is the first document of a dump.
type DumpHeader struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	// Lists is how many follow, so that a reader knows when it has them all.
	Lists int `json:"lists"`
}

// NewDumpHeader returns the header of a dump that was taken at a time.
func NewDumpHeader(at time.Time, lists int) DumpHeader {
	return DumpHeader{
		TypeMeta: metav1.TypeMeta{APIVersion: DumpVersion, Kind: dumpKind},
		Metadata: metav1.ObjectMeta{Name: "dump", CreationTimestamp: metav1.NewTime(at)},
		Lists:    lists,
	}
}

// IsDumpHeader recognises a header of any version.
func IsDumpHeader(meta metav1.TypeMeta) bool {
	return meta.Kind == dumpKind && strings.HasPrefix(meta.APIVersion, dumpGroup+"/")
}

// Save encodes what is read of the object that was decoded last.
func (d Decoder) Save() ([]byte, error) {
	o := d.Object
	o.SetResourceVersion("")
	prefixes := slices.Concat(d.annotations, d.Mask.Mentions("ObjectMeta.Annotations"))
	o.SetAnnotations(annotationsWithPrefix(o.GetAnnotations(), prefixes))
	o.SetManagedFields(ownersOfSpecFields(o.GetManagedFields(), d.Mask.Mentions("ObjectMeta.ManagedFields")))
	return d.Mask.JSON(o)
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
		var owned []string
		for _, field := range fields {
			if record.OwnsInSpec(entry, field) {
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
