package files

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"
)

var errNoKind = errors.New("kind: missing")

// An object is a decoded piece. Its value is nil if it is of another kind.
type object struct {
	piece
	kind  string
	sink  *Sink
	value metav1.Object
	// doubts are about fields, and start with their paths.
	doubts []string
	// isUninstalled marks a workload that no sink takes, and that does not come from a cluster.
	isUninstalled bool
}

// isOwnerManifest reports a Deployment or a StatefulSet that is written to be applied. It says nothing of the pods in a dump.
func isOwnerManifest(kind string, text []byte) bool {
	isOwner := kind == "Deployment" || kind == "StatefulSet"
	return isOwner && bytes.Contains(text, []byte(`"containers"`)) && !probeOf(text).wasStored()
}

// decode parses, checks and defaults one object. Its list's item type, if there
// is one, stands in for what the object leaves out.
func (l *loader) decode(p piece, itemType metav1.TypeMeta) (o object, err error) {
	if p.isYAML {
		if p, err = l.itemToJSON(p); err != nil {
			return o, err
		}
	}
	o.piece = p
	meta := peekType(p.text)
	if meta.Kind == "" {
		meta.Kind, meta.APIVersion = itemType.Kind, cmp.Or(meta.APIVersion, itemType.APIVersion)
	}
	o.kind = meta.Kind
	o.sink = l.sinks.of(meta)
	if !l.isManifests && isOwnerManifest(o.kind, p.text) {
		o.sink = nil
	}
	if o.sink == nil {
		if bytes.Contains(p.text, []byte(`"containers"`)) {
			other := probeOf(p.text)
			o.isUninstalled = other.isWorkload() && (l.isManifests || !other.wasStored())
		}
		return o, l.sinks.checkOther(p, o.kind)
	}

	o.value, o.doubts, err = o.sink.decode(p.text, l.isManifests)
	if err == nil && l.isManifests {
		o.value.SetName(cmp.Or(o.value.GetName(), o.value.GetGenerateName()))
		err = o.sink.checkVersion(meta.APIVersion)
	}
	if err == nil && o.value.GetName() == "" {
		err = errors.New("metadata.name: missing")
	}
	if err != nil {
		if syntax := p.checkJSON(); syntax != nil {
			return o, syntax
		}
		head, _ := readHeader(p) // whatever of the name can be read
		if l.isManifests {
			p.place = p.placeOf(err.Error())
		}
		return o, p.errorf("%s: %w", o.sink.identify(cmp.Or(head.Metadata.Namespace, l.namespace), head.Metadata.Name), err)
	}
	if o.sink.Namespaced {
		o.value.SetNamespace(cmp.Or(o.value.GetNamespace(), l.namespace))
	}
	return o, nil
}

// checkOther makes sure that what is passed over is an object of another kind,
// and not a mistake that would leave a hole in the cluster.
func (all sinks) checkOther(p piece, kind string) error {
	head, err := readHeader(p)
	switch {
	case err != nil:
		return err
	case kind == "" && head.Metadata.Name != "":
		return p.errorf("%q: %w", head.Metadata.Name, errNoKind)
	case kind == "":
		return p.errorf("%w", errNoKind)
	case printable(kind) != kind:
		return p.errorf("%q: kind: %s is not plain ASCII", head.Metadata.Name, printable(kind))
	case strings.Contains(head.APIVersion, "."):
		return nil
	case kind == "Status":
		return p.errorf("this is an error from the API server, not a dump: %s", printable(string(head.Message)))
	}
	if meant, ok := all.meant(kind); ok {
		return p.errorf("%q: kind: unknown value %q; did you mean %q?", head.Metadata.Name, kind, meant)
	}
	return nil
}

// meant returns the essential kind that a word is a slip for.
func (all sinks) meant(kind string) (string, bool) {
	for _, s := range all {
		if s.essential == "" {
			continue
		}
		if meant, ok := misspelling(kind, []string{s.Name}); ok {
			return meant, true
		}
	}
	return "", false
}

// A header is what objects and lists of every kind have in common.
type header struct {
	metav1.TypeMeta
	Metadata struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
		Continue  string `json:"continue"`
	} `json:"metadata"`
	Items   json.RawMessage `json:"items"`
	Message json.RawMessage `json:"message"`
	Spec    json.RawMessage `json:"spec"`
}

// isForeign reports whether this is no Kubernetes object at all, as Helm values are not.
func (h header) isForeign() bool {
	return h.Kind == "" && h.APIVersion == "" && h.Metadata.Name == "" && h.Spec == nil
}

func readHeader(p piece) (header, error) {
	var head header
	if err := p.checkJSON(); err != nil {
		return head, err
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(p.text, &head); err != nil {
		return head, p.errorf("%w", cmp.Or(findBadValue[header](p.text), err))
	}
	return head, nil
}

// peekType reads no further than it must: kubectl puts these two fields first.
// Whatever goes wrong here is reported by the full decoding that follows.
func peekType(text []byte) (meta metav1.TypeMeta) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return meta
	}
	for err := error(nil); err == nil && decoder.More() && (meta.Kind == "" || meta.APIVersion == ""); {
		switch key, _ := decoder.Token(); key {
		case "kind":
			err = decoder.Decode(&meta.Kind)
		case "apiVersion":
			err = decoder.Decode(&meta.APIVersion)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	return meta
}

// printable keeps a file's text from acting on the terminal that shows an error.
func printable(s string) string {
	const most = 300
	if len(s) > most {
		s = s[:most] + "..."
	}
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Sprintf("%q", s)
	}
	return s
}
