package exporter

import (
	_ "embed"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/taint-exporter/taint-exporter/alerts"
)

//go:embed page/runbook.html
var runbookHTML string

// runbookPage is a runbook, or with no Name the list of them.
type runbookPage struct {
	Name    string
	Body    template.HTML
	Names   []string
	Missing bool
}

// routeRunbooks serves pages that need neither a script nor the cluster: alerts link to them when things are broken.
func routeRunbooks(mux *http.ServeMux) {
	layout := template.Must(template.New("runbook").Parse(runbookHTML))
	var names []string
	for _, file := range must(fs.Glob(alerts.Runbooks(), "*.md")) {
		names = append(names, strings.TrimSuffix(file, ".md"))
	}
	render := func(page runbookPage) string {
		page.Names = names
		var out strings.Builder
		mustSucceed(layout.Execute(&out, page))
		return out.String()
	}

	// goldmark leaves out raw HTML and dangerous links.
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table))
	for _, name := range names {
		source := must(fs.ReadFile(alerts.Runbooks(), name+".md"))
		var body strings.Builder
		mustSucceed(markdown.Convert(source, &body))
		page := render(runbookPage{Name: name, Body: template.HTML(body.String())})
		mux.Handle("GET /runbooks/"+name, staticFile(htmlType, page))
		mux.Handle("GET /runbooks/"+name+"/{$}", redirect("../"+name))
		mux.Handle("GET /runbooks/"+name+".md", redirect(name)) // as one runbook links to another
	}
	mux.Handle("GET /runbooks/{$}", staticFile(htmlType, render(runbookPage{})))
	mux.Handle("GET /runbooks", redirect("runbooks/"))
	missing := render(runbookPage{Missing: true})
	mux.HandleFunc("GET /runbooks/{name}", func(w http.ResponseWriter, _ *http.Request) {
		setHeaders(w, htmlType, "no-cache")
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, missing) // the client has gone
	})
}

// redirect keeps the target relative. http.Redirect would make it absolute, and so lose a path prefix.
func redirect(target string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", target)
		w.WriteHeader(http.StatusFound)
	}
}
