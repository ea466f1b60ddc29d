package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const notSent = "Applied=False/WriteOnlyNotSent"

// awaitDocument waits for the configuration that is to reach the provider, and for the object to be in sync.
func (e *env) awaitDocument(o *testbed.Object, format string, args ...any) {
	e.Helper()
	want := e.canonical(fmt.Sprintf(format, args...))
	e.awaitThing(o, want, func(t outside.Thing) bool { return e.canonical(string(t.Document)) == want })
	o.AwaitReady()
}

// notedAsSent returns what the state says of the write-only values.
func (e *env) notedAsSent(o *testbed.Object) string {
	e.Helper()
	var record struct{ WriteOnly json.RawMessage }
	check.Must(e, json.Unmarshal([]byte(e.stateJSON(o)), &record))
	return string(record.WriteOnly)
}

func TestWriteOnlyCompanions(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ spec, document string }{
		"a revision":           {"keyWoSecretRef: %s", "key_wo: %q, key_wo_revision: %d"},
		"on another stem":      {"client: {secretWoSecretRef: %s}", `client: {secret_wo: %q, credentials_wo_version: "%d"}`},
		"outside the block":    {"secure: {tokenSecretRef: %s}", "secure: {token: %q}, secure_version: %d"},
		"named in jetway.yaml": {"seedSecretRef: %s", "seed: %q, rotation: %d"},
	} {
		t.Run(name, func(t *testing.T) {
			e := shared(t, fw)
			value := e.plant("values", "value")
			o := e.apply("Login", "a", "forProvider: {name: a, "+fmt.Sprintf(c.spec, "{name: values, key: value}")+"}").AwaitReady()
			e.awaitDocument(o, "{name: a, "+c.document+"}", value, 1)
			for _, version := range []int{2, 3} {
				e.awaitDocument(o, "{name: a, "+c.document+"}", e.plant("values", "value"), version)
			}
			e.expectSettled(o, writes{Creates: 1, Updates: 2})
		})
	}
}

func TestWriteOnlyValuesThatShareACompanion(t *testing.T) {
	const document = `{name: a, client: {id_wo: %q, secret_wo: %q, credentials_wo_version: "%d"}}`
	e := shared(t, fw)
	id, secret := e.plant("id", "value"), e.plant("secret", "value")
	o := e.apply("Login", "a", "forProvider: {name: a, client: {idWoSecretRef: {name: id, key: value}, secretWoSecretRef: {name: secret, key: value}}}").AwaitReady()
	e.awaitDocument(o, document, id, secret, 1)
	secret = e.plant("secret", "value")
	e.awaitDocument(o, document, id, secret, 2)
	id = e.plant("id", "value")
	e.awaitDocument(o, document, id, secret, 3)
	e.expectSettled(o, writes{Creates: 1, Updates: 2})
}

func TestWriteOnlyValueWaitsForACompanionSetByHand(t *testing.T) {
	const document = "{name: a, key_wo: %q, key_wo_revision: %d}"
	e := shared(t, fw)
	first := e.plant("values", "value")
	o := e.apply("Login", "a", "forProvider: {name: a, keyWoRevision: 7, keyWoSecretRef: {name: values, key: value}}").AwaitReady()
	second := e.plant("values", "value")
	e.expectSettled(o, writes{Creates: 1})
	e.awaitDocument(o, document, first, 7)

	o.Patch("spec: {forProvider: {keyWoRevision: null}}")
	e.awaitDocument(o, document, second, 8)
	e.expectSettled(o, writes{Creates: 1, Updates: 1})
}

func TestWriteOnlyValueWithoutACompanion(t *testing.T) {
	bothCLIs(t, []string{fw}, func(e *env) {
		first := e.plant("values", "value")
		o := e.apply("Login", "a", "forProvider: {name: a, pinWoSecretRef: {name: values, key: value}}").AwaitReady()
		noted := e.notedAsSent(o)

		e.Log("a new value is reported, and not noted as sent")
		e.plant("values", "value")
		e.contains(o.Await(notSent).Message, "pinWo")
		e.poll(o, 3)
		e.expectSettled(o, writes{Creates: 1})
		o.Await(notSent, "Synced=False", "Stalled=True", "Ready=True")
		e.expectDocument(o, fmt.Sprintf("{name: a, pin_wo: %q}", first))
		check.Equal(e, "what the state notes as sent", e.notedAsSent(o), noted)

		e.Log("the old value clears the report")
		e.secret("values", "value", first)
		e.expectSettled(o.AwaitReady(), writes{Creates: 1})

		e.Log("so does another change, once it succeeds")
		third := e.plant("values", "value")
		o.Await(notSent)
		refusal := e.out.Inject(outside.Fault{Op: outside.Update, Error: "busy"})
		o.Patch("spec: {forProvider: {text: one}}")
		o.Await("Applied=False/ApplyFailed")
		o.Patch("spec: {forProvider: {text: null}}")
		o.Await(notSent)
		refusal.Lift()
		o.Patch("spec: {forProvider: {text: two}}")
		e.awaitDocument(o, "{name: a, text: two, pin_wo: %q}", third)

		e.Log("and so does ignoring the field")
		e.plant("values", "value")
		o.Await(notSent)
		o.Patch("spec: {lifecycle: {ignoreChanges: [pinWo]}}")
		e.expectSettled(o.AwaitReady(), writes{Creates: 1, Updates: refusal.Hits() + 1})
	})
}

