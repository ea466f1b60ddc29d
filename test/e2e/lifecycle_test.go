package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

func TestLifecycle(t *testing.T) {
	bothCLIs(t, []string{sdk, fw}, func(e *env) {
		password := e.plant("login", "password")
		o := e.apply("Thing", "a", `writeConnectionSecretToRef: {name: connection},
			forProvider: {name: a, value: one, tags: {env: dev}, passwordSecretRef: {name: login, key: password}}`)

		e.Log("create")
		o.AwaitReady().Await("Accepted=True/Accepted", "ResolvedRefs=True/ResolvedRefs", "Applied=True/Applied", "Drifted=False/NoDrift")
		thing := e.thing(o)
		e.planted = append(e.planted, thing.Token)
		check.Equal(e, "the thing", []string{thing.Value, thing.Tags["env"], thing.Password}, []string{"one", "dev", password})
		check.Equal(e, "the external name", o.Annotation(externalName), thing.ID)
		check.Equal(e, "the observed ID", o.Field("status.atProvider.id"), thing.ID)
		check.Equal(e, "the observed size", o.Field("status.atProvider.size"), "1")
		check.Equal(e, "the published token", e.awaitSecret("connection", "attribute.token"), thing.Token)
		e.awaitEvent(o, "CreatedExternalResource")

		e.Log("update, and clear a field by removing it")
		o.Patch("spec: {forProvider: {value: two, tags: null}}")
		o.AwaitReady()
		check.Equal(e, "the value", e.thing(o).Value, "two")
		check.Equal(e, "the number of tags", len(e.thing(o).Tags), 0)
		check.Equal(e, "the observed value", o.Field("status.atProvider.value"), "two")
		e.awaitEvent(o, "UpdatedExternalResource")

		e.Log("repair drift")
		o.Annotate(pollInterval, "1s")
		e.out.Edit("a", func(t *outside.Thing) { t.Value = "drifted" })
		e.awaitValue(o, "two")
		o.Await("Applied=True", "Drifted=False")

		e.Log("recreate what was deleted from outside")
		e.out.Remove("a")
		e.awaitValue(o, "two")
		again := e.thing(o)
		o.AwaitField("metadata.annotations["+externalName+"]", again.ID)
		o.Eventually("the new token to be published", func() error {
			return differ(e.cluster.Secret(e, e.ns, "connection")["attribute.token"], again.Token)
		})
		check.Equal(e, "the generation, which any write to the spec would raise", o.AwaitReady().Get().GetGeneration(), 2)

		e.Log("delete")
		e.destroy(o)
		e.cluster.Object(e, "v1", "Secret", e.ns, "connection").AwaitGone()
		e.awaitEvent(o, "DeletedExternalResource")
		e.expectWrites(o, writes{Creates: 2, Updates: 2, Deletes: 1})
	})
}

func TestTextStaysText(t *testing.T) {
	bothCLIs(t, []string{sdk, fw}, func(e *env) {
		const text = `${file("x")} %{ if true }y%{ endif } $${z} %%{w} $$ %% \ "é" <&>` + "\n$"
		e.secret("login", "password", text+"!")
		o := e.apply("Thing", "a", fmt.Sprintf(`forProvider: {name: a, value: %[1]q, tags: {%[1]q: %[1]q, "//": slashes},
			passwordSecretRef: {name: login, key: password}}`, text)).AwaitReady()
		thing := e.thing(o)
		check.Equal(e, "the value", thing.Value, text)
		check.Equal(e, "the tags", thing.Tags, map[string]string{text: text, "//": "slashes"})
		check.Equal(e, "the password", thing.Password, text+"!")
		e.expectSettled(o, writes{Creates: 1})
	})
}

func TestInvalidSpecNamesTheField(t *testing.T) {
	bothCLIs(t, []string{sdk, fw}, func(e *env) {
		o := e.apply("Thing", "a", "forProvider: {name: a, scaling: {replicas: -1}}")
		c := o.Await("Accepted=False/InvalidConfiguration", "Synced=False")
		e.contains(c.Message, "spec.forProvider.scaling.replicas", "at least (0)")
		e.expectWrites(o, writes{})

		o.Patch("spec: {forProvider: {scaling: {replicas: 2}}}")
		o.AwaitReady().Await("Accepted=True")
		check.Equal(e, "the scaling", e.thing(o).Scaling, &outside.Scaling{Replicas: 2})
	})
}

