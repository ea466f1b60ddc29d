package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A balkingCLI names three files. It waits while hold exists, and then fails if fail does.
// If stall exists, it removes that, says that it has planned a create, and does no more.
type balkingCLI struct{ hold, fail, stall string }

const balkingScript = `#!/bin/sh
while [ -e '%[1]s' ]; do sleep 0.1; done
[ -e '%[2]s' ] && exit 1
if [ -e '%[3]s' ]; then
	rm '%[3]s'
	set -- r*.tf.json
	echo '{"type":"planned_change","change":{"action":"create","resource":{"resource_type":"'"${1%%.tf.json}"'"}}}'
	sleep 3
	exit 1
fi
exec '%[4]s' "$@"
`

// withBalkingCLI returns a provider that has made one resource, and is idle.
func withBalkingCLI(t *testing.T, name string, args ...string) (*env, balkingCLI) {
	dir := testbed.TempDir(t)
	path, cli := filepath.Join(dir, "tofu"), balkingCLI{filepath.Join(dir, "hold"), filepath.Join(dir, "fail"), filepath.Join(dir, "stall")}
	check.Must(t, os.WriteFile(path, fmt.Appendf(nil, balkingScript, cli.hold, cli.fail, cli.stall, testbed.Program(t, "tofu")), 0o700))
	e := private(t, name, append(args, "--terraform-binary="+path)...).env(t)
	e.apply("Thing", "first", "forProvider: {name: first}").AwaitReady()
	return e, cli
}

// The provider is idle, so it looks for the name while the CLI plans.
func TestALookBesideThePlan(t *testing.T) {
	e, cli := withBalkingCLI(t, sdk)
	e.out.Upsert()
	looked := func(name string) *testbed.Object {
		check.Must(e, os.WriteFile(cli.hold, nil, 0o600))
		o := e.apply("Account", name, "forProvider: {value: mine}")
		o.Eventually("the look", func() error {
			return differ(slices.ContainsFunc(e.out.Calls(outside.Read, ""), func(c outside.Call) bool { return c.Thing.ID == name }), true)
		})
		return o
	}

	e.Log("one whose plan has failed leaves the name free")
	again := looked("again")
	check.Must(e, os.Rename(cli.hold, cli.fail))
	again.Await("Synced=False")
	check.Must(e, os.Remove(cli.fail))
	e.expectSettled(again.AwaitReady(), writes{Creates: 1})

	e.Log("one that has grown old is made again")
	late := looked("late")
	time.Sleep(2 * quiet)
	theirs := e.out.Add(outside.Thing{ID: "late", Name: "late", Value: "precious"})
	check.Must(e, os.Remove(cli.hold))
	e.awaitRefusal(late, "already exists")
	e.expectUntouched(late, theirs)
}

// The intent is stored once the CLI has planned. A Thing cannot be looked for, so one that stayed would need a person.
func TestACreateWhoseCLIStallsAfterItsPlanIsPlannedAgain(t *testing.T) {
	t.Parallel()
	for _, name := range []string{sdk, fwUpjet} {
		t.Run(name, func(t *testing.T) {
			e, cli := withBalkingCLI(t, name)
			check.Must(e, os.WriteFile(cli.stall, nil, 0o600))
			o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
			e.expectSettled(o, writes{Creates: 1})
			for _, event := range o.Events() {
				if strings.Contains(event.Message, "Cannot create") {
					e.Errorf("a create that was never sent is said to have failed: %s", event.Message)
				}
			}
		})
	}
}

func TestADestroyThatWaitsLongIsAnnounced(t *testing.T) {
	e, cli := withBalkingCLI(t, sdk)
	o := e.object("Thing", "first")
	check.Must(e, os.WriteFile(cli.hold, nil, 0o600))
	o.Delete()
	o.Await("Ready=False/Deleting")
	e.expectWrites(o, writes{Creates: 1})
	check.Must(e, os.Remove(cli.hold))
	o.AwaitGone()
}

func writesName(r request) bool {
	return r.subject() == "object" && strings.Contains(r.body, externalName)
}

// The name is written while the resource is read and its connection Secret is made.
func TestNothingIsReadyWithoutItsExternalName(t *testing.T) {
	d, tp := tapped(t, sdk)
	e := d.env(t)
	release := tp.hold(t, writesName)
	o := e.apply("Thing", "a", "writeConnectionSecretToRef: {name: a}, forProvider: {name: a}")
	e.awaitSecret("a", "attribute.token")
	time.Sleep(quiet)
	check.Equal(e, "whether it is Ready", o.Condition("Ready").Status == "True", false)
	release()
	check.Equal(e, "the external name", o.AwaitReady().Annotation(externalName), e.thing(o).ID)
}

func TestAUsersNameThatOvertakesTheProvidersIsRefused(t *testing.T) {
	d, tp := tapped(t, sdk)
	e := d.env(t)
	other := e.out.Add(outside.Thing{Name: "other", Value: "precious"})
	release := tp.hold(t, writesName)
	o := e.apply("Thing", "a", "writeConnectionSecretToRef: {name: a}, forProvider: {name: a}")
	e.awaitSecret("a", "attribute.token")
	o.Annotate(externalName, other.ID)
	release()
	e.contains(o.Await("Accepted=False/InvalidConfiguration").Message, externalName, e.thing(o).ID)
	check.Equal(e, "whether it is Ready", o.Condition("Ready").Status == "True", false)
	e.expectWrites(o, writes{Creates: 1})
	check.Equal(e, "the other thing", e.out.Things("other"), []outside.Thing{other})
}

func TestKillWithOnlyTheNameOrTheSecretWritten(t *testing.T) {
	d, tp := tapped(t, sdk)
	e := d.env(t)
	release := tp.hold(t, func(r request) bool {
		return writesName(r) && strings.HasSuffix(r.path, "/nameless") || r.subject() == "Secret" && strings.Contains(r.body, "secretless")
	})
	nameless := e.apply("Thing", "nameless", "writeConnectionSecretToRef: {name: nameless}, forProvider: {name: nameless}")
	secretless := e.apply("Thing", "secretless", "writeConnectionSecretToRef: {name: secretless}, forProvider: {name: secretless}")
	e.awaitSecret("nameless", "attribute.token")
	secretless.Eventually("its name", func() error { return differ(secretless.Annotation(externalName) != "", true) })
	check.Equal(e, "the name that is held back", nameless.Annotation(externalName), "")
	check.Equal(e, "whether the Secret that is held back exists", e.cluster.Object(e, "v1", "Secret", e.ns, "secretless").Exists(), false)
	d.provider.Kill()
	release()
	d.provider.Start()
	for _, o := range []*testbed.Object{nameless, secretless} {
		check.Equal(e, "the external name", o.AwaitReady().Annotation(externalName), e.thing(o).ID)
		check.Equal(e, "the token", e.awaitSecret(o.Name, "attribute.token"), e.thing(o).Token)
		e.expectSettled(o, writes{Creates: 1})
	}
}
