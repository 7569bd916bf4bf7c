package live

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// After etcd is restored from a backup, a server accepts a watch from a version that it has not reached,
// or has reached by other changes, and says nothing. So a watch that resumes must show that the server
// remembers the same past. It starts one change early, and that change has to come again.

const (
	// maxOverlapAge is well within the five minutes for which etcd keeps its history.
	maxOverlapAge = 2 * time.Minute
	// maxOverlapDelay is ample for a change that the server has at hand.
	maxOverlapDelay = 5 * time.Second
)

// change identifies a watch event.
type change struct {
	uid             types.UID
	resourceVersion string
}

// watchProgress is where an informer's watches have been since its list.
type watchProgress struct {
	mu      sync.Mutex
	reached string // by a list, a change or a bookmark; empty until the first watch
	last    change
	lastAt  time.Time
	before  string // the version just before last
	broken  bool   // the server has been out of reach, as it is during a restore
}

func (t *watchProgress) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reached = ""
	t.last = change{}
	t.broken = false
}

func (t *watchProgress) broke() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.broken = true
}

// reach notes a version up to which the state is known to be the server's.
func (t *watchProgress) reach(version string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reached = version
}

// confirm notes that the server's history agrees with what was watched, up to the version.
func (t *watchProgress) confirm(version string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reached = version
	t.broken = false
}

func (t *watchProgress) add(c change, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.before = t.reached
	t.reached = c.resourceVersion
	t.last = c
	t.lastAt = now
}

// resumption is where a watch starts, and how it shows that it continues the last one.
type resumption struct {
	from   string
	proof  proof
	expect change
}

type proof int

const (
	notNeeded proof = iota
	byOverlap
	byVersion // the server must not be behind
	byRelist  // there is no other way
)

// resume plans a watch. One that follows the last in good order needs a proof only if alwaysVerify is set.
func (t *watchProgress) resume(reached string, alwaysVerify bool, now time.Time) resumption {
	t.mu.Lock()
	defer t.mu.Unlock()
	first := t.reached == ""
	hasLast := t.last != change{}
	lastIsRecent := now.Sub(t.lastAt) < maxOverlapAge
	t.reached = reached
	switch {
	case hasLast && (t.broken || alwaysVerify && lastIsRecent):
		return resumption{from: t.before, proof: byOverlap, expect: t.last}
	case t.broken:
		return resumption{from: reached, proof: byRelist}
	case alwaysVerify && !first:
		return resumption{from: reached, proof: byVersion}
	}
	return resumption{from: reached}
}

// verify begins the proof for a watch that the server has accepted.
func (s *stream) verify(ctx context.Context) {
	switch s.proof {
	case byOverlap:
		s.answer.readTimeout = maxOverlapDelay
	case byRelist:
		// What the watch replays first, such as evictions, no list would show.
		time.AfterFunc(maxCatchUp, s.stop)
	case byVersion:
		go func() {
			if s.serverIsBehind(ctx) {
				s.diverged()
			}
		}()
		s.link.opened(s.watcher.clock.now())
	case notNeeded:
		s.link.opened(s.watcher.clock.now())
	}
}

func (s *stream) serverIsBehind(ctx context.Context) bool {
	_, meta, err := s.watcher.client.listPage(ctx, s.endpoint, metav1.ListOptions{Limit: 1}, recordCollector{records: s.NewBatch()})
	if err != nil {
		return false // the next renewal asks again
	}
	order, err := resourceversion.CompareResourceVersion(meta.ResourceVersion, s.from)
	return err == nil && order < 0
}

// diverged reads the kind afresh. Nodes and pods speak for the whole cluster.
func (f *feed) diverged() {
	if f.Optional() {
		f.stop()
	} else {
		f.watcher.startOver()
	}
}
