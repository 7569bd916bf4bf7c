package live

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

var groupPaths = map[string]string{
	"namespaces": "/api/v1", "nodes": "/api/v1", "pods": "/api/v1", "jobs": "/apis/batch/v1",
	"deployments": "/apis/apps/v1", "statefulsets": "/apis/apps/v1", "daemonsets": "/apis/apps/v1",
}

// Names lists the names of a resource's objects, in one namespace if it has any. It asks
// for the table that kubectl get prints, which is a small part of the objects' size.
func (c *Client) Names(ctx context.Context, resource, namespace string) ([]string, error) {
	if namespace != "" {
		namespace = path.Join("namespaces", namespace)
	}
	var table struct {
		Rows []struct{ Cells [1]string } // the name comes first
	}
	const asTable = "application/json;as=Table;v=v1;g=" + metav1.GroupName
	listPath := path.Join(groupPaths[resource], namespace, resource)
	if err := c.getJSON(ctx, listPath, "includeObject=None&resourceVersion=0", asTable, &table); err != nil {
		return nil, err
	}
	names := make([]string, len(table.Rows))
	for i, row := range table.Rows {
		names[i] = row.Cells[0]
	}
	return names, nil
}

// TaintKeys lists the keys of the nodes' taints, each once.
func (c *Client) TaintKeys(ctx context.Context) ([]string, error) {
	var nodes struct {
		Items []struct{ Spec corev1.NodeSpec }
	}
	if err := c.getJSON(ctx, "/api/v1/nodes", "resourceVersion=0", "application/json", &nodes); err != nil {
		return nil, err
	}
	var keys []string
	for _, n := range nodes.Items {
		for _, t := range n.Spec.Taints {
			keys = append(keys, t.Key)
		}
	}
	return slice.SortedSet(keys), nil
}

// getJSON is for answers that are small enough to decode whole.
func (c *Client) getJSON(ctx context.Context, path, query, accept string, into any) error {
	target := c.server.JoinPath(path)
	target.RawQuery = query
	return withRetries(ctx, func() error {
		answer, err := c.request(ctx, target, accept, maxSilence)
		if err != nil {
			return fmt.Errorf("cannot list %s: %w", path, err)
		}
		defer answer.Close()
		return json.NewDecoder(answer).Decode(into)
	})
}

// Contexts lists the contexts of a kubeconfig, or of kubectl's if none is named.
func Contexts(kubeconfig string) ([]string, error) {
	config, err := loadingRules(kubeconfig).Load()
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(config.Contexts)), nil
}
