package harness

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

const raceReport = "WARNING: DATA RACE"

// Process is a program that can be ended and started again. Its log spans all its runs.
type Process struct {
	command []string
	dir     string
	// ready, if set, tells when a run has come up.
	ready func() error

	cmd    *exec.Cmd
	exited chan struct{}
}

// StartProcess starts a program and kills it when the test ends. A race report in its log fails the test.
func StartProcess(t testing.TB, path string, args ...string) *Process {
	t.Helper()
	return startProcess(t, nil, path, args...)
}

func startProcess(t testing.TB, ready func() error, path string, args ...string) *Process {
	t.Helper()
	p := &Process{command: append([]string{path}, args...), dir: t.TempDir(), ready: ready}
	t.Cleanup(func() {
		p.Kill()
		log := p.Log()
		if _, report, found := strings.Cut(log, raceReport); found {
			t.Errorf("%s: %s%.8000s", p.name(), raceReport, report)
		}
		if t.Failed() {
			t.Logf("the log of %s ends:\n%s", p.name(), tail(log))
		}
	})
	p.Start(t)
	return p
}

// Start runs the program again after Kill or Stop, with the same arguments, and waits until it is up.
func (p *Process) Start(t testing.TB) {
	t.Helper()
	if p.Running() {
		t.Fatalf("%s is running already", p.name())
	}
	log, err := os.OpenFile(filepath.Join(p.dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	must(t, err)
	defer log.Close()
	cmd := command(p.dir, p.command[0], p.command[1:]...)
	cmd.Stdout = log
	cmd.Stderr = log
	exited, err := launch(cmd)
	must(t, err)
	p.cmd = cmd
	p.exited = exited
	if p.ready != nil {
		p.await(t, p.ready)
	}
}

// await is Eventually, cut short if the program exits.
func (p *Process) await(t testing.TB, check func() error) {
	t.Helper()
	Eventually(t, func() error {
		t.Helper()
		if !p.Running() {
			t.Fatalf("%s ended with %v:\n%s", p.name(), p.cmd.ProcessState, tail(p.Log()))
		}
		return check()
	})
}

// Running reports whether the program has been started and has not exited.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// PID returns the process ID of the latest run.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal to the program.
func (p *Process) Signal(t testing.TB, signal os.Signal) {
	t.Helper()
	must(t, p.cmd.Process.Signal(signal))
}

// Wait waits for the program to exit, and returns its exit code.
func (p *Process) Wait(t testing.TB) int {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		t.Fatalf("%s has not exited after %v", p.name(), Patience)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Stop sends SIGTERM, and returns the exit code.
func (p *Process) Stop(t testing.TB) int {
	t.Helper()
	p.Signal(t, syscall.SIGTERM)
	return p.Wait(t)
}

// Kill ends the program as a crash would.
func (p *Process) Kill() {
	if p.Running() {
		_ = p.cmd.Process.Kill() // It may have exited just now.
		<-p.exited
	}
}

// Log returns all that the program has written to standard output and standard error.
func (p *Process) Log() string {
	log, _ := os.ReadFile(filepath.Join(p.dir, "log")) // There is none if it never started.
	return string(log)
}

func (p *Process) name() string { return filepath.Base(p.command[0]) }

// Result is what a program left when it exited.
type Result struct {
	Stdout, Stderr string
	Code           int
}

var progressLine = regexp.MustCompile(`(?m)^(Reading|Trying): .*\n`)

// Complaints is the exporter's standard error without the progress that it shows on a slow machine.
func (r Result) Complaints() string { return progressLine.ReplaceAllString(r.Stderr, "") }

// Run runs a program to its end. An exit code other than 0 does not fail the test; a race report does.
func Run(t testing.TB, path string, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := command(t.TempDir(), path, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	exited, err := launch(cmd)
	must(t, err)
	limit := time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() })
	<-exited
	if !limit.Stop() {
		t.Fatalf("%v has not exited after %v:\n%s", cmd, Patience, tail(stderr.String()))
	}
	if strings.Contains(stderr.String(), raceReport) {
		t.Errorf("%v:\n%s", cmd, &stderr)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// MustRun runs a program that has to succeed, and returns its standard output.
func MustRun(t testing.TB, path string, args ...string) string {
	t.Helper()
	result := Run(t, path, args...)
	if result.Code != 0 {
		t.Fatalf("%s %q: exit code %d\n%s%s", filepath.Base(path), args, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// command hides the user's own clusters from the program, so that no test can reach one by default.
func command(home, path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Env = append(os.Environ(), "HOME="+home, "KUBECONFIG=", "KUBERNETES_MASTER=", "KUBERNETES_SERVICE_HOST=",
		"GORACE=atexit_sleep_ms=0")
	cmd.SysProcAttr = dieWithParent()
	return cmd
}

// launch starts the command, and returns a channel that is closed when it has exited.
func launch(cmd *exec.Cmd) (chan struct{}, error) {
	started := make(chan error)
	exited := make(chan struct{})
	go func() {
		// The parent's death signal follows the thread that forked, so that thread must outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // Callers read cmd.ProcessState.
		}
	}()
	return exited, <-started
}

func tail(log string) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	return strings.Join(lines[max(0, len(lines)-20):], "\n")
}
