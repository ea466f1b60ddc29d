package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const vaultProject = `
apiVersion: jetway.io/v1alpha1
kind: Provider
name: vault
terraform: {source: hashicorp/vault, version: 5.9.0}
api: {grouping: Flat}
include: [vault_identity_entity, vault_mount, vault_policy, vault_token, vault_kv_secret_v2, vault_transit_secret_backend_key]
dataSources: {exclude: ["*"]}
resources:
  vault_policy:
    externalName: {field: name}`

// A vaultEnv is an env of the real Vault plugin. Its config leads to the shared
// Vault through a proxy, with a token whose policy has the namespace's name.
type vaultEnv struct {
	*env
	// notFound makes the proxy answer 404 to everything.
	notFound atomic.Bool
	// before, if set, sees each request first.
	before atomic.Pointer[func(*http.Request)]
	url    string

	mu       sync.Mutex
	requests map[string]int
}

func sharedVault(t *testing.T) *vaultEnv {
	d := share(t, hashiVault, "tofu")
	e := &vaultEnv{env: &env{T: t, deployment: d, ns: d.cluster.Namespace(t, d.name), out: &outside.Server{}}, requests: map[string]int{}}
	proxy := vault().Proxy()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		e.requests[r.Method+" "+r.URL.Path]++
		e.mu.Unlock()
		if before := e.before.Load(); before != nil {
			(*before)(r)
		}
		if e.notFound.Load() {
			http.Error(w, `{"errors": []}`, http.StatusNotFound)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	e.url = server.URL
	e.deny("nothing")
	e.rotate()
	e.config("default", fmt.Sprintf("config: {address: %q, skipChildToken: true, tokenSecretRef: {name: credentials, key: token}}", server.URL))
	t.Cleanup(e.finish)
	return e
}

// deny lets the config use every path but one.
func (e *vaultEnv) deny(path string) {
	e.Helper()
	vault().Call(e, http.MethodPut, "sys/policies/acl/"+e.ns, `{"policy": %q}`, fmt.Sprintf(`
path "*" { capabilities = ["create", "read", "update", "delete", "list", "sudo"] }
path %q  { capabilities = ["deny"] }`, path))
}

// rotate gives the config a new token.
func (e *vaultEnv) rotate() {
	e.Helper()
	token := vault().Token(e, e.ns)
	e.planted = append(e.planted, token)
	e.secret("credentials", "token", token)
}

// sent counts the plugin's requests to a path.
func (e *vaultEnv) sent(method, path string) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.requests[method+" /v1/"+path]
}

// stored returns a text from the data at a path, or "" if there is none.
func (e *vaultEnv) stored(path, key string) string {
	e.Helper()
	var answer struct{ Data map[string]any }
	if body := vault().Call(e, http.MethodGet, path, ""); body != nil {
		check.Must(e, json.Unmarshal(body, &answer))
	}
	text, _ := answer.Data[key].(string)
	return text
}

func TestVaultThatAnswers404ToEverythingGetsNoDuplicates(t *testing.T) {
	e := sharedVault(t)
	var objects []*testbed.Object
	for i := range 3 { // With no name, Vault makes one up, so nothing stops a second create.
		objects = append(objects, e.apply("IdentityEntity", fmt.Sprint("entity-", i), "forProvider: {}"))
	}
	var ids []string
	for _, o := range objects {
		ids = append(ids, o.AwaitReady().Field("status.atProvider.id"))
	}
	e.notFound.Store(true)
	e.reconcileAll(objects)
	e.awaitHeld(objects, "MassAbsence")

	e.notFound.Store(false)
	for i, o := range objects {
		check.Equal(e, "the observed ID", o.AwaitReady().Field("status.atProvider.id"), ids[i])
	}
	check.Equal(e, "creates", e.sent(http.MethodPut, "identity/entity"), len(objects))
}

