package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

var vault = sync.OnceValue(func() *testbed.Vault { return testbed.StartVault(&suite) })

const (
	publishing    = "writeConnectionSecretToRef: {name: out}, "
	invalidConfig = "Accepted=False/ProviderConfigInvalid"
)

// vaultStore spells out a connectionStore, with further members of its vault.
func vaultStore(v *testbed.Vault, members string) string {
	return fmt.Sprintf("connectionStore: {vault: {address: %q, caBundle: %q, %s}}", v.URL, v.CA, members)
}

// respec gives the default config further members of its spec.
func (e *env) respec(spec string) *testbed.Object {
	e.Helper()
	return e.config("default", fmt.Sprintf("config: {endpoint: %q, tokenSecretRef: {name: credentials, key: token}}, %s", e.endpoint, spec))
}

// grant puts a token for one path in the Secret named vault.
func (e *env) grant(v *testbed.Vault, path string) {
	e.Helper()
	policy := strings.ReplaceAll(path, "/", "-")
	v.Policy(e, policy, path)
	token := v.Token(e, policy)
	e.planted = append(e.planted, token)
	e.secret("vault", "token", token+"\n")
}

// useVault makes the default config publish to Vault, with a token for this namespace alone.
func (e *env) useVault(v *testbed.Vault) {
	e.Helper()
	e.grant(v, e.ns)
	e.respec(vaultStore(v, "tokenSecretRef: {name: vault, key: token}")).Await("Accepted=True")
}

func (e *env) awaitEntry(o *testbed.Object, v *testbed.Vault, path, key, want string) {
	e.Helper()
	o.Eventually(key+" in the entry "+path, func() error {
		data, _ := v.Entry(e, path)
		return differ(data[key], want)
	})
}

// expectNoEntry expects that not even an old version is left.
func (e *env) expectNoEntry(v *testbed.Vault, path string) {
	e.Helper()
	check.Equal(e, "the metadata of "+path, string(v.Call(e, http.MethodGet, "secret/metadata/"+path, "")), "")
}

func TestVaultTakesThePlaceOfTheSecret(t *testing.T) {
	e, v := shared(t, sdk), vault()
	path, password := e.ns+"/out", e.plant("login", "password")
	o := e.apply("Thing", "a", publishing+"forProvider: {name: a, passwordSecretRef: {name: login, key: password}}").AwaitReady()
	token := e.awaitSecret("out", "attribute.token")
	e.planted = append(e.planted, token)

	e.Log("choosing a store moves the details there")
	e.useVault(v)
	o.AwaitField("status.connectionEntry", path)
	data, _ := v.Entry(e, path)
	check.Equal(e, "the entry", data, map[string]string{
		"attribute.token": token, "attribute.password": password, "attribute.id": e.thing(o).ID, "attribute.name": "a", "jetway.owner": "sdk.m.jetway.io/Thing/" + e.ns + "/a",
	})
	e.cluster.Object(e, "v1", "Secret", e.ns, "out").AwaitGone()

	e.Log("polls do not write")
	e.poll(o, 3)
	_, version := v.Entry(e, path)
	check.Equal(e, "the version", version, 1)

	e.Log("a change keeps the keys that others added")
	v.Call(e, http.MethodPost, "secret/data/"+path, `{"data": {"jetway.owner": %q, "note": "mine", "attribute.stale": "x"}}`, data["jetway.owner"])
	e.awaitEntry(o, v, path, "attribute.password", e.plant("login", "password"))
	data, _ = v.Entry(e, path)
	check.Equal(e, "the other keys", []string{data["note"], data["attribute.stale"], data["attribute.token"]}, []string{"mine", "", token})

	e.Log("a deleted version is written again")
	v.Call(e, http.MethodDelete, "secret/data/"+path, "")
	e.reconcile(o)
	e.awaitEntry(o, v, path, "attribute.token", token)

	e.Log("a new name leaves nothing at the old one")
	o.Patch("spec: {writeConnectionSecretToRef: {name: renamed}}")
	o.AwaitField("status.connectionEntry", e.ns+"/renamed")
	e.awaitEntry(o, v, e.ns+"/renamed", "attribute.token", token)
	e.expectNoEntry(v, path)

	e.destroy(o)
	e.expectNoEntry(v, e.ns+"/renamed")
}

func TestVaultEntryGoesWithAnOrphanedResource(t *testing.T) {
	e, v := shared(t, sdk), vault()
	e.useVault(v)
	o := e.apply("Thing", "a", publishing+"managementPolicies: [Observe, Create], forProvider: {name: a}").AwaitReady()
	e.awaitEntry(o, v, e.ns+"/out", "attribute.token", e.thing(o).Token)
	o.Delete()
	o.AwaitGone()
	e.thing(o)
	e.expectNoEntry(v, e.ns+"/out")
}

