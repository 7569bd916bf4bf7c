package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Progress is shown only for work that takes longer than quietTime.
const (
	quietTime        = time.Second
	terminalInterval = 200 * time.Millisecond
	logInterval      = 5 * time.Second
)

var errInterrupted = errors.New("interrupted")

// lookWithProgress reads the source, and tells standard error how far it is if that takes long.
func lookWithProgress(ctx context.Context, src *source) (state.View, error) {
	env := src.flags.env
	read := map[string]*atomic.Int64{"nodes": {}, "pods": {}}
	count := func(resource string, objects int) {
		if counter := read[resource]; counter != nil {
			counter.Store(int64(objects))
		}
	}
	stop := showProgress(env, func() string {
		return fmt.Sprintf("Reading: %d nodes, %d pods", read["nodes"].Load(), read["pods"].Load())
	})
	view, err := interruptible(ctx, func() (state.View, error) { return src.look(ctx, count) })
	stop()
	if err != nil {
		return view, err
	}
	for _, resource := range []string{"nodes", "pods"} {
		if view.Source == state.SourceFile && read[resource].Load() == 0 {
			env.logger.Warn("The files hold no " + resource + ", so the answer is that for a cluster without any")
		}
	}
	return view, nil
}

// showProgress keeps a status on one line of a terminal, or logs it now and then, until stop is called.
func showProgress(env *environment, status func() string) (stop func()) {
	_, onTerminal := terminal(env.stderr)
	first := logInterval
	interval := logInterval
	if onTerminal {
		first = quietTime
		interval = terminalInterval
	}
	shown := "" // what stands on the terminal's line
	show := func() {
		if !onTerminal {
			env.logger.Info(status())
			return
		}
		shown = status()
		fmt.Fprint(env.stderr, shown+"\r")
	}

	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		for wait := first; ; wait = interval {
			select {
			case <-time.After(wait):
				show()
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		showing.Wait()
		if shown != "" {
			fmt.Fprint(env.stderr, strings.Repeat(" ", len(shown))+"\r")
		}
	}
}

// interruptible is for reading files, which cannot be interrupted. Waiting for it can.
func interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := read()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, errInterrupted
	}
}
