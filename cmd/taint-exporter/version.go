package main

import (
	"cmp"
	"runtime/debug"
	"strings"

	"github.com/prometheus/common/version"
)

// versionText also settles the version of a build that was not stamped, such as one by go install.
func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version.Version == "" {
		version.Version = strings.Trim(info.Main.Version, "()")
	}
	version.Version = cmp.Or(version.Version, "devel")
	return version.Print(program)
}