func TestVaultEntryOfSomeoneElseIsLeftAlone(t *testing.T) {
	e, v := shared(t, sdk), vault()
	e.useVault(v)
	v.Call(e, http.MethodPost, "secret/data/"+e.ns+"/manual", `{"data": {"key": "precious"}}`)
	v.Call(e, http.MethodPost, "secret/data/"+e.ns+"/hidden", `{"data": {"key": "precious"}}`)
	v.Call(e, http.MethodDelete, "secret/data/"+e.ns+"/hidden", "")
	first := e.apply("Thing", "first", publishing+"forProvider: {name: first}").AwaitReady()
	for _, name := range []string{"out", "manual", "hidden"} {
		o := e.apply("Thing", name, "writeConnectionSecretToRef: {name: "+name+"}, forProvider: {name: "+name+"}")
		e.contains(o.Await(notPermitted, "Ready=False").Message, e.ns+"/"+name, "does not belong")
		e.destroy(o)
	}
	e.awaitEntry(first, v, e.ns+"/out", "attribute.token", e.thing(first).Token)
	e.awaitEntry(first, v, e.ns+"/manual", "key", "precious")
	v.Call(e, http.MethodPost, "secret/undelete/"+e.ns+"/hidden", `{"versions": [1]}`)
	e.awaitEntry(first, v, e.ns+"/hidden", "key", "precious")

	e.Log("a resource's own entry goes even if its latest version is deleted")
	v.Call(e, http.MethodDelete, "secret/data/"+e.ns+"/out", "")
	e.destroy(first)
	e.expectNoEntry(v, e.ns+"/out")
}

func TestVaultKeepsNamespacesApart(t *testing.T) {
	e, v := shared(t, sdk), vault()
	other := e.env(t)
	e.grant(v, "teams")
	config := e.clusterConfig(vaultStore(v, "prefix: teams, tokenSecretRef: {namespace: "+e.ns+", name: vault, key: token}"))
	for _, tenant := range []*env{e, other} {
		o := tenant.apply("Thing", tenant.ns, config+", "+publishing+"forProvider: {name: "+tenant.ns+"}").AwaitReady()
		e.awaitEntry(o, v, "teams/"+tenant.ns+"/out", "attribute.token", e.thing(o).Token)
	}

	o := e.apply("Thing", "climber", config+", writeConnectionSecretToRef: {name: ../"+other.ns+"/new}, forProvider: {name: climber}")
	o.Await("Accepted=False/InvalidConfiguration")
	e.expectWrites(o, writes{})
	_, err := e.object("ProviderConfig", "default").TryPatch("spec: {%s}", vaultStore(v, "prefix: a/../.."))
	e.contains(fmt.Sprint(err), "spec.connectionStore.vault.prefix")
}

// kubernetesAuth enables a login for a ServiceAccount, and spells out its member of a
// vault. The login works once allow has made its role.
func (e *env) kubernetesAuth(v *testbed.Vault) (member string, allow func()) {
	e.Helper()
	e.cluster.Apply(e, e.ns, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: provider}}")
	request := &authenticationv1.TokenRequest{}
	check.Must(e, e.cluster.Client.SubResource("token").Create(context.Background(),
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: e.ns, Name: "provider"}}, request))
	e.planted = append(e.planted, request.Status.Token)
	tokenPath := filepath.Join(testbed.TempDir(e), "token")
	check.Must(e, os.WriteFile(tokenPath, []byte(request.Status.Token), 0o600))

	api := e.cluster.Config
	v.Policy(e, e.ns, e.ns)
	v.Call(e, http.MethodPost, "sys/auth/"+e.ns, `{"type": "kubernetes"}`)
	v.Call(e, http.MethodPost, "auth/"+e.ns+"/config",
		`{"kubernetes_host": %q, "kubernetes_ca_cert": %q, "token_reviewer_jwt": %q, "disable_local_ca_jwt": true}`, api.Host, api.CAData, api.BearerToken)
	return fmt.Sprintf("kubernetes: {role: jetway, mount: %s, tokenPath: %q}", e.ns, tokenPath), func() {
		v.Call(e, http.MethodPost, "auth/"+e.ns+"/role/jetway",
			`{"bound_service_account_names": "provider", "bound_service_account_namespaces": %q, "token_policies": %[1]q}`, e.ns)
	}
}

