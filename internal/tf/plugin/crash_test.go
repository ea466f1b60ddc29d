package plugin

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

func TestWhoIsBlamedForACrash(t *testing.T) {
	t.Parallel()
	for purpose, c := range map[string]struct {
		order, solo string
		company     bool
		blame       Blame
		says        string
	}{
		"the only call":                          {order: "panic", blame: Culprit, says: "panic: the order was ***, in plugin.(*testPlugin).ReadResource (plugin_test.go:"},
		"one of two":                             {order: "panic", company: true, blame: Suspect, says: "a panic, in plugin.(*testPlugin).ReadResource"},
		"an exit without a trace":                {order: "crash", blame: Suspect, says: "left no trace"},
		"a kill from outside":                    {order: "be killed", blame: Unclear, says: "left no trace"},
		"a resource that runs alone":             {order: "be killed", solo: "it", blame: Culprit, says: "left no trace"},
		"one of two that are set apart together": {order: "panic", solo: "previews", company: true, blame: Suspect, says: "a panic, in plugin.(*testPlugin).ReadResource"},
	} {
		t.Run(purpose, func(t *testing.T) {
			f := newFixture(t, 1, time.Hour)
			config := f.config("a", "1")
			if config.Solo = c.solo; c.company {
				go f.read(config, "wait") //nolint:errcheck // It dies with the process.
				f.await("the other call", func() bool { return f.calls("wait") > 0 })
			}
			_, err := f.read(config, c.order)
			if crash, ok := errors.AsType[*CrashError](err); !ok || crash.Blame != c.blame || !strings.Contains(err.Error(), c.says) {
				t.Errorf("got %#v, which says %v", crash, err)
			}
		})
	}
}

func TestACallOfAnotherSortThanTheTracesIsABystander(t *testing.T) {
	var printed trace
	for line := range strings.Lines(`panic: nil map

goroutine 7 [running]:
example.com/p/internal.create({0x1, 0x2})
	/src/p/internal/resource.go:12 +0x1d
example.com/tfplugin5._Provider_ApplyResourceChange_Handler({0x1, 0x2})
	/src/tfplugin5_grpc.pb.go:518 +0x1a6

goroutine 8 [select]:
example.com/tfplugin5._Provider_ReadResource_Handler({0x1, 0x2})
	/src/tfplugin5_grpc.pb.go:482 +0x1a6
`) {
		printed.add(strings.TrimSuffix(line, "\n"))
	}
	c := printed.crash(5, map[protocol.Method]int{protocol.Read: 30, protocol.Apply: 1})
	check.Equal(t, "the reads", c.blame(protocol.Read, false), Bystander)
	check.Equal(t, "the apply", c.blame(protocol.Apply, false), Culprit)
}

func (f *fixture) lease(c Config) *Lease {
	f.Helper()
	l, err := f.pool.Acquire(f.Context(), c)
	check.Must(f, err)
	f.Cleanup(l.Release)
	return l
}

// crash has an import crash the lease's process.
func (f *fixture) crash(l *Lease) {
	f.Helper()
	err := l.Call(f.Context(), protocol.Import, &protocol.ImportRequest{}, &protocol.ImportResponse{})
	if crash, ok := errors.AsType[*CrashError](err); !ok || crash.Blame != Culprit {
		f.Fatalf("the import gave %v", err)
	}
}

func (f *fixture) readOn(l *Lease) error {
	return l.Call(f.Context(), protocol.Read, &protocol.ReadRequest{TypeName: "read"}, &protocol.ReadResponse{})
}

func TestBystandersMoveOnAfterACrashAndTheCulpritDoesNot(t *testing.T) {
	f := newFixture(t, 1, time.Hour)
	c := f.config("a", "1")
	first, finish, idle, culprit := f.pid(c), f.hold(c), f.lease(c), f.lease(c)
	f.crash(culprit)

	check.Equal(t, "whether the read that was cut off got its answer from another process", finish() != first, true)
	check.Must(t, f.readOn(idle))
	if err := f.readOn(culprit); !errors.Is(err, ErrNotSent) {
		t.Errorf("the culprit's next call gave %v", err)
	}
	f.expect("the number of processes", f.calls("configure"), 2)
}

func TestALeaseStartsNoProcessWithAConfigurationThatIsOutOfDate(t *testing.T) {
	for name, outdate := range map[string]func(*fixture){
		"it has changed": func(f *fixture) { f.pid(f.config("a", "2")) },
		"it is gone":     func(f *fixture) { f.pool.Forget("a") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 4, time.Hour)
			c := f.config("a", "1")
			bystander, old := f.lease(c), f.aged(c, time.Minute)
			f.crash(f.lease(c))
			outdate(f)
			logins := f.calls("configure")
			check.Equal(t, "whether a bystander recovers", bystander.Recover(t.Context()), false)
			check.Equal(t, "whether there is a fresh process", old.Fresh(t.Context()) != nil, false)
			f.expect("the number of logins", f.calls("configure"), logins)
		})
	}
}

func TestUntriedArgumentsAreKeptFromFragileCreates(t *testing.T) {
	f := newFixture(t, 8, time.Hour)
	lease := func(w Work) *Lease {
		l := f.lease(f.config("a", "1"))
		l.Declare(t.Context(), w)
		return l
	}
	create := lease(Work{Shape: "key", Fragile: true})
	check.Equal(t, "its own shape shares", lease(Work{Shape: "key"}).entry == create.entry, true)
	untried := lease(Work{Shape: "secret"})
	check.Equal(t, "another shares", untried.entry == create.entry, false)
	untried.prove()
	check.Equal(t, "once it has been applied, it shares", lease(Work{Shape: "secret"}).entry == create.entry, true)

	lease(Work{Shape: "a"})
	check.Equal(t, "beyond the config's share, it shares", lease(Work{Shape: "c"}).entry == create.entry, true)
}
