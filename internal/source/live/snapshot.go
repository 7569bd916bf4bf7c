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

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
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
	batches := make([]kinds.Batch, len(kinds.All))
	availability, err := c.readOnce(ctx, kinds.All, logger, func(ctx context.Context, i int) (err error) {
		batches[i], err = c.load(ctx, kinds.All[i], progress)
		return err
	})
	if err != nil {
		return state.View{}, err
	}
	view := state.View{State: into, Source: state.SourceCluster, Synced: true}
	for i, k := range kinds.All {
		if batches[i] != nil {
			batches[i].Replace(into, state.Late(time.Now()))
		}
		k.SetAvailability(&view, availability[i])
	}
	view.Now = time.Now()
	return view, nil
}

// readKind reads the kind at an index.
type readKind func(ctx context.Context, i int) error

// readOnce reads each kind, and logs those that it must do without.
func (c *Client) readOnce(ctx context.Context, all []kinds.Kind, logger *slog.Logger, read readKind) ([]state.Availability, error) {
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
		r := k.Resource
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
			return nil, withAdvice(c.diagnose("list", r, err))
		}
	}
	logNotServed(logger, notServed)
	logUnreadable(logger, unreadable)
	return availability, nil
}

// deniedAdvice is for somebody whose rights end at a namespace.
const deniedAdvice = `This command reads the nodes and pods of the whole cluster, even with --namespace.
Ask an administrator for a ClusterRole that may list nodes and pods.
Meanwhile, look at the pod's Events: kubectl describe pod NAME
Where taint-exporter runs with --events, they name the taint that blocks or evicts it`

// withAdvice tells a command's user what to do without permission.
func withAdvice(p *problem) error {
	if !p.denied {
		return p
	}
	return fmt.Errorf("%w\n%s", p, deniedAdvice)
}

// readEach reads the optional kinds all at once, beside the others, which go one by one up to the first failure.
func readEach(ctx context.Context, all []kinds.Kind, read readKind) []error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	errs := make([]error, len(all))
	readWithRetries := func(i int) {
		errs[i] = withRetries(ctx, func() error { return read(ctx, i) })
	}

	var optional sync.WaitGroup
	for i, k := range all {
		if k.Optional() {
			optional.Go(func() { readWithRetries(i) })
		}
	}
	for i, k := range all {
		if k.Optional() {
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

func (c *Client) load(ctx context.Context, k kinds.Kind, progress Progress) (kinds.Batch, error) {
	e, err := c.locate(ctx, k)
	if err != nil {
		return nil, err
	}
	records := k.NewBatch()
	progress(k.Name(), 0)
	err = c.listOnce(ctx, e, recordCollector{records, func(objects int) { progress(k.Name(), objects) }})
	if err != nil {
		return nil, err
	}
	if k.Only.Name != "" && records.Len() == 0 {
		return nil, errAbsent
	}
	return records, nil
}

// listOnce lists a whole resource.
func (c *Client) listOnce(ctx context.Context, e endpoint, into collector) error {
	// Version 0 is served from the API server's cache, which spares etcd.
	_, err := c.list(ctx, e, metav1.ListOptions{ResourceVersion: "0"}, into)
	return err
}

// withRetries repeats a request where client-go would: if the server asks for that, or hangs up before it answers.
func withRetries(ctx context.Context, request func() error) error {
	for retries := 0; ; retries++ {
		err := request()
		if retries == maxRetries || !isRetriable(err) {
			return err
		}
		seconds, _ := apierrors.SuggestsClientDelay(err)
		delay := time.Duration(max(seconds, 1)) * time.Second
		if !sleep(ctx, min(delay, maxRetryAfter)) {
			return err
		}
	}
}

func isRetriable(err error) bool {
	if _, asked := apierrors.SuggestsClientDelay(err); asked || apierrors.IsTooManyRequests(err) {
		return true
	}
	_, unanswered := errors.AsType[*url.Error](err)
	hungUp := utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err)
	return unanswered && hungUp
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
