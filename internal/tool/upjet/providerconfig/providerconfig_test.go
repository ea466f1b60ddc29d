package providerconfig_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tool/upjet/providerconfig"
)

const providerSchema = `
provider:
  block:
    attributes:
      url: &text {type: string, optional: true}
      client_id: *text
      client_secret: *text
      api_token: *text
      agent: *text
      max_retries: {type: number, optional: true}
    block_types:
      proxy: {nesting_mode: list, block: {attributes: {host_name: *text}}}
resource_schemas: {x_thing: {block: {}}}`

const (
	text      = "{type: string}"
	secretRef = "{type: object, required: [name, key], properties: {name: " + text + ", namespace: " + text + ", key: " + text + "}}"
)

func credentials(source string) string {
	return "credentials: {type: object, required: [source], properties: {secretRef: " + secretRef + ", source: {type: string, " + source + "}}}, "
}

var usual = credentials("enum: [None, Secret]")

func crd(t *testing.T, kind, scope, properties string) *extv1.CustomResourceDefinition {
	t.Helper()
	c := &extv1.CustomResourceDefinition{}
	check.Must(t, yaml.UnmarshalStrict(fmt.Appendf(nil, `{metadata: {name: %[1]ss.x.m.example.org}, spec: {group: x.m.example.org, scope: %[3]s,
		names: {kind: %[2]s, plural: %[1]ss, categories: [crossplane, providerconfig, x]},
		versions: [{name: v1alpha1, served: true, storage: true, subresources: {status: {}},
			schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%[4]s}}}}}}]}}`,
		strings.ToLower(kind), kind, scope, properties), c))
	return c
}

