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
		"the only call":              {order: "panic", blame: Culprit, says: "panic: the order was ***, in plugin.(*testPlugin).ReadResource (plugin_test.go:"},
		"one of two":                 {order: "panic", company: true, blame: Suspect, says: "a panic, in plugin.(*testPlugin).ReadResource"},
		"nobody, without a trace":    {order: "crash", blame: Bystander, says: "left no trace"},
		"a resource that runs alone": {order: "crash", solo: "it", blame: Culprit, says: "left no trace"},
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

func TestUntriedArgumentsAreKeptFromFragileCreates(t *testing.T) {
	f := newFixture(t, 8, time.Hour)
	lease := func(w Work) *Lease {
		l, err := f.pool.Acquire(t.Context(), f.config("a", "1"))
		check.Must(t, err)
		l = l.For(t.Context(), w)
		t.Cleanup(l.Release)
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
