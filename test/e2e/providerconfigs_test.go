package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const upjetVault = `
apiVersion: jetway.io/v1alpha1
kind: Provider
name: upvault
terraform: {source: hashicorp/vault, version: 5.9.0}
api: {grouping: Flat, scope: Both, conventions: Upjet}
include: [vault_policy]
dataSources: {exclude: ["*"]}
provider: {credentials: Vault}
resources:
  vault_policy:
    externalName: {field: name}`

var upjetVaultProject = sync.OnceValue(func() testbed.Project {
	return testbed.Generate(&suite, "upvault", testbed.PluginDir(&suite, "hashicorp/vault"), upjetVault)
})

const readerPolicy = `path "x" { capabilities = ["read"] }`

// An upjetEnv is a namespace for configs in the form of Upjet's Vault provider. Their address leads to the shared Vault.
type upjetEnv struct {
	*vaultEnv
	// team is the header X-Team of the last request.
	team atomic.Value
}

func newUpjetEnv(t *testing.T, d *deployment) *upjetEnv {
	e := &upjetEnv{vaultEnv: &vaultEnv{env: &env{T: t, deployment: d, ns: d.cluster.Namespace(t, d.name), out: &outside.Server{}}}}
	proxy := vault().Proxy()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.team.Store(r.Header.Get("X-Team"))
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	e.url = server.URL
	e.deny("nothing")
	t.Cleanup(e.finish)
	return e
}

// tokenJSON returns credentials with a new token.
func (e *upjetEnv) tokenJSON() string {
	token := vault().Token(e, e.ns)
	e.planted = append(e.planted, token)
	return fmt.Sprintf(`{"token": %q}`, token)
}

// spec spells out a config with the given inside of credentials.
func (e *upjetEnv) spec(credentials string) string {
	return fmt.Sprintf("address: %q, skip_child_token: true, max_retries: 1, credentials: {%s}", e.url, credentials)
}

// Upjet's CRDs require a namespace, which a namespaced config's own then replaces.
const ownSecret = "source: Secret, secretRef: {namespace: crossplane-system, name: login, key: credentials}"

func (e *upjetEnv) policy() *testbed.Object {
	return e.apply("Policy", e.ns+"-made", fmt.Sprintf("forProvider: {policy: %q}", readerPolicy))
}

func (e *upjetEnv) expectPolicy(want string) {
	e.Helper()
	check.Equal(e, "the policy in Vault", e.stored("sys/policies/acl/"+e.ns+"-made", "policy"), want)
}