const kubernetesSecrets = `
apiVersion: jetway.io/v1alpha1
kind: Provider
name: secrets
terraform: {source: hashicorp/kubernetes, version: 3.1.0}
api: {grouping: Flat}
include: [kubernetes_secret_v1]
dataSources: {exclude: ["*"]}
resources:
  kubernetes_secret_v1:
    kind: Copy
`

// The real Kubernetes plugin sends data_wo only with data_wo_revision. The provider
// first runs without knowing that companion, and is then upgraded.
func TestWriteOnlyDataOfAKubernetesSecret(t *testing.T) {
	c, mirror := lend(t).cluster, testbed.PluginDir(t, "hashicorp/kubernetes")
	unpaired := testbed.Generate(t, "secrets-unpaired", mirror, kubernetesSecrets+`    fields: {data_wo: {companion: ""}}`)
	paired := testbed.Generate(t, "secrets", mirror, kubernetesSecrets)
	p, ns := c.StartProvider(t, c.Install(t, paired)), c.Namespace(t, "secrets")
	restart := func(project testbed.Project) {
		check.Must(t, p.Terminate())
		p.Options.Binary = project.Binary
		p.Start()
	}
	put := func(name, value string) {
		c.Apply(t, ns, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s-source}, stringData: {key: %s}}", name, value))
	}
	create := func(name string) *testbed.Object {
		put(name, "first-value")
		return c.Apply(t, ns, fmt.Sprintf(`{apiVersion: secrets.m.jetway.io/v1alpha1, kind: Copy, metadata: {name: %[1]s}, spec: {lifecycle: {replace: Allow},
			forProvider: {metadata: {name: %[1]s, namespace: %[2]s}, dataWoSecretRef: {name: %[1]s-source}}}}`, name, ns)).AwaitReady()
	}
	awaitData := func(o *testbed.Object, value string) {
		t.Helper()
		o.Eventually("the Secret to hold "+value, func() error { return differ(c.Secret(t, ns, o.Name)["key"], value) })
		o.AwaitReady()
	}
	destroy := func(o *testbed.Object) {
		t.Helper()
		o.Delete()
		o.AwaitGone()
		check.Equal(t, "the Secret "+o.Name+" exists", c.Object(t, "v1", "Secret", ns, o.Name).Exists(), false)
	}
	c.Apply(t, "", fmt.Sprintf("{apiVersion: secrets.m.jetway.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {config: {configPath: %q}}}", c.Kubeconfig))

	t.Log("the value is sent at creation, and at each change")
	fresh, second := create("fresh"), create("second")
	check.Equal(t, "the new Secret", c.Secret(t, ns, "fresh"), map[string]string{"key": "first-value"})
	for _, value := range []string{"second-value", "third-value"} {
		put("fresh", value)
		awaitData(fresh, value)
	}
	destroy(second)
	destroy(fresh)

	t.Log("an upgrade writes nothing, and says that the values may not have arrived")
	restart(unpaired)
	changed, raised, replaced := create("changed"), create("raised"), create("replaced")
	versions := map[*testbed.Object]string{}
	for _, o := range []*testbed.Object{changed, raised, replaced} {
		versions[o] = c.Object(t, "v1", "Secret", ns, o.Name).Get().GetResourceVersion()
	}
	restart(paired)
	for o, version := range versions {
		if message := o.Await(notSent).Message; !strings.Contains(message, "spec.forProvider.dataWoRevision") {
			t.Errorf("the message does not name the companion: %s", message)
		}
		check.Equal(t, "the version of "+o.Name, c.Object(t, "v1", "Secret", ns, o.Name).Get().GetResourceVersion(), version)
		check.Equal(t, "the keys of "+o.Name, len(c.Secret(t, ns, o.Name)), 0)
	}

	t.Log("a new value, the companion or a replacement sends them")
	put("changed", "second-value")
	awaitData(changed, "second-value")
	raised.Patch("spec: {forProvider: {dataWoRevision: 1}}")
	awaitData(raised, "first-value")
	raised.Patch("spec: {forProvider: {dataWoRevision: null}}")
	check.Equal(t, "the revision", raised.AwaitReady().Field("status.atProvider.dataWoRevision"), "1")
	replaced.Patch("spec: {forProvider: {type: example.org/other}}")
	awaitData(replaced, "first-value")
	destroy(replaced)
	destroy(raised)
	destroy(changed)
}
