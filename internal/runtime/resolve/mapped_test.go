package resolve_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/hook"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func credentialsIn(namespace, name, text string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s}, data: {k: %s}}`, namespace, name, base64.StdEncoding.EncodeToString([]byte(text)))
}

func fromSecret(namespace, name string) string {
	return fmt.Sprintf(`credentials: {source: Secret, secretRef: {namespace: %s, name: %s, key: k}}, `, namespace, name)
}

// withMapping runs a test on a provider whose configs take credentials.
func withMapping(t *testing.T, credentials string, test func(*testing.T, *fixture)) {
	withResolver(t, []string{
		credentialsIn("a", "login", `{"token": "ours"}`), credentialsIn("b", "login", `{"token": "theirs"}`), credentialsIn("a", "program", `{"command": "x"}`),
	}, func(t *testing.T, f *fixture) {
		f.Provider.Spec = &descriptor.Spec{Credentials: credentials, Fields: []descriptor.SpecField{
			{Path: "credentials.secretRef", Secret: true}, {Path: "home_region", To: "region"}, {Path: "tier", ForHook: true},
		}}
		test(t, f)
	})
}

func TestMappedConfigs(t *testing.T) {
	file := filepath.Join(t.TempDir(), "credentials")
	check.Must(t, os.WriteFile(file, []byte(`{"token": "filed"}`), 0o600))
	t.Setenv("TEST_CREDENTIALS", `{"token": "ambient"}`)
	const (
		fromVariable = `credentials: {source: Environment, env: {name: TEST_CREDENTIALS}}`
		injected     = `credentials: {source: InjectedIdentity}`
		refused      = "NotPermitted: only if the provider runs with --namespaced-pod-identity"
	)
	fromFile := fmt.Sprintf(`credentials: {source: Filesystem, fs: {path: %q}}`, file)
	for purpose, c := range map[string]struct {
		key               cluster.Key
		spec, want        string
		allowed, isolated bool
	}{
		"a cluster-scoped config reads any namespace": {key: shared, spec: fromSecret("b", "login"), want: `{"token":"theirs"}`},
		"a tenant reads its own, whichever it names":  {key: tenant, spec: fromSecret("b", "login"), want: `{"token":"ours"}`, isolated: true},
		"spec.config wins":                            {key: shared, spec: `home_region: north, config: {region: south}`, want: `{"region":"south"}`},
		"a state Secret is no source":                 {key: shared, spec: fromSecret("a", "labelled"), want: "NotPermitted: is a state Secret"},
		"a cluster-scoped config reads a file":        {key: shared, spec: fromFile, want: `{"token":"filed"}`},
		"a tenant reads no file":                      {key: tenant, spec: fromFile, want: refused},
		"a tenant reads no variable":                  {key: tenant, spec: fromVariable, want: refused},
		"a tenant has no identity":                    {key: tenant, spec: injected, want: refused},
		"the operator may allow a file":               {key: tenant, spec: fromFile, allowed: true, want: `{"token":"filed"}`, isolated: true},
		"or a variable":                               {key: tenant, spec: fromVariable, allowed: true, want: `{"token":"ambient"}`, isolated: true},
		"or the identity, with its environment":       {key: tenant, spec: injected, allowed: true, want: `{}`},
		"but never a program":                         {key: tenant, spec: fromSecret("a", "program"), allowed: true, want: "NotPermitted: command: runs programs"},
		"a tenant's field names no file":              {key: tenant, spec: fmt.Sprintf(`home_region: %q`, file), want: "NotPermitted: names one of the provider's files"},
		"a spec of another shape stalls no other":     {key: shared, spec: `env: production`, want: "ProviderConfigInvalid: spec: json: cannot unmarshal"},
	} {
		t.Run(purpose, func(t *testing.T) {
			withMapping(t, "JSON", func(t *testing.T, f *fixture) {
				f.TenantPodIdentity = c.allowed
				config, err := f.config(c.key, c.spec)
				expect(t, config.Plugin.Values, err, c.want)
				check.Equal(t, "the plugin is isolated", config.Plugin.Isolated, c.isolated)
			})
		})
	}
}

