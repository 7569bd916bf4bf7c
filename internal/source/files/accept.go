package files

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc64"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An identity names an object as errors do: "pod shop/web-1".
type identity string

func (k Kind) identify(namespace, name string) identity {
	kind := k.Name
	if k.Group == "" && !strings.ContainsFunc(kind[1:], unicode.IsUpper) {
		kind = strings.ToLower(kind) // a plain word
	}
	switch {
	case name == "":
		return identity(kind)
	case k.Namespaced:
		name = cmp.Or(namespace, metav1.NamespaceDefault) + "/" + name
	}
	return identity(kind + " " + printable(name))
}

type sighting struct {
	place
	checksum uint64
	// gatheredIn is the must-gather that held it, if one did.
	gatheredIn string
}

// accept hands an object to its sink, unless it has had the same one before.
func (l *loader) accept(o object) error {
	l.recognised++
	l.remarks.mustGather = l.remarks.mustGather || l.isGathered(o)
	if o.isUninstalled {
		l.remarks.workloads++
		l.remarks.firstWorkload = cmp.Or(l.remarks.firstWorkload, fmt.Sprintf("%s at %s", o.kind, o.place))
	}
	if o.value == nil {
		if strings.HasSuffix(o.kind, "List") {
			return l.readJSON(l.newInput(o.place, bytes.NewReader(o.text)))
		}
		if len(l.passedOver) < 100 {
			l.passedOver[o.kind] = true
		}
		return nil
	}
	s, namespace, name := o.sink, o.value.GetNamespace(), o.value.GetName()
	if s.Only.Name != "" && (s.Only.Namespace != namespace || s.Only.Name != name) {
		return nil
	}
	id := s.identify(namespace, name)
	for _, doubt := range o.doubts {
		l.remarks.warnf("%s: %s: %s", o.placeOf(doubt), id, doubt)
	}
	if l.isManifests && name == o.value.GetGenerateName() {
		id += identity(o.String()) // each gets a name of its own
	}
	sum, err := s.checksum(o.value)
	if err != nil {
		return o.errorf("%s: %w", id, err)
	}
	seen := sighting{place: o.place, checksum: sum}
	if l.isGathered(o) {
		seen.gatheredIn = l.argument
	}
	if first, ok := s.seen[id]; ok {
		// A must-gather saves an object in several places, each at another moment.
		if first.checksum != sum && (seen.gatheredIn == "" || seen.gatheredIn != first.gatheredIn) {
			return o.errorf("%s: differs from the one at %s; keep only one of them", id, first.place)
		}
		return nil
	}
	if l.taken == maxObjects {
		return o.errorf("more than the limit of %d objects", maxObjects)
	}
	s.seen[id] = seen
	l.taken++
	l.clock.noteMeta(o.value)
	s.take(o.value, &l.clock)
	return nil
}

func (l *loader) isGathered(o object) bool {
	return l.file.mustGather && o.value != nil && o.value.GetResourceVersion() != ""
}

// checksum leaves out managedFields, which kubectl hides and the raw API shows.
func (k Kind) checksum(value metav1.Object) (uint64, error) {
	managed := value.GetManagedFields()
	defer value.SetManagedFields(managed)
	value.SetManagedFields(nil)
	encoded, err := k.encode(value)
	return crc64.Checksum(encoded, crc64.MakeTable(crc64.ECMA)), err
}
