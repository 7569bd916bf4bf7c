package files

import (
	"encoding/json"
	"fmt"
	"hash/crc64"
)

// A seenObject is what is remembered of an object, to tell a second copy from another object of the same name.
type seenObject struct {
	place
	checksum uint64
	// bundle is the path of the must-gather that held it, if one did.
	bundle string
}

// remember reports whether this is the first object of its name. A later one that differs from the first is an error.
func (l *loader) remember(o object) (isFirst bool, err error) {
	id := o.sink.identify(o.value.GetNamespace(), o.value.GetName())
	if l.isManifests && o.value.GetName() == o.value.GetGenerateName() {
		id += fmt.Sprint(" ", l.taken) // each gets a name of its own
	}
	seen, err := l.summarize(o)
	first, isCopy := o.sink.seen[id]
	switch {
	case err != nil:
		return false, l.locateError(o, err)
	case isCopy && first.conflictsWith(seen):
		return false, l.locateError(o, fmt.Errorf("differs from the one at %s; keep only one of them", first.place))
	case isCopy:
		return false, nil
	case l.taken == maxObjects:
		return false, o.errorf("%w", errTooManyObjects)
	}
	o.sink.seen[id] = seen
	l.taken++
	return true, nil
}

func (l *loader) summarize(o object) (seenObject, error) {
	seen := seenObject{place: o.place}
	if o.path != "" {
		seen.line = 0 // finding an item's line is too slow to do for each
	}
	if l.file.isPartialBundle && o.value.GetResourceVersion() != "" {
		seen.bundle = l.argument
		l.remarks.partialBundle = true
	}
	encoded, err := encodeForComparing(o)
	seen.checksum = crc64.Checksum(encoded, crc64.MakeTable(crc64.ECMA))
	return seen, err
}

// conflictsWith lets pass the copies in one bundle, which saves an object in several places, each at another moment.
func (s seenObject) conflictsWith(other seenObject) bool {
	inOneBundle := s.bundle != "" && s.bundle == other.bundle
	return s.checksum != other.checksum && !inOneBundle
}

// encodeForComparing leaves out managedFields, which kubectl hides and the raw API shows.
func encodeForComparing(o object) ([]byte, error) {
	managed := o.value.GetManagedFields()
	defer o.value.SetManagedFields(managed)
	o.value.SetManagedFields(nil)

	// A custom resource's type has this method too, but only from its metadata.
	if message, ok := o.value.(interface{ Marshal() ([]byte, error) }); ok && !o.sink.Custom {
		return message.Marshal()
	}
	return json.Marshal(o.value)
}
