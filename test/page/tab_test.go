package page

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// A tab fails its test if a script throws, breaks the content policy or opens a dialog.
type tab struct {
	t       *testing.T
	browser *browser
	session string

	mu       sync.Mutex
	faults   []string
	requests []string
}

func newTab(t *testing.T) *tab {
	t.Helper()
	p := &tab{t: t, browser: chromium(t)}
	var made struct{ TargetID, SessionID string }
	must(t, p.browser.call("", "Target.createTarget", object{"url": "about:blank"}, &made))
	must(t, p.browser.call("", "Target.attachToTarget", object{"targetId": made.TargetID, "flatten": true}, &made))
	p.session = made.SessionID
	p.browser.tabs.Store(p.session, p)
	t.Cleanup(func() {
		must(t, p.browser.call("", "Target.closeTarget", object{"targetId": made.TargetID}, nil))
	})
	t.Cleanup(p.checkFaults)
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		p.do(domain+".enable", object{})
	}
	// So every tab counts as visible, without the cost of a window each.
	p.do("Emulation.setFocusEmulationEnabled", object{"enabled": true})
	p.resize(desktop)
	return p
}

func (p *tab) observe(m message) {
	var event struct {
		Entry   struct{ Source, Level string }
		Request struct{ URL string }
	}
	_ = json.Unmarshal(m.Params, &event) // other events have other shapes
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case m.Method == "Network.requestWillBeSent":
		p.requests = append(p.requests, event.Request.URL)
	case m.Method == "Runtime.exceptionThrown", m.Method == "Page.javascriptDialogOpening",
		event.Entry.Level == "error" && event.Entry.Source != "network":
		p.faults = append(p.faults, string(m.Params))
	}
}

func (p *tab) checkFaults() {
	p.t.Helper()
	if faults := p.takeFaults(); len(faults) > 0 {
		p.t.Fatalf("the browser reports %d faults, the first: %.1000s", len(faults), faults[0])
	}
}

func (p *tab) takeFaults() (faults []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	faults = p.faults
	p.faults = nil
	return faults
}

// requested returns the addresses that the tab has asked for and that contain part.
func (p *tab) requested(part string) (urls []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, url := range p.requests {
		if strings.Contains(url, part) {
			urls = append(urls, url)
		}
	}
	return urls
}

func (p *tab) do(method string, params object) {
	p.t.Helper()
	must(p.t, p.browser.call(p.session, method, params, nil))
}

func (p *tab) visit(url string) {
	p.t.Helper()
	p.do("Page.navigate", object{"url": url})
}

// try returns the value of a JavaScript expression, as a string.
func (p *tab) try(expression string) (string, error) {
	var out struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	err := p.browser.call(p.session, "Runtime.evaluate", object{"expression": "String(" + expression + ")"}, &out)
	if err == nil && out.ExceptionDetails != nil {
		err = fmt.Errorf("%s: %s", expression, out.ExceptionDetails)
	}
	return out.Result.Value, err
}

func (p *tab) eval(expression string) string {
	p.t.Helper()
	value, err := p.try(expression)
	must(p.t, err)
	return value
}

// is checks an expression now.
func (p *tab) is(expression, want string) {
	p.t.Helper()
	if got := p.eval(expression); got != want {
		p.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// await waits until the value of an expression contains every part.
func (p *tab) await(expression string, parts ...string) {
	p.t.Helper()
	harness.Eventually(p.t, func() error {
		p.checkFaults()
		got, err := p.try(expression)
		for _, part := range parts {
			if err == nil && !strings.Contains(got, part) {
				err = fmt.Errorf("%s lacks %q:\n%.3000s", expression, part, got)
			}
		}
		return err
	})
}

func find(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }
func count(selector string) string {
	return fmt.Sprintf("document.querySelectorAll(%q).length", selector)
}
func card(title string) string { return fmt.Sprintf("section[aria-label=%q]", title) }

// shows waits until an element's visible text, with its white space collapsed, contains every part.
func (p *tab) shows(selector string, parts ...string) {
	p.t.Helper()
	p.await(find(selector)+`.innerText.replace(/\s+/g, " ")`, parts...)
}

// focus waits for an element, and puts the keyboard there.
func (p *tab) focus(selector string) {
	p.t.Helper()
	p.await(fmt.Sprintf("(%[1]s.focus(), document.activeElement === %[1]s)", find(selector)), "true")
}

func (p *tab) press(key string) {
	p.t.Helper()
	event := object{"Enter": object{"windowsVirtualKeyCode": 13, "text": "\r"}, "Tab": object{"windowsVirtualKeyCode": 9}}[key].(object)
	event["key"] = key
	for _, event["type"] = range []string{"keyDown", "keyUp"} {
		p.do("Input.dispatchKeyEvent", event)
	}
}

// activate follows a link or presses a button, by keyboard.
func (p *tab) activate(selector string) {
	p.t.Helper()
	p.focus(selector)
	p.press("Enter")
}

// click is for what the Enter key does not work.
func (p *tab) click(selector string) {
	p.t.Helper()
	p.focus(selector)
	p.eval("document.activeElement.click()")
}

// fill replaces the text in a box.
func (p *tab) fill(selector, text string) {
	p.t.Helper()
	p.focus(selector)
	p.eval("document.activeElement.select()")
	p.do("Input.insertText", object{"text": text})
}

// awaitRefresh waits until the page has drawn another answer to a request whose address contains part.
func (p *tab) awaitRefresh(part string) {
	p.t.Helper()
	// A request follows only once the one before it has been drawn.
	want := len(p.requested(part)) + 2
	harness.Eventually(p.t, func() error {
		if got := len(p.requested(part)); got < want {
			return fmt.Errorf("%d requests for %s, want %d", got, part, want)
		}
		return nil
	})
}

type screen struct{ width, height int }

// A tablet is the narrowest screen on which a table has columns.
var desktop, tablet, phone = screen{1280, 922}, screen{901, 1024}, screen{360, 780}

func (p *tab) resize(s screen) {
	p.t.Helper()
	p.do("Emulation.setDeviceMetricsOverride", object{"width": s.width, "height": s.height, "deviceScaleFactor": 1, "mobile": false})
}

func (p *tab) prefer(scheme string) {
	p.t.Helper()
	p.do("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
}

// shoot saves a screenshot in the folder $SCREENSHOTS, if that is set. With $WHOLE_PAGE it goes past the window's end.
func (p *tab) shoot(name string) {
	p.t.Helper()
	dir := os.Getenv("SCREENSHOTS")
	if dir == "" {
		return
	}
	var shot struct{ Data []byte }
	must(p.t, p.browser.call(p.session, "Page.captureScreenshot", object{"captureBeyondViewport": os.Getenv("WHOLE_PAGE") != ""}, &shot))
	must(p.t, os.WriteFile(filepath.Join(dir, name+".png"), shot.Data, 0o600))
}
