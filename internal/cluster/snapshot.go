package cluster

import (
	"context"
	"log/slog"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
)

// Progress hears how many objects of a resource have been read, from zero up.
type Progress func(resource string, objects int)

// Snapshot lists the cluster once into the state. Unlike a Watcher it gives up on the first failure.
func (c *Client) Snapshot(ctx context.Context, state *analysis.State, logger *slog.Logger, progress Progress) (analysis.View, error) {
	view := analysis.View{State: state, Source: analysis.SourceCluster, Synced: true}
	for _, r := range readers {
		e := r.where()
		err := r.load(ctx, c, state, progress)
		if ctx.Err() != nil {
			return analysis.View{}, ctx.Err()
		}
		if err == nil {
			continue
		}
		p := c.diagnose("list", e, err)
		if !e.optional() {
			return analysis.View{}, p
		}
		logger.Warn(e.workingWithout(), "err", p.text)
		view.NoDaemonSets = view.NoDaemonSets || e == daemonSets.endpoint
	}
	view.Now = time.Now()
	return view, nil
}

func (r kind[O, R]) load(ctx context.Context, c *Client, state *analysis.State, progress Progress) error {
	read := 0
	progress(r.name, read)
	// Version 0 is served from the API server's cache, which spares etcd.
	records, _, err := list(ctx, c, &r, metav1.ListOptions{ResourceVersion: "0"}, func(o O) R {
		read++
		progress(r.name, read)
		return r.trim(o)
	})
	if err == nil {
		r.replace(state, records, analysis.Late(time.Now()))
	}
	return err
}
