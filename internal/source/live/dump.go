package live

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Dump writes the cluster as a stream of JSON documents: a header with the time, then a list for each kind.
// A kind that cannot be read has no list, and so stays unknown. Nothing is written unless nodes and pods could be read.
func (c *Client) Dump(ctx context.Context, out io.Writer, logger *slog.Logger) error {
	all := slices.Concat(kinds, admissionKinds)
	lists := make([]savedList, len(all))
	_, err := c.readOnce(ctx, all, logger, func(ctx context.Context, i int) (err error) {
		lists[i], err = all[i].save(ctx, c)
		return err
	})
	if err != nil {
		return err
	}

	// The writer keeps its first error for Flush.
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, dumpHeader, time.Now().UTC().Format(time.RFC3339))
	for _, l := range lists {
		if l.kind != "" {
			l.write(w)
		}
	}
	return w.Flush()
}

const dumpHeader = `{"apiVersion":"taint-exporter/v1","kind":"Dump","metadata":{"name":"dump","creationTimestamp":%q}}` + "\n"

// savedList is the objects of one kind, as JSON. It is zero if they could not be read.
type savedList struct {
	apiVersion, kind string
	items            [][]byte
}

// write puts each object on a line of its own, for grep and diff.
func (l savedList) write(w io.Writer) {
	fmt.Fprintf(w, `{"apiVersion":%q,"kind":"%sList","items":[`, l.apiVersion, l.kind)
	separator := "\n"
	for _, item := range l.items {
		fmt.Fprintf(w, "%s%s", separator, item)
		separator = ",\n"
	}
	fmt.Fprintln(w, "]}")
}

func (k kind[R]) save(ctx context.Context, c *Client) (savedList, error) {
	e, err := k.locate(ctx, c)
	if errors.Is(err, errNotServed) {
		return savedList{apiVersion: path.Join(k.Group, k.schemas[0].versions[0]), kind: k.Kind}, err
	}
	if err != nil {
		return savedList{}, err
	}
	var encodingErr error
	items, err := listOnce(ctx, c, e, func(string, int) {}, func(d decoder[R]) []byte {
		item, err := d.save()
		encodingErr = errors.Join(encodingErr, err)
		return item
	})
	if err := errors.Join(err, encodingErr); err != nil {
		return savedList{}, err
	}
	return savedList{apiVersion: path.Join(k.Group, e.version), kind: k.Kind, items: items}, nil
}

// save encodes what is read of the object that was decoded last.
func (d decoder[R]) save() ([]byte, error) {
	o := d.object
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
