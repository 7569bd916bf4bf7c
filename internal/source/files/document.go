package files

import (
	"bytes"
	"compress/flate"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A List's items are decoded on all cores, about this many bytes at a time.
const batchBytes = 1 << 20

var errNoListKind = fmt.Errorf(`%w, or the list lacks "kind: List"`, errCutShort)

// A piece is the text of one object.
type piece struct {
	place
	text   []byte
	isYAML bool
}

// A document is one object, or a list whose items arrive one by one.
type document struct {
	place
	loader     *loader
	kind       string // empty until it has been read, which kubectl leaves until after the items
	apiVersion string
	isList     bool

	batch     []piece
	batchSize int
	waiting   waitingRoom
}

func (l *loader) newDocument(start place) *document { return &document{place: start, loader: l} }

// plainList is the kind of a list that names none.
func (l *loader) plainList() string { return l.file.kind + "List" }

func (d *document) itemType() metav1.TypeMeta {
	return metav1.TypeMeta{Kind: strings.TrimSuffix(d.kind, "List"), APIVersion: d.apiVersion}
}

func (d *document) add(item piece) error {
	d.batch = append(d.batch, item)
	if d.batchSize += len(item.text) + 256; d.batchSize < batchBytes {
		return nil
	}
	return d.flush()
}

func (d *document) flush() error {
	objects, errs := make([]object, len(d.batch)), make([]error, len(d.batch))
	var (
		workers sync.WaitGroup
		next    atomic.Int64
	)
	for range min(runtime.GOMAXPROCS(0), len(d.batch)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(d.batch); i = int(next.Add(1)) - 1 {
				objects[i], errs[i] = d.loader.decode(d.batch[i], d.itemType())
			}
		})
	}
	workers.Wait()
	d.batch, d.batchSize = nil, 0

	for i, o := range objects {
		err := errs[i]
		if errors.Is(err, errNoKind) && d.kind == "" {
			err = d.waiting.add(o.piece)
		} else {
			err = d.loader.settle(o, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settle takes the outcome of decoding.
func (l *loader) settle(o object, err error) error {
	l.file.spoke = l.file.spoke || o.sink != nil
	switch {
	case err == nil:
		return l.accept(o)
	case o.sink == nil:
		return l.excuse(o.piece, err)
	}
	return err
}

// finish takes the document's own fields as JSON, after all of its items.
func (d *document) finish(fields []byte) error {
	l, whole := d.loader, piece{place: d.place, text: fields}
	head, err := readHeader(whole)
	if head.Kind != "" {
		d.kind, d.apiVersion = head.Kind, head.APIVersion
	}
	namesList := strings.HasSuffix(d.kind, "List")
	switch {
	case !d.isList && err == nil && head.isForeign():
		return nil
	case !d.isList && !namesList:
		return l.settle(l.decode(whole, metav1.TypeMeta{Kind: l.file.kind}))
	case err != nil && !d.isList:
		return l.excuse(whole, err)
	case err != nil:
		return err
	case !namesList && !l.file.inCollection && l.file.kind == "":
		return d.errorf("%w", errNoListKind)
	case !namesList:
		d.kind = l.plainList()
	}
	sink := l.sinks.of(d.itemType())
	switch l.file.spoke = l.file.spoke || sink != nil; {
	case head.Metadata.Continue != "":
		return d.errorf("metadata.continue: this is only one page of a longer list; %s", howToDump)
	case !d.isList && head.Items != nil && string(head.Items) != "null":
		return d.errorf("items: must be a list")
	case sink != nil:
		sink.listed = true
	}
	// A bare array may be anything, so only its items can be recognised.
	if head.Kind != "" || sink != nil {
		l.recognised++
	}
	if err := d.waiting.drain(d.add); err != nil {
		return err
	}
	return d.flush()
}

// A waitingRoom keeps, compressed, the items of a raw API list whose kind has
// yet to be read. Standard input cannot be read twice, and a temporary file
// needs a writable disk.
type waitingRoom struct {
	store      bytes.Buffer
	compressor *flate.Writer
	encoder    *gob.Encoder
}

type waitingItem struct {
	File string
	Line int
	Text []byte
}

func (w *waitingRoom) add(p piece) error {
	if w.encoder == nil {
		w.compressor, _ = flate.NewWriter(&w.store, flate.BestSpeed) // fails only on a bad level
		w.encoder = gob.NewEncoder(w.compressor)
	}
	return w.encoder.Encode(waitingItem{p.file, p.line, p.text})
}

func (w *waitingRoom) drain(use func(piece) error) error {
	if w.encoder == nil {
		return nil
	}
	if err := w.compressor.Close(); err != nil {
		return err
	}
	decoder := gob.NewDecoder(flate.NewReader(&w.store))
	for {
		var item waitingItem
		if err := decoder.Decode(&item); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := use(piece{place: place{item.File, item.Line}, text: item.Text}); err != nil {
			return err
		}
	}
}
