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
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

// Dump writes the cluster as a stream of JSON documents: a header with the time, then a list for each kind.
// A kind that cannot be read has no list, and so stays unknown. Nothing is written unless nodes and pods could be read.
func (c *Client) Dump(ctx context.Context, out io.Writer, logger *slog.Logger) error {
	all := slices.Concat(kinds.All, kinds.Admission)
	lists := make([]savedList, len(all))
	_, err := c.readOnce(ctx, all, logger, func(ctx context.Context, i int) (err error) {
		lists[i], err = c.save(ctx, all[i])
		return err
	})
	if err != nil {
		return err
	}

	lists = slices.DeleteFunc(lists, func(l savedList) bool { return l.kind == "" })

	// The writer keeps its first error for Flush.
	w := bufio.NewWriter(out)
	if err := json.NewEncoder(w).Encode(kinds.NewDumpHeader(time.Now(), len(lists))); err != nil {
		return err
	}
	for _, l := range lists {
		l.write(w)
	}
	return w.Flush()
}

// savedList is the objects of one kind, as JSON. It is zero if they could not be read.
type savedList struct {
	apiVersion, kind string
	items            [][]byte
}

// write puts each object on a line of its own, for grep and diff.
func (l *savedList) write(w io.Writer) {
	fmt.Fprintf(w, `{"apiVersion":%q,"kind":"%sList","items":[`, l.apiVersion, l.kind)
	separator := "\n"
	for _, item := range l.items {
		fmt.Fprintf(w, "%s%s", separator, item)
		separator = ",\n"
	}
	fmt.Fprintln(w, "]}")
}

func (c *Client) save(ctx context.Context, k kinds.Kind) (savedList, error) {
	e, err := c.locate(ctx, k)
	if errors.Is(err, errNotServed) {
		return savedList{apiVersion: path.Join(k.Group, k.Versions[0]), kind: k.Kind}, err
	}
	if err != nil {
		return savedList{}, err
	}
	saved := savedList{apiVersion: path.Join(k.Group, e.version), kind: k.Kind}
	if err := c.listOnce(ctx, e, &saved); err != nil {
		return savedList{}, err
	}
	return saved, nil
}

func (l *savedList) add(d kinds.Decoder) error {
	item, err := d.Save()
	l.items = append(l.items, item)
	return err
}

func (l *savedList) clear() { l.items = nil }
