package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

var errNotServed = errors.New("the cluster does not serve it")

// endpoint is a kind in the version that one server serves.
type endpoint struct {
	kinds.Kind
	version string
}

// locate finds the version in which to read the kind, or returns errNotServed.
//
// Asking for the resource itself would not tell: a server says "forbidden" before it says "not found".
// Discovery is open to everyone who is signed in.
func (c *Client) locate(ctx context.Context, k kinds.Kind) (endpoint, error) {
	served := k.Versions
	if k.Discovered {
		var err error
		served, err = c.versionsOf(ctx, k.Resource)
		if err != nil {
			return endpoint{}, err
		}
	}
	for _, version := range k.Versions {
		if slices.Contains(served, version) {
			return endpoint{k, version}, nil
		}
	}
	if len(served) == 0 {
		return endpoint{}, errNotServed
	}
	return endpoint{}, &problem{
		lasting: true,
		text:    fmt.Sprintf("%s are served only as %q, which this release cannot read", k.Name(), served),
	}
}

func (c *Client) versionsOf(ctx context.Context, r kinds.Resource) (versions []string, err error) {
	groups, err := c.discover(ctx, "/apis")
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(groups.Groups, func(g metav1.APIGroup) bool { return g.Name == r.Group })
	if i < 0 {
		return nil, nil
	}
	for _, v := range groups.Groups[i].Versions {
		list, err := c.discover(ctx, groupPath(r.Group, v.Version))
		if err != nil && !apierrors.IsNotFound(err) { // it has gone since
			return nil, err
		}
		if slices.ContainsFunc(list.Resources, func(a metav1.APIResource) bool { return a.Name == r.Plural }) {
			versions = append(versions, v.Version)
		}
	}
	return versions, nil
}

// A discoveryList is an APIGroupList or an APIResourceList.
type discoveryList struct {
	Groups    []metav1.APIGroup    `json:"groups"`
	Resources []metav1.APIResource `json:"resources"`
}

// discoveryCache keeps answers for a moment, so that the kinds that ask at the same time share the requests.
type discoveryCache struct {
	mu     sync.Mutex
	byPath map[string]*discoveryAnswer
}

type discoveryAnswer struct {
	mu   sync.Mutex
	at   time.Time
	list discoveryList
	err  error
}

func (d *discoveryCache) answerFor(path string) *discoveryAnswer {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byPath[path] == nil {
		d.byPath[path] = &discoveryAnswer{}
	}
	return d.byPath[path]
}

func (c *Client) discover(ctx context.Context, path string) (discoveryList, error) {
	a := c.discovery.answerFor(path)
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.at) > time.Second/2 || errors.Is(a.err, context.Canceled) {
		a.list, a.err = c.askDiscovery(ctx, path)
		a.at = time.Now()
	}
	return a.list, a.err
}

func (c *Client) askDiscovery(ctx context.Context, path string) (list discoveryList, err error) {
	answer, err := c.request(ctx, c.server.JoinPath(path), runtime.ContentTypeJSON, maxWatchDelay)
	if apierrors.IsForbidden(err) {
		return list, &problem{lasting: true, text: "missing permission for discovery: get " + path}
	}
	if err != nil {
		return list, err
	}
	defer answer.Close()
	err = json.NewDecoder(answer).Decode(&list)
	return list, err
}
