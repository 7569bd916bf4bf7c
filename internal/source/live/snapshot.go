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
	batches := make([]batch, len(kinds))
	availability, err := c.readOnce(ctx, kinds, logger, func(ctx context.Context, i int) (err error) {
		batches[i], err = kinds[i].load(ctx, c, progress)
		return err
	})
	if err != nil {
		return state.View{}, err
	}
	view := state.View{State: into, Source: state.SourceCluster, Synced: true}
	for i, k := range kinds {
		if batches[i] != nil {
			batches[i](into, state.Late(time.Now()))
		}
		setAvailability(&view, k.resource(), availability[i])
	}
	view.Now = time.Now()
	return view, nil
}

// readKind reads the kind at an index.
type readKind func(ctx context.Context, i int) error

// readOnce reads each kind, and logs those that it must do without.
func (c *Client) readOnce(ctx context.Context, all []anyKind, logger *slog.Logger, read readKind) ([]state.Availability, error) {
	errs := readEach(ctx, all, read)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	availability := make([]state.Availability, len(all))
	var (
		unreadable []unreadableResource
		notServed  []string
	)
	for i, k := range all {
		r := k.resource()
		switch err := errs[i]; {
		case err == nil:
			availability[i] = state.Available
		case errors.Is(err, errAbsent):
			availability[i] = state.Available
			logAbsent(logger, r)
		case errors.Is(err, errNotServed):
			availability[i] = state.NotServed
			notServed = append(notServed, r.Name())
		case r.Optional():
			availability[i] = state.Unreadable
			unreadable = append(unreadable, unreadableResource{r, c.diagnose("list", r, err)})
		default:
			return nil, c.diagnose("list", r, err)
		}
	}
	logNotServed(logger, notServed)
	logUnreadable(logger, unreadable)
	return availability, nil
}

// readEach reads the optional kinds all at once, beside the others, which go one by one up to the first failure.
func readEach(ctx context.Context, all []anyKind, read readKind) []error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	errs := make([]error, len(all))
	readWithRetries := func(i int) {
		errs[i] = withRetries(ctx, func() error { return read(ctx, i) })
	}

	var optional sync.WaitGroup
	for i, k := range all {
		if k.resource().Optional() {
			optional.Go(func() { readWithRetries(i) })
		}
	}
	for i, k := range all {
		if k.resource().Optional() {
			continue
		}
		readWithRetries(i)
		if errs[i] != nil {
			cancel(nil)
		}
	}
	deadline := time.AfterFunc(optionalWait, func() { cancel(errTooSlow) })
	defer deadline.Stop()
	optional.Wait()
	return errs
}

func (k kind[R]) load(ctx context.Context, c *Client, progress Progress) (batch, error) {
	e, err := k.locate(ctx, c)
	if err != nil {
		return nil, err
	}
	records, err := listOnce(ctx, c, e, progress, func(d decoder[R]) R { return d.trim() })
	if err != nil {
		return nil, err
	}
	if k.Only.Name != "" && len(records) == 0 {
		return nil, errAbsent
	}
	return func(into *state.State, seen state.Seen) { k.table.Replace(into, records, seen) }, nil
}

// listOnce lists a whole resource, and reports its progress.
func listOnce[R, T any](ctx context.Context, c *Client, e endpoint[R], progress Progress, keep func(decoder[R]) T) ([]T, error) {
	read := 0
	progress(e.Name(), read)
	// Version 0 is served from the API server's cache, which spares etcd.
	kept, _, err := list(ctx, c, e, metav1.ListOptions{ResourceVersion: "0"}, func(d decoder[R]) T {
		read++
		progress(e.Name(), read)
		return keep(d)
	})
	return kept, err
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
