package exporter

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

func TestPagesNeedNoCluster(t *testing.T) {
	h := statusOf(state.View{})
	want := map[string]string{"/": "<main", "/runbooks/": `href="TaintPodsBlocked"`}
	for _, file := range must(fs.Glob(alerts.Runbooks(), "*.md")) {
		name := strings.TrimSuffix(file, ".md")
		want["/runbooks/"+name] = "<h1>" + name + "</h1>"
	}
	for _, file := range must(fs.Glob(assets, "page/assets/*")) {
		want["/assets/"+path.Base(file)] = string(must(assets.ReadFile(file)))
	}
	for target, part := range want {
		w := request(h, "GET", target)
		if body := w.Body.String(); w.Code != http.StatusOK || !strings.Contains(body, part) || strings.Contains(body, "raw HTML omitted") {
			t.Errorf("%s: got %d %.300s, want %.50q and nothing left out", target, w.Code, body, part)
		}
		if policy := w.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") ||
			strings.Contains(policy, "unsafe") || w.Header().Get("Content-Type") == "" {
			t.Errorf("%s has the headers %v", target, w.Header())
		}
		again := httptest.NewRecorder()
		r := httptest.NewRequest(http.MethodGet, target, nil)
		r.Header.Set("If-None-Match", w.Header().Get("ETag"))
		h.ServeHTTP(again, r)
		if again.Code != http.StatusNotModified {
			t.Errorf("%s is sent again though unchanged: %d", target, again.Code)
		}
	}
}

func TestOtherAddresses(t *testing.T) {
	h := statusOf(state.View{})
	for target, want := range map[string]struct {
		code     int
		location string
	}{
		"/runbooks":                     {302, "runbooks/"},
		"/runbooks/TaintPodsBlocked/":   {302, "../TaintPodsBlocked"},
		"/runbooks/TaintPodsBlocked.md": {302, "TaintPodsBlocked"},
		"/runbooks/TaintUnknown":        {404, ""},
		"/assets/":                      {404, ""},
		"/metric":                       {404, ""},
	} {
		if w := request(h, "GET", target); w.Code != want.code || w.Header().Get("Location") != want.location {
			t.Errorf("%s: got %d %q, want %+v", target, w.Code, w.Header().Get("Location"), want)
		}
	}
}

func TestThePageLinksToRunbooksThatExist(t *testing.T) {
	h := statusOf(state.View{})
	names := regexp.MustCompile(`\bTaint[A-Z]\w+`).FindAllString(pageScripts(), -1)
	for _, table := range terms.All() {
		for _, term := range table {
			if term.Runbook != "" {
				names = append(names, term.Runbook)
			}
		}
	}
	if len(names) == 0 {
		t.Fatal("the page names no runbook")
	}
	for _, name := range names {
		if w := request(h, "GET", "/runbooks/"+name); w.Code != http.StatusOK {
			t.Errorf("%s: %d", name, w.Code)
		}
	}
}

func TestARunbookLinksToThoseThatItNames(t *testing.T) {
	h := statusOf(state.View{})
	files := must(fs.Glob(alerts.Runbooks(), "*.md"))
	links := regexp.MustCompile(`<a href="(Taint[^"]*)">[^<]*</a>`)
	notProse := regexp.MustCompile(`(?s)<h1>.*?</h1>|<code.*?</code>|<a .*?</a>`)
	followed := 0
	for _, file := range files {
		page := request(h, "GET", "/runbooks/"+strings.TrimSuffix(file, ".md")).Body.String()
		article := page[strings.Index(page, "<article>"):strings.Index(page, "</article>")]
		for _, link := range links.FindAllStringSubmatch(article, -1) {
			followed++
			if w := request(h, "GET", "/runbooks/"+link[1]); w.Code == http.StatusNotFound {
				t.Errorf("%s links to %s, which is not there", file, link[1])
			}
		}
		prose := notProse.ReplaceAllString(article, "")
		for _, other := range files {
			if name := strings.TrimSuffix(other, ".md"); strings.Contains(prose, name) {
				t.Errorf("%s names %s with no link", file, name)
			}
		}
	}
	if followed == 0 {
		t.Error("no runbook links to another")
	}
}

func TestThePageAsksForTablesThatExist(t *testing.T) {
	uses := regexp.MustCompile(`\b(?:term|named|labelOf|phraseOf|namesIn)\("(\w+)"`).FindAllStringSubmatch(pageScripts(), -1)
	if len(uses) == 0 {
		t.Fatal("the page uses no table of terms")
	}
	for _, use := range uses {
		if len(terms.All()[use[1]]) == 0 {
			t.Errorf("there is no table %s", use[1])
		}
	}
}

func pageScripts() (scripts string) {
	for _, file := range must(fs.Glob(assets, "page/assets/*.js")) {
		scripts += string(must(assets.ReadFile(file)))
	}
	return scripts
}
