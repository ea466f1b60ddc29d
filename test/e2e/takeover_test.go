package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func TestTakeoverWritesNothing(t *testing.T) {
	e := shared(t, peer)
	password, writeOnly := e.plant("password", "value"), e.plant("wo", "value")
	tags := map[string]string{"crossplane-kind": "account.peer.example.org", "crossplane-name": "a", "crossplane-providerconfig": "earlier"}
	e.out.Add(outside.Thing{ID: "a", Name: "a", Password: password, Key: writeOnly, Tags: tags})
	e.out.Add(outside.Thing{ID: "untagged", Name: "untagged"})
	e.out.Add(outside.Thing{ID: "east:alias/x", Name: "alias/x", Zone: "east"})
	queue := e.out.Add(outside.Thing{Name: "queue"})
	made := e.out.Add(outside.Thing{Name: "k", Zone: "gone", Tags: tags})

	// Its late-initialized values conflict, and one is not valid. A GitOps tool has taken the tags out of its spec.
	account := e.inherit("Account", "a", `forProvider: {size: 1, sizeText: "1", tier: legacy, passwordSecretRef: {name: password, key: value},
		keyWoSecretRef: {name: wo, key: value}}`, available(`id: a, size: 1, sizeText: "1", tier: legacy`), createdAs("a")...)
	key := e.leave("Key", "k", "forProvider: {name: k, account: gone, accountRef: {name: gone}}, writeConnectionSecretToRef: {name: out}",
		available("id: %q, name: k, account: gone", made.ID), createdAs(made.ID)...)
	published := map[string]string{"attribute.token": made.Token, "attribute.codes.0": "first-code", "attribute.header.auth": "the-header", "attribute.unknown": "kept", "url": "kept too"}
	var data []string
	for name, value := range published {
		data = append(data, fmt.Sprintf("%s: %q", name, value))
	}
	e.publishAs(key, "out", strings.Join(data, ", "))
	objects := []*testbed.Object{
		account, e.resume(key),
		e.inherit("Account", "untagged", "forProvider: {}", available("id: untagged"), externalName, "untagged"),
		e.inherit("Account", "observer", "managementPolicies: [Observe], forProvider: {}", available("id: a"), externalName, "a"),
		e.inherit("Alias", "restored", "forProvider: {zone: east}", "", createdAs("x")...),
		e.inherit("Queue", "q", "forProvider: {}", available("id: %q", queue.ID), createdAs("spelled/by/code")...),
	}
	for _, o := range objects {
		o.AwaitReady()
		e.awaitEvent(o, "TookOverExternalResource")
		if conditions := o.Field("status.conditions"); strings.Contains(conditions, "AsyncOperation") {
			e.Errorf("%s still has a condition of Upjet's: %s", o, conditions)
		}
	}
	e.expectNoWrites(objects...)
	for i, name := range []string{"a", made.ID, "untagged", "a", "x", "spelled/by/code"} {
		check.Equal(e, "the external name", objects[i].AwaitReady().Annotation(externalName), name)
		check.Equal(e, "the plan", objects[i].Field("status.plan"), "")
	}
	check.Equal(e, "the connection Secret", e.cluster.Secret(e, e.ns, "out"), published)
	check.Equal(e, "a companion that Upjet would remove", account.Field("status.atProvider.keyWoVersion"), "")

	e.Log("the state has the secrets")
	key.Patch("spec: {writeConnectionSecretToRef: {name: again}}")
	key.AwaitReady()
	check.Equal(e, "a new connection Secret", e.cluster.Secret(e, e.ns, "again"),
		map[string]string{"attribute.token": made.Token, "attribute.codes.0": "first-code", "attribute.header.auth": "the-header"})

	e.Log("an edit is applied, and keeps the tags")
	rotated := e.plant("wo", "value")
	e.awaitThing(account, "the new write-only value", func(t outside.Thing) bool { return t.Key == rotated })
	account.Patch("spec: {forProvider: {value: edited}}")
	e.awaitValue(account.AwaitReady(), "edited")
	check.Equal(e, "the tags", e.thing(account).Tags, tags)

	e.Log("a value that is newly invalid is refused")
	account.Patch("spec: {forProvider: {tier: tin}}")
	if message := account.Await("Accepted=False/InvalidConfiguration").Message; !strings.Contains(message, "tier") || strings.Contains(message, "conflicts") {
		e.Errorf("the message is not about the tier alone: %s", message)
	}
}