func TestRequiredFieldIsEnforcedAtAdmission(t *testing.T) {
	e := shared(t, sdk)
	_, err := e.cluster.TryApply(e, e.ns, e.manifest("Thing", "a", "forProvider: {value: x}"))
	e.contains(fmt.Sprint(err), "name", "required")
}

func TestSlowCreateRunsInTheBackground(t *testing.T) {
	bothProtocols(t, func(e *env) {
		hold := e.out.Inject(outside.Fault{Op: outside.Create, Name: "slow", Hold: true})
		o := e.apply("Thing", "slow", "forProvider: {name: slow}")
		e.awaitHit(o, hold)
		o.Await("Applied=False/InProgress", "Ready=False")

		e.Log("other resources go on")
		e.apply("Thing", "quick", "forProvider: {name: quick}").AwaitReady()

		e.Log("the object changes all the while")
		o.Patch("spec: {forProvider: {value: later}}")
		for i := range 30 {
			o.Patch("metadata: {labels: {edit: %q}}", strconv.Itoa(i))
			if i == 20 {
				hold.Lift()
			}
			time.Sleep(100 * time.Millisecond)
		}
		o.AwaitReady()
		check.Equal(e, "the external name", o.Annotation(externalName), e.thing(o).ID)
		check.Equal(e, "the value", e.thing(o).Value, "later")
		e.expectSettled(o, writes{Creates: 1, Updates: 1})
	})
}

func TestCreateMayOutlastAReconcileTimeout(t *testing.T) {
	t.Parallel()
	e := sharedDeployment("tofu")(sdk).env(t) // It only waits, so it takes no slot.
	hold := e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	o := e.apply("Thing", "a", "forProvider: {name: a}")
	e.awaitHit(o, hold)
	time.Sleep(70 * time.Second) // Crossplane's own reconciler gives up on a call after a minute.
	hold.Lift()
	e.expectWrites(o.AwaitReady(), writes{Creates: 1})
}

func TestTimeoutsAreSetPerObject(t *testing.T) {
	e := shared(t, sdk)
	e.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	o := e.apply("Thing", "a", "forProvider: {name: a, timeouts: {create: 1s}}")
	e.contains(o.Await("Applied=False/ApplyFailed").Message, "deadline exceeded")
}

func TestDeleteWaitsForARunningCreate(t *testing.T) {
	e := shared(t, fw)
	hold := e.out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Hold: true})
	o := e.apply("Thing", "a", "forProvider: {name: a}")
	e.awaitHit(o, hold)
	o.Delete()
	time.Sleep(quiet)
	check.Equal(e, "whether the object exists", o.Exists(), true)
	hold.Lift()
	o.AwaitGone()
	check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
}

func TestDeleteNeedsOnlyTheState(t *testing.T) {
	e := shared(t, sdk)
	e.plant("login", "password")
	o := e.apply("Thing", "a", "forProvider: {name: a, passwordSecretRef: {name: login, key: password}}").AwaitReady()
	e.cluster.Object(e, "v1", "Secret", e.ns, "login").Delete()
	o.Patch("spec: {forProvider: {size: -1}}")
	o.Await("Synced=False")
	e.destroy(o)
}

func TestDeleteOfWhatIsAlreadyGone(t *testing.T) {
	e := shared(t, fw)
	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	e.reconcile(o)
	o.Annotate(paused, "true")
	o.Await("Synced=False/ReconcilePaused")
	e.out.Remove("a")
	o.Delete()
	o.Annotate(paused, "")
	o.AwaitGone()
	check.Equal(e, "creates", e.writes(o).Creates, 1)
}

func TestUnsetComputedFieldsFollowTheOutside(t *testing.T) {
	bothProtocols(t, func(e *env) {
		o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
		spec := o.Field("spec")
		e.out.Edit("a", func(t *outside.Thing) { t.Size = new(int64(7)) })
		e.poll(o, 3)
		o.AwaitField("status.atProvider.size", "7")
		o.Await("Synced=True", "Drifted=False")
		check.Equal(e, "the spec", o.Field("spec"), spec)
		e.expectWrites(o, writes{Creates: 1})
	})
}

