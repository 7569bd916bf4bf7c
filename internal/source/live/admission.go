package live

import (
	"context"
	"log/slog"

	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// Admission lists what the API server consults when it creates a pod in one of the namespaces.
// Only check needs that, so none of it is watched, and what cannot be read is left out.
func (c *Client) Admission(ctx context.Context, namespaces []string, logger *slog.Logger) (a manifest.Admission) {
	warn := func(resource string, err error) {
		if err != nil {
			logger.Warn("Working on without "+resource+": what they add to a pod is left out", "err", err)
		}
	}
	warn("priorityclasses", listWhole(ctx, c, "/apis/scheduling.k8s.io/v1/priorityclasses", &a.PriorityClasses))
	warn("runtimeclasses", listWhole(ctx, c, "/apis/node.k8s.io/v1/runtimeclasses", &a.RuntimeClasses))
	// Whoever deploys to one namespace may be allowed to read that one alone.
	scope := ""
	if len(namespaces) == 1 {
		scope = "/namespaces/" + namespaces[0]
	}
	warn("limitranges", listWhole(ctx, c, "/api/v1"+scope+"/limitranges", &a.LimitRanges))
	return a
}

func listWhole[T any](ctx context.Context, c *Client, path string, into *manifest.Objects[T]) error {
	err := c.getJSON(ctx, path, "", "application/json", into)
	into.Whole = err == nil
	return err
}
