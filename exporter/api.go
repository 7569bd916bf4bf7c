package exporter

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// answerTimeout cuts off a slow reader, whose answer holds memory and a place in the queue.
const answerTimeout = 20 * time.Second

// An endpoint is one question. Its path, parameters and JSON are public, and are never renamed or removed.
type endpoint struct {
	path string
	// parameters are those it takes besides limit.
	parameters []string
	answer     func(state.View, question) ([]byte, error)
}

var endpoints = []endpoint{
	{"/api/v1/report", nil, func(v state.View, q question) ([]byte, error) {
		return encode(text.Summary(v, q.limit))
	}},
	{"/api/v1/pods/{namespace}/{name}", nil, func(v state.View, q question) ([]byte, error) {
		return encode(text.ExplainPod(v, q.namespace, q.name, q.limit))
	}},
	{"/api/v1/nodes", []string{"search"}, func(v state.View, q question) ([]byte, error) {
		return encode(text.Nodes(v, q.search, q.limit))
	}},
	{"/api/v1/nodes/{name}", nil, func(v state.View, q question) ([]byte, error) {
		return encode(text.ExplainNode(v, q.name, q.limit))
	}},
	{"/api/v1/what-if", []string{"action", "node", "selector", "taint", "force"}, func(v state.View, q question) ([]byte, error) {
		return encode(text.WhatIf(v, q.proposal, q.limit))
	}},
	{"/api/v1/changes", nil, func(v state.View, q question) ([]byte, error) {
		return encode(text.Timeline(v, q.limit))
	}},
}

func encode[T any](answer *T, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

func routeAPI(mux *http.ServeMux, view func() state.View) {
	queue := newQueue()
	for _, e := range endpoints {
		// The pattern names no method, since the mux's own 405 is not JSON.
		mux.Handle(e.path, e.handler(view, queue))
	}
	unknown := func(w http.ResponseWriter, _ *http.Request) {
		message := "there is no such route; there are"
		for _, e := range endpoints {
			message += " " + e.path
		}
		writeError(w, &text.NotFoundError{Message: message})
	}
	mux.HandleFunc("/api", unknown)
	mux.HandleFunc("/api/", unknown)
}

var errMethod = errors.New("the API only reads: use GET")

func (e endpoint) handler(view func() state.View, queue *queue) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			writeError(w, errMethod)
			return
		}
		q, err := parseQuestion(r, e.parameters)
		if err != nil {
			writeError(w, err)
			return
		}
		if !queue.join() {
			writeError(w, errBusy)
			return
		}
		defer queue.leave()
		body, err := queue.run(r.Context(), func() ([]byte, error) { return e.answer(view(), q) })
		if err != nil {
			writeError(w, err)
			return
		}
		writeJSON(w, http.StatusOK, body)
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
	code, body := http.StatusInternalServerError, failure{Error: err.Error()}
	var input *text.InputError
	var missing *text.NotFoundError
	switch {
	case errors.As(err, &input):
		code = http.StatusBadRequest
	case errors.As(err, &missing):
		code, body.Nearest, body.LastEviction = http.StatusNotFound, missing.Nearest, missing.Eviction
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
	body = append(body, '\n')
	setHeaders(w, "application/json", "no-store")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	// Where deadlines are not supported, the server's own WriteTimeout holds.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(answerTimeout))
	w.WriteHeader(code)
	_, _ = w.Write(body) // the client has gone
}
