package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	notPermitted    = "Accepted=False/NotPermitted"
	refNotPermitted = "ResolvedRefs=False/RefNotPermitted"
)

func TestProviderConfigIsRequiredAndHeld(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", "providerConfigRef: {kind: ProviderConfig, name: late}, forProvider: {name: a}")
	e.contains(o.Await("Accepted=False/ProviderConfigNotFound", "Synced=False").Message, "late")

	config := e.config("late", fmt.Sprintf("config: {endpoint: %q, tokenSecretRef: {name: credentials, key: token}}", e.endpoint))
	o.AwaitReady()
	config.AwaitField("status.users", "1")

	config.Delete()
	time.Sleep(quiet)
	check.Equal(e, "whether the config exists", config.Exists(), true)
	e.destroy(o)
	config.AwaitGone()
}

func TestEditedProviderConfigTakesEffect(t *testing.T) {
	e := shared(t, sdk)
	config := e.object("ProviderConfig", "default")
	config.Patch("spec: {defaults: [{kind: Thing, forProvider: {value: one, tags: {team: a, env: dev}}}]}")
	o := e.apply("Thing", "a", "forProvider: {name: a, tags: {env: prod}}")
	e.awaitValue(o, "one")
	check.Equal(e, "the tags", e.thing(o).Tags, map[string]string{"team": "a", "env": "prod"})

	config.Patch("spec: {defaults: [{forProvider: {value: two}}]}")
	e.awaitValue(o, "two")

	config.Patch("spec: {defaults: [{kind: Thing, forProvider: {valeu: three}}]}")
	e.contains(o.Await("Accepted=False/ProviderConfigInvalid").Message, "valeu")
}

func TestNamespaceDeletionFinishes(t *testing.T) {
	e := private(t, sdk).env(t)
	e.cluster.StartControllerManager(e)
	e.plant("login", "password")
	o := e.apply("Thing", "a", "writeConnectionSecretToRef: {name: connection}, forProvider: {name: a, passwordSecretRef: {name: login, key: password}}").AwaitReady()

	fault := e.out.Inject(outside.Fault{Op: outside.Delete, Error: "not yet"})
	namespace := e.cluster.Object(e, "v1", "Namespace", "", e.ns)
	namespace.Delete()
	o.Await(applyFailed)
	e.cluster.Object(e, "v1", "Secret", e.ns, "login").AwaitGone()

	e.Log("a new process has no credentials in its memory")
	check.Must(e, e.provider.Terminate())
	fault.Lift()
	e.provider.Start()
	namespace.AwaitGone()
	check.Equal(e, "things left outside", len(e.out.Things("a")), 0)
	e.awaitNoState(o)
}

func TestOtherNamespacesAreOutOfReach(t *testing.T) {
	e := shared(t, sdk)
	victim := e.env(t)
	victim.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	e.planted = append(e.planted, victim.token)
	ref := "{namespace: " + victim.ns + ", name: credentials, key: token}"

	for name, spec := range map[string]string{
		"secret":     "forProvider: {name: a, passwordSecretRef: " + ref + "}",
		"secret-key": "forProvider: {name: a}, valuesFrom: [{toFieldPath: value, secretKeyRef: " + ref + "}]",
		"config-map": "forProvider: {name: a}, valuesFrom: [{toFieldPath: value, configMapKeyRef: " + ref + "}]",
		"resource": "forProvider: {name: a}, valuesFrom: [{toFieldPath: value, resourceRef: {apiVersion: " + e.apiVersion() +
			", kind: Thing, namespace: " + victim.ns + ", name: a, fieldPath: status.atProvider.id}}]",
		"secret-as-resource": "forProvider: {name: a}, valuesFrom: [{toFieldPath: value, resourceRef: {apiVersion: v1, kind: Secret, name: credentials, fieldPath: data.token}}]",
	} {
		e.apply("Thing", name, spec).Await(refNotPermitted, "Synced=False")
	}

	e.config("thief", fmt.Sprintf("config: {endpoint: %q, tokenSecretRef: %s}", e.endpoint, ref))
	e.apply("Thing", "config", "providerConfigRef: {kind: ProviderConfig, name: thief}, forProvider: {name: a}").Await(notPermitted)
	check.Equal(e, "creates", len(e.out.Calls(outside.Create, "")), 0)
	check.Equal(e, "whether the token was sent", slices.ContainsFunc(e.out.Calls(outside.Configure, ""), func(c outside.Call) bool { return c.Token == victim.token }), false)
}

