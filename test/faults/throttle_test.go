package faults_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// throttle makes the API server itself answer the scene's user with 429: the user gets a priority level
// of one seat, and a request whose body never ends takes that.
func (s *scene) throttle() (release func()) {
	s.Helper()
	s.plane.Kubectl(s, "apply", "-f", harness.WriteFile(s, "throttle.yaml", fmt.Sprintf(`
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: %[1]s}
spec:
  type: Limited
  limited: {nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: {type: Reject}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: %[1]s}
spec:
  matchingPrecedence: 500
  priorityLevelConfiguration: {name: %[1]s}
  rules:
    - subjects: [{kind: User, user: {name: %[2]q}}]
      resourceRules: [{verbs: ["*"], apiGroups: ["*"], resources: ["*"], clusterScope: true, namespaces: ["*"]}]
`, s.name, s.user.Name)))
	token, err := os.ReadFile(s.user.TokenFile)
	if err != nil {
		s.Fatal(err)
	}
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: s.plane.Certificate.TLS.Clone(), ForceAttemptHTTP2: true}}
	send := func(ctx context.Context, method, path string, body io.Reader) (status int) {
		request, _ := http.NewRequestWithContext(ctx, method, s.plane.URL+path, body) // The URL is valid.
		request.Header.Set("Authorization", "Bearer "+string(token))
		request.Header.Set("Content-Type", "application/json")
		if response, err := client.Do(request); err == nil {
			defer response.Body.Close()
			return response.StatusCode
		}
		return 0
	}
	ctx, stop := context.WithCancel(s.Context())
	harness.Eventually(s, func() error {
		endless, _ := io.Pipe()
		go send(ctx, http.MethodPost, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", endless)
		time.Sleep(time.Second)
		if status := send(ctx, http.MethodGet, "/api/v1/nodes", nil); status != http.StatusTooManyRequests {
			return fmt.Errorf("the server answers %d", status)
		}
		return nil
	})
	return func() {
		s.plane.Kubectl(s, "delete", "flowschema", s.name)
		stop()
	}
}

// refusals checks that no request for nodes follows a 429 sooner than the server asked, and returns their count.
func (s *scene) refusals() func() int {
	var (
		mu        sync.Mutex
		count     int
		notBefore time.Time
	)
	s.proxy.inject(func(w *stream, r *http.Request, forward http.Handler) {
		began := time.Now()
		forward.ServeHTTP(w, r)
		seconds, err := strconv.Atoi(w.Header().Get("Retry-After"))
		if err != nil || r.URL.Path != "/api/v1/nodes" {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if began.Before(notBefore) {
			s.Errorf("a request came %v too early", notBefore.Sub(began))
		}
		count++
		notBefore = began.Add(time.Duration(min(seconds, 10)) * time.Second)
	})
	return func() int {
		mu.Lock()
		defer mu.Unlock()
		return count
	}
}

func awaitRefusal(t *testing.T, count func() int) {
	t.Helper()
	harness.Eventually(t, func() error {
		if count() == 0 {
			return errors.New("no request for nodes has been refused")
		}
		return nil
	})
}

func TestServerAnswers429(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, m mode) {
		s := newScene(t, m).watch("")
		release := s.throttle()
		refused := s.refusals()
		s.proxy.endStreams()
		s.change()
		s.admitsFault()
		awaitRefusal(t, refused)
		release()
		s.recovers(recoveryLimit)
	})
}

func TestACommandWaitsOut429(t *testing.T) {
	t.Parallel()
	s := newScene(t, listMode)
	release := s.throttle()
	refused := s.refusals()
	report := harness.StartProcess(t, harness.Binary(t), "report", "--kubeconfig="+s.plane.KubeconfigFor(t, s.proxy.url, s.user.TokenFile))
	awaitRefusal(t, refused)
	release()
	code := report.Wait(t)
	if code != 0 || !strings.Contains(report.Log(), "repair") || strings.Contains(report.Log(), "Working on without") {
		t.Errorf("exit code %d:\n%s", code, report.Log())
	}
}
