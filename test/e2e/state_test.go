package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/base64"
	"io"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// stateJSON returns the content of an object's state Secret.
func (e *env) stateJSON(o *testbed.Object) string {
	e.Helper()
	secret := e.state(o)
	r, err := gzip.NewReader(strings.NewReader(e.cluster.Secret(e, secret.Namespace, secret.Name)["state"]))
	check.Must(e, err)
	content, err := io.ReadAll(r)
	check.Must(e, err)
	return string(content)
}

// backUp returns an object as a backup tool keeps it, with no UID and no status.
func backUp(o *testbed.Object) *unstructured.Unstructured {
	u := o.Get()
	u.SetUID("")
	u.SetResourceVersion("")
	u.SetManagedFields(nil)
	delete(u.Object, "status")
	return u
}

func (e *env) restore(backup *unstructured.Unstructured) {
	e.Helper()
	check.Must(e, e.cluster.Client.Create(context.Background(), backup.DeepCopy()))
}

// vanish removes an object without letting the provider act on it.
func (e *env) vanish(o *testbed.Object) {
	e.Helper()
	o.Annotate(paused, "true")
	o.Await("Synced=False/ReconcilePaused")
	o.ForceDelete()
	o.AwaitGone()
}

// settled applies a thing, and waits until the provider has no more to store.
func (e *env) settled(kind, spec string) *testbed.Object {
	e.Helper()
	o := e.apply(kind, "a", spec).AwaitReady()
	e.expectSettled(o, writes{Creates: 1})
	return o
}

func TestStateSecret(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	secret := e.state(o).Get()
	check.Equal(e, "the owners", len(secret.GetOwnerReferences()), 0)
	check.Equal(e, "the format", secret.GetAnnotations()[stateFormat], "1")
	if id := o.Annotation(stateID); id == "" || id != secret.GetAnnotations()[stateID] {
		e.Errorf("the state ID is %q on the object and %q on the Secret", id, secret.GetAnnotations()[stateID])
	}
	e.contains(e.stateJSON(o), e.thing(o).ID, e.thing(o).Token)
}

func TestLostState(t *testing.T) {
	t.Parallel()
	const lost = "Applied=False/StateLost"
	t.Run("waits for the Secret to be restored", func(t *testing.T) {
		e := shared(t, sdk)
		o := e.settled("Thing", "forProvider: {name: a}")
		backup := backUp(e.state(o))
		e.state(o).ForceDelete()
		e.reconcile(o)
		e.contains(o.Await(lost, "Synced=False").Message, backup.GetName(), stateID)
		e.expectSettled(o, writes{Creates: 1})

		e.restore(backup)
		o.AwaitReady()
		e.destroy(o)
	})
	t.Run("or for the state ID to be removed", func(t *testing.T) {
		e := shared(t, fw)
		o := e.settled("Thing", "forProvider: {name: a}")
		e.state(o).ForceDelete()
		e.reconcile(o)
		o.Await(lost)
		o.Annotate(stateID, "")
		e.expectSettled(o.AwaitReady(), writes{Creates: 1})
		e.destroy(o)
	})
	t.Run("does not let a deletion leak the resource", func(t *testing.T) {
		e := shared(t, sdk)
		o := e.settled("Thing", "forProvider: {name: a}")
		backup := backUp(e.state(o))
		e.state(o).ForceDelete()
		e.reconcile(o)
		o.Await(lost)
		o.Delete()
		o.Await(lost)
		e.restore(backup)
		o.AwaitGone()
		check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
	})
	for kind, why := range map[string]string{"Note": "nothing is sensitive", "Account": "the name is bound", "Grant": "an import ID is declared"} {
		t.Run("is imported when "+why, func(t *testing.T) {
			e := shared(t, sdk)
			spec := "forProvider: {name: a}"
			if kind == "Grant" {
				spec = "forProvider: {name: a, zone: east}"
			}
			o := e.settled(kind, spec)
			e.state(o).ForceDelete()
			e.reconcile(o)
			e.awaitEvent(o, "ImportedExternalResource")
			e.expectSettled(o.AwaitReady(), writes{Creates: 1})
			e.destroy(o)
		})
	}
}