func TestRead(t *testing.T) {
	body, err := yaml.YAMLToJSON([]byte(providerSchema))
	check.Must(t, err)
	s, err := schema.Read(bytes.NewReader(fmt.Appendf(nil, `{"format_version": "1.0", "provider_schemas": {"registry.terraform.io/example/x": %s}}`, body)), "")
	check.Must(t, err)
	const guessed = "does not show which keys"

	for purpose, c := range map[string]struct {
		// source defaults to a provider with no mapping of its own, and tenant to cluster.
		source, cluster, tenant, code string
		want                          string
		// lost has a part of each sentence, and breaks the fields that jetway diff reports.
		lost, breaks []string
	}{
		"the template is one line": {cluster: usual, want: "credentials: JSON\n", lost: []string{guessed}},
		"so is a shipped mapping that differs by scope": {
			source: "keycloak/keycloak", cluster: usual, tenant: "credentialsSecretRef: " + secretRef, want: "credentials: Keycloak\n",
		},
		"a shipped mapping is widened to fit": {
			source: "keycloak/keycloak", cluster: credentials("enum: [Secret, Badge]"),
			want: "credentials: Keycloak\nspec:\n  credentials: {scope: Both}\n  credentials.source: {enum: [None, Secret, Environment, Filesystem, Badge]}\n",
			lost: []string{"source Badge"},
		},
		"a source without an enum gets none": {
			cluster: credentials(""), want: "credentials: JSON\nspec:\n  credentials.source: {enum: []}\n", lost: []string{guessed},
		},
		"fields find the arguments of their names": {
			cluster: "clientSecretRef: " + secretRef + ", max_retries: {type: integer, default: 3, description: How often. No more.}, " +
				"proxy: {type: object, properties: {hostName: " + text + "}}",
			tenant: "URL: " + text,
			want: `spec:
  URL: {type: string, to: url, scope: Namespaced}
  clientSecretRef: {type: secretRef, to: client_secret, scope: Cluster}
  max_retries: {type: integer, to: max_retries, default: 3, scope: Cluster, description: How often.}
  proxy: {type: object, to: proxy, scope: Cluster}
  proxy.hostName: {type: string}
`,
		},
		"what matches nothing is kept and reported": {
			cluster: "tiers: {type: array, items: {type: object, properties: {url: " + text + "}}}",
			want:    "spec:\n  tiers: {type: list(object)}\n  tiers.url: {type: string}\n", lost: []string{"spec.tiers matches no argument"},
		},
		"a field of two types takes any": {
			cluster: "url: " + text, tenant: "url: {type: object, properties: {host: " + text + "}}", want: "spec:\n  url: {type: any, to: url}\n",
		},
		"a name of Jetway's is reported": {cluster: "plugin: " + text, lost: []string{"spec.plugin has a name"}, breaks: []string{"spec.plugin", "spec.plugin"}},
		"the code says where keys and fields go": {
			cluster: usual + "server: " + text,
			code: `const keyToken = "api_token"
				var copied = []string{"client_id", "client_secret"}
				func setup() {
					data, err := resource.CommonCredentialExtractor(ctx, pcSpec.Credentials.Source)
					json.Unmarshal(data, &login)
					ps.Configuration = map[string]any{"url": *pcSpec.Server, "agent": agent()}
					if v, ok := login["token"]; ok { ps.Configuration[keyToken] = v }
					for _, key := range copied { ps.Configuration[key] = login[key] }
					os.Setenv("TEAM", login["team"])
				}`,
			want: "credentials: JSON\ncredentialKeys:\n  token: api_token\nspec:\n  server: {type: string, to: url}\n",
			lost: []string{`key "team"`, "argument agent", "environment variables"},
		},
		"or that the credentials are one argument": {
			cluster: usual,
			code:    `func setup() { data, _ := resource.CommonCredentialExtractor(ctx); ps.Configuration["api_token"] = strings.TrimSpace(string(data)) }`,
			want:    "credentials: Text\nspec:\n  credentials: {to: api_token}\n",
		},
		"code that does not parse is no obstacle": {cluster: usual, code: "func {{", want: "credentials: JSON\n", lost: []string{guessed}},
	} {
		t.Run(purpose, func(t *testing.T) {
			theirs := []*extv1.CustomResourceDefinition{
				crd(t, "ProviderConfig", "Namespaced", cmp.Or(c.tenant, c.cluster)), crd(t, "ClusterProviderConfig", "Cluster", c.cluster),
			}
			checkout := fstest.MapFS{}
			if c.code != "" {
				checkout["internal/clients/x.go"] = &fstest.MapFile{Data: []byte("package clients\n" + c.code)}
			}
			got, lost, err := providerconfig.Read(checkout, theirs, cmp.Or(c.source, "example/x"), s.Config)
			check.Must(t, err)
			check.Equal(t, "jetway.yaml", got, c.want)
			if !slices.EqualFunc(lost, c.lost, strings.Contains) {
				t.Errorf("lost %q, want %q", lost, c.lost)
			}
			check.Equal(t, "breaks", breaks(t, got, s, theirs), c.breaks)
		})
	}
}

// breaks generates the CRDs that follow from some settings, and compares them with a provider's.
func breaks(t *testing.T, settings string, s *schema.Provider, theirs []*extv1.CustomResourceDefinition) (fields []string) {
	t.Helper()
	cfg, err := config.Parse(config.FileName, []byte("apiVersion: jetway.io/v1alpha1\nkind: Provider\nterraform: {source: example/x, version: 1.0.0}\n"+
		"api: {group: x.example.org, conventions: Upjet}\nprovider:\n  "+strings.ReplaceAll(settings, "\n", "\n  ")))
	check.Must(t, err)
	api, err := generator.LoadAPI(t.Context(), cfg, s)
	check.Must(t, err)
	ours := make([]*extv1.CustomResourceDefinition, len(api.Kinds))
	for i, k := range api.Kinds {
		data, err := k.CRD()
		check.Must(t, err)
		check.Must(t, yaml.UnmarshalStrict(data, &ours[i]))
	}
	for _, change := range compat.CRDs(theirs, ours) {
		if change.Severity == compat.Breaking {
			fields = append(fields, change.Field)
		}
	}
	return fields
}