// Only an object in the provider's own namespace could come near a state Secret.
func TestStateSecretsAreOutOfReach(t *testing.T) {
	e := shared(t, sdk)
	victim := e.settled("Thing", "forProvider: {name: a}")
	secret, content := e.state(victim), e.stateJSON(victim)
	config := e.clusterConfig("")
	insider := func(name, spec string) *testbed.Object {
		o := e.cluster.Apply(e, testbed.ProviderNamespace, e.manifest("Thing", e.ns+name, config+", "+spec))
		e.objects = append(e.objects, o)
		return o
	}
	ref := "{name: " + secret.Name + ", key: state}"
	insider("-input", "forProvider: {name: b, passwordSecretRef: "+ref+"}").Await(refNotPermitted)
	insider("-value", "forProvider: {name: b}, valuesFrom: [{toFieldPath: value, secretKeyRef: "+ref+"}]").Await(refNotPermitted)
	writer := insider("-output", "forProvider: {name: c}, writeConnectionSecretToRef: {name: "+secret.Name+"}")
	writer.Await(notPermitted)
	writer.Delete()
	writer.AwaitGone()

	check.Equal(e, "things made from the state", len(e.out.Things("b")), 0)
	check.Equal(e, "the state", e.stateJSON(victim), content)
	check.Equal(e, "a key that was published", e.cluster.Secret(e, secret.Namespace, secret.Name)["attribute.token"], "")
}

func TestNamespacedConfigGetsNothingOfThePod(t *testing.T) {
	bothProtocols(t, func(e *env) {
		e.Log("a cluster config with the very same values runs first")
		e.apply("Thing", "admin", e.clusterConfig("")+", forProvider: {name: admin}").AwaitReady()
		e.apply("Thing", "tenant", "forProvider: {name: tenant}").AwaitReady()
		plugin := func(thing string) outside.Call {
			plugins := e.out.Calls(outside.Configure, "")
			return plugins[slices.IndexFunc(plugins, func(c outside.Call) bool { return c.PID == e.out.Calls(outside.Create, thing)[0].PID })]
		}
		check.Equal(e, "whether the cluster config has the pod's variable", slices.Contains(plugin("admin").Env, ambient), true)
		check.Equal(e, "whether the tenant has the pod's variable", slices.Contains(plugin("tenant").Env, ambient), false)
		// With no HOME at all, many SDKs look the folder up by user ID.
		if home := plugin("tenant").Home; home == "" || home == e.provider.Home {
			e.Errorf("the tenant's home is %q, and the pod's is %q", home, e.provider.Home)
		}
	})
}

