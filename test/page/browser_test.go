package page

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// browser speaks the DevTools protocol over Chromium's pipe: JSON messages, each
// ended by a NUL. That is all these tests need, and a driver library would take
// longer to compile than they take to run.
type browser struct {
	mu      sync.Mutex
	pipe    io.Writer
	lastID  int
	replies sync.Map // by ID: chan message
	tabs    sync.Map // by session: *tab
	exited  chan struct{}
}

type object = map[string]any

type message struct {
	ID      int             `json:"id,omitempty"`
	Session string          `json:"sessionId,omitempty"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

var chromium = harness.Shared(func(t testing.TB) *browser {
	home := t.TempDir()
	cmd := exec.Command(harness.Tool(t, "chromium"),
		"--headless", "--remote-debugging-pipe", "--user-data-dir="+home, "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars",
		"--no-first-run", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--disable-background-timer-throttling", "--disable-renderer-backgrounding")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it does not start as root otherwise
	}
	theirIn, ourOut, err := os.Pipe()
	must(t, err)
	ourIn, theirOut, err := os.Pipe()
	must(t, err)
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	cmd.Env = append(os.Environ(), "HOME="+home)
	must(t, errors.Join(cmd.Start(), theirIn.Close(), theirOut.Close()))
	t.Cleanup(func() {
		// It exits when its pipe closes, and so also if the tests crash.
		ourOut.Close()
		defer time.AfterFunc(harness.Patience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait() // how it ends does not matter
	})
	b := &browser{pipe: ourOut, exited: make(chan struct{})}
	go b.read(bufio.NewReader(ourIn))
	return b
})

func (b *browser) read(pipe *bufio.Reader) {
	defer close(b.exited)
	for {
		line, err := pipe.ReadBytes(0)
		var m message
		if err != nil || json.Unmarshal(line[:len(line)-1], &m) != nil {
			return
		}
		if reply, ok := b.replies.LoadAndDelete(m.ID); ok {
			reply.(chan message) <- m
		} else if listener, ok := b.tabs.Load(m.Session); ok {
			listener.(*tab).observe(m)
		}
	}
}

// call runs a command in a session, or in the browser itself, and decodes its result unless that is nil.
func (b *browser) call(session, method string, params object, result any) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return err
	}
	reply := make(chan message, 1)
	b.mu.Lock()
	b.lastID++
	b.replies.Store(b.lastID, reply)
	line, _ := json.Marshal(message{ID: b.lastID, Session: session, Method: method, Params: encoded}) // its parts are encoded already
	_, err = b.pipe.Write(append(line, 0))
	b.mu.Unlock()
	if err != nil {
		return err
	}
	select {
	case m := <-reply:
		if m.Error != nil {
			return fmt.Errorf("%s: %s", method, m.Error)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	case <-b.exited:
		return errors.New("chromium has exited")
	case <-time.After(harness.Patience):
		return fmt.Errorf("%s got no reply", method)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
