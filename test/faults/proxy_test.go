package faults_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// proxy stands between one exporter and the API server. Like that server it speaks HTTP/2 and answers
// pings. It can fail whole connections, the streams on them, or chosen requests.
type proxy struct {
	url string

	mu       sync.Mutex
	conns    []*conn
	streams  []*stream
	held     []*stream
	silent   bool
	fault    fault
	requests []*http.Request
}

// fault serves a request in place of forward, which it may call.
type fault func(w *stream, r *http.Request, forward http.Handler)

func startProxy(t *testing.T, plane *harness.ControlPlane) *proxy {
	t.Helper()
	upstream, err := url.Parse(plane.URL)
	if err != nil {
		t.Fatal(err)
	}
	socket, err := net.Listen("tcp", harness.FreeAddress(t))
	if err != nil {
		t.Fatal(err)
	}
	quiet := log.New(io.Discard, "", 0)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: plane.Certificate.TLS.RootCAs}, ForceAttemptHTTP2: true}
	forward := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(upstream) }, Transport: transport, FlushInterval: -1, ErrorLog: quiet,
	}
	p := &proxy{url: "https://" + socket.Addr().String()}
	server := &http.Server{
		Handler:   http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.serve(w, r, forward) }),
		TLSConfig: plane.Certificate.TLS.Clone(), ErrorLog: quiet,
	}
	go func() { _ = server.ServeTLS(listener{socket, p}, "", "") }() // It ends with Close.
	t.Cleanup(func() {
		p.cut()
		_ = server.Close()
		transport.CloseIdleConnections()
	})
	return p
}

func (p *proxy) serve(w http.ResponseWriter, r *http.Request, forward http.Handler) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	s := &stream{ResponseWriter: w, end: cancel}
	p.mu.Lock()
	p.requests = append(p.requests, r)
	p.streams = append(p.streams, s)
	fault := p.fault
	p.mu.Unlock()

	// The reverse proxy panics to abort a response whose source has failed.
	defer func() {
		s.held.Lock()
		defer s.held.Unlock()
		if s.ended.Load() {
			_ = recover()
		}
	}()
	r = r.Clone(ctx)
	if fault != nil {
		fault(s, r, forward)
	} else {
		forward.ServeHTTP(s, r)
	}
}

func (p *proxy) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

// inject applies the fault to every request from now on.
func (p *proxy) inject(f fault) { p.locked(func() { p.fault = f }) }

// heal lets new connections and requests through. Those that were silenced or stalled stay so.
func (p *proxy) heal() {
	p.locked(func() {
		p.fault = nil
		p.silent = false
	})
}

// silence drops every byte in both directions and closes nothing, like a firewall that has lost its state.
func (p *proxy) silence() {
	p.locked(func() {
		p.silent = true
		for _, c := range p.conns {
			c.silent.Store(true)
		}
	})
}

// cut closes every connection.
func (p *proxy) cut() {
	p.locked(func() {
		for _, c := range p.conns {
			_ = c.Conn.Close() // Some are closed already.
		}
	})
}

// stall drops whatever else the open responses bring, while their connection goes on answering pings.
func (p *proxy) stall() {
	p.locked(func() {
		for _, s := range p.streams {
			s.stalled.Store(true)
		}
	})
}

// holdOpen keeps the open responses open, and silent, when their source fails: a load balancer that
// moves to another server can hide from its clients that the first has gone.
func (p *proxy) holdOpen() {
	p.locked(func() {
		for _, s := range p.streams {
			s.held.Lock()
			p.held = append(p.held, s)
		}
	})
}

// endStreams ends the open responses in good order, as a server ends a watch that has timed out.
func (p *proxy) endStreams() {
	p.locked(func() {
		for _, s := range p.streams {
			s.finish()
		}
		for _, s := range p.held {
			s.held.Unlock()
		}
		p.held = nil
	})
}

// count returns how many requests so far have matched.
func (p *proxy) count(matches func(*http.Request) bool) (n int) {
	p.locked(func() {
		for _, r := range p.requests {
			if matches(r) {
				n++
			}
		}
	})
	return n
}

type listener struct {
	net.Listener
	proxy *proxy
}

func (l listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: accepted}
	l.proxy.locked(func() {
		c.silent.Store(l.proxy.silent)
		l.proxy.conns = append(l.proxy.conns, c)
	})
	return c, nil
}

type conn struct {
	net.Conn
	silent atomic.Bool
}

func (c *conn) Read(p []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(p); err != nil || !c.silent.Load() {
			return n, err
		}
	}
}

func (c *conn) Write(p []byte) (int, error) {
	if c.silent.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func (c *conn) Close() error {
	if c.silent.Load() {
		return nil
	}
	return c.Conn.Close()
}

// stream is one response.
type stream struct {
	http.ResponseWriter
	end            context.CancelFunc
	stalled, ended atomic.Bool
	held           sync.Mutex // keeps the response from ending
	// intercept, if a fault sets it, sees each piece of the body and returns what to send of it.
	intercept func([]byte) []byte
}

func (s *stream) Write(p []byte) (int, error) {
	if s.stalled.Load() {
		return len(p), nil
	}
	send := p
	if s.intercept != nil {
		send = s.intercept(p)
	}
	_, err := s.ResponseWriter.Write(send)
	return len(p), err
}

// count counts the pieces of the body that hold the text.
func (s *stream) count(text string, n *atomic.Int32) {
	s.intercept = func(p []byte) []byte {
		if bytes.Contains(p, []byte(text)) {
			n.Add(1)
		}
		return p
	}
}

// dropEvents leaves out, and counts, the events of a watch in JSON that hold the text.
func (s *stream) dropEvents(text string, n *atomic.Int32) {
	var pending []byte
	s.intercept = func(p []byte) (send []byte) {
		pending = append(pending, p...)
		whole := bytes.LastIndexByte(pending, '\n') + 1
		for event := range bytes.Lines(pending[:whole]) {
			if bytes.Contains(event, []byte(text)) {
				n.Add(1)
			} else {
				send = append(send, event...)
			}
		}
		pending = pending[whole:]
		return send
	}
}

func (s *stream) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s *stream) finish() {
	s.ended.Store(true)
	s.end()
}

func isWatch(r *http.Request) bool { return r.URL.Query().Get("watch") == "true" }

// isList also holds for a streaming list.
func isList(r *http.Request) bool {
	return !isWatch(r) || r.URL.Query().Get("sendInitialEvents") == "true"
}

func isForPods(r *http.Request) bool { return r.URL.Path == "/api/v1/pods" }
