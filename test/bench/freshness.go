package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	updatesPerSecond = 200
	probeKey         = "example.com/probe"
	// Taints are changed for this long, and at least this often.
	probePeriod = 8 * time.Second
	minProbes   = 3
	// Scrapes without a pause would take a core from the API server.
	probePause = 20 * time.Millisecond
)

// updatePods restarts the containers of running pods at a steady rate, until the context ends.
func (s *stage) updatePods(ctx context.Context) (updates int, revision uint64, err error) {
	order := rand.New(rand.NewPCG(3, 0))
	for began := time.Now(); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		var edits []edit
		for due := int(time.Since(began).Seconds() * updatesPerSecond); updates < due; {
			if p := s.quiet.pods[order.IntN(len(s.quiet.pods))]; p.node != "" {
				updates++
				p.restarts = updates
				edits = append(edits, edit{p.key(), p})
			}
		}
		at, err := s.etcd.write(edits, 1)
		if err != nil {
			return 0, 0, err
		}
		revision = max(revision, at)
	}
	return updates, revision, nil
}

// freshness changes a taint again and again while pods are updated. It returns for each program the seconds
// from sending each change to the end of the first scrape that shows it, and the updates a second that the API server took in.
func (s *stage) freshness(t *testing.T, programs ...*program) (delays [][]float64, rate float64) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var (
		load     errgroup.Group
		updates  int
		revision uint64
	)
	began := time.Now()
	load.Go(func() (err error) {
		updates, revision, err = s.updatePods(ctx)
		return err
	})

	name := s.quiet.nodes[0].name
	delays = make([][]float64, len(programs))
	for round := 0; time.Since(began) < probePeriod || round < minProbes; round++ {
		for i, p := range programs {
			time.Sleep(500 * time.Millisecond)
			value := fmt.Sprintf("probe-%d-%d", round, i)
			sent := s.setProbe(t, name, value)
			for !p.shows(t, fmt.Sprintf("value=%q", value)) {
				if time.Since(sent) > patience {
					t.Fatalf("%s does not show the taint %s=%s", p.name, probeKey, value)
				}
				time.Sleep(probePause)
			}
			delays[i] = append(delays[i], time.Since(sent).Seconds())
		}
	}
	stop()
	must(t, load.Wait())
	s.awaitRevision(t, cachedPods, revision)
	rate = float64(updates) / time.Since(began).Seconds()
	s.Taint(t, name, probeKey+"-")
	return delays, rate
}

// setProbe taints a node through the API server, and returns when the write was sent.
func (s *stage) setProbe(t *testing.T, name, value string) (sent time.Time) {
	n := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	s.Update(t, n, func() {
		others := slices.DeleteFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == probeKey })
		n.Spec.Taints = slices.Concat(others, []corev1.Taint{{Key: probeKey, Value: value, Effect: corev1.TaintEffectNoSchedule}})
		sent = time.Now()
	})
	return sent
}
