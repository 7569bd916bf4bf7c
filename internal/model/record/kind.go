// Package record trims Kubernetes objects to what the analysis reads of them.
// A record keeps no reference to its object, and never changes.
package record

import "strings"

// Key names an object within its kind.
type Key struct{ Namespace, Name string }

// ID makes a record that embeds its Key an Object.
func (k Key) ID() Key { return k }

func (k Key) String() string {
	if k.Namespace == "" {
		return k.Name
	}
	return k.Namespace + "/" + k.Name
}

// Object is a record of an optional kind: anything but a node or a pod.
type Object interface{ ID() Key }

// Table is the records of one kind.
type Table[R Object] map[Key]R

func (Table[R]) table() {}

// Objects has a Table for each optional kind that could be read, by the name of its resource.
type Objects map[string]interface{ table() }

// Kind is the name of a resource, as its permission has it, tied to the type of its records.
type Kind[R Object] string

// In returns the kind's records, and whether those are all there are.
func (k Kind[R]) In(objects Objects) (records Table[R], known bool) {
	found, known := objects[string(k)]
	records, _ = found.(Table[R])
	return records, known
}

// Compare orders keys by namespace and name.
func (k Key) Compare(l Key) int {
	if k.Namespace != l.Namespace {
		return strings.Compare(k.Namespace, l.Namespace)
	}
	return strings.Compare(k.Name, l.Name)
}

// valueOf reads an optional field of an API object.
func valueOf[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