func TestTakeoverOnTheFramework(t *testing.T) {
	e := shared(t, fwUpjet)
	password := e.plant("password", "value")
	var objects []*testbed.Object
	for _, kind := range []string{"Thing", "Volume"} {
		name := strings.ToLower(kind)
		made := e.out.Add(outside.Thing{Name: name, Size: new(int64(-1)), Password: password, Scaling: &outside.Scaling{Replicas: 2}})
		values := "name: " + name + ", size: -1, scaling: {replicas: 2}"
		o := e.leave(kind, name, "forProvider: {"+values+", passwordSecretRef: {name: password, key: value}}, writeConnectionSecretToRef: {name: "+name+"}",
			available("id: %q, %s", made.ID, values), createdAs(made.ID)...)
		e.publishAs(o, name, "attribute.token: "+made.Token)
		objects = append(objects, e.resume(o).AwaitReady())
		check.Equal(e, "the connection Secret", e.cluster.Secret(e, e.ns, name), map[string]string{"attribute.token": made.Token, "attribute.password": password})
	}
	e.expectNoWrites(objects...)
}

func TestTakeoverFollowsAnEditedExternalName(t *testing.T) {
	e := shared(t, peer)
	before, after := e.out.Add(outside.Thing{Name: "twin"}), e.out.Add(outside.Thing{Name: "twin"})
	o := e.inherit("Key", "k", "forProvider: {name: twin}", available("id: %q, name: twin", before.ID), createdAs(after.ID)...).AwaitReady()
	check.Equal(e, "the ID", o.Field("status.atProvider.id"), after.ID)
	o.Delete()
	o.AwaitGone()
	check.Equal(e, "what is left", e.out.Things("twin"), []outside.Thing{before})
}

func TestTakeoverOutlastsAFailedStart(t *testing.T) {
	e := shared(t, peer)
	e.out.Add(outside.Thing{ID: "a", Name: "a", Value: "old"})
	// Upjet has adopted it, and a restore has lost its status, so only the finalizer tells.
	o := e.leave("Account", "a", "forProvider: {value: new}", "", externalName, "a")
	key := state.Key{Group: o.GVK.Group, Kind: "Account", Namespace: e.ns, Name: "a"}
	obstacle := e.cluster.Apply(e, testbed.ProviderNamespace, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, labels: {%s: %s}, annotations: {%s: %q}}}",
		key.SecretName(), stateLabel, peer, stateOf, key))
	e.resume(o).Await("Applied=False/StateUnreadable")
	obstacle.Delete()
	e.reconcile(o)
	o.Await("Applied=False/ApprovalRequired")
	e.expectNoWrites(o)
}

