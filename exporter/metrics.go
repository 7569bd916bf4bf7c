package exporter

import (
	"bytes"
	"log/slog"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	// maxReaders bounds the rendered scrapes that slow readers can hold in memory. Further requests wait.
	maxReaders = 32
	// A reader that takes longer than chunkTimeout over one chunk is cut off.
	chunkSize    = 64 << 10
	chunkTimeout = 5 * time.Second
	sendTimeout  = time.Minute
)

// metricsHandler renders one scrape at a time, into memory, and shares it
// among the requests that were waiting for the same. So many scrapes at once
// cost little more than one, and a slow reader holds up no other.
type metricsHandler struct {
	render  http.Handler
	readers chan struct{}

	// renderMu is held while a scrape is rendered.
	renderMu sync.Mutex

	mu      sync.Mutex
	waiting map[variant]*rendering // those that have not yet begun
}

func newMetricsHandler(gatherers []prometheus.Gatherer, logger *slog.Logger) *metricsHandler {
	return &metricsHandler{
		render:  newExposition(gatherers, logger),
		readers: make(chan struct{}, maxReaders),
		waiting: map[variant]*rendering{},
	}
}

// variant is all of a request that its answer depends on.
type variant struct{ accept, encoding, query string }

func (h *metricsHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case h.readers <- struct{}{}:
		defer func() { <-h.readers }()
	case <-r.Context().Done():
		return
	}
	key := variant{r.Header.Get("Accept"), r.Header.Get("Accept-Encoding"), r.URL.RawQuery}
	out := h.join(key)
	defer out.leave()
	out.once.Do(func() {
		h.renderMu.Lock()
		defer h.renderMu.Unlock()
		h.mu.Lock()
		delete(h.waiting, key) // whoever comes later must not get data older than the request
		h.mu.Unlock()
		h.render.ServeHTTP(out, r)
	})
	out.send(w)
}

// join returns the rendering that has yet to begin for such requests. The caller must leave it.
func (h *metricsHandler) join(key variant) *rendering {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.waiting[key] == nil {
		h.waiting[key] = &rendering{header: http.Header{}, code: http.StatusOK}
	}
	h.waiting[key].readers.Add(1)
	return h.waiting[key]
}

// spareChunks are reused from earlier scrapes, which saves a third of what a scrape allocates.
var spareChunks = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, chunkSize)) }}

// rendering is a response in memory, in chunks so that it is never copied as it grows.
type rendering struct {
	once    sync.Once
	readers atomic.Int32
	header  http.Header
	code    int
	chunks  []*bytes.Buffer
	length  int
}

func (r *rendering) Header() http.Header  { return r.header }
func (r *rendering) WriteHeader(code int) { r.code = code }

func (r *rendering) Write(p []byte) (int, error) {
	hasRoom := len(r.chunks) > 0 && r.chunks[len(r.chunks)-1].Available() >= len(p)
	if !hasRoom {
		r.chunks = append(r.chunks, spareChunks.Get().(*bytes.Buffer))
	}
	r.length += len(p)
	return r.chunks[len(r.chunks)-1].Write(p)
}

// leave gives the chunks back once the last reader is done.
func (r *rendering) leave() {
	stillReading := r.readers.Add(-1)
	if stillReading > 0 {
		return
	}
	for _, chunk := range r.chunks {
		chunk.Reset()
		spareChunks.Put(chunk)
	}
}

func (r *rendering) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header.Clone())
	w.Header().Set("Content-Length", strconv.Itoa(r.length))
	w.WriteHeader(r.code)
	control := http.NewResponseController(w)
	end := time.Now().Add(sendTimeout)
	for _, chunk := range r.chunks {
		timeout := min(chunkTimeout, time.Until(end))
		// Where deadlines are not supported, the server's own WriteTimeout holds.
		_ = control.SetWriteDeadline(time.Now().Add(timeout))
		if _, err := w.Write(chunk.Bytes()); err != nil {
			return
		}
	}
}