func TestUpjetProviderConfigs(t *testing.T) {
	t.Parallel()
	c := testbed.StartCluster(t)
	options := c.Install(t, upjetVaultProject())
	c.StartControllerManager(t) // Its garbage collector acts on the owners of usages.
	options.Args = []string{"--poll=1h"}
	d := &deployment{name: "upvault", cluster: c, provider: c.StartProvider(t, options)}

	t.Run("a Secret is watched and kept", func(t *testing.T) {
		e := newUpjetEnv(t, d)
		secret := e.secret("login", "credentials", "not JSON")
		config := e.config("default", e.spec(ownSecret)+", headers: {name: X-Team, value: blue}")
		e.contains(config.Await(invalidConfig).Message, "spec.credentials: must hold a JSON object")
		o := e.policy()
		o.Await(invalidConfig)

		e.secret("login", "credentials", e.tokenJSON())
		o.AwaitReady()
		e.expectPolicy(readerPolicy)
		check.Equal(e, "the header", e.team.Load(), "blue")

		secret.AwaitField("metadata.finalizers[0]", "credentials.jetway.io/upvault")
		secret.Delete()
		o.Delete()
		o.AwaitGone()
		secret.AwaitGone()
		e.expectPolicy("")
	})

	t.Run("a cluster-scoped resource logs in with a method", func(t *testing.T) {
		e := newUpjetEnv(t, d)
		password := e.plant("unused", "password")
		vault().Call(e, http.MethodPost, "sys/auth/"+e.ns, `{"type": "userpass"}`)
		vault().Call(e, http.MethodPost, "auth/"+e.ns+"/users/robot", `{"password": %q, "token_policies": %q}`, password, e.ns)
		e.secret("login", "credentials", fmt.Sprintf(`{"auth_login": {"path": "auth/%s/login/robot", "parameters": {"password": %q}}}`, e.ns, password))
		e.applyYAML("{apiVersion: upvault.jetway.io/v1alpha1, kind: ProviderConfig, metadata: {name: %s}, spec: {%s}}",
			e.ns, e.spec("source: Secret, secretRef: {name: login, key: credentials, namespace: "+e.ns+"}"))
		e.applyYAML("{apiVersion: upvault.jetway.io/v1alpha1, kind: Policy, metadata: {name: %s-made}, spec: {providerConfigRef: {name: %[1]s}, forProvider: {policy: %q}}}",
			e.ns, readerPolicy).AwaitReady()
		e.expectPolicy(readerPolicy)
	})

	t.Run("spec.config is enough", func(t *testing.T) {
		e := newUpjetEnv(t, d)
		e.rotate()
		e.config("default", fmt.Sprintf("config: {address: %q, skipChildToken: true, tokenSecretRef: {name: credentials, key: token}}", e.url))
		e.policy().AwaitReady()
		e.expectPolicy(readerPolicy)
	})

	t.Run("what Upjet has left blocks nothing", func(t *testing.T) {
		e := newUpjetEnv(t, d)
		e.secret("login", "credentials", e.tokenJSON())
		config := e.applyYAML("{apiVersion: %s, kind: ProviderConfig, metadata: {name: default, finalizers: [in-use.crossplane.io]}, spec: {%s}}", e.apiVersion(), e.spec(ownSecret))
		o := e.policy().AwaitReady()
		usage := e.cluster.Apply(e, e.ns, fmt.Sprintf(`{apiVersion: %[1]s, kind: ProviderConfigUsage,
			metadata: {name: %[2]s, finalizers: [finalizer.providerconfigusage.crossplane.io],
				ownerReferences: [{apiVersion: %[1]s, kind: Policy, name: %[3]s, uid: %[2]s, controller: true, blockOwnerDeletion: true}]},
			providerConfigRef: {kind: ProviderConfig, name: default}, resourceRef: {apiVersion: %[1]s, kind: Policy, name: %[3]s}}`, e.apiVersion(), o.Get().GetUID(), o.Name))

		check.Must(e, e.cluster.Client.Delete(t.Context(), o.Get(), client.PropagationPolicy(metav1.DeletePropagationForeground)))
		config.Delete()
		for _, deleted := range []*testbed.Object{usage, o, config} {
			deleted.AwaitGone()
		}
		e.expectPolicy("")
	})

	// This one restarts the provider, so it comes last.
	t.Run("a tenant uses the pod only if the operator allows it", func(t *testing.T) {
		e := newUpjetEnv(t, d)
		credentials, file := e.tokenJSON(), filepath.Join(t.TempDir(), "credentials")
		check.Must(e, os.WriteFile(file, []byte(credentials), 0o600))
		restart := func(args ...string) {
			check.Must(e, d.provider.Terminate())
			d.provider.Options.Env, d.provider.Options.Args = []string{"LOGIN=" + credentials}, append([]string{"--poll=1h"}, args...)
			d.provider.Start()
		}
		restart()
		configs := []*testbed.Object{
			e.config("default", e.spec("source: Environment, env: {name: LOGIN}")),
			e.config("file", e.spec(fmt.Sprintf("source: Filesystem, fs: {path: %q}", file))),
		}
		for _, config := range append(configs, e.config("account", e.spec("source: Kubernetes")+", role: admin"), e.config("injected", e.spec("source: InjectedIdentity"))) {
			e.contains(config.Await("Accepted=False/NotPermitted").Message, "--namespaced-pod-identity")
			if !slices.Contains(configs, config) {
				config.Delete()
				config.AwaitGone()
			}
		}
		o := e.policy()
		o.Await("Accepted=False/NotPermitted")
		check.Equal(e, "the last request", e.team.Load(), nil)

		restart("--namespaced-pod-identity")
		o.AwaitReady()
		e.expectPolicy(readerPolicy)
		for _, config := range configs {
			config.Await("Accepted=True", "Ready=True")
		}
	})
}