func TestAFirstPlanIsHeld(t *testing.T) {
	d := private(t, peer, "--skip-default-tags")
	e := d.env(t)
	e.plant("password", "value")
	for _, name := range []string{"edited", "rotated"} {
		e.out.Add(outside.Thing{ID: name, Name: name, Value: "old", Tags: map[string]string{"crossplane-name": name}})
	}
	edited := e.inherit("Account", "edited", "forProvider: {value: new}", available("id: edited, value: old"), createdAs("edited")...)
	rotated := e.leave("Account", "rotated", "forProvider: {value: old, passwordSecretRef: {name: password, key: value}}, writeConnectionSecretToRef: {name: out}",
		available("id: rotated, value: old"), createdAs("rotated")...)
	e.publishAs(rotated, "out", "attribute.password: the-one-before")
	e.contains(e.resume(rotated).Await("Applied=False/ApprovalRequired", "Ready=True").Message, "Upjet", "password")
	edited.Await("Applied=False/ApprovalRequired", "Ready=True")
	check.Equal(e, "the changes", edited.Field("status.plan.changes"), `[{"after":"new","before":"old","forcesReplacement":false,"path":"value"}]`)

	d.provider.Kill()
	d.provider.Start()
	edited.Patch("spec: {forProvider: {value: newer}}")
	edited.Await("Applied=False/ApprovalRequired", "Ready=True")
	e.expectNoWrites(edited, rotated)

	edited.Annotate(approve, edited.Field("status.plan.id"))
	e.awaitValue(edited.AwaitReady(), "newer")
	edited.Patch("spec: {forProvider: {value: newest}}")
	e.awaitValue(edited.AwaitReady(), "newest")
	check.Equal(e, "the tags", e.thing(edited).Tags, map[string]string{"crossplane-name": "edited"})

	e.Log("the flag turns owner tags off")
	check.Equal(e, "the tags of a new resource", len(e.thing(e.apply("Account", "new", "forProvider: {}").AwaitReady()).Tags), 0)
}

func TestUpjetsCreatesAreNotRepeated(t *testing.T) {
	e := shared(t, peer)
	e.out.Add(outside.Thing{ID: "landed", Name: "landed"})
	lost := e.out.Add(outside.Thing{Name: "running"})
	landed := e.inherit("Account", "landed", "forProvider: {}", creating, externalName, "landed", createPending, yesterday)
	pending := e.inherit("Account", "pending", "forProvider: {}", "", externalName, "pending", createPending, yesterday, createFailed, lastWeek)
	running := e.inherit("Key", "running", "forProvider: {name: running}", creating, createPending, yesterday, createSucceeded, yesterday)
	failed := e.inherit("Key", "failed", "forProvider: {name: failed}", creating, createPending, yesterday, createFailed, yesterday)

	check.Equal(e, "the mark of a create that has landed", landed.AwaitReady().Annotation(createPending), "")
	message := pending.Await("Applied=False/CreateOutcomeUnknown").Message
	running.Await("Applied=False/CreateOutcomeUnknown")
	failed.Await("Applied=False/ApprovalRequired")
	e.expectNoWrites(landed, pending, running, failed)
	check.Equal(e, "the mark of one that is unknown", pending.Annotation(createPending), yesterday)

	running.Annotate(externalName, lost.ID)
	pending.Annotate(retryCreate, regexp.MustCompile(retryCreate + `=(\w+)`).FindStringSubmatch(message)[1])
	failed.Annotate(approve, failed.Field("status.plan.id"))
	e.expectWrites(running.AwaitReady(), writes{})
	e.expectWrites(pending.AwaitReady(), writes{Creates: 1})
	e.expectWrites(failed.AwaitReady(), writes{Creates: 1})
	check.Equal(e, "the mark once it is made", pending.Annotation(createPending), "")
}

func TestAnAbsenceAtTakeoverIsDoubted(t *testing.T) {
	e := shared(t, peer)
	made := e.out.Add(outside.Thing{Name: "k"})
	fault := e.out.Inject(outside.Fault{Op: outside.Read, Blank: true})
	key := e.leave("Key", "k", "forProvider: {name: k}, writeConnectionSecretToRef: {name: out}", available("id: %q, name: k", made.ID), createdAs(made.ID)...)
	e.publishAs(key, "out", "attribute.token: "+made.Token)
	e.contains(e.resume(key).Await("Applied=False/InProgress", "Ready=True").Message, "is not found")
	fault.Lift()
	check.Equal(e, "the ID", key.AwaitReady().Field("status.atProvider.id"), made.ID)
	check.Equal(e, "the token", e.cluster.Secret(e, e.ns, "out")["attribute.token"], made.Token)

	gone := e.inherit("Key", "gone", "forProvider: {name: gone}", available("id: '404', name: gone"), createdAs("404")...)
	gone.Await("Applied=False/ApprovalRequired")
	e.expectNoWrites(key, gone)
	gone.Annotate(approve, gone.Field("status.plan.id"))
	check.Equal(e, "the new external name", gone.AwaitReady().Annotation(externalName), e.thing(gone).ID)
}

