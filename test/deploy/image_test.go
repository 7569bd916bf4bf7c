package deploy

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// Building the image or the archives compiles every dependency again, so these tests only
// catch the ways in which the two recipes go stale.

func TestImageAndArchivesAreBuiltAlike(t *testing.T) {
	t.Parallel()
	flags := func(path ...string) string {
		found := regexp.MustCompile(`-trimpath[^"]*"[^"]*"`).FindString(read(t, harness.Path(path...)))
		return strings.Join(strings.Fields(strings.NewReplacer("(", "", ")", "").Replace(found)), " ")
	}
	if image, archives := flags("Dockerfile"), flags("make", "dist.mk"); image == "" || image != archives {
		t.Errorf("the image is built with %q, and the archives with %q", image, archives)
	}
}

func TestBuildContextHasEveryPackage(t *testing.T) {
	t.Parallel()
	ownPackages := "{{with .Module}}{{if .Main}}{{slice $.ImportPath (len .Path)}}{{end}}{{end}}"
	list := exec.Command("go", "list", "-deps", "-f", ownPackages, "./cmd/taint-exporter")
	list.Dir = harness.Path()
	packages, err := list.Output()
	must(t, err)
	if len(packages) == 0 {
		t.Fatal("go list found no packages")
	}
	ignore := read(t, harness.Path(".dockerignore"))
	for path := range strings.FieldsSeq(string(packages)) {
		if folder := strings.Split(path, "/")[1]; !strings.Contains(ignore, "\n!"+folder+"\n") {
			t.Errorf(".dockerignore keeps %s out of the image's build", path)
		}
	}
}
