package files

import (
	"context"
	"runtime"

	"k8s.io/client-go/util/workqueue"
)

const (
	// bytesPerCore is how much text each core gets of a batch.
	bytesPerCore = partBytes / 2
	// maxCores bounds a batch, and so the memory that it takes.
	maxCores = 8
	// inputOverhead keeps a batch of tiny inputs from growing long.
	inputOverhead = 256
)

// parallel does work on several cores, a batch at a time, and hands on the results in their order.
type parallel[In, Out any] struct {
	work func(In) Out
	then func(Out) error

	batch []In
	size  int
}

func cores() int { return min(runtime.GOMAXPROCS(0), maxCores) }

func (p *parallel[In, Out]) add(input In, size int) error {
	p.batch = append(p.batch, input)
	p.size += min(size, bytesPerCore) + inputOverhead
	if p.size < bytesPerCore*cores() {
		return nil
	}
	return p.flush()
}

func (p *parallel[In, Out]) flush() error {
	results := make([]Out, len(p.batch))
	workqueue.ParallelizeUntil(context.Background(), cores(), len(p.batch), func(i int) {
		results[i] = p.work(p.batch[i])
	})
	p.batch = nil
	p.size = 0

	for _, result := range results {
		if err := p.then(result); err != nil {
			return err
		}
	}
	return nil
}