func TestVaultKubernetesAuth(t *testing.T) {
	e, v := shared(t, sdk), vault()
	login, allow := e.kubernetesAuth(v)
	config := e.clusterConfig(vaultStore(v, login))
	o := e.apply("Thing", "a", config+", "+publishing+"forProvider: {name: a}")
	e.contains(o.Await("Synced=False", "Ready=False").Message, "cannot log in as the role jetway")

	allow()
	e.awaitEntry(o, v, e.ns+"/out", "attribute.token", e.thing(o).Token)
	o.AwaitReady()

	e.Log("a token that is no longer valid leads to a new login")
	v.Call(e, http.MethodPut, "sys/leases/revoke-prefix/auth/"+e.ns, `{"sync": true}`)
	e.destroy(o)
	e.expectNoEntry(v, e.ns+"/out")
}

// The open-source server has no namespaces. A proxy stands for HCP Vault, which serves only requests that name one.
func TestVaultNamespace(t *testing.T) {
	e, v := shared(t, sdk), vault()
	var refused atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Vault-Namespace") != "admin/team" {
			refused.Add(1)
			http.Error(w, `{"errors": ["permission denied"]}`, http.StatusForbidden)
			return
		}
		r.Header.Del("X-Vault-Namespace")
		v.Proxy().ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	login, allow := e.kubernetesAuth(v)
	allow()
	config := e.clusterConfig(fmt.Sprintf("connectionStore: {vault: {address: %q, namespace: admin/team, %s}}", server.URL, login))
	o := e.apply("Thing", "a", config+", "+publishing+"forProvider: {name: a}").AwaitReady()
	e.awaitEntry(o, v, e.ns+"/out", "attribute.token", e.thing(o).Token)
	e.destroy(o)
	e.expectNoEntry(v, e.ns+"/out")
	check.Equal(e, "requests without the namespace, the login included", refused.Load(), 0)

	_, err := e.object("ProviderConfig", "default").TryPatch("spec: {%s}", vaultStore(v, "namespace: admin/../other"))
	e.contains(fmt.Sprint(err), "spec.connectionStore.vault.namespace")
}

func TestVaultTokenFromTheProvidersEnvironment(t *testing.T) {
	h, v := lend(t), vault()
	v.Policy(t, "ambient", "ambient")
	options := h.install(sdk)
	options.Env = []string{"VAULT_TOKEN=" + v.Token(t, "ambient")}
	e := (&deployment{name: sdk, cluster: h.cluster, provider: h.cluster.StartProvider(t, options)}).env(t)
	o := e.apply("Thing", "a", e.clusterConfig(vaultStore(v, "prefix: ambient"))+", "+publishing+"forProvider: {name: a}").AwaitReady()
	e.awaitEntry(o, v, "ambient/"+e.ns+"/out", "attribute.token", e.thing(o).Token)
	e.destroy(o)
}

func TestNamespacedConfigCannotUseThePodsIdentityWithVault(t *testing.T) {
	e := shared(t, sdk)
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	t.Cleanup(server.Close)
	for name, auth := range map[string]string{"kubernetes": "kubernetes: {role: any}", "ambient": ""} {
		config := e.respec(fmt.Sprintf("connectionStore: {vault: {address: %q, %s}}", server.URL, auth))
		e.contains(config.Await(notPermitted).Message, "tokenSecretRef")
		e.apply("Thing", name, publishing+"forProvider: {name: a}").Await(notPermitted)
	}
	check.Equal(e, "calls to the tenant's address", calls.Load(), 0)
}

func TestVaultsAnswersAreExplained(t *testing.T) {
	e, v := shared(t, sdk), vault()
	e.grant(v, e.ns)
	var followed atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/moved"):
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case r.URL.Path == "/elsewhere":
			followed.Add(1)
		default:
			fmt.Fprint(w, "planted-page")
		}
	}))
	t.Cleanup(server.Close)
	e.planted = append(e.planted, "planted-page")

	v.Call(e, http.MethodPost, "sys/mounts/"+e.ns, `{"type": "kv", "options": {"version": "1"}}`)
	v.Call(e, http.MethodPut, "sys/policies/acl/"+e.ns, `{"policy": %q}`, `path "`+e.ns+`/*" { capabilities = ["create", "read", "update"] }`)

	const token = "tokenSecretRef: {name: vault, key: token}"
	at := func(address string) string {
		return fmt.Sprintf("connectionStore: {vault: {address: %q, %s}}", address, token)
	}
	o := e.apply("Thing", "a", publishing+"forProvider: {name: a}").AwaitReady()
	for store, want := range map[string]string{
		vaultStore(v, "prefix: forbidden, "+token): "403 Forbidden",
		vaultStore(v, "mount: "+e.ns+", "+token):   "not KV version 2",
		at(v.URL):                                  "certificate",
		at(server.URL):                             "is not that of Vault",
		at(server.URL + "/moved"):                  "307",
	} {
		e.respec(store)
		o.Eventually("an explanation", func() error { return differ(strings.Contains(o.Condition("Synced").Message, want), true) })
	}
	check.Equal(e, "redirects that were followed", followed.Load(), 0)
	check.Equal(e, "the Secret, which no store has replaced", e.awaitSecret("out", "attribute.token"), e.thing(o).Token)
}

