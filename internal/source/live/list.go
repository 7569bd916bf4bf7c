package live

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

const (
	// slowList is when a broken list is put down to the server's limit on one request, by default a minute.
	slowList = 30 * time.Second
	pageSize = 1000
)

// collector keeps something of each object of a list.
type collector interface {
	add(kinds.Decoder) error
	// clear drops what it has kept, when the list starts over.
	clear()
}

// recordCollector keeps each object's record.
type recordCollector struct {
	records kinds.Batch
	// progress, if set, hears how many there are.
	progress func(objects int)
}

func (r recordCollector) add(d kinds.Decoder) error {
	r.records.Add(d.Object)
	if r.progress != nil {
		r.progress(r.records.Len())
	}
	return nil
}

func (r recordCollector) clear() { r.records.Clear() }

// list reads a resource into the collector.
//
// One request to the server's cache is quickest and spares etcd. But a server
// too slow to finish it would break it off every time, so then it goes by pages.
func (c *Client) list(ctx context.Context, e endpoint, options metav1.ListOptions, into collector) (metav1.ListMeta, error) {
	began := time.Now()
	into.clear()
	read, meta, err := c.listPage(ctx, e, options, into)
	// At its limit the server breaks the answer off, or answers 504 if it has not begun.
	cutShort := err != nil && (read > 0 || apierrors.IsTimeout(err))
	// A caller that continues a list has the earlier pages, which starting over would repeat.
	if !cutShort || time.Since(began) < c.slowList || options.Continue != "" {
		return meta, err
	}
	into.clear()
	options = metav1.ListOptions{Limit: pageSize}
	for {
		_, meta, err = c.listPage(ctx, e, options, into)
		if err != nil || meta.Continue == "" {
			return meta, err
		}
		options.Continue = meta.Continue
	}
}

// listPage makes one request, and returns how many objects it has read.
func (c *Client) listPage(
	ctx context.Context, e endpoint, options metav1.ListOptions, into collector,
) (read int, meta metav1.ListMeta, err error) {
	answer, err := c.get(ctx, e.Resource, e.version, options)
	if err != nil {
		return 0, meta, err
	}
	defer answer.Close()
	d := e.NewDecoder()
	meta, err = answer.List(func(raw []byte) error {
		if err := d.Decode(answer, raw); err != nil {
			return err
		}
		read++
		return into.add(d)
	})
	return read, meta, err
}