func TestDeletionsThatUpjetHasBegun(t *testing.T) {
	e := shared(t, peer)
	e.witness()
	for name, policies := range map[string]string{"destroyed": "['*']", "kept": "[Observe, Create, Update]", "gone": "['*']"} {
		if name != "gone" {
			e.out.Add(outside.Thing{ID: name, Name: name})
		}
		// The Secret of its spec has gone already.
		o := e.leave("Account", name, "managementPolicies: "+policies+", forProvider: {passwordSecretRef: {name: none, key: value}}", "", createdAs(name)...)
		o.Annotate("jetway.io/state-namespace", testbed.ProviderNamespace) // It has been here before, and got no state.
		o.Delete()
		e.rewrite(o, fmt.Sprintf("{atProvider: {id: %s}, conditions: [%s]}", name, condition("Ready", "False", "Deleting", yesterday)))
		e.resume(o).AwaitGone()
		e.awaitNoState(o)
	}
	check.Equal(e, "deletes", len(e.out.Calls(outside.Delete, "")), 1)
	check.Equal(e, "what is left", []int{len(e.out.Things("destroyed")), len(e.out.Things("kept"))}, []int{0, 1})
}

func TestComingForwardAgain(t *testing.T) {
	e := shared(t, peer)
	e.plant("password", "value")
	changed := e.apply("Account", "changed", "forProvider: {passwordSecretRef: {name: password, key: value}}")
	untouched := e.apply("Key", "untouched", "forProvider: {name: untouched}")
	remade := e.apply("Key", "remade", "forProvider: {name: remade}, writeConnectionSecretToRef: {name: out}")
	reborn := e.apply("Key", "reborn", "forProvider: {name: reborn}")
	for _, o := range []*testbed.Object{changed, untouched, remade, reborn} {
		o.AwaitReady()
	}

	e.Log("Upjet rotates a password, creates a resource again, and has an object deleted and applied anew")
	e.rewrite(changed, available("id: changed"))
	e.plant("password", "value")
	e.rewrite(untouched, available("id: %q, name: untouched", e.thing(untouched).ID))

	e.rewrite(remade, "")
	e.out.Remove("remade")
	second := e.out.Add(outside.Thing{Name: "remade"})
	now := time.Now().UTC().Format(time.RFC3339)
	remade.Patch("metadata: {annotations: {%s: %q, %s: %q, %s: %[4]q}}", externalName, second.ID, createPending, now, createSucceeded)
	e.publishAs(remade, "out", "attribute.token: "+second.Token)
	e.rewrite(remade, available("id: %q, name: remade", second.ID))

	e.rewrite(reborn, "")
	reborn.ForceDelete()
	e.out.Remove("reborn")
	third := e.out.Add(outside.Thing{Name: "reborn"})
	reborn = e.leave("Key", "reborn", "forProvider: {name: reborn}", available("id: %q, name: reborn", third.ID), createdAs(third.ID)...)

	for _, o := range []*testbed.Object{changed, untouched, remade, reborn} {
		e.reconcile(e.resume(o).AwaitReady())
		e.expectWrites(o.AwaitReady(), writes{Creates: 1})
		check.Equal(e, "the ID of "+o.Name, o.Field("status.atProvider.id"), e.thing(o).ID)
		check.Equal(e, "the external name of "+o.Name, o.Annotation(externalName), e.thing(o).ID)
	}
	check.Equal(e, "the new token", e.cluster.Secret(e, e.ns, "out")["attribute.token"], second.Token)
	untouched.Patch("spec: {writeConnectionSecretToRef: {name: late}}")
	check.Equal(e, "a token that only the state had", e.awaitSecret("late", "attribute.token"), e.thing(untouched).Token)
	e.destroy(remade)
}
