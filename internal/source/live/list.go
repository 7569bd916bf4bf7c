package live

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// slowList is when a broken list is put down to the server's limit on one request, by default a minute.
	slowList = 30 * time.Second
	pageSize = 1000
)

// list reads a resource, and keeps of each object only what keep returns.
//
// One request to the server's cache is quickest and spares etcd. But a server
// too slow to finish it would break it off every time, so then it goes by pages.
func list[R, T any](ctx context.Context, c *Client, e endpoint[R], options metav1.ListOptions, keep func(decoder[R]) T) ([]T, metav1.ListMeta, error) {
	began := time.Now()
	kept, meta, err := listPage(ctx, c, e, options, keep, nil)
	// At its limit the server breaks the answer off, or answers 504 if it has not begun.
	cutShort := err != nil && (len(kept) > 0 || apierrors.IsTimeout(err))
	// A caller that continues a list has the earlier pages, which starting over would repeat.
	if !cutShort || time.Since(began) < c.slowList || options.Continue != "" {
		return kept, meta, err
	}
	for kept, options = nil, (metav1.ListOptions{Limit: pageSize}); ; options.Continue = meta.Continue {
		if kept, meta, err = listPage(ctx, c, e, options, keep, kept); err != nil || meta.Continue == "" {
			return kept, meta, err
		}
	}
}

// listPage makes one request, and appends to kept.
func listPage[R, T any](ctx context.Context, c *Client, e endpoint[R], options metav1.ListOptions, keep func(decoder[R]) T, kept []T) ([]T, metav1.ListMeta, error) {
	answer, err := c.get(ctx, e.Resource, e.version, options)
	if err != nil {
		return kept, metav1.ListMeta{}, err
	}
	defer answer.Close()
	d := e.newDecoder()
	meta, err := answer.List(func(raw []byte) error {
		err := d.decode(answer, raw)
		if err == nil {
			kept = append(kept, keep(d))
		}
		return err
	})
	return kept, meta, err
}
