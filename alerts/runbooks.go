package alerts

import (
	"embed"
	"io/fs"
)

//go:embed runbooks/*.md
var runbooks embed.FS

// Runbooks holds one Markdown file for each alert, at its root: TaintPodsBlocked.md and so on.
func Runbooks() fs.FS {
	sub, err := fs.Sub(runbooks, "runbooks")
	if err != nil {
		panic(err) // only an invalid path fails, and this one is a constant
	}
	return sub
}
