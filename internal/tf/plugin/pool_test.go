package plugin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

type fixture struct {
	*testing.T
	pool   *Pool
	folder string
}

func newFixture(t *testing.T, maxProcesses int, idleTimeout time.Duration) *fixture {
	t.Parallel()
	f := &fixture{T: t, folder: testbed.TempDir(t)}
	self, err := os.Executable()
	check.Must(f, err)
	f.pool = NewPool(Options{
		Executable: self, Name: "test", Dir: f.folder, MaxProcesses: maxProcesses, IdleTimeout: idleTimeout, Log: logr.Discard(),
		Mask: strings.NewReplacer(secret, "***").Replace,
	})
	t.Cleanup(f.pool.Close)
	return f
}

func (f *fixture) config(owner, digest string, env ...string) Config {
	return Config{Owner: owner, Digest: digest, Env: append(env, folderVariable+"="+f.folder)}
}

// read gives the plugin an order, and returns the process that took it.
func (f *fixture) read(c Config, order string) (pid int, err error) {
	lease, err := f.pool.Acquire(f.Context(), c)
	if err != nil {
		return 0, err
	}
	defer lease.Release()
	response := &protocol.ReadResponse{}
	if err := lease.Call(f.Context(), protocol.Read, &protocol.ReadRequest{TypeName: order}, response); err != nil {
		return 0, err
	}
	return strconv.Atoi(string(response.GetPrivate()))
}

func (f *fixture) pid(c Config) int {
	f.Helper()
	pid, err := f.read(c, "read")
	check.Must(f, err)
	return pid
}

// hold starts a call that runs until finish, which returns the process that answered.
func (f *fixture) hold(c Config) (finish func() int) {
	var pid int
	done := make(chan error, 1)
	go func() {
		var err error
		pid, err = f.read(c, "wait")
		done <- err
	}()
	f.await("the call to arrive", func() bool { return f.calls("wait") > 0 })
	return func() int {
		f.Helper()
		check.Must(f, os.WriteFile(filepath.Join(f.folder, "proceed"), nil, 0o600))
		check.Must(f, <-done)
		return pid
	}
}

func (f *fixture) calls(name string) int {
	log, _ := os.ReadFile(filepath.Join(f.folder, "calls")) // There may be none yet.
	return strings.Count(string(log), name+"\n")
}

func (f *fixture) await(what string, done func() bool) {
	f.Helper()
	testbed.Eventually(f, what, func() error {
		if !done() {
			return errors.New("it has not happened")
		}
		return nil
	})
}

func (f *fixture) awaitExit(pid int) {
	f.Helper()
	f.await("the process to exit", func() bool { return syscall.Kill(pid, 0) != nil })
}

func (f *fixture) expect(what string, got, want int) {
	f.Helper()
	if got != want {
		f.Errorf("%s is %d, want %d", what, got, want)
	}
}

func TestOneProcessForEachConfigurationAndOneSchemaForAll(t *testing.T) {
	const configs = 3
	for name, c := range map[string]struct {
		env     []string
		schemas int
	}{
		"optional schema": {nil, 1},
		// An old plugin sets itself up in that call.
		"required schema": {[]string{needsSchemaVariable + "=1"}, configs},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, configs, time.Hour)
			var callers sync.WaitGroup
			for i := range 4 * configs {
				callers.Go(func() {
					if _, err := f.read(f.config(fmt.Sprint("owner ", i), strconv.Itoa(i%configs), c.env...), "read"); err != nil {
						t.Error(err)
					}
				})
			}
			callers.Wait()
			f.expect("the number of configure calls", f.calls("configure"), configs)
			f.expect("the number of schema calls", f.calls("schema"), c.schemas)
		})
	}
}

func TestATypeIsDecodedOnFirstUseAndServedAlone(t *testing.T) {
	f := newFixture(t, 1, time.Hour)
	lease, err := f.pool.Acquire(t.Context(), f.config("a", "1"))
	check.Must(f, err)
	defer lease.Release()
	typ, err := lease.Type("test_a", false)
	check.Must(f, err)
	f.expect("the number of types for the CLI", len(typ.Schema.GetResourceSchemas()), 1)
	if _, decoded := f.pool.schemas.types.Load(typeKey{name: "test_b"}); decoded || !typ.Shape.Type.HasAttribute("name") {
		t.Errorf("test_a is %#v, and test_b was decoded: %t", typ.Shape.Type, decoded)
	}
	if _, err := lease.Type("test_a", true); err == nil {
		t.Error("a resource passed for a data source")
	}
}

