package live

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

const (
	// optionalWait is how long an answer waits for optional kinds once it has nodes and pods.
	// A custom resource whose conversion webhook is down can hang for as long as it is asked.
	optionalWait = 15 * time.Second
	// maxRetries is client-go's.
	maxRetries = 10
)

var (
	errTooSlow = fmt.Errorf("no answer %v after nodes and pods were read", optionalWait)
	errAbsent  = errors.New("the object does not exist")
)

// Progress hears how many objects of a resource have been read, from zero up. It is called concurrently.
type Progress func(resource string, objects int)

// Snapshot lists the cluster once into the state. Unlike a Watcher it gives up if nodes or pods cannot be read.
func (c *Client) Snapshot(ctx context.Context, into *state.State, logger *slog.Logger, progress Progress) (state.View, error) {
	batches, errs := c.loadAll(ctx, progress)
	if ctx.Err() != nil {
		return state.View{}, ctx.Err()
	}
	view := state.View{State: into, Source: state.SourceCluster, Synced: true}
	var (
		lacks     []lack
		notServed []string
	)
	for i, k := range kinds {
		r, availability := k.resource(), state.Available
		switch err := errs[i]; {
		case err == nil:
			batches[i](into, state.Late(time.Now()))
		case errors.Is(err, errAbsent):
			tellAbsent(logger, r)
		case errors.Is(err, errNotServed):
			availability, notServed = state.NotServed, append(notServed, r.Name())
		case r.Optional():
			availability, lacks = state.Unreadable, append(lacks, lack{r, c.diagnose("list", r, err)})
		default:
			return state.View{}, c.diagnose("list", r, err)
		}
		setAvailability(&view, r, availability)
	}
	tellNotServed(logger, notServed)
	tellLacks(logger, lacks)
	view.Now = time.Now()
	return view, nil
}

// loadAll reads the optional kinds all at once, beside the others, which go one by one up to the first failure.
func (c *Client) loadAll(ctx context.Context, progress Progress) ([]batch, []error) {
	batches, errs := make([]batch, len(kinds)), make([]error, len(kinds))
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	load := func(i int) {
		errs[i] = withRetries(ctx, func() (err error) {
			batches[i], err = kinds[i].load(ctx, c, progress)
			return err
		})
	}
	var optional sync.WaitGroup
	for i, k := range kinds {
		if k.resource().Optional() {
			optional.Go(func() { load(i) })
		}
	}
	for i, k := range kinds {
		if !k.resource().Optional() {
			if load(i); errs[i] != nil {
				cancel(nil)
			}
		}
	}
	defer time.AfterFunc(optionalWait, func() { cancel(errTooSlow) }).Stop()
	optional.Wait()
	return batches, errs
}

func (k kind[R]) load(ctx context.Context, c *Client, progress Progress) (batch, error) {
	e, err := k.locate(ctx, c)
	if err != nil {
		return nil, err
	}
	read := 0
	progress(k.Name(), read)
	// Version 0 is served from the API server's cache, which spares etcd.
	records, _, err := list(ctx, c, e, metav1.ListOptions{ResourceVersion: "0"}, func(d decoder[R]) R {
		read++
		progress(k.Name(), read)
		return d.trim()
	})
	if err == nil && k.Only.Name != "" && len(records) == 0 {
		err = errAbsent
	}
	return func(into *state.State, seen state.Seen) { k.table.Replace(into, records, seen) }, err
}

// withRetries repeats a request where client-go would: if the server asks for that, or hangs up before it answers.
func withRetries(ctx context.Context, request func() error) error {
	for retries := 0; ; retries++ {
		err := request()
		seconds, asked := apierrors.SuggestsClientDelay(err)
		_, unanswered := errors.AsType[*url.Error](err)
		hungUp := unanswered && (utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err))
		if retries == maxRetries || !asked && !hungUp && !apierrors.IsTooManyRequests(err) {
			return err
		}
		if !sleep(ctx, min(time.Duration(max(seconds, 1))*time.Second, maxRetryAfter)) {
			return err
		}
	}
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