func TestUnreadableStateIsLeftAlone(t *testing.T) {
	t.Parallel()
	var notJSON bytes.Buffer
	w := gzip.NewWriter(&notJSON)
	if _, err := io.WriteString(w, `{"truncated`); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	for name, damage := range map[string]string{
		"not gzip":     "data: {state: " + base64.StdEncoding.EncodeToString([]byte("garbage")) + "}",
		"not JSON":     "data: {state: " + base64.StdEncoding.EncodeToString(notJSON.Bytes()) + "}",
		"no key":       "data: {state: null}",
		"newer format": "metadata: {annotations: {" + stateFormat + ": '2'}}",
	} {
		t.Run(name, func(t *testing.T) {
			e := shared(t, sdk)
			o := e.settled("Thing", "forProvider: {name: a}")
			secret := e.state(o)
			good := secret.Field("data.state")
			secret.Patch("%s", damage)
			version := secret.Get().GetResourceVersion()

			e.reconcile(o)
			e.contains(o.Await("Applied=False/StateUnreadable", "Synced=False").Message, secret.Name)
			o.Delete()
			o.Await("Applied=False/StateUnreadable")
			time.Sleep(quiet)
			check.Equal(e, "the Secret's version", secret.Get().GetResourceVersion(), version)
			e.expectWrites(o, writes{Creates: 1})

			secret.Patch("{metadata: {annotations: {%s: '1'}}, data: {state: %s}}", stateFormat, good)
			o.AwaitGone()
			check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
		})
	}
}

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"state object config", "object config state", "config state object"} {
		t.Run(order, func(t *testing.T) {
			e := shared(t, fw)
			o := e.settled("Thing", "writeConnectionSecretToRef: {name: connection}, forProvider: {name: a}")
			e.awaitSecret("connection", "attribute.token")
			config, connection := e.object("ProviderConfig", "default"), e.cluster.Object(e, "v1", "Secret", e.ns, "connection")
			backups := map[string]*unstructured.Unstructured{"object": backUp(o), "state": backUp(e.state(o)), "config": backUp(config)}
			connectionBackup := backUp(connection)

			e.vanish(o)
			e.state(o).ForceDelete()
			config.Delete()
			config.AwaitGone()
			connection.Delete()

			e.restore(connectionBackup) // Its owner reference names a UID that no longer exists.
			for part := range strings.FieldsSeq(order) {
				e.restore(backups[part])
				time.Sleep(quiet)
			}
			o.AwaitReady().Patch("spec: {forProvider: {value: restored}}")
			thing := e.thing(o.AwaitReady())
			check.Equal(e, "the thing", []string{thing.ID, thing.Value}, []string{o.Field("status.atProvider.id"), "restored"})
			check.Equal(e, "the token", e.awaitSecret("connection", "attribute.token"), thing.Token)
			connection.AwaitField("metadata.ownerReferences[0].uid", string(o.Get().GetUID()))
			e.destroy(o)
			e.expectWrites(o, writes{Creates: 1, Updates: 1, Deletes: 1})
		})
	}
}

// An object that can fall back on an import may do so before its state is back.
func TestRestoredStateArrivesAfterAnImport(t *testing.T) {
	e := shared(t, sdk)
	o := e.settled("Account", "forProvider: {value: one}")
	backup := backUp(o)
	e.vanish(o)
	e.state(o).ForceDelete()
	e.restore(backup)
	e.expectSettled(o.AwaitReady(), writes{Creates: 1})
	check.Equal(e, "the state ID, which a late copy of the Secret must still match", o.Annotation(stateID), backup.GetAnnotations()[stateID])
}

func TestStrangerWithTheSameName(t *testing.T) {
	e := shared(t, sdk)
	o := e.settled("Thing", "forProvider: {name: a, value: precious}")
	e.vanish(o)
	state := e.stateJSON(o)

	o = e.apply("Thing", "a", "writeConnectionSecretToRef: {name: connection}, forProvider: {name: a, value: mine}")
	o.Await("Applied=False/StateConflict", "Synced=False")
	e.expectSettled(o, writes{Creates: 1})
	check.Equal(e, "what the stranger observes", o.Field("status.atProvider.id")+e.cluster.Secret(e, e.ns, "connection")["attribute.token"], "")

	o.Delete()
	o.AwaitGone()
	check.Equal(e, "the value", e.thing(o).Value, "precious")
	check.Equal(e, "the old state", e.stateJSON(o), state)
}

func TestCopyOfAnObjectGetsNoHoldOnTheOriginalsState(t *testing.T) {
	e := shared(t, sdk)
	o := e.settled("Note", "forProvider: {name: a}") // A kind that could fall back on an import.
	clone := e.apply("Note", "b", "forProvider: {name: b}", stateID, o.Annotation(stateID), externalName, o.Annotation(externalName))
	e.contains(clone.Await("Applied=False/StateLost").Message, "copy")
	clone.Delete()
	clone.AwaitGone()
	e.thing(o)
	e.expectSettled(o, writes{Creates: 1})
}

func TestStateLargerThanASecret(t *testing.T) {
	// Its Secrets would slow down every test that lists them, and under the race detector it needs a core.
	e := lendAlone(t).start(t, fw, "tofu").env(t)
	// The provider fails any read that does not bring back all of its private data.
	o := e.settled("Setting", "forProvider: {name: a, ballast: 2500000}")
	if n := len(e.states(o)); n < 3 {
		e.Errorf("2.5 MB of random bytes are in %d Secrets", n)
	}
	o.Patch("spec: {forProvider: {text: two}}")
	e.expectSettled(o.AwaitReady(), writes{Creates: 1, Updates: 1})
	o.AwaitReady()
	e.destroy(o)
}

func TestObservationLargerThanAnObject(t *testing.T) {
	e := private(t, sdk).env(t)
	huge := make([]byte, 1_500_000)
	_, _ = rand.Read(huge) // It never fails.
	id := e.out.Add(outside.Thing{Name: "a", Value: base64.StdEncoding.EncodeToString(huge)}).ID
	o := e.apply("Thing", "a", "managementPolicies: [Observe], forProvider: {}", externalName, id)
	o.Await("Ready=True")
	check.Equal(e, "the observed ID", o.Field("status.atProvider.id"), id)
	o.Delete()
	o.AwaitGone()
	e.awaitNoState(o)
}
