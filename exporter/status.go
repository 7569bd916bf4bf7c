package exporter

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

var (
	//go:embed page/index.html
	indexHTML string
	//go:embed page/assets
	assets embed.FS
)

// The system's own table of types may call a script text/plain, which a browser will not run.
var assetTypes = map[string]string{
	".css": "text/css; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".svg": "image/svg+xml",
}

const htmlType = "text/html; charset=utf-8"

// routeStatus adds the status page, the runbooks and the API. No link or
// redirect in them is absolute, so that they work behind any path prefix.
func routeStatus(mux *http.ServeMux, view func() state.View, allow accessRule) {
	routeAPI(mux, view, allow)
	index := staticFile(htmlType, indexHTML)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if err := allow(r); err != nil {
			writeText(w, http.StatusForbidden, "forbidden: "+err.Error()+"\nThese are open to all: /metrics /healthz /readyz /runbooks/")
			return
		}
		index(w, r)
	})

	// The runbooks and the assets, some of which they use, say nothing about the cluster. They are open to all.
	routeRunbooks(mux)
	for _, file := range must(fs.Glob(assets, "page/assets/*")) {
		content := must(assets.ReadFile(file))
		mux.Handle("GET /assets/"+path.Base(file), staticFile(assetTypes[path.Ext(file)], string(content)))
	}
}

// contentPolicy allows the exporter's own files and the one script inside
// index.html. Trusted types make it an error to turn a string into markup.
var contentPolicy = strings.Join([]string{
	"default-src 'none'",
	"script-src 'self' 'sha256-" + digest(inlineScript()) + "'",
	"style-src 'self'",
	"img-src 'self'",
	"connect-src 'self'",
	"base-uri 'none'",
	"form-action 'none'",
	"frame-ancestors 'none'",
	"require-trusted-types-for 'script'",
	"trusted-types 'none'",
}, "; ")

// inlineScript returns the script inside index.html as a browser hashes it, with its line ends normalised.
func inlineScript() string {
	_, rest, _ := strings.Cut(indexHTML, "<script>")
	script, _, _ := strings.Cut(rest, "</script>")
	return strings.ReplaceAll(script, "\r\n", "\n")
}

func setHeaders(w http.ResponseWriter, contentType, caching string) {
	h := w.Header()
	h.Set("Content-Type", contentType)
	h.Set("Cache-Control", caching)
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
}

// staticFile has browsers ask again each time, so that an upgrade never mixes old and new files.
func staticFile(contentType, content string) http.HandlerFunc {
	tag := `"` + digest(content) + `"`
	return func(w http.ResponseWriter, r *http.Request) {
		setHeaders(w, contentType, "no-cache")
		w.Header().Set("ETag", tag)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// mustSucceed is for work on embedded files, which can fail only if the build is broken.
func mustSucceed(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	mustSucceed(err)
	return value
}
