// Command dashboards writes the Grafana dashboards as classic JSON.
//
// It is a program rather than a library so that the Grafana SDK stays out of
// the exporter, and so that no Go API is promised for what is only data.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./dashboards DIRECTORY")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "dashboards:", err)
		os.Exit(1)
	}
}

func boards() []board {
	return []board{overview(), scheduling(), evictions()}
}

func write(dir string) error {
	for _, b := range boards() {
		data, err := b.render()
		if err != nil {
			return fmt.Errorf("%s: %w", b.file(), err)
		}
		if err := os.WriteFile(filepath.Join(dir, b.file()), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
