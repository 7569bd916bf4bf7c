package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

var errNoKind = errors.New("kind: missing")

// An object is a piece that has been decoded, as far as that was possible.
type object struct {
	piece
	metav1.TypeMeta
	// sink is nil if the kind is not read.
	sink  *sink
	value metav1.Object
	// isUninstalled marks a workload's manifest among the objects of a cluster.
	isUninstalled bool
	warnings      []error
	err           error
}

// decode parses, checks and defaults one object. Its list's item type, if there is one,
// stands in for what the object leaves out. It changes nothing, so it can run on several cores.
func (l *loader) decode(p piece, itemType metav1.TypeMeta) object {
	if l.file.writesNullAsText {
		p.json = restoreNulls(p.json)
	}
	o := object{piece: p, TypeMeta: peekType(p.json)}
	if o.Kind == "" {
		o.Kind = itemType.Kind
		o.APIVersion = cmp.Or(o.APIVersion, itemType.APIVersion)
	}
	o.sink = l.sinks.of(o.TypeMeta)
	if l.isUninstalled(o) {
		o.isUninstalled = true
		o.sink = nil
	}
	if o.sink == nil {
		o.err = l.checkOther(o)
		return o
	}
	o.err = l.decodeValue(&o)
	if o.err == nil && o.sink.Namespaced {
		o.value.SetNamespace(cmp.Or(o.value.GetNamespace(), l.namespace))
	}
	return o
}

// isUninstalled lets pass pods and DaemonSets, which people do write by hand to describe a cluster.
func (l *loader) isUninstalled(o object) bool {
	isEssential := o.sink != nil && o.sink.essential
	if l.isManifests || isEssential || !bytes.Contains(o.json, []byte(`"containers"`)) {
		return false
	}
	probe := probeOf(o.json)
	return probe.isWorkload() && !probe.wasStored() && len(probe.Status) == 0
}

func (l *loader) decodeValue(o *object) error {
	o.value = o.sink.newObject()
	oddFields, err := unmarshal(o.json, o.value, o.sink.fields())
	if err != nil {
		return err
	}
	for _, odd := range oddFields {
		if err := l.checkOddField(o, odd); err != nil {
			return err
		}
	}
	check := manifest.ValidateSaved
	if l.isManifests {
		check = validateNew
		o.value.SetName(cmp.Or(o.value.GetName(), o.value.GetGenerateName()))
		if err := o.sink.checkVersion(o.APIVersion); err != nil {
			return err
		}
	}
	if o.value.GetName() == "" {
		return manifest.Invalid("metadata.name", "missing")
	}
	return check(o.value)
}

// checkOther makes sure that what is passed over is an object of another kind,
// and not a mistake that would leave a hole in the cluster.
func (l *loader) checkOther(o object) error {
	head, err := readHeader(o.json)
	switch {
	case err != nil:
		return err
	case o.Kind == "":
		return errNoKind
	case quote.ASCII(o.Kind) != o.Kind:
		return manifest.Invalid("kind", "%s is not plain ASCII", quote.ASCII(o.Kind))
	case isCustomGroup(o.APIVersion):
		return nil
	case o.Kind == "Status":
		return fmt.Errorf("this is an error from the API server, not a dump: %s", quote.ASCII(string(head.Message)))
	}
	if meant, ok := l.sinks.meant(o.Kind); ok {
		return manifest.Invalid("kind", "unknown value %q; did you mean %q?", o.Kind, meant)
	}
	return nil
}

// takeDecoded takes the outcome of decode.
func (l *loader) takeDecoded(o object) error {
	if o.err != nil && o.sink == nil && l.isUnrelatedData(o) {
		return nil
	}
	isWanted := o.sink != nil || o.err != nil && l.file.inCollection
	l.file.hasWantedKind = l.file.hasWantedKind || isWanted
	if o.err != nil {
		return l.locateError(o, o.err)
	}
	l.recognised++
	if o.sink == nil {
		return l.skip(o)
	}
	for _, warning := range o.warnings {
		if l.remarks.hasRoom() {
			l.remarks.warnf("%v", l.locateError(o, warning))
		}
	}
	return l.accept(o)
}

// isUnrelatedData reports whether a faulty value of no wanted kind is merely some other data in a folder or an archive.
func (l *loader) isUnrelatedData(o object) bool {
	if !l.file.inCollection {
		return false
	}
	if o.Kind == "Status" {
		return !l.file.promisesWantedKind
	}
	p := probeOf(o.json)
	// A collector saves the pod that it ran in, as its client gave it: with no kind, and by itself.
	isCollectorsOwn := o.Kind == "" && p.wasStored() && !o.isItem && !l.file.promisesWantedKind
	_, isSlip := l.sinks.meant(o.Kind)
	looksWanted := p.Metadata.Name != "" && (isSlip || p.isWorkload() || p.isPodOrNode())
	return isCollectorsOwn || !looksWanted
}

// locateError gives an error the file, the line and the object.
func (l *loader) locateError(o object, err error) error {
	path := ""
	if field, ok := errors.AsType[*manifest.FieldError](err); ok {
		path = field.Path
	}
	at := o.placeOf(path)
	head, _ := readHeader(o.json) // whatever of the name can be read
	switch name := head.Metadata.Name; {
	case o.sink != nil:
		return at.errorf("%s: %w", o.sink.identify(cmp.Or(head.Metadata.Namespace, l.namespace), name), err)
	case name != "":
		return at.errorf("%.100q: %w", name, err)
	}
	return at.errorf("%w", err)
}

// skip deals with an object that no sink takes.
func (l *loader) skip(o object) error {
	switch {
	case strings.HasSuffix(o.Kind, "List"):
		return l.readNestedList(o.piece)
	case kinds.IsDumpHeader(o.TypeMeta):
		return l.beginDump(o)
	case l.isManifests && isKustomization(o.TypeMeta):
		return o.errorf("%w", errKustomization("FOLDER"))
	case l.readOther != nil:
		return l.readOther(o)
	case o.isUninstalled:
		l.remarks.noteWorkload(o)
	}
	if len(l.otherKinds) < maxRemarks {
		l.otherKinds[o.Kind] = true
	}
	return nil
}

// accept hands an object to its sink, unless that has had the same one before.
func (l *loader) accept(o object) error {
	s := o.sink
	if s.Only.Name != "" && (s.Only.Namespace != o.value.GetNamespace() || s.Only.Name != o.value.GetName()) {
		return nil
	}
	if isFirst, err := l.remember(o); !isFirst {
		return err
	}
	if !l.isManifests {
		l.clock.noteObject(o.value)
	}
	s.take(o.value)
	return nil
}
