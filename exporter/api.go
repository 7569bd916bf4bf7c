package exporter

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// answerTimeout cuts off a slow reader, whose answer holds memory and a place in the queue.
const answerTimeout = 20 * time.Second

// An endpoint is one question. Its path, parameters and JSON are public, and are never renamed or removed.
type endpoint struct {
	path string
	// parameters are those it takes besides limit.
	parameters []string
	answer     func(context.Context, state.View, question) ([]byte, error)
}

var whatIfParameters = []string{"action", "node", "selector", "taint", "force", "surge", "maxUnavailable", "cordonAll"}

var endpoints = []endpoint{
	{"/api/v1/report", nil, func(_ context.Context, v state.View, q question) ([]byte, error) {
		return encode(text.Summary(v, q.limit))
	}},
	{"/api/v1/pods/{namespace}/{name}", nil, func(_ context.Context, v state.View, q question) ([]byte, error) {
		return encode(text.ExplainPod(v, q.namespace, q.name, q.limit))
	}},
	{"/api/v1/nodes", []string{"search"}, func(_ context.Context, v state.View, q question) ([]byte, error) {
		return encode(text.Nodes(v, q.search, q.limit))
	}},
	{"/api/v1/nodes/{name}", nil, func(_ context.Context, v state.View, q question) ([]byte, error) {
		return encode(text.ExplainNode(v, q.name, q.limit))
	}},
	// A taint is a parameter, since proxies disagree about a slash inside a path's segment.
	{"/api/v1/taints", []string{"taint"}, func(_ context.Context, v state.View, q question) ([]byte, error) {
		if len(q.proposal.Taints) != 1 {
			return nil, text.BadInput("name one taint, as taint=KEY[=VALUE][:EFFECT]")
		}
		return encode(text.ExplainTaint(v, q.proposal.Taints[0], q.limit))
	}},
	{"/api/v1/what-if", whatIfParameters, func(ctx context.Context, v state.View, q question) ([]byte, error) {
		return encode(text.AnswerWhatIf(ctx, v, q.proposal, q.limit))
	}},
	{"/api/v1/preflight", []string{"selector", "force"}, func(ctx context.Context, v state.View, q question) ([]byte, error) {
		options := text.PreflightOptions{Selector: q.proposal.Selector, Force: q.proposal.Force}
		return encode(text.AnswerPreflight(ctx, v, options, q.limit))
	}},
	{"/api/v1/changes", nil, func(_ context.Context, v state.View, q question) ([]byte, error) {
		return encode(text.Timeline(v, q.limit))
	}},
}

func encode[T any](answer *T, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

// termsPath has the labels and tones of the names in the answers. It needs no cluster, and so no place in the queue.
const termsPath = "/api/v1/terms"

// An apiHandler writes an answer, or returns the error to be written in its place.
type apiHandler func(http.ResponseWriter, *http.Request) error

var errMethod = errors.New("the API only reads: use GET")

func routeAPI(mux *http.ServeMux, view func() state.View, allow accessRule) {
	// The patterns name no method, since the mux's own 405 is not JSON.
	route := func(pattern string, handle apiHandler) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			err := allow(r)
			if err == nil {
				err = handle(w, r)
			}
			if err != nil {
				writeError(w, err)
			}
		})
	}

	queue := newQueue()
	var paths []string
	for _, e := range endpoints {
		route(e.path, onlyGet(e.handler(view, queue)))
		paths = append(paths, e.path)
	}
	route(termsPath, onlyGet(serveTerms))
	paths = append(paths, termsPath)

	unknown := func(http.ResponseWriter, *http.Request) error {
		return &text.NotFoundError{Message: "there is no such route; there are " + strings.Join(paths, " ")}
	}
	route("/api", unknown)
	route("/api/", unknown)
}

func onlyGet(handle apiHandler) apiHandler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			return errMethod
		}
		return handle(w, r)
	}
}

func serveTerms(w http.ResponseWriter, _ *http.Request) error {
	body, err := json.Marshal(terms.All())
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, body)
	return nil
}

// handler passes on the request's context, which ends when the client goes.
func (e endpoint) handler(view func() state.View, queue *queue) apiHandler {
	return func(w http.ResponseWriter, r *http.Request) error {
		q, err := parseQuestion(r, e.parameters)
		if err != nil {
			return err
		}
		work := func() ([]byte, error) { return e.answer(r.Context(), view(), q) }
		send := func(body []byte) { writeJSON(w, http.StatusOK, body) }
		return queue.serve(r.Context(), work, send)
	}
}

// failure is the JSON of every error.
type failure struct {
	Error string `json:"error"`
	// Nearest is the name that was probably meant.
	Nearest string `json:"nearest,omitempty"`
	// LastEviction is why a pod is not there.
	LastEviction *api.PastEviction `json:"lastEviction,omitempty"`
}

func writeError(w http.ResponseWriter, err error) {
	code := http.StatusInternalServerError
	body := failure{Error: err.Error()}
	var input *text.InputError
	var missing *text.NotFoundError
	switch {
	case errors.As(err, &input):
		code = http.StatusBadRequest
	case errors.As(err, &missing):
		code = http.StatusNotFound
		body.Nearest = missing.Nearest
		body.LastEviction = missing.Eviction
	case errors.Is(err, errNotLocal):
		code = http.StatusForbidden
	case errors.Is(err, errMethod):
		code = http.StatusMethodNotAllowed
		w.Header().Set("Allow", "GET, HEAD")
	case errors.Is(err, errBusy):
		code = http.StatusTooManyRequests
		w.Header().Set("Retry-After", "1")
	case errors.Is(err, text.ErrNoState):
		code = http.StatusServiceUnavailable
	}
	encoded, _ := json.Marshal(body) // strings and a time always encode
	writeJSON(w, code, encoded)
}

func writeJSON(w http.ResponseWriter, code int, body []byte) {
	setHeaders(w, "application/json", "no-store")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)+len("\n")))
	// Where deadlines are not supported, the server's own WriteTimeout holds.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(answerTimeout))
	w.WriteHeader(code)
	// An error means that the client has gone. The newline is written apart, since appending would copy a long answer.
	_, _ = w.Write(body)
	_, _ = io.WriteString(w, "\n")
}
