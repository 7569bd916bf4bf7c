package exporter

import (
	"net/http"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
)

func routeStatus(*http.ServeMux, func() analysis.View) {}
