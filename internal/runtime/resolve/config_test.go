package resolve_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/hook"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

var (
	tenant = cluster.Key{Group: group, Kind: cluster.ProviderConfig, Namespace: "a", Name: "c"}
	shared = cluster.Key{Group: group, Kind: cluster.ClusterProviderConfig, Name: "c"}
)

// config stores a config, and resolves it for a resource in the namespace a.
func (f *fixture) config(key cluster.Key, spec string) (resolve.Config, error) {
	f.api.Put(fmt.Sprintf(`{apiVersion: example.org/v1, kind: %s, metadata: {namespace: %q, name: c}, spec: {%s}}`, key.Kind, key.Namespace, spec))
	synctest.Wait()
	return f.ConfigFor(f.t.Context(), f.reader, key, "a")
}

func TestConfigFor(t *testing.T) {
	file := filepath.Join(t.TempDir(), "credentials")
	check.Must(t, os.WriteFile(file, nil, 0o600))
	const foreignToken = `config: {tokenSecretRef: {namespace: b, name: foreign, key: k}}`
	for purpose, c := range map[string]struct {
		key        cluster.Key
		spec, want string
	}{
		"a tenant's config reads its own namespace":   {tenant, `config: {tokenSecretRef: {name: own, key: k}}`, `{"token":"ours"}`},
		"a tenant's config reads no other":            {tenant, foreignToken, "NotPermitted: ProviderConfig a/c: spec.config.tokenSecretRef: cannot read from namespace b"},
		"a cluster-scoped config reads any":           {shared, foreignToken, `{"token":"theirs"}`},
		"a cluster-scoped config must say which":      {shared, `config: {tokenSecretRef: {name: own, key: k}}`, "ProviderConfigInvalid: namespace: is required"},
		"a missing Secret makes a config invalid":     {tenant, `config: {tokenSecretRef: {name: none, key: k}}`, "ProviderConfigInvalid: does not exist"},
		"allowedNamespaces takes globs":               {shared, `allowedNamespaces: [b, "a*"]`, `{}`},
		"allowedNamespaces keeps others out":          {shared, `allowedNamespaces: ["b*"]`, "NotPermitted: does not list namespace a"},
		"an empty allowedNamespaces keeps all out":    {shared, `allowedNamespaces: []`, "NotPermitted: does not list namespace a"},
		"a tenant sets no restricted argument":        {tenant, `config: {command: x}`, "NotPermitted: spec.config.command: runs programs"},
		"a tenant sets none through valuesFrom":       {tenant, `valuesFrom: [{toFieldPath: command, secretKeyRef: {name: own, key: k}}]`, "NotPermitted: runs programs"},
		"a cluster-scoped config may set one":         {shared, `config: {command: x}`, `{"command":"x"}`},
		"a tenant names no file of the provider":      {tenant, fmt.Sprintf(`config: {region: %q}`, file), "NotPermitted: names one of the provider's files"},
		"a tenant names none by a relative path":      {tenant, fmt.Sprintf(`config: {region: %q}`, "../.."+file), "NotPermitted: names one of the provider's files"},
		"a slash alone does not name a file":          {tenant, `config: {region: north/1}`, `{"region":"north/1"}`},
		"a tenant needs a Vault token of its own":     {tenant, `connectionStore: {vault: {}}`, "NotPermitted: set tokenSecretRef"},
		"a tenant does not log in as the provider":    {tenant, `connectionStore: {vault: {kubernetes: {role: r}, tokenSecretRef: {name: own, key: k}}}`, "NotPermitted: own identity"},
		"Vault is not reached as a custom store":      {tenant, `connectionStore: {custom: {name: vault}}`, "ProviderConfigInvalid: cannot be vault"},
		"a store that was not built in is named":      {shared, `connectionStore: {custom: {name: other}}`, `ProviderConfigInvalid: no connection store "other"`},
		"a default that fits a kind is accepted":      {shared, `defaults: [{forProvider: {zone: z}}]`, `{}`},
		"a default for a misspelt kind gets a hint":   {shared, `defaults: [{kind: Thinq, forProvider: {zone: z}}]`, `ProviderConfigInvalid: did you mean "Thing"`},
		"a default for no kind's field is refused":    {shared, `defaults: [{forProvider: {zones: z}}]`, "ProviderConfigInvalid: is not a field of any kind"},
		"a default for a required field is refused":   {shared, `defaults: [{forProvider: {name: z}}]`, "ProviderConfigInvalid: only optional fields"},
		"a default cannot come from a Secret":         {shared, `defaults: [{kind: Thing, forProvider: {keysSecretRef: {name: own}}}]`, "ProviderConfigInvalid: cannot have a default"},
		"a kind that is no config of ours is refused": {cluster.Key{Group: group, Kind: "Other", Name: "c"}, ``, "InvalidConfiguration: providerConfigRef.kind"},
		"a config that does not exist is named":       {cluster.Key{Group: group, Kind: shared.Kind, Name: "none"}, ``, "ProviderConfigNotFound: none does not exist"},
	} {
		t.Run(purpose, func(t *testing.T) {
			withResolver(t, nil, func(t *testing.T, f *fixture) {
				config, err := f.config(c.key, c.spec)
				expect(t, config.Plugin.Values, err, c.want)
			})
		})
	}
}

