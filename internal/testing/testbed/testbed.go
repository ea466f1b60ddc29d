// Package testbed starts the real parts that Jetway is tested on: etcd,
// kube-apiserver, PostgreSQL and provider binaries, all on loopback.
//
// Every function takes a [T], fails it on error, and registers its own clean-up
// with it. Pass a *testing.T for a part that one test owns, or a [Suite] for a
// part that outlives a test. No child process outlives its T, even when the
// test binary is killed.
//
// The test bed needs Linux.
package testbed

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// T is the part of testing.TB that the test bed needs.
type T interface {
	Helper()
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
	Failed() bool
	Cleanup(func())
}

// A Suite is a [T] for code outside a test, such as TestMain or the demo. Its
// Fatalf cleans up and ends the program. The zero value is ready to use.
type Suite struct {
	mu       sync.Mutex
	cleanups []func()
	failed   bool
}

// Helper does nothing.
func (*Suite) Helper() {}

// Logf prints to standard error.
func (*Suite) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// Fatalf prints, cleans up, and exits with status 1.
func (s *Suite) Fatalf(format string, args ...any) {
	s.Logf("FAIL: "+format, args...)
	s.mu.Lock()
	s.failed = true
	s.mu.Unlock()
	s.Close()
	os.Exit(1)
}

// Failed reports whether Fatalf was called.
func (s *Suite) Failed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failed
}

// Cleanup registers a function for Close to call.
func (s *Suite) Cleanup(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, f)
}

// Close runs the clean-up functions, the last registered first.
func (s *Suite) Close() {
	// One at a time, so that the rest still run if one calls Fatalf.
	for f := s.takeCleanup(); f != nil; f = s.takeCleanup() {
		f()
	}
}

func (s *Suite) takeCleanup() (f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.cleanups) - 1; last >= 0 {
		f, s.cleanups = s.cleanups[last], s.cleanups[:last]
	}
	return f
}

// Patience is how long the test bed waits for something that should happen. It
// is there to end a hang, and says nothing about speed. JETWAY_TEST_PATIENCE
// overrides it.
func Patience() time.Duration {
	if d, err := time.ParseDuration(os.Getenv("JETWAY_TEST_PATIENCE")); err == nil {
		return d
	}
	return 3 * time.Minute
}

// Eventually calls check until it returns nil. When patience runs out, it fails
// with the last error.
func Eventually(t T, what string, check func() error) {
	t.Helper()
	if err := Poll(check); err != nil {
		t.Fatalf("gave up waiting for %s: %v", what, err)
	}
}

// Poll is like [Eventually], but returns the last error.
func Poll(check func() error) error {
	deadline := time.Now().Add(Patience())
	for pause := 50 * time.Millisecond; ; pause = min(pause*3/2, 500*time.Millisecond) {
		err := check()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// Consistently fails as soon as check returns an error, within the given time.
func Consistently(t T, d time.Duration, what string, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(d); ; time.Sleep(250 * time.Millisecond) {
		if err := check(); err != nil {
			t.Fatalf("expected %s: %v", what, err)
		}
		if time.Now().After(deadline) {
			return
		}
	}
}

// TempDir makes a folder that is removed with t. Unlike testing.T's, its path
// is short enough to hold Unix sockets.
func TempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "jw")
	check.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
