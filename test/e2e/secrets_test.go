package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

// Every env fails its test if a planted secret is in a status, an event or the
// provider's log. The tests here give secrets their best chances to get there.

func TestSecretsAreOnlyReferences(t *testing.T) {
	e := shared(t, sdk)
	for _, manifest := range []string{
		e.manifest("Thing", "a", "forProvider: {name: a, password: plain}"),
		e.manifest("Thing", "a", "forProvider: {name: a, keyWo: plain}"),
		"{apiVersion: sdk.m.jetway.io/v1alpha1, kind: ProviderConfig, metadata: {name: a}, spec: {config: {endpoint: x, token: plain}}}",
	} {
		_, err := e.cluster.TryApply(e, e.ns, manifest)
		e.contains(fmt.Sprint(err), "field not declared in schema")
	}
}

func TestMissingSecretIsAwaited(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "forProvider: {name: a, passwordSecretRef: {name: login, key: password}}")
	e.contains(o.Await("ResolvedRefs=False/RefNotFound").Message, "login")
	e.plant("login", "another-key")
	e.reconcile(o)
	o.Await("ResolvedRefs=False/RefNotFound")
	e.expectWrites(o, writes{})

	password := e.plant("login", "password")
	check.Equal(e, "the password", e.thing(o.AwaitReady()).Password, password)

	e.Log("a Secret that goes away blanks nothing")
	e.cluster.Object(e, "v1", "Secret", e.ns, "login").Delete()
	o.Await("ResolvedRefs=False/RefNotFound")
	e.expectSettled(o, writes{Creates: 1})
}

func TestWriteOnlyValues(t *testing.T) {
	bothCLIs(t, []string{sdk, fw}, func(e *env) {
		key := e.plant("keys", "key")
		o := e.apply("Thing", "a", "writeConnectionSecretToRef: {name: connection}, forProvider: {name: a, keyWoSecretRef: {name: keys, key: key}}").AwaitReady()
		check.Equal(e, "the key", e.thing(o).Key, key)

		key = e.plant("keys", "key")
		e.awaitThing(o, "the new key", func(t outside.Thing) bool { return t.Key == key })
		e.expectSettled(o.AwaitReady(), writes{Creates: 1, Updates: 1})
		if stored := e.stateJSON(o) + fmt.Sprint(e.cluster.Secret(e, e.ns, "connection")); strings.Contains(stored, key) {
			e.Error("the write-only value is stored")
		}
	})
}

func TestWriteOnlyVersionSetByTheUser(t *testing.T) {
	e := shared(t, fw)
	e.plant("keys", "key")
	o := e.apply("Thing", "a", "forProvider: {name: a, keyWoVersion: 7, keyWoSecretRef: {name: keys, key: key}}").AwaitReady()
	key := e.plant("keys", "key")
	e.expectSettled(o, writes{Creates: 1})
	o.Patch("spec: {forProvider: {keyWoVersion: 8}}")
	check.Equal(e, "the key", e.thing(o.AwaitReady()).Key, key)
}

func TestRotatedCredentialsGetANewPlugin(t *testing.T) {
	bothProtocols(t, func(e *env) {
		hold := e.out.Inject(outside.Fault{Op: outside.Create, Name: "slow", Hold: true})
		slow := e.apply("Thing", "slow", "forProvider: {name: slow}")
		o := e.apply("Thing", "a", "forProvider: {name: a, value: one}").AwaitReady()
		e.awaitHit(slow, hold)

		e.out.Edit("a", func(t *outside.Thing) { t.Value = "drifted" })
		e.out.RequireToken(e.plant("credentials", "token"))
		e.awaitValue(o, "one") // Only the edit of the Secret can have woken it.

		hold.Lift()
		e.expectWrites(slow.AwaitReady(), writes{Creates: 1})
		plugins := e.out.Calls(outside.Configure, "")
		if len(plugins) < 2 || plugins[0].PID == plugins[len(plugins)-1].PID {
			e.Errorf("want each token in a process of its own; the plugins configured were %d", len(plugins))
		}
	})
}