func TestSteadyPollsAreQuiet(t *testing.T) {
	bothProtocols(t, func(e *env) {
		o := e.apply("Thing", "a", "forProvider: {name: a, tags: {x: z}}", pollInterval, "1s").AwaitReady()
		reads := func(n int) {
			want := len(e.out.Calls(outside.Read, "a")) + n
			o.Eventually("polls", func() error { return differ(len(e.out.Calls(outside.Read, "a")) >= want, true) })
		}
		versions := func() []string {
			return []string{o.Get().GetResourceVersion(), e.state(o).Get().GetResourceVersion()}
		}
		reads(4)
		before := versions()
		reads(4)
		check.Equal(e, "the versions of the object and its state", versions(), before)
		check.Equal(e, "the number of events", len(o.Events()), 1)
		check.Equal(e, "the times that the plugin was configured", len(e.out.Calls(outside.Configure, "")), 1)
	})
}

func TestReconcileOnRequest(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "forProvider: {name: a, value: one}").AwaitReady()
	e.expectSettled(o, writes{Creates: 1})
	e.out.Edit("a", func(t *outside.Thing) { t.Value = "drifted" })
	time.Sleep(quiet)
	check.Equal(e, "the value before the next poll", e.thing(o).Value, "drifted")
	e.reconcile(o)
	e.awaitValue(o, "one")
}

func TestNotConverging(t *testing.T) {
	e := shared(t, sdk)
	e.out.Normalise(func(t *outside.Thing) { t.Value = strings.ToLower(t.Value) })
	o := e.apply("Thing", "a", "forProvider: {name: a, value: UPPER}", pollInterval, "1s")
	e.contains(o.Await("Applied=False/NotConverging", "Synced=False").Message, "value")

	before := e.writes(o).Updates
	time.Sleep(15 * time.Second)
	if updates := e.writes(o).Updates - before; updates > 3 {
		e.Errorf("%d more updates in 15 polls; want a back-off", updates)
	}

	o.Patch("spec: {forProvider: {value: upper}}")
	o.AwaitReady()
}

func TestLookup(t *testing.T) {
	bothCLIs(t, []string{sdk, fw}, func(e *env) {
		o := e.apply("ThingLookup", "a", "forProvider: {name: a}")
		e.contains(o.Await("Synced=False").Message, "no thing is named a")

		thing := e.out.Add(outside.Thing{Name: "a", Value: "one"})
		o.Annotate(pollInterval, "1s")
		o.Await("Ready=True", "Synced=True")
		check.Equal(e, "the ID", o.Field("status.atProvider.id"), thing.ID)
		e.out.Edit("a", func(t *outside.Thing) { t.Value = "two" })
		o.AwaitField("status.atProvider.value", "two")

		o.Delete()
		o.AwaitGone()
		e.expectWrites(o, writes{})
	})
}

func TestClusterScopedKinds(t *testing.T) {
	e := shared(t, sdk)
	e.applyYAML(`{apiVersion: sdk.jetway.io/v1alpha1, kind: ProviderConfig, metadata: {name: %s}, spec: {
		config: {endpoint: %q, tokenSecretRef: {namespace: %[1]s, name: credentials, key: token}}}}`, e.ns, e.endpoint)
	for policy, left := range map[string]int{"Delete": 0, "Orphan": 1} {
		name := e.ns + "-" + strings.ToLower(policy)
		o := e.applyYAML(`{apiVersion: sdk.jetway.io/v1alpha1, kind: Thing, metadata: {name: %s}, spec: {deletionPolicy: %s,
			providerConfigRef: {name: %s}, writeConnectionSecretToRef: {namespace: %[3]s, name: %[1]s}, forProvider: {name: %[1]s}}}`,
			name, policy, e.ns).AwaitReady()
		check.Equal(e, "the published token", e.awaitSecret(name, "attribute.token"), e.thing(o).Token)
		o.Delete()
		o.AwaitGone()
		check.Equal(e, "things left after "+policy, len(e.out.Things(name)), left)
	}
}