func TestNamespacedConfigsCanBeTurnedOff(t *testing.T) {
	withResolver(t, nil, func(t *testing.T, f *fixture) {
		f.NamespacedConfigs = false
		for key, want := range map[cluster.Key]string{tenant: "NotPermitted: turned off", shared: `{}`} {
			config, err := f.config(key, "")
			expect(t, config.Plugin.Values, err, want)
		}
	})
}

func TestOnlyATenantIsIsolated(t *testing.T) {
	const own = `{namespace: a, name: own, key: k}`
	for key, env := range map[cluster.Key][]string{tenant: nil, shared: {"PLAIN=v", "SECRET=ours"}} {
		withResolver(t, nil, func(t *testing.T, f *fixture) {
			config, err := f.config(key, `env: [{name: PLAIN, value: v}, {name: SECRET, valueFrom: {secretKeyRef: `+own+`}}],
				connectionStore: {vault: {tokenSecretRef: `+own+`}}`)
			check.Must(t, err)
			check.Equal(t, key.Kind+": environment", config.Plugin.Env, env)
			check.Equal(t, key.Kind+": the plugin is isolated", config.Plugin.Isolated, key == tenant)
			check.Equal(t, key.Kind+": the store is a tenant's", config.Store.Entry.Tenant, key == tenant)
			check.Equal(t, key.Kind+": the store's credential", config.Store.Entry.Credential, "ours")
		})
	}
}

func TestWhatChangesTheDigests(t *testing.T) {
	const first = `config: {region: north}`
	for purpose, c := range map[string]struct {
		second string
		// renewed is the argument that a hook sets anew each time, if there is a hook.
		renewed            string
		replans, newPlugin bool
	}{
		"an edit that the plugin cannot see changes neither": {second: first + `, allowedNamespaces: [a]`},
		"nor do the plugin's settings":                       {second: first + `, plugin: {maxAge: 1m, callsPerSecond: 3}`},
		"another argument changes both":                      {second: `config: {region: south}`, replans: true, newPlugin: true},
		"another environment changes both":                   {second: first + `, env: [{name: A}]`, replans: true, newPlugin: true},
		"a hook's new credential needs no new plan":          {second: first, renewed: "token", newPlugin: true},
		"a hook's new expiry alone renews the plugin":        {second: first, renewed: "nothing", newPlugin: true},
		"a hook's new plain argument does":                   {second: first, renewed: "region", replans: true, newPlugin: true},
	} {
		t.Run(purpose, func(t *testing.T) {
			withResolver(t, nil, func(t *testing.T, f *fixture) {
				if c.renewed != "" {
					f.Hooks.ClusterConfig = func(_ context.Context, _ hook.Subject, v tf.Object) (time.Time, error) {
						if c.renewed != "nothing" {
							v[c.renewed] = time.Now().String()
						}
						return time.Now().Add(time.Minute), nil
					}
				}
				before, err := f.config(shared, first)
				check.Must(t, err)
				time.Sleep(time.Minute)
				after, err := f.config(shared, c.second)
				check.Must(t, err)
				check.Equal(t, "resources are planned again", after.Digest != before.Digest, c.replans)
				check.Equal(t, "the plugin is replaced", after.Plugin.Digest != before.Plugin.Digest, c.newPlugin)
			})
		})
	}
}

func TestCredentialsAreOnlyThoseThatAConfigMayRead(t *testing.T) {
	withResolver(t, nil, func(t *testing.T, f *fixture) {
		var c cluster.Config
		check.Must(t, yaml.Unmarshal([]byte(`spec: {
			config: {unknown: x, tokenSecretRef: {name: token}},
			valuesFrom: [{configMapKeyRef: {name: settings}}, {secretKeyRef: {namespace: b, name: foreign}}],
			connectionStore: {vault: {tokenSecretRef: {name: vault}}}}`), &c))
		check.Equal(t, "credentials", fmt.Sprint(f.Credentials(tenant, &c)), "[Secret a/token ConfigMap a/settings Secret a/vault]")
		check.Equal(t, "requests", f.api.Requests(), nil)
	})
}