func TestReplacingAProcessDropsNoCall(t *testing.T) {
	for name, wear := range map[string]func(*fixture, *Config){
		"it leaks": func(f *fixture, c *Config) {
			_, err := f.read(*c, "leak")
			check.Must(f, err)
		},
		"it has served its calls": func(f *fixture, c *Config) {
			lease, err := f.pool.Acquire(f.Context(), *c)
			check.Must(f, err)
			defer lease.Release()
			lease.entry.process.calls.Add(maxCalls)
		},
		"its configuration changes": func(_ *fixture, c *Config) { c.Digest = "2" },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1, time.Hour)
			c := f.config("a", "1")
			old, finish := f.pid(c), f.hold(c)
			wear(f, &c)
			f.await("another process to answer", func() bool { return f.pid(c) != old })
			f.expect("the process that finished the running call", finish(), old)
			f.awaitExit(old)
			f.expect("the number of configure calls", f.calls("configure"), 2)
		})
	}
}

func TestASharedProcessOutlastsOneOwnersChange(t *testing.T) {
	f := newFixture(t, 2, time.Hour)
	shared := f.pid(f.config("a", "1"))
	f.expect("the second owner's process", f.pid(f.config("b", "1")), shared)
	f.pid(f.config("a", "2"))
	f.expect("its process after the first has left", f.pid(f.config("b", "1")), shared)
}

func TestAFullPoolStopsTheProcessThatHasBeenIdleLongest(t *testing.T) {
	f := newFixture(t, 2, time.Hour)
	a, b := f.config("a", "1"), f.config("b", "2")
	recent, stale := f.pid(a), f.pid(b)
	f.pid(a)
	f.pid(f.config("c", "3"))
	f.awaitExit(stale)
	f.expect("the process that was used last", f.pid(a), recent)
}

func TestAFullPoolOfBusyProcessesStartsNoOther(t *testing.T) {
	f := newFixture(t, 1, time.Hour)
	finish, other := f.hold(f.config("a", "1")), f.config("b", "2")
	if _, err := f.read(other, "read"); !errors.Is(err, ErrFull) {
		t.Fatalf("a full pool gave the error %v", err)
	}
	f.expect("the number of processes", f.calls("configure"), 1)
	first := finish()
	f.pid(other)
	f.awaitExit(first)
}

func TestOnlyAnIdleProcessTimesOut(t *testing.T) {
	f := newFixture(t, 2, 0)
	finish := f.hold(f.config("busy", "1"))
	f.awaitExit(f.pid(f.config("idle", "2")))
	f.awaitExit(finish())
}

func TestACrashedProcessIsReplaced(t *testing.T) {
	f := newFixture(t, 1, time.Hour)
	c := f.config("a", "1")
	if _, err := f.read(c, "crash"); err == nil || errors.Is(err, ErrNotSent) {
		t.Errorf("a call that was sent and never answered gave the error %v", err)
	}
	f.pid(c)
	f.expect("the number of processes", f.calls("configure"), 2)
}

func TestABadConfigurationIsNotTriedForEachResource(t *testing.T) {
	const resources = 100
	f := newFixture(t, 1, time.Hour)
	start := time.Now()
	for range resources {
		_, err := f.read(f.config("a", "1", refuseVariable+"=1"), "read")
		if _, ok := errors.AsType[ConfigError](err); !ok || err.Error() != "refused" {
			t.Fatalf("got the error %v", err)
		}
	}
	if tries, most := f.calls("configure"), 1+int(time.Since(start)/failureMemory); tries > most {
		t.Errorf("it was tried %d times, want at most %d", tries, most)
	}
}

func TestCloseStopsLeasedProcesses(t *testing.T) {
	f := newFixture(t, 1, time.Hour)
	c := f.config("a", "1")
	pid := f.pid(c)
	lease, err := f.pool.Acquire(t.Context(), c)
	check.Must(f, err)
	f.pool.Close()
	f.awaitExit(pid)
	if err := lease.Call(t.Context(), protocol.Read, &protocol.ReadRequest{}, &protocol.Raw{}); !errors.Is(err, ErrNotSent) {
		t.Errorf("a call after Close gave the error %v", err)
	}
	lease.Release()
	if _, err := f.read(c, "read"); err == nil {
		t.Error("a closed pool started a process")
	}
}
