package main

import (
	"fmt"
	"log"
	"testing"
)

// hold keeps a filled control plane running, to profile against.
type hold struct {
	nodes   int
	path    listPath
	days    []badDay
	updates bool
}

func (h *hold) run(t *testing.T) {
	s := newStage(t, h.nodes)
	s.serve(t, h.path)
	troubled := s.quiet.clone()
	for _, day := range h.days {
		log.Print(day.strike(&troubled))
	}
	s.become(t, troubled)
	log.Print("holding until interrupted")
	fmt.Printf("KUBECONFIG=%s KUBE_FEATURE_WatchListClient=%t\n", s.Kubeconfig, h.path != fallback)
	if h.updates {
		_, _, err := s.updatePods(t.Context())
		must(t, err)
	}
	<-t.Context().Done()
}