// leaky fails an update with an error that quotes every secret there is.
func leaky(e *env) {
	password, key, value := e.plant("login", "password"), e.plant("keys", "key"), e.plant("values", "value")
	o := e.apply("Thing", "a", `valuesFrom: [{toFieldPath: value, secretKeyRef: {name: values, key: value}}], forProvider: {name: a,
		passwordSecretRef: {name: login, key: password}, keyWoSecretRef: {name: keys, key: key}}`).AwaitReady()
	thing := e.thing(o)
	check.Equal(e, "the value", thing.Value, value)
	e.planted = append(e.planted, thing.Token)

	e.out.Inject(outside.Fault{Op: outside.Update, Error: fmt.Sprint("refused: ", []string{e.token, password, key, value, thing.Token}, " sorry")})
	o.Patch("spec: {forProvider: {size: 2}}")
	e.contains(o.Await(applyFailed).Message, "refused", "sorry")
	e.contains(e.awaitEvent(o, "Warning"), "refused", "sorry")
}

func TestErrorsAreRedacted(t *testing.T) {
	bothCLIs(t, []string{sdk, fw}, func(e *env) {
		leaky(e)
		if strings.Contains(e.provider.Log(), "chatter:") {
			e.Errorf("the plugin's log is on by default\n%s", e.provider.Tail("chatter:"))
		}
	})
}

func TestPluginLogIsRedacted(t *testing.T) {
	e := private(t, sdk, "--debug").env(t)
	leaky(e)
	e.contains(e.provider.Tail("chatter:"), "chatter: update a with password")
}

func TestRefusedCredentialsAreRedacted(t *testing.T) {
	bothProtocols(t, func(e *env) {
		e.out.RequireToken("another")
		o := e.apply("Thing", "a", "forProvider: {name: a}")
		e.contains(o.Await("Accepted=False/ProviderConfigInvalid", "Synced=False").Message, "is not valid")
		e.secret("credentials", "token", "another")
		o.AwaitReady()
	})
}

func TestSecretThatNeedsEscapingIsRedacted(t *testing.T) {
	e := shared(t, fw)
	first, second := e.plant("first", "part"), e.plant("second", "part")
	password := first + "\n\"<" + second
	e.secret("login", "password", password)
	e.out.Inject(outside.Fault{Op: outside.Create, Error: fmt.Sprintf("refused %q and %s", password, password)})
	o := e.apply("Thing", "a", "forProvider: {name: a, passwordSecretRef: {name: login, key: password}}")
	e.contains(o.Await(applyFailed).Message, "refused")
}

func TestConnectionSecretOfSomeoneElseIsLeftAlone(t *testing.T) {
	e := shared(t, sdk)
	e.secret("precious", "key", "value")
	o := e.apply("Thing", "a", "writeConnectionSecretToRef: {name: precious}, forProvider: {name: a}")
	e.contains(o.Await("Synced=False").Message, "precious")
	e.destroy(o)
	check.Equal(e, "the Secret", e.cluster.Secret(e, e.ns, "precious"), map[string]string{"key": "value"})
}

// The provider's watch of Secrets leaves out those with this label, so it takes this one for absent.
func TestConnectionSecretThatNoWatchShowsIsLeftAlone(t *testing.T) {
	e := shared(t, sdk)
	e.cluster.Apply(e, e.ns, `{apiVersion: v1, kind: Secret, metadata: {name: precious, labels: {jetway.io/state: another}},
  type: connection.crossplane.io/v1alpha1, stringData: {key: value}}`)
	o := e.settled("Thing", "forProvider: {name: a}")
	o.Patch("spec: {writeConnectionSecretToRef: {name: precious}}")
	e.contains(o.Await(notPermitted).Message, "precious is reserved")
	e.destroy(o)
	check.Equal(e, "the Secret", e.cluster.Secret(e, e.ns, "precious"), map[string]string{"key": "value"})
}

func TestWriteOnlyValueUnderInitProviderIsSentOnce(t *testing.T) {
	e := shared(t, sdk)
	key := e.plant("keys", "key")
	o := e.apply("Thing", "a", "initProvider: {keyWoSecretRef: {name: keys, key: key}}, forProvider: {name: a}").AwaitReady()
	e.plant("keys", "key")
	e.expectSettled(o, writes{Creates: 1})
	check.Equal(e, "the key", e.thing(o).Key, key)
}

func TestCredentialInAnAttributeStaysOutOfStatus(t *testing.T) {
	e := shared(t, sdk)
	id := e.out.Add(outside.Thing{Name: "a", Value: "https://example.com/?token=" + e.token}).ID
	o := e.apply("Thing", "a", "managementPolicies: [Observe], forProvider: {}", externalName, id)
	o.Await("Ready=True")
	check.Equal(e, "the observed name and value", o.Field("status.atProvider.name")+o.Field("status.atProvider.value"), "a")
}
