package live

import (
	"context"
	"log/slog"

	corev1 "k8s.io/api/core/v1"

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
	warn("limitranges", c.listLimitRanges(ctx, namespaces, &a.LimitRanges))
	return a
}

// listLimitRanges falls back on one namespace at a time: whoever deploys to some may be allowed to read those alone.
func (c *Client) listLimitRanges(ctx context.Context, namespaces []string, into *manifest.Objects[corev1.LimitRange]) error {
	if listWhole(ctx, c, "/api/v1/limitranges", into) == nil {
		return nil
	}
	for _, namespace := range namespaces {
		var some manifest.Objects[corev1.LimitRange]
		if err := listWhole(ctx, c, "/api/v1/namespaces/"+namespace+"/limitranges", &some); err != nil {
			return err
		}
		into.Items = append(into.Items, some.Items...)
	}
	into.Whole = true
	into.Withheld = false
	return nil
}

func listWhole[T any](ctx context.Context, c *Client, path string, into *manifest.Objects[T]) error {
	err := c.getJSON(ctx, path, "", "application/json", into)
	into.Whole = err == nil
	into.Withheld = err != nil
	return err
}
