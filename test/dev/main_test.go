package dev

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// What `jetway dev` prints when it has started, and when it has taken in an edit.
const (
	ready   = "Watching jetway.yaml."
	changed = "Ready, with the change."
)

var (
	suite  testbed.Suite
	jetway = sync.OnceValue(func() string {
		binary := filepath.Join(testbed.TempDir(&suite), "jetway")
		testbed.Copy(&suite, testbed.Build(&suite, "./cmd/jetway"), binary)
		return binary
	})
)

func TestMain(m *testing.M) {
	defer suite.Close()
	// The commands find their programs as they do on an author's machine.
	path := []string{filepath.Dir(jetway()), filepath.Dir(testbed.Program(&suite, "kube-apiserver")), os.Getenv("PATH")}
	check.Must(&suite, os.Setenv("PATH", strings.Join(path, string(filepath.ListSeparator))))
	check.Must(&suite, os.Setenv("JETWAY_PLUGIN_DIR", testbed.PluginDir(&suite, "hashicorp/random", "cyrilgdn/postgresql")))
	check.Must(&suite, errors.Join(os.Unsetenv("KUBEBUILDER_ASSETS"), os.Unsetenv("JETWAY_TERRAFORM_BINARY")))
	check.Must(&suite, os.Setenv("JETWAY_DOWNLOAD_MIRROR", "off"))
	m.Run()
}

// start runs jetway in a session of its own, as a terminal would.
func start(t *testing.T, args ...string) *testbed.Process {
	t.Helper()
	return testbed.StartProcess(t, "jetway "+args[0], func() *exec.Cmd { return exec.Command(jetway(), args...) })
}

// expectExit waits for a process, which must leave nothing running.
func expectExit(t *testing.T, p *testbed.Process, status int, texts ...string) {
	t.Helper()
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](p.Wait()); ok {
		got = exit.ExitCode()
	}
	if got != status {
		t.Fatalf("the exit status is %d, want %d\n%s", got, status, p.Log())
	}
	for _, text := range texts {
		contains(t, p.Log(), text)
	}
	testbed.Eventually(t, "its children to be gone", func() error {
		if children := p.Children(); len(children) > 0 {
			return errors.New(strings.Join(children[0].Args, " "))
		}
		return nil
	})
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%s", want, text)
	}
}

func read(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	check.Must(t, err)
	return string(content)
}

func write(t *testing.T, file, content string) {
	t.Helper()
	check.Must(t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)))
}