func TestVaultOutage(t *testing.T) {
	e := shared(t, sdk)
	v := testbed.StartVault(t)
	e.useVault(v)
	publish := func(name string) *testbed.Object {
		return e.apply("Thing", name, "writeConnectionSecretToRef: {name: "+name+"}, forProvider: {name: "+name+"}")
	}
	steady, leaving := publish("steady").AwaitReady(), publish("leaving").AwaitReady()

	v.Kill()
	arriving := publish("arriving")
	e.contains(arriving.Await("Synced=False", "Ready=False").Message, "cannot reach Vault")
	e.reconcile(steady)
	steady.Await("Synced=False", "Ready=True")
	leaving.Delete()
	e.contains(leaving.Await("Synced=False").Message, "cannot remove")
	e.apply("Thing", "unconcerned", "forProvider: {name: unconcerned}").AwaitReady()

	v.Start()
	steady.Eventually("word that Vault is sealed", func() error {
		e.reconcile(steady)
		return differ(strings.Contains(steady.Condition("Synced").Message, "sealed"), true)
	})
	v.Unseal(t)
	leaving.AwaitGone()
	e.expectNoEntry(v, e.ns+"/leaving")
	for _, o := range []*testbed.Object{steady, arriving} {
		// The outside system gives a token only once, so it came through the outage in the state.
		e.awaitEntry(o.AwaitReady(), v, e.ns+"/"+o.Name, "attribute.token", e.thing(o).Token)
		e.expectWrites(o, writes{Creates: 1})
		check.Equal(e, "a Secret in its place", e.cluster.Secret(e, e.ns, o.Name), nil)
	}
}

func TestStoresAreOptIn(t *testing.T) {
	e := shared(t, fw)
	e.secret("vault", "token", "unused")
	e.contains(e.respec(`connectionStore: {vault: {address: "https://vault.invalid", tokenSecretRef: {name: vault, key: token}}}`).
		Await(invalidConfig).Message, "connectionStores: [vault]")
	e.contains(e.respec("connectionStore: {custom: {name: safe}}").Await(invalidConfig).Message, `no connection store "safe"`)

	for name, want := range map[string]bool{sdk: true, fw: false} {
		binary, err := os.ReadFile(project(name).Binary)
		check.Must(e, err)
		check.Equal(e, "whether "+name+" links Vault", bytes.Contains(binary, []byte("jetway/pkg/runtime/vault.")), want)
	}
}

// The main function in testdata/ownstore adds a store that writes files.
func TestAuthorsOwnStore(t *testing.T) {
	h, dir := lend(t), testbed.TempDir(t)
	options := h.install(random)
	options.Binary = filepath.Join(dir, "provider")
	overlay := fmt.Appendf(nil, `{"Replace": {"generated/random/cmd/provider/main.go": %q}}`, testbed.Root("test", "e2e", "testdata", "ownstore", "main.go"))
	if err := os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600); err != nil {
		t.Fatal(err)
	}
	testbed.Compile(t, testbed.Root(), options.Binary, testbed.RaceFlag, "-overlay="+filepath.Join(dir, "overlay.json"), "./generated/random/cmd/provider")
	e := (&deployment{name: random, cluster: h.cluster, provider: h.cluster.StartProvider(t, options)}).env(t)

	credential := e.plant("safe", "key")
	e.applyYAML(`{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: %s}, spec: {connectionStore: {custom: {
		name: files, settings: {folder: %q}, credentialSecretRef: {namespace: %[2]s, name: safe, key: key}}}}}`, e.apiVersion(), e.ns, dir)
	o := e.apply("Password", "a", "providerConfigRef: {kind: ClusterProviderConfig, name: "+e.ns+"}, "+publishing+"forProvider: {length: 12}").AwaitReady()
	file := filepath.Join(dir, e.ns+"_out")
	content, err := os.ReadFile(file)
	check.Must(e, err)
	password, found := strings.CutPrefix(string(content), credential+" ")
	check.Equal(e, "whether the store got the credential, and the password's length", []any{found, len(password)}, []any{true, 12})

	o.Delete()
	o.AwaitGone()
	_, err = os.Stat(file)
	check.Equal(e, "whether the file is gone", os.IsNotExist(err), true)
}
