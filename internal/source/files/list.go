package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

var (
	errNoListKind = fmt.Errorf(`%w, or the list lacks "kind: List"`, errCutShort)
	errItemsType  = errors.New("items: must be a list")
)

// A document is one object, or a list whose items arrive one by one.
type document struct {
	place
	loader *loader
	// TypeMeta is empty until it has been read, which kubectl leaves until after the items.
	metav1.TypeMeta
	hasItems bool
	// isOnePage marks a list that the API server would have continued.
	isOnePage bool
	// mayBeCut marks YAML, in which nothing but a missing kind shows that the end is missing.
	mayBeCut bool

	decoding parallel[piece, object]
	// kindless are the items that wait for their list's kind.
	kindless      []piece
	kindlessBytes int
}

func (l *loader) newDocument(start place) *document {
	d := &document{place: start, loader: l}
	d.decoding.work = func(item piece) object { return l.decode(item, d.itemType()) }
	d.decoding.then = d.takeDecoded
	return d
}

// readNestedList reads a list that is an item of another.
func (l *loader) readNestedList(p piece) error {
	if strings.Count(p.path, "items") > maxListDepth {
		return p.errorf("%w", errListDepth)
	}
	doc := l.newDocument(p.place)
	if err := doc.addPart(p); err != nil {
		return err
	}
	return doc.finish(p)
}

func (d *document) isList() bool { return strings.HasSuffix(d.Kind, "List") }

func (d *document) itemType() metav1.TypeMeta {
	return metav1.TypeMeta{Kind: strings.TrimSuffix(d.Kind, "List"), APIVersion: d.APIVersion}
}

// describe takes what the document's own fields say of it. A value of another type says nothing.
func (d *document) describe(fields map[string]json.RawMessage) {
	var metadata struct{ Continue string }
	_ = json.Unmarshal(fields["kind"], &d.Kind)
	_ = json.Unmarshal(fields["apiVersion"], &d.APIVersion)
	_ = json.Unmarshal(fields["metadata"], &metadata)
	d.isOnePage = d.isOnePage || metadata.Continue != ""
}

// addPart takes the fields and the items that a piece holds of the document.
func (d *document) addPart(p piece) error {
	items := p.json
	itemsPath := p.path
	if bytes.HasPrefix(p.json, []byte("[")) {
		d.mayBeCut = false // a bare sequence has no kind to miss
	} else {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(p.json, &fields) // plain text has none
		d.describe(fields)
		items = fields["items"]
		itemsPath = manifest.JoinPath(p.path, "items")
	}
	if items == nil {
		return nil
	}
	d.hasItems = true
	var list []json.RawMessage
	if json.Unmarshal(items, &list) != nil {
		return d.errorf("%w", errItemsType)
	}
	for i, item := range list {
		itemPath := fmt.Sprintf("%s[%d]", itemsPath, i)
		if err := d.add(piece{place: p.place, json: item, source: p.source, path: itemPath}); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) add(item piece) error {
	item.isItem = true
	return d.decoding.add(item, len(item.json))
}

func (d *document) takeDecoded(o object) error {
	if d.Kind != "" || !errors.Is(o.err, errNoKind) {
		return d.loader.takeDecoded(o)
	}
	d.kindless = append(d.kindless, o.piece)
	d.kindlessBytes += len(o.json) + inputOverhead
	if d.kindlessBytes > maxKindlessBytes {
		return d.errorf("%w", errKindlessSize)
	}
	return nil
}

// finish ends the document. If that is no list, its last part is all of it.
func (d *document) finish(last piece) error {
	l := d.loader
	l.documents++
	switch {
	case l.documents > maxObjects:
		return d.errorf("%w", errTooManyObjects)
	case d.hasItems || d.isList():
		return d.finishList()
	case d.Kind == "" && isForeign(last.json):
		return nil
	}
	return l.takeDecoded(l.decode(last, metav1.TypeMeta{Kind: l.file.kind}))
}

func (d *document) finishList() error {
	l := d.loader
	// A bare array may be anything, so only its items can be recognised.
	isRecognised := d.Kind != "" || l.file.kind != ""
	if d.Kind == "" && !d.mayBeCut {
		d.Kind = l.file.kind + "List"
	}
	sink := l.sinks.of(d.itemType())
	l.file.hasWantedKind = l.file.hasWantedKind || sink != nil
	switch {
	case d.Kind == "":
		return d.errorf("%w", errNoListKind)
	case !d.isList():
		return d.errorf("%w: its kind is %+.100q", errNoListKind, d.Kind)
	case d.isOnePage:
		return d.errorf("metadata.continue: this is only one page of a longer list; %s", howToDump)
	case sink != nil:
		sink.listed = true
	}
	if isRecognised {
		l.recognised++
	}
	l.file.dump.lists++

	for _, item := range d.kindless {
		if err := d.add(item); err != nil {
			return err
		}
	}
	return d.decoding.flush()
}