func TestNamespacedConfigCannotReadFilesOrRunPrograms(t *testing.T) {
	e := shared(t, sdk)
	file := filepath.Join(t.TempDir(), "token")
	check.Must(e, os.WriteFile(file, []byte(e.token), 0o600))
	e.secret("paths", "file", file)
	use := func(name, config, more string) *testbed.Object {
		e.config(name, fmt.Sprintf("config: {endpoint: %q, %s}, %s", e.endpoint, config, more))
		return e.apply("Thing", name, "providerConfigRef: {kind: ProviderConfig, name: "+name+"}, forProvider: {name: "+name+"}")
	}
	const ref = "{name: paths, key: file}"
	e.contains(use("file", "tokenFileSecretRef: "+ref, "").Await(notPermitted).Message, "tokenFile")
	e.contains(use("file-from", "", "valuesFrom: [{toFieldPath: tokenFile, secretKeyRef: "+ref+"}]").Await(notPermitted).Message, "tokenFile")
	e.contains(use("exec", "exec: {command: 'true'}", "").Await(notPermitted).Message, "exec")
	e.contains(use("restricted", "profile: admin", "").Await(notPermitted).Message, "profile")
	check.Equal(e, "plugins configured", len(e.out.Calls(outside.Configure, "")), 0)

	e.Log("jetway.yaml can free an argument, and a cluster config may set any")
	use("freed", "apiPath: /v1, tokenSecretRef: {name: credentials, key: token}", "").AwaitReady()
	e.applyYAML(`{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: %s}, spec: {
		config: {endpoint: %q, tokenFileSecretRef: {namespace: %[2]s, name: paths, key: file}}}}`, e.apiVersion(), e.ns, e.endpoint)
	e.apply("Thing", "admin", "providerConfigRef: {kind: ClusterProviderConfig, name: "+e.ns+"}, forProvider: {name: admin}").AwaitReady()
}

func TestClusterConfigEnv(t *testing.T) {
	e := shared(t, fw)
	value := e.plant("variables", "key")
	config := e.clusterConfig("env: [{name: PLAIN, value: text}, {name: HIDDEN, valueFrom: {secretKeyRef: {namespace: " + e.ns + ", name: variables, key: key}}}]")
	e.out.Inject(outside.Fault{Op: outside.Create, Error: "refused " + value})
	e.apply("Thing", "a", config+", forProvider: {name: a}").Await(applyFailed)
	e.contains(fmt.Sprint(e.out.Calls(outside.Configure, "")[0].Env), "PLAIN=text", "HIDDEN="+value)
}

func TestAllowedNamespaces(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Thing", "a", e.clusterConfig("allowedNamespaces: ['team-*']")+", forProvider: {name: a}")
	e.contains(o.Await(notPermitted, "Synced=False").Message, e.ns)
	e.clusterConfig("allowedNamespaces: []")
	e.expectSettled(o, writes{})
	check.Equal(e, "plugins configured", len(e.out.Calls(outside.Configure, "")), 0)

	e.clusterConfig("allowedNamespaces: ['team-*', 'sdk-*']")
	e.thing(o.AwaitReady())
}

func TestNamespacedConfigsCanBeTurnedOff(t *testing.T) {
	e := private(t, sdk, "--namespaced-provider-configs=false").env(t)
	o := e.apply("Thing", "a", "forProvider: {name: a}")
	o.Await(notPermitted, "Synced=False")
	check.Equal(e, "plugins configured", len(e.out.Calls(outside.Configure, "")), 0)
	o.Patch("spec: {%s}", e.clusterConfig(""))
	e.thing(o.AwaitReady())
}

// Some providers take either a credential or the path of one in the same argument.
func TestNamespacedConfigCannotNameAFileOfThePod(t *testing.T) {
	e := shared(t, sdk)
	file := filepath.Join(testbed.TempDir(t), "key.json")
	check.Must(e, os.WriteFile(file, nil, 0o600))
	for name, token := range map[string]string{"absolute": file, "relative": "../../../.." + file} {
		e.secret(name, "token", token)
		e.config(name, fmt.Sprintf("config: {endpoint: %q, tokenSecretRef: {name: %s, key: token}}", e.endpoint, name))
		o := e.apply("Thing", name, "providerConfigRef: {kind: ProviderConfig, name: "+name+"}, forProvider: {name: a}")
		e.contains(o.Await(notPermitted).Message, "spec.config.token", "names one of the provider's files")
	}
	check.Equal(e, "plugins configured", len(e.out.Calls(outside.Configure, "")), 0)

	e.Log("a credential may look like a path")
	e.out.RequireToken(file + ".absent")
	e.secret("absolute", "token", file+".absent")
	e.object("Thing", "absolute").AwaitReady()
}
