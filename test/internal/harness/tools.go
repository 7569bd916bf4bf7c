package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Path joins elements to the root of the repository.
func Path(elements ...string) string {
	return filepath.Join(root(), filepath.Join(elements...))
}

var root = sync.OnceValue(func() string {
	dir, err := os.Getwd()
	for err == nil {
		if _, missing := os.Stat(filepath.Join(dir, "scripts", "install-tools")); missing == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	panic("harness: the working directory is not inside the repository")
})

// Tool returns the path of a program that scripts/install-tools provides: kubectl, helm, promtool,
// amtool, chromium and so on. Without it the test is skipped, or fails if CI=true.
//
// PATH is not searched here: the installer links what it finds there, once it has checked the version.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path := Path(".tools", "bin", name)
	if strings.HasPrefix(name, "kube") {
		path = Path(".tools", "bin", os.Getenv("KUBERNETES_VERSION"), name)
	}
	if _, err := os.Stat(path); err != nil {
		message := fmt.Sprintf("%s is not installed; run scripts/install-tools", name)
		if os.Getenv("CI") == "true" {
			t.Fatal(message)
		}
		fmt.Fprintf(os.Stderr, "!!! LEFT OUT %s: %s\n", t.Name(), message)
		t.Skip(message)
	}
	return path
}

// Binary returns the path of the exporter: $TAINT_EXPORTER_BINARY, else a build of this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("TAINT_EXPORTER_BINARY"); path != "" {
		return path, nil
	}
	dir := Path(".tools", "build")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "taint-exporter")
	build := exec.Command("go", "build", "-o", path, "./cmd/taint-exporter")
	build.Dir = root()
	// On one file system the result is renamed into place, so another package never runs half of it.
	build.Env = append(os.Environ(), "GOTMPDIR="+dir)
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the exporter: %w\n%s", err, output)
	}
	return path, nil
})

// WriteFile writes a file into a new temporary folder and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
