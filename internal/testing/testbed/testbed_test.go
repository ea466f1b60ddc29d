//go:build !unit

package testbed_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// failure records Fatalf, and ends the goroutine as testing.T does.
type failure struct {
	*testing.T
	message chan string
}

func (f failure) Fatalf(format string, args ...any) {
	f.message <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestMissingProgramNamesTheCommandThatFetchesIt(t *testing.T) {
	f := failure{t, make(chan string, 1)}
	go func() {
		defer close(f.message)
		testbed.PluginDir(f, "example/absent")
	}()
	if got := <-f.message; !strings.Contains(got, "hack/tools.sh corpus") {
		t.Errorf("the failure is %q", got)
	}
}

func TestKillEndsGrandchildren(t *testing.T) {
	p := testbed.StartProcess(t, "sh", func() *exec.Cmd { return exec.Command("sh", "-c", "sleep 600 & sleep 600 & wait") })
	testbed.Eventually(t, "two children", func() error {
		if children := p.Children(); len(children) != 2 {
			return fmt.Errorf("there are %v", children)
		}
		return nil
	})
	p.Kill()
	if children := p.Children(); p.Running() || len(children) > 0 {
		t.Errorf("running: %t, children: %v", p.Running(), children)
	}
}

func TestAPIServerKeepsItsDataOverARestart(t *testing.T) {
	c := testbed.StartCluster(t)
	o := c.Apply(t, c.Namespace(t, "restart"), "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept}, data: {a: b}}")
	c.StopAPIServer()
	c.StartAPIServer()
	if got := o.Field("data.a"); got != "b" {
		t.Errorf("data.a is %q", got)
	}
}

func TestPostgresChecksPasswords(t *testing.T) {
	pg := testbed.StartPostgres(t)
	pg.SQL(t, "CREATE ROLE ada LOGIN PASSWORD 'right' CONNECTION LIMIT 3")
	if got := pg.SQL(t, "SELECT rolconnlimit FROM pg_roles WHERE rolname = $1", "ada"); got != "3" {
		t.Errorf("the connection limit is %q", got)
	}
	if err := pg.Login("ada", "right"); err != nil {
		t.Error(err)
	}
	if pg.Login("ada", "wrong") == nil {
		t.Error("a wrong password was accepted")
	}
}
