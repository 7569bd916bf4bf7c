package live

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// eventTimeout bounds each request for an Event. One that fails is tried again in a later round.
const eventTimeout = 10 * time.Second

// PodUID returns "" if there is no such pod. It lists by name from the server's cache, which needs no permission to get.
func (c *Client) PodUID(ctx context.Context, namespace, name string) (types.UID, error) {
	ctx, cancel := context.WithTimeout(ctx, eventTimeout)
	defer cancel()
	query := url.Values{
		"fieldSelector":   {fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()},
		"resourceVersion": {"0"},
	}
	var pods metav1.PartialObjectMetadataList
	err := c.getJSON(ctx, path.Join("/api/v1/namespaces", namespace, "pods"), query.Encode(), runtime.ContentTypeJSON, &pods)
	if err != nil || len(pods.Items) == 0 {
		return "", err
	}
	return pods.Items[0].UID, nil
}

// ApplyEvent creates an Event, or overwrites the one of its name, which also renews it. It is the client's only write.
// It goes through core v1, since events.k8s.io does not let a message change.
func (c *Client) ApplyEvent(ctx context.Context, event *corev1.Event) error {
	ctx, cancel := context.WithTimeout(ctx, eventTimeout)
	defer cancel()
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	target := c.server.JoinPath("/api/v1/namespaces", event.Namespace, "events", event.Name)
	target.RawQuery = url.Values{"fieldManager": {"taint-exporter"}, "force": {"true"}}.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPatch, target.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", string(types.ApplyYAMLPatchType))
	request.Header.Set("Accept", runtime.ContentTypeJSON)
	answer, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK && answer.StatusCode != http.StatusCreated {
		return statusError(answer, answer.Body)
	}
	_, err = io.Copy(io.Discard, answer.Body)
	return err
}