func TestTenantWithoutCredentialsDoesNotFallBackOnThePod(t *testing.T) {
	for allowed, want := range map[bool]string{false: "NotPermitted: Google is called as the pod", true: `{"region":"north"}`} {
		withMapping(t, "Google", func(t *testing.T, f *fixture) {
			f.TenantPodIdentity = allowed
			config, err := f.config(tenant, `config: {region: north}`)
			expect(t, config.Plugin.Values, err, want)
			check.Equal(t, "the plugin is isolated", config.Plugin.Isolated, !allowed)
		})
	}
}

func TestMappedSecretsAreKept(t *testing.T) {
	withMapping(t, "JSON", func(t *testing.T, f *fixture) {
		var c cluster.Config
		check.Must(t, yaml.Unmarshal([]byte("spec: {"+fromSecret("b", "login")+"}"), &c))
		check.Equal(t, "a tenant's", fmt.Sprint(f.Credentials(tenant, &c)), "[Secret a/login]")
		check.Equal(t, "a cluster-scoped config's", fmt.Sprint(f.Credentials(shared, &c)), "[Secret b/login]")
	})
}

func TestHookReadsAConfigsOwnFields(t *testing.T) {
	withMapping(t, "Text", func(t *testing.T, f *fixture) {
		f.Hooks.ClusterConfig = func(_ context.Context, s hook.Subject, block tf.Object) (time.Time, error) {
			check.Equal(t, "the number of fields", len(s.Spec), 2)
			block["region"], block["token"] = s.Spec["tier"], s.Credentials
			return time.Time{}, nil
		}
		for _, tier := range []string{"free", "gold"} {
			config, err := f.config(shared, fromSecret("a", "own")+"plugin: {maxAge: 1m}, tier: "+tier)
			expect(t, config.Plugin.Values, err, `{"region":"`+tier+`","token":"ours"}`)
		}
	})
}

func TestRegionThatATypeLacksGoesToTheBlock(t *testing.T) {
	ignored := thingRoot.Ignored
	thingRoot.Ignored = []string{"region"}
	t.Cleanup(func() { thingRoot.Ignored = ignored })
	for purpose, c := range map[string]struct{ spec, want, variant string }{
		"without one, the config's own serves": {spec: `forProvider: {}`, want: `{"region":"north"}`},
		"so it does in its own region":         {spec: `forProvider: {region: north}`, want: `{"region":"north"}`},
		"another gets another plugin":          {spec: `forProvider: {region: south}`, want: `{"region":"south"}`, variant: "south"},
		"initProvider may give it":             {spec: `initProvider: {region: south}`, want: `{"region":"south"}`, variant: "south"},
		"valuesFrom is refused":                {spec: `valuesFrom: [{toFieldPath: region}]`, want: "InvalidConfiguration: must stand in spec.forProvider"},
	} {
		t.Run(purpose, func(t *testing.T) {
			withMapping(t, "JSON", func(t *testing.T, f *fixture) {
				own, err := f.config(shared, `home_region: north`)
				check.Must(t, err)
				var m, elsewhere cluster.Managed
				check.Must(t, yaml.Unmarshal([]byte("spec: {"+c.spec+"}"), &m))
				check.Must(t, yaml.Unmarshal([]byte("spec: {forProvider: {region: east}}"), &elsewhere))
				// A witness is read with the config of the resource that asks.
				earlier, err := f.InRegion(own, f.Cluster.ManagedKind(self), &elsewhere)
				check.Must(t, err)
				config, err := f.InRegion(earlier, f.Cluster.ManagedKind(self), &m)
				expect(t, config.Plugin.Values, err, c.want)
				check.Equal(t, "the variant", config.Plugin.Variant, c.variant)
				check.Equal(t, "the digest is the config's own", config.Digest == own.Digest, c.variant == "")
				check.Equal(t, "the home digest", config.HomeDigest(), own.Digest)
			})
		})
	}
}
