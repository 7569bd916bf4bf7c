package files

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
)

// The files of a kustomization or a chart are not what gets applied. A verdict on
// them would be one on patches and templates, so they get the command that renders them.

const chartFile = "Chart.yaml"

var kustomizationFiles = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

func errKustomization(folder string) error {
	return fmt.Errorf("this is a kustomization, which must be built first: kubectl kustomize %s | taint-exporter check -f -",
		quote.Word(folder))
}

func errChart(chart string) error {
	return fmt.Errorf("this is a Helm chart, which must be rendered first: helm template %s | taint-exporter check -f -", quote.Word(chart))
}

func isKustomization(meta metav1.TypeMeta) bool {
	// Flux has a kind of that name too, which is applied like any other.
	return strings.HasPrefix(meta.APIVersion, "kustomize.config.k8s.io/") || meta.Kind == "Kustomization" && meta.APIVersion == ""
}

func (l *loader) refuseUnrenderedFolder(folder string) error {
	if !l.isManifests {
		return nil
	}
	folder = filepath.Clean(folder)
	holds := func(name string) bool { return exists(filepath.Join(folder, name)) }
	switch {
	case slices.ContainsFunc(kustomizationFiles, holds):
		return fileError(folder, errKustomization(folder))
	case holds(chartFile):
		return fileError(folder, errChart(folder))
	}
	return refuseTemplates(folder, folder)
}

// refuseUnrenderedFile lets pass a whole manifest beside a kustomization, as kubectl does.
func (l *loader) refuseUnrenderedFile(name string) error {
	folder := filepath.Dir(name)
	base := filepath.Base(name)
	switch {
	case !l.isManifests:
		return nil
	case base == chartFile || slices.Contains(kustomizationFiles, base):
		return l.refuseUnrenderedFolder(folder)
	}
	return refuseTemplates(name, folder)
}

// refuseTemplates refuses a path if its folder is the templates of a chart.
func refuseTemplates(name, folder string) error {
	chart := filepath.Dir(folder)
	if filepath.Base(folder) == "templates" && exists(filepath.Join(chart, chartFile)) {
		return fileError(name, errChart(chart))
	}
	return nil
}

func (l *loader) refuseUnrenderedArchive(archive, member string) error {
	switch base := path.Base(member); {
	case l.isManifests && base == chartFile:
		return fileError(archive, errChart(archive))
	case l.isManifests && slices.Contains(kustomizationFiles, base):
		return fileError(archive, errKustomization("FOLDER"))
	}
	return nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
