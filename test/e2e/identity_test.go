package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A Volume has a resource identity that follows from its name, and no rule in jetway.yaml.

func TestIdentityGuardsACreate(t *testing.T) {
	bothProtocols(t, func(e *env) {
		e.out.Upsert()
		theirs := e.out.Add(outside.Thing{ID: "taken", Name: "taken", Value: "precious"})
		o := e.apply("Volume", "taken", "forProvider: {name: taken, value: mine}")
		e.expectOriginals(e.apply("Volume", "free", "forProvider: {name: free}"))
		e.awaitRefusal(o, "already exists")
		e.expectUntouched(o, theirs)
	})
}

func TestIdentityRecoversAnInterruptedCreate(t *testing.T) {
	bothProtocols(t, func(e *env) {
		fault := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Error: "nil map", Panic: true})
		o := e.apply("Volume", "a", "forProvider: {name: a}")
		e.awaitHit(o, fault)
		e.expectOriginals(o)
		e.destroy(o)
	})
}

// SDKv2 does not say that it is SDKv2 when a failed apply leaves no identity.
func TestFailedApplyWithoutAnIdentityStillSendsItsPassword(t *testing.T) {
	e := shared(t, sdk)
	password := e.plant("login", "password")
	fault := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Hold: true, Error: "cannot set the password"})
	o := e.apply("Volume", "a", "forProvider: {name: a, passwordSecretRef: {name: login, key: password}}")
	e.awaitHit(o, fault)
	e.out.Edit("a", func(t *outside.Thing) { t.Password = "" })
	fault.Lift()
	check.Equal(e, "the password", e.thing(o.AwaitReady()).Password, password)
	e.expectWrites(o, writes{Creates: 1, Updates: 1})

	e.Log("and so does a failed update")
	e.out.Inject(outside.Fault{Op: outside.Update, Error: "cannot set the password", Times: 1})
	password = e.plant("login", "password")
	e.awaitThing(o, "the new password", func(t outside.Thing) bool { return t.Password == password })
	e.expectWrites(o.AwaitReady(), writes{Creates: 1, Updates: 3})
}

// dropIdentity makes a paused object's state look as if it were from before its type had an identity.
func (e *env) dropIdentity(o *testbed.Object) {
	e.Helper()
	var record, instance map[string]json.RawMessage
	check.Must(e, json.Unmarshal([]byte(e.stateJSON(o)), &record))
	check.Must(e, json.Unmarshal(record["instance"], &instance))
	e.contains(string(instance["identity"]), o.Name)
	delete(instance, "identity")
	var err error
	record["instance"], err = json.Marshal(instance)
	check.Must(e, err)

	var state bytes.Buffer
	w := gzip.NewWriter(&state)
	check.Must(e, json.NewEncoder(w).Encode(record))
	check.Must(e, w.Close())
	e.state(o).Patch("data: {state: %s}", base64.StdEncoding.EncodeToString(state.Bytes()))
}

// The framework fails a read that ends with no identity, even one that finds nothing.
func TestGoneResourceWithoutAStoredIdentity(t *testing.T) {
	gone := func(e *env) *testbed.Object {
		o := e.settled("Volume", "forProvider: {name: a, value: one}")
		o.Annotate(paused, "true")
		o.Await("Synced=False/ReconcilePaused")
		e.dropIdentity(o)
		e.out.Remove("a")
		return o
	}
	t.Parallel()
	t.Run("is created again", func(t *testing.T) {
		e := shared(t, fw)
		o := gone(e)
		o.Annotate(paused, "")
		e.awaitValue(o, "one")
		e.expectWrites(o.AwaitReady(), writes{Creates: 2})
	})
	t.Run("can be deleted", func(t *testing.T) {
		e := shared(t, fw)
		o := gone(e)
		o.Delete()
		o.Annotate(paused, "")
		o.AwaitGone()
		e.awaitNoState(o)
		e.expectWrites(o, writes{Creates: 1})
	})
}