// The plugin takes any error in reading a token to mean that it is gone, and a create ends with a read.
func TestVaultTokensThatCannotBeLookedUp(t *testing.T) {
	const lookUp, create = "auth/token/lookup-accessor", "auth/token/create"
	tokens := func(e *vaultEnv, n int) (objects []*testbed.Object) {
		for i := range n {
			objects = append(objects, e.apply("Token", fmt.Sprint("token-", i), "forProvider: {policies: [reader], ttl: 24h}").AwaitReady())
		}
		e.deny(lookUp)
		e.reconcileAll(objects)
		return objects
	}
	t.Parallel()
	t.Run("many are not made again", func(t *testing.T) {
		e := sharedVault(t)
		objects := tokens(e, 2)
		e.awaitHeld(objects, "MassAbsence")
		e.deny("nothing")
		for _, o := range objects {
			o.AwaitReady()
		}
		check.Equal(e, "creates", e.sent(http.MethodPost, create), len(objects))
	})
	t.Run("a second one stays on show", func(t *testing.T) {
		e := sharedVault(t)
		o := tokens(e, 1)[0]
		o.Await(outcomeUnknown)
		e.deny("nothing")
		e.reconcile(o)
		o.AwaitReady()
		e.reconcile(o)
		message := o.Await("Untracked=True/CreateOutcomeUnknown", "Synced=True").Message
		o.Annotate(dismiss, e.offered(message, dismiss))
		e.awaitNoCondition(o, "Untracked")
		check.Equal(e, "creates", e.sent(http.MethodPost, create), 2)
	})
}

// The plugin imports a policy that does not exist as an empty one.
func TestVaultPolicyThatImportsWhenAbsent(t *testing.T) {
	const (
		mine, theirs = `path "mine" { capabilities = ["read"] }`, `path "theirs" { capabilities = ["read"] }`
		observe      = "managementPolicies: [Observe], forProvider: {}"
	)
	t.Parallel()
	t.Run("is created unless it exists", func(t *testing.T) {
		e := sharedVault(t)
		free, taken, spec := e.ns+"-free", e.ns+"-taken", fmt.Sprintf("forProvider: {policy: %q}", mine)
		vault().Call(e, http.MethodPut, "sys/policies/acl/"+taken, `{"policy": %q}`, theirs)
		namesake := e.apply("Policy", taken, spec)
		e.apply("Policy", free, spec).AwaitReady()
		check.Equal(e, "the new policy", e.stored("sys/policies/acl/"+free, "policy"), mine)

		e.awaitRefusal(namesake, "already exists")
		namesake.Delete()
		namesake.AwaitGone()
		check.Equal(e, "their policy", e.stored("sys/policies/acl/"+taken, "policy"), theirs)
	})
	t.Run("is observed only once it exists", func(t *testing.T) {
		e := sharedVault(t)
		name := e.ns + "-late"
		o := e.apply("Policy", "a", observe, externalName, name)
		o.Await("Applied=False/ImportFailed")
		check.Equal(e, "being ready", o.Condition("Ready").Status == "True", false)

		vault().Call(e, http.MethodPut, "sys/policies/acl/"+name, `{"policy": %q}`, theirs)
		e.reconcile(o)
		o.Await("Ready=True")
		check.Equal(e, "the observed policy", o.Field("status.atProvider.policy"), theirs)
	})
}

// A mount of the type kv-v1 reads back as kv, which forces a replacement.
func TestVaultMountIsNotReplacedInVain(t *testing.T) {
	e := sharedVault(t)
	replacements := func() int { return e.sent(http.MethodDelete, "sys/mounts/"+e.ns) }
	o := e.apply("Mount", "a", fmt.Sprintf("lifecycle: {replace: Allow}, forProvider: {path: %s, type: kv-v1}", e.ns))
	const futile = "Applied=False/NotConverging"
	e.contains(o.Await(futile, "Synced=False").Message, "type")
	check.Equal(e, "replacements", replacements(), 1)
	vault().Call(e, http.MethodPut, e.ns+"/entry", `{"value": "precious"}`)

	e.reconcile(o)
	e.rotate()
	e.reconcile(o)
	time.Sleep(quiet)
	id := e.offered(o.Await(futile).Message, approve)
	check.Equal(e, "replacements", replacements(), 1)
	check.Equal(e, "the entry", e.stored(e.ns+"/entry", "value"), "precious")

	e.Log("a person can ask for one more")
	o.Annotate(approve, id)
	o.Eventually("another replacement", func() error { return differ(replacements(), 2) })
	o.Await(futile)
	e.reconcile(o)
	time.Sleep(quiet)
	check.Equal(e, "replacements", replacements(), 2)
}
