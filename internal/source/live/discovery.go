package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/wire"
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
	groups, err := c.discovery.groups.get("/apis", func(into *metav1.APIGroupList) error {
		return c.discover(ctx, "/apis", into)
	})
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(groups.Groups, func(g metav1.APIGroup) bool { return g.Name == r.Group })
	if i < 0 {
		return nil, nil
	}
	for _, v := range groups.Groups[i].Versions {
		path := groupPath(r.Group, v.Version)
		list, err := c.discovery.resources.get(path, func(into *metav1.APIResourceList) error {
			return c.discover(ctx, path, into)
		})
		if err != nil && !apierrors.IsNotFound(err) { // it has gone since
			return nil, err
		}
		if slices.ContainsFunc(list.APIResources, func(a metav1.APIResource) bool { return a.Name == r.Plural }) {
			versions = append(versions, v.Version)
		}
	}
	return versions, nil
}

func (c *Client) discover(ctx context.Context, path string, into wire.Message) error {
	answer, err := c.request(ctx, c.server.JoinPath(path), runtime.ContentTypeJSON, maxWatchDelay)
	if err != nil {
		if apierrors.IsForbidden(err) {
			return &problem{lasting: true, text: "missing permission for discovery: get " + path}
		}
		return err
	}
	defer answer.Close()
	raw, err := answer.Object()
	if err != nil {
		return err
	}
	return answer.Decode(raw, nil, into)
}

// discovery lets the kinds that ask at the same time share the requests.
type discovery struct {
	groups    recent[metav1.APIGroupList]
	resources recent[metav1.APIResourceList]
}

// recent keeps answers for a moment, by their path.
type recent[T any] struct {
	mu      sync.Mutex
	answers map[string]*recentAnswer[T]
}

type recentAnswer[T any] struct {
	mu    sync.Mutex
	at    time.Time
	value T
	err   error
}

func (r *recent[T]) get(path string, ask func(into *T) error) (T, error) {
	r.mu.Lock()
	if r.answers == nil {
		r.answers = map[string]*recentAnswer[T]{}
	}
	if r.answers[path] == nil {
		r.answers[path] = &recentAnswer[T]{}
	}
	a := r.answers[path]
	r.mu.Unlock()

	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.at) > time.Second/2 || errors.Is(a.err, context.Canceled) {
		a.value = *new(T)
		a.err = ask(&a.value)
		a.at = time.Now()
	}
	return a.value, a.err
}
